"""The usual period of each class, learned from the training signal alone. It is a prior for counting."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from movekin.features.cases import WindowTable
from movekin.features.rhythm import RATE, rhythm
from movekin.windowing.bouts import Bouts
from movekin.windowing.excerpts import Excerpts
from movekin.windowing.signals import Signals

BOUTS, SECONDS = 2, 60.0  # of each person and class, which is enough for a median over people
CLEAR = 0.5  # the least clarity of a bout that has a say

Periods = dict[tuple[str, str], list[float]]
"""Seconds, by person and class."""


def observed_periods(
    windows: WindowTable, signals: Signals, labels: Mapping[tuple[str, str], Bouts]
) -> Periods:
    """Each from one labelled bout alone, so that holding a person out is dropping theirs."""
    found, tried = defaultdict(list), Counter[tuple[str, str]]()
    for (person, recording), rows in windows.by_recording() if signals.windowing.seamless else ():
        if not (bouts := labels.get((person, recording))):
            continue
        excerpts = Excerpts(signals, windows.start[rows], windows.number[rows])
        for start, end, activity in zip(bouts.start, bouts.end, bouts.activity, strict=True):
            end = min(end, start + SECONDS, windows.end[rows[-1]])
            tried[person, activity] += 1
            if tried[person, activity] <= BOUTS and end - start >= 1:
                signal = excerpts.between(start, end, RATE)
                seen = rhythm(signals.windowing.sensors, signal, slice(0, round((end - start) * RATE)))
                if seen and seen.clarity >= CLEAR:
                    found[person, activity].append(seen.period)
    return dict(found)


def usual_periods(observed: Periods, people: Collection[str]) -> dict[str, float]:
    """For each class that any of these people did in a rhythm, the median period."""
    by_class = defaultdict[str, list[float]](list)
    for (person, activity), periods in observed.items():
        if person in people:
            by_class[activity] += periods
    return {activity: float(np.median(periods)) for activity, periods in sorted(by_class.items())}


def renamed_periods(periods: Mapping[str, float], names: Mapping[str, str]) -> dict[str, float]:
    """Classes that are merged have the median of their periods."""
    observed = defaultdict(list)
    for activity, period in periods.items():
        observed["", names.get(activity, activity)].append(period)
    return usual_periods(observed, [""])
