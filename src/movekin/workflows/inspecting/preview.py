"""A study's recordings with their signal and labels, to be looked at and labelled before there is a model."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from movekin.errors import InputError
from movekin.features.feature_set import FeatureSet
from movekin.features.plan import plan_features
from movekin.features.reader import CaseReader
from movekin.recordings.block import Timetable
from movekin.recordings.clock.clock import Clock
from movekin.recordings.recording import Recording
from movekin.recordings.study.study import Study
from movekin.vocabulary.read_options import FRAME
from movekin.windowing.signals import Signals
from movekin.windowing.trace import Trace, traces
from movekin.workflows.report_signal import allowance_for


@dataclass(frozen=True, eq=False)
class Preview:
    """A `Timeline` with no answers."""

    person: str
    recording: str
    clock: Clock
    first: float
    last: float
    start: np.ndarray  # of its windows
    labels: Timetable
    traces: list[Trace]


def previews(recordings: Sequence[Recording]) -> tuple[list[Preview], list[str]]:
    """Reads them as `train` would, each with its own sensors. Also a message for each that cannot be read."""
    found, failures = [], []
    for recording in recordings:
        try:
            found += _previews(recording, allowance_for(len(recordings)))
        except InputError as error:
            failures.append(str(error))
    return found, failures


def _previews(recording: Recording, allowance: int) -> list[Preview]:
    recipe = _plan(recording)
    reader, signals, batches = CaseReader(recording, recipe), Signals(recipe), defaultdict(list)
    for segment, windows in reader.windows():
        numbers = signals.add(windows.signals) + np.arange(len(windows.start))
        batches[segment[:2]].append((numbers, windows.start, windows.end))
    found, labels = [], reader.labels
    for account in reader.accounts:
        if (name := (account.person, account.recording)) in batches:
            numbers, start, end = map(np.concatenate, zip(*batches[name], strict=True))
            kept = traces(signals, numbers, start, end, np.zeros((0, 2)), allowance // len(batches))
            found.append(
                Preview(*name, account.clock, account.first, account.last, start, labels[name], kept)
            )
    return found


def _plan(recording: Recording) -> FeatureSet:
    """What cannot be cut into windows, for want of a clock or a high enough rate, is shown row by row."""
    try:
        return plan_features(Study((recording,), recording.options, ()))
    except InputError:
        return plan_features(Study((recording,), replace(recording.options, window=FRAME), ()))
