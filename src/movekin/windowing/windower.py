"""The one windower, for files and live streams: push blocks in, and windows come out as they close."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from movekin.errors import InputError
from movekin.limits import LATEST_SAMPLE
from movekin.recordings.block import Block, Timetable
from movekin.recordings.clock.clock import Scale
from movekin.vocabulary.sensor import Kind, Sensor, longest_dropout
from movekin.windowing.resample import resample
from movekin.windowing.track import Track
from movekin.windowing.windowing import Windowing

MOST_LACKING = 0.2  # share of a window that may be bridged before it is faulty
MOST_VALUES = 2**21  # in one batch of windows


class Cut(NamedTuple):
    """One way of cutting a recording: some of a batch's windows, in order."""

    rows: np.ndarray
    follows: np.ndarray
    label: np.ndarray
    whole: np.ndarray


class Windows(NamedTuple):
    signals: dict[str, np.ndarray]  # float32 (windows, samples, channels), always finite
    start: np.ndarray
    end: np.ndarray
    faulty: np.ndarray
    blind: Cut  # made without looking at labels
    aligned: Cut  # restarted at each label; the very same object wherever the two coincide


class Windower:
    """Cuts one person's recording. A dropout is bridged if it is short; a longer one is a gap.

    A file's windows wait for samples that come late. A `live` one closes with its last sample. With `tails`,
    one more window ends where each unbroken stretch does. It is in no `Cut`, and only keeps the last signal.
    """

    def __init__(
        self, windowing: Windowing, aligned: bool = False, live: bool = False, tails: bool = False
    ) -> None:
        self.windowing, self.aligned, self.tails = windowing, aligned, tails
        self.window = windowing.window or 0.0
        self.step = windowing.step or self.window
        self.gap = max(map(self._gap, windowing.sensors))
        self.patience = 0.0 if live else LATEST_SAMPLE + self.gap
        self.tracks: dict[str, Track] = {}
        self.closed = -np.inf  # every window that ends by this time has been given out

    @property
    def ended(self) -> bool:
        return len(self.tracks) == len(self.windowing.sensors) and all(t.ended for t in self.tracks.values())

    @property
    def dropped(self) -> int:
        return max((track.dropped for track in self.tracks.values()), default=0)

    def push(self, block: Block, labels: Timetable) -> Iterator[Windows]:
        """`labels` are the recording's, up to the end of this block."""
        for sensor, values in zip(block.sensors, block.values, strict=True):
            if sensor.name not in self.tracks:
                self.tracks[sensor.name] = self._track(sensor, block)
            track = self.tracks[sensor.name]
            finite = np.isfinite(values)
            track.add(block.time, values.T, None if finite.all() else finite.all(axis=1))
            track.ended = block.final
        if len(self.tracks) < len(self.windowing.sensors):
            return iter(())
        return self._close(min(track.reach() for track in self.tracks.values()) - self.patience, labels)

    def _gap(self, sensor: Sensor) -> float:
        return longest_dropout(sensor.kind, self.windowing.lowest_rate(sensor))

    def _track(self, found: Sensor, block: Block) -> Track:
        wanted = next(sensor for sensor in self.windowing.sensors if sensor.name == found.name)
        lowest = self.windowing.lowest_rate(wanted)
        if block.clock.scale == Scale.ROWS:
            raise InputError(
                "has no time column. Name one with --time-column, or give the sampling rate with --rate."
            )
        if found.rate and found.rate < lowest and len(block.time) > 2:
            raise InputError(
                f"has {found.name} at {found.rate:g} Hz, but the model needs at least {lowest:.3g} Hz. "
                "Export the raw signal rather than epochs, check --rate and --time-format, or train on data "
                "at this rate."
            )
        return Track(1 / max(found.rate or 0, lowest), self._gap(wanted))

    def _close(self, horizon: float, table: Timetable) -> Iterator[Windows]:
        if horizon <= self.closed:
            return
        stretches = reduce(_common, (track.stretches() for track in self.tracks.values()))
        slack = min(track.period for track in self.tracks.values()) / 2
        blind = aligned = self._starts(stretches, horizon)
        if self.aligned:
            runs = np.column_stack([table.edges, np.append(table.edges[1:], np.inf) + slack])
            aligned = self._starts(_common(stretches, runs[table.names != ""]), horizon)
        starts = np.union1d(blind[0], aligned[0])
        if self.tails:
            begin, end = stretches[(self.closed < stretches[:, 1]) & (stretches[:, 1] <= horizon)].T
            starts = np.union1d(starts, (end - self.window - slack)[end - slack - begin > self.window])
        self.closed = horizon

        size = max(1, MOST_VALUES // self.windowing.values)
        for at in range(0, len(starts), size):
            batch = starts[at : at + size]
            cut = self._cut(batch, *blind, table, slack)
            same = all(map(np.array_equal, blind, aligned))
            other = cut if same else self._cut(batch, *aligned, table, slack)
            yield Windows(*self._resampled(batch), cut, other)
        for track in self.tracks.values():
            track.forget(horizon - self.window - track.period)

    def _starts(self, spans: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
        """The windows in these spans that end since the last horizon, and which of them follow another."""
        begin, end = spans.T

        def fitting(limit: np.ndarray) -> np.ndarray:
            return np.maximum(0, np.floor((limit - begin - self.window) / self.step) + 1).astype(np.int64)

        given = fitting(np.minimum(end, self.closed))
        counts = fitting(np.minimum(end, horizon)) - given
        numbers = np.arange(counts.sum()) + np.repeat(given - np.cumsum(counts) + counts, counts)
        return np.repeat(begin, counts) + numbers * self.step, numbers > 0

    def _cut(
        self, batch: np.ndarray, starts: np.ndarray, follows: np.ndarray, table: Timetable, slack: float
    ) -> Cut:
        inside = (starts >= batch[0]) & (starts <= batch[-1])
        starts = starts[inside]
        labels = covering(table, starts + slack, starts + self.window - 1.001 * slack)
        return Cut(np.searchsorted(batch, starts), follows[inside], *labels)

    def _resampled(
        self, starts: np.ndarray
    ) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray, np.ndarray]:
        signals, faulty = {}, np.zeros(len(starts), bool)
        for sensor in self.windowing.sensors:
            track, samples = self.tracks[sensor.name], self.windowing.samples(sensor)
            signals[sensor.name], lacking = resample(
                track, starts, self.window, samples, sensor.kind == Kind.AXES
            )
            faulty |= lacking > MOST_LACKING * self.window
        return signals, starts, starts + self.window, faulty


def covering(table: Timetable, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The label that covers most of each span, where no label also counts as one, and if it covers all."""
    first, last = np.searchsorted(table.edges, [starts, ends], side="right") - 1
    labels = table.names[first]
    for row in np.flatnonzero(last > first):
        lengths = np.diff([starts[row], *table.edges[first[row] + 1 : last[row] + 1], ends[row]])
        names, which = np.unique(table.names[first[row] : last[row] + 1], return_inverse=True)
        labels[row] = names[::-1][np.bincount(which, lengths).round(4)[::-1].argmax()]
    return labels, (last <= first) & (labels != "")


def _common(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The spans of time that lie in both of two ordered lists of spans."""
    first = np.searchsorted(other[:, 1], one[:, 0], side="right")
    counts = np.maximum(0, np.searchsorted(other[:, 0], one[:, 1]) - first)
    mine = np.repeat(one, counts, axis=0)
    theirs = other[np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)]
    return np.column_stack([np.maximum(mine[:, 0], theirs[:, 0]), np.minimum(mine[:, 1], theirs[:, 1])])
