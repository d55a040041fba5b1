"""`windows`: a study as arrays, for a method of the user's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from movekin.features.feature_set import FeatureSet
from movekin.features.raw import stacked
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.sensor import Kind
from movekin.windowing.condition import Condition
from movekin.workflows.deriving import at_rate, raw_windows
from movekin.workflows.runner import Runner
from movekin.workflows.train import load_study


@dataclass(frozen=True, eq=False, repr=False)
class Windows:
    """The windows that `evaluate` answers for, in the same order. Each array has a row for each."""

    signals: np.ndarray  # float32 (windows, channels, samples)
    channels: list[str]
    rate: float | None  # Hz, of `signals`; None where each row of the input is a window
    features: np.ndarray  # float32 (windows, features)
    feature_names: list[str]
    labels: np.ndarray  # the label that covers most of the window, or ""
    people: np.ndarray
    recordings: np.ndarray
    start: np.ndarray  # seconds on the recording's clock, or row numbers
    end: np.ndarray
    whole: np.ndarray  # the label covers all of it
    faulty: np.ndarray  # it has too many missing values, or a dead channel

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        shapes = f"signals={self.signals.shape}, features={self.features.shape}"
        return f"Windows({shapes}, people={len(set(self.people))}, classes={len(set(self.labels) - {''})})"


def windows(
    study: Any,
    *,
    features: str = "default",
    resample: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Windows:
    """Cut a study as `evaluate` does. The signals are at the recorded rate, or at `resample` Hz if lower."""
    given = ReadOptions.of(**reading)
    opened = open_study(study, given)
    with Runner(jobs, scheduler) as runner:
        loaded = at_rate(opened, load_study(opened, given, features, runner, shorten=True), resample, runner)
        raw = raw_windows(opened, loaded, resample, runner)
    cases, recipe = loaded.blind, raw.recipe
    return Windows(
        signals=stacked(raw.signals[cases.number]),
        channels=[
            f"{sensor.name}_{channel}" if sensor.kind == Kind.AXES else channel
            for sensor in recipe.sensors
            for channel in sensor.channels
        ],
        rate=max(sensor.rate or 0 for sensor in recipe.sensors) if recipe.window else None,
        features=cases.features,
        feature_names=_feature_names(loaded.recipe),
        labels=cases.label.astype(str),
        people=cases.person.astype(str),
        recordings=cases.recording.astype(str),
        start=cases.start,
        end=cases.end,
        whole=cases.whole,
        faulty=cases.condition == Condition.FAULTY,
    )


def _feature_names(recipe: FeatureSet) -> list[str]:
    """The sensor, the group and a number. Ready-made features keep their own."""
    names: list[str] = []
    for sensor in recipe.sensors:
        for group, columns in recipe.columns[sensor.name].items():
            numbered = (f"{sensor.name} {group} {number}" for number, _ in enumerate(columns, 1))
            names += sensor.channels if sensor.kind == Kind.FEATURES else numbered
    return names
