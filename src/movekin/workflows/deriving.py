"""Other views of a study that was loaded: with fewer channels, at a lower rate, or as raw windows."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from movekin.errors import InputError
from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.features.raw import RawSet
from movekin.notes import listing
from movekin.recordings.study.study import Study
from movekin.vocabulary.sensor import RATE_TOLERANCE, Kind, Sensor
from movekin.windowing.condition import Condition
from movekin.windowing.fitting import FEWEST_SAMPLES
from movekin.windowing.signals import Signals
from movekin.workflows.loading import Loaded, load
from movekin.workflows.opening import with_class_names
from movekin.workflows.runner import Runner

BATCH = 1024  # windows in memory at a time


def narrowed(loaded: Loaded, channels: Mapping[str, tuple[str, ...]]) -> Loaded:
    """The same windows with only these channels of these sensors, without reading anything again.

    A window that was faulty stays so, so that every choice learns from the same ones.
    """
    old = [sensor for sensor in loaded.recipe.sensors if sensor.name in channels]
    recipe = replace(loaded.recipe, sensors=tuple(_with_only(s, channels[s.name]) for s in old))
    if recipe == loaded.recipe:
        return loaded
    places = {s.name: [s.channels.index(channel) for channel in channels[s.name]] for s in old}
    signals, described = Signals(recipe), []
    for numbers in np.array_split(np.arange(loaded.signals.count), loaded.signals.count // BATCH + 1):
        whole = loaded.signals[numbers]
        signals.add(signal := {name: whole[name].take(at, axis=2) for name, at in places.items()})
        described.append(recipe.describe(signal))
    features, conditions = map(np.concatenate, zip(*described, strict=True))

    def with_new_features(cases: Cases) -> Cases:
        condition = np.where(cases.condition == Condition.FAULTY, cases.condition, conditions[cases.number])
        return replace(cases, features=features[cases.number], condition=condition)

    return replace(
        loaded,
        recipe=recipe,
        labelled=with_new_features(loaded.labelled),
        blind=with_new_features(loaded.blind),
        signals=signals,
    )


def at_rate(study: Study, loaded: Loaded, rate: float | None, runner: Runner, blind: bool = True) -> Loaded:
    """As if no sensor had been faster than `rate`. `blind` is as in `load`."""
    if rate is None:
        return loaded
    _check_rate(loaded, rate)
    sensors = tuple(replace(sensor, rate=min(sensor.rate or rate, rate)) for sensor in loaded.recipe.sensors)
    return _read_again(study, loaded, replace(loaded.recipe, sensors=sensors), runner, blind)


def refuse_unchanged_rate(recipe: FeatureSet, rate: float | None) -> None:
    """Features take a sensor at a rate of their own, so `--resample` must be below that."""
    if rate and all(sensor.rate and sensor.rate <= rate for sensor in recipe.sensors):
        raise InputError(f"--resample {rate:g} would do nothing, since {rates_of(recipe)}. Give less.")


def rates_of(recipe: FeatureSet) -> str:
    sensors = (f"{s.name} at {s.rate:g} Hz" if s.rate else s.name for s in recipe.sensors)
    return f"the features are of {listing(sensors)}"


def raw_windows(study: Study, loaded: Loaded, rate: float | None, runner: Runner) -> Loaded:
    """The same cases, with the signal of each sensor as fast as it was recorded, up to `rate`."""
    recipe = loaded.recipe
    if not recipe.window:
        return loaded
    sensors = tuple(replace(s, rate=min(_recorded(loaded, s), rate or np.inf)) for s in recipe.sensors)
    if sensors == recipe.sensors:
        return loaded
    raw = _read_again(study, loaded, RawSet(sensors, recipe.window, recipe.step), runner)
    assert np.array_equal(raw.blind.number, loaded.blind.number), (
        "The rate does not decide where windows lie."
    )
    return raw


def _with_only(sensor: Sensor, channels: tuple[str, ...]) -> Sensor:
    """Fewer than three axes are loose channels, as they are with --columns."""
    if sensor.kind == Kind.AXES and channels != sensor.channels:
        return replace(sensor, kind=Kind.CHANNELS, channels=channels, gravity=False)
    return replace(sensor, channels=channels)


def _read_again(
    study: Study, loaded: Loaded, recipe: FeatureSet, runner: Runner, blind: bool = True
) -> Loaded:
    if recipe == loaded.recipe:
        return loaded
    return with_class_names(load(study, recipe, runner, blind=blind, quiet=True), quiet=True)


def _recorded(loaded: Loaded, sensor: Sensor) -> float:
    rates = [rate for account in loaded.accounts.values() if (rate := account.sensors[sensor.name].rate)]
    return float(f"{np.median(rates):.3g}")


def _check_rate(loaded: Loaded, rate: float) -> None:
    window, sensors = loaded.recipe.window, loaded.recipe.sensors
    if not isinstance(rate, Real) or isinstance(rate, bool):
        raise InputError(f"--resample {rate!r} is not a number. Give the rate in Hz.")
    if not window:
        raise InputError("--resample does not apply where each row is a case. Leave it out.")
    least = (FEWEST_SAMPLES if any(sensor.kind == Kind.AXES for sensor in sensors) else 1) / window
    fastest = max(_recorded(loaded, sensor) for sensor in sensors)
    if not least <= rate <= fastest * (1 + RATE_TOLERANCE):
        raise InputError(
            f"--resample {rate:g} is out of range. Give from {least:.3g} Hz, which windows of {window:g} s "
            f"need, to the {fastest:g} Hz that was recorded."
        )
