"""The variants of a study that are compared: other sensors, columns, windows or rates.

Variants that differ only in their sensors come from one read, and so have the same windows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from movekin.errors import InputError
from movekin.notes import listing
from movekin.recordings.columns.grouping import MOST_LOOSE, chooses
from movekin.recordings.columns.sensors import Group
from movekin.recordings.study.study import Study, open_study
from movekin.vocabulary.names import sensor_key
from movekin.vocabulary.read_options import FRAME, ReadOptions
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.workflows.deriving import at_rate, narrowed, rates_of, raw_windows, refuse_unchanged_rate
from movekin.workflows.loading import Loaded
from movekin.workflows.runner import Runner
from movekin.workflows.train import load_study

Names = tuple[str, ...]


class Variant(NamedTuple):
    name: str  # what differs; "" if nothing is compared
    study: Study
    loaded: dict[str, Loaded]  # by features; the windows are the same
    raw: Loaded | None  # the same again, at the rate of the recordings

    @property
    def first(self) -> Loaded:
        return next(iter(self.loaded.values()))


class _Read(NamedTuple):
    differences: list[str]
    given: ReadOptions
    study: Study


def alternatives(option: str, value: Any) -> list[Any]:
    """The values to compare. A list of names is one set of sensors or columns, so several are nested."""
    if not isinstance(value, list | tuple):
        return [value]
    if option in ("sensors", "columns") and not any(isinstance(item, list | tuple) for item in value):
        return [value]
    if not value or any(item is None or item in ([], ()) for item in value):
        raise InputError(f"--{option} has an empty value. Give each one to compare, or leave it out.")
    return list(value)


@dataclass(frozen=True)
class Variants:
    reads: list[_Read]
    sensors: list[Names]  # to compare, if there are several
    rates: list[float | None]
    drop_each: bool

    @classmethod
    def open(cls, study: Any, reading: dict[str, Any], resample: Any, drop_each: bool) -> "Variants":
        columns, windows, sensors = (
            [
                getattr(ReadOptions.of(**{option: each}), option)
                for each in alternatives(option, reading.get(option))
            ]
            for option in ("columns", "window", "sensors")
        )
        if drop_each and sensors[1:]:
            raise InputError("--drop-each makes its own sets of sensors. Give --sensors once, or not at all.")
        every = sensors[0] and tuple(dict.fromkeys(name for names in sensors for name in names))
        reads = []
        for chosen, window in product(columns, windows):
            given = ReadOptions.of(**reading | {"columns": chosen, "window": window, "sensors": every})
            differences = [f"columns {'+'.join(chosen)}"] if columns[1:] else []
            differences += [f"window {window if window == FRAME else f'{window:g} s'}"] if windows[1:] else []
            reads.append(_Read(differences, given, open_study(study, given)))
        return cls(reads, sensors if sensors[1:] else [], alternatives("resample", resample), drop_each)

    def load(self, features: Sequence[str], raw: bool, runner: Runner) -> list[Variant]:
        """With each of these `features`, and if `raw`, with the signal at its own rate too."""
        variants: list[Variant] = []
        for differences, given, study in self.reads:
            whole = {
                name: load_study(study, given, name, runner, quiet=bool(variants or at), shorten=True)
                for at, name in enumerate(features)
            }
            for rate in self.rates:
                loaded = {name: at_rate(study, each, rate, runner) for name, each in whole.items()}
                first = next(iter(loaded.values()))
                signal = raw_windows(study, first, rate, runner) if raw else None
                if not (self.rates[1:] or raw):
                    refuse_unchanged_rate(whole[features[0]].recipe, rate)
                for choice, sensors in self._choices(given, study, first.recipe.sensors):
                    name = ", ".join([*choice, *differences, *([f"{rate:g} Hz"] if self.rates[1:] else [])])
                    own = {key: narrowed(each, sensors) for key, each in loaded.items()}
                    variants.append(Variant(name, study, own, signal and narrowed(signal, sensors)))
                    _refuse_repeat(variants)
        return variants

    def _choices(
        self, given: ReadOptions, study: Study, sensors: tuple[Sensor, ...]
    ) -> Iterator[tuple[list[str], dict[str, Names]]]:
        """What differs, and the channels to keep of each sensor."""
        every = {sensor.name: sensor.channels for sensor in sensors}
        called = dict(zip(given.sensors or (), study.options.sensors or (), strict=False))  # as a layout does
        for names in self.sensors:
            kept = {
                s.name: channels for s in sensors if (channels := _channels(s, [called[n] for n in names]))
            }
            if not kept:
                raise InputError(f"--sensors {','.join(names)} chooses none of {listing(every)}. Correct it.")
            yield [f"sensors {'+'.join(names)}"], kept
        if not self.sensors:
            yield ["all"] * self.drop_each, every
        if self.drop_each:
            yield from (([f"without {name}"], kept) for name, kept in _less_each(sensors))


def _channels(sensor: Sensor, names: Sequence[str]) -> Names:
    """Those that these names in --sensors choose."""
    names = [name for name in names if sensor.kind == Kind.AXES or sensor_key(name) != {"acc"}]
    return tuple(c for c in sensor.channels if any(chooses(name, Group(sensor, (c,))) for name in names))


def _less_each(sensors: tuple[Sensor, ...]) -> Iterator[tuple[str, dict[str, Names]]]:
    """Without each sensor in turn or, if there is only one, without each of its channels."""
    only, *others = sensors
    if others:
        for gone in sensors:
            yield gone.name, {sensor.name: sensor.channels for sensor in sensors if sensor is not gone}
    elif only.kind == Kind.GRID or not 2 <= len(only.channels) <= MOST_LOOSE:
        raise InputError(
            f"--drop-each needs several sensors, or 2 to {MOST_LOOSE} channels that are no grid, and there "
            f"is just {only.name}, with {len(only.channels):,}. Compare sets of them by repeating --columns."
        )
    else:
        for channel in only.channels:
            yield channel, {only.name: tuple(each for each in only.channels if each != channel)}


def _refuse_repeat(variants: list[Variant]) -> None:
    *earlier, last = [(v.study.options.columns, v.first.recipe, v.raw and v.raw.recipe) for v in variants]
    if last in earlier:
        raise InputError(
            f"'{variants[earlier.index(last)].name}' and '{variants[-1].name}' are the same: in both, "
            f"{rates_of(variants[-1].first.recipe)}. Leave one out."
        )
