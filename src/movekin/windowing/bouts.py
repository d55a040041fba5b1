"""Stretches of one activity on a recording's clock, as labelled or as recognised."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from movekin.recordings.block import Block, Timetable


@dataclass(frozen=True, eq=False)
class Bouts:
    """Parallel arrays, in order of time. Times are in seconds, or are row numbers."""

    start: np.ndarray
    end: np.ndarray
    activity: np.ndarray  # str objects
    confidence: np.ndarray

    @classmethod
    def labelled(cls, labels: Timetable, first: float, last: float) -> Self:
        """The labelled stretches of a recording that runs from `first` to `last`."""
        changes = np.append(True, labels.names[1:] != labels.names[:-1])
        edges, names = np.clip(np.append(labels.edges[changes], np.inf), first, last), labels.names[changes]
        return cls(edges[:-1], edges[1:], names, np.ones(len(names)))[(np.diff(edges) > 0) & (names != "")]

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def seconds(self) -> np.ndarray:
        return self.end - self.start

    def reaching(self, last: float, step: float | None) -> Self:
        """With the last bout run on to the recording's `last` moment, if no further window fits."""
        if step and 0 < last - self.end[-1] < step:
            return replace(self, end=np.append(self.end[:-1], last))
        return self

    def holding(self, times: np.ndarray) -> np.ndarray:
        """The bout in which each time lies, or -1."""
        bout = np.searchsorted(self.start, times, side="right") - 1
        return np.where(times < np.append(self.end, -np.inf)[bout], bout, -1)


class LabelLog:
    """The exact labels of one recording, gathered from its blocks. A sample that comes late has no say."""

    def __init__(self) -> None:
        self.timetable, self._seen = Timetable.constant(""), -np.inf

    def push(self, block: Block, gap: float) -> Timetable:
        """A column's label ends where the samples stop for longer than `gap`."""
        if isinstance(block.labels, Timetable):
            self.timetable = block.labels
        elif block.labels is not None:
            reach = np.maximum.accumulate(np.append(self._seen, block.time))
            timely, self._seen = block.time > reach[:-1], reach[-1]
            time, names, before = block.time[timely], block.labels[timely], reach[:-1][timely]
            if len(gaps := np.flatnonzero((time - before > gap) & np.isfinite(before))):
                period = min(1 / (block.sensors[0].rate or np.inf), gap)
                time, names = np.insert(time, gaps, before[gaps] + period), np.insert(names, gaps, "")
            changes = np.flatnonzero(names != np.append(self.timetable.names[-1:], names[:-1]))
            edges = np.append(self.timetable.edges, time[changes])
            self.timetable = Timetable(edges, np.append(self.timetable.names, names[changes]))
        return self.timetable
