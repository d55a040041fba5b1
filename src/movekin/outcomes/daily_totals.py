"""Daily totals: for each person and day, the bouts and minutes of each activity, and the minutes missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from movekin.errors import InputError
from movekin.outcomes.reserved import MISSING
from movekin.outcomes.timeline import Timeline
from movekin.recordings.clock.clock import Clock
from movekin.recordings.clock.repair import DAY


def daily_totals(timelines: Sequence[Timeline], activities: Sequence[str]) -> pl.DataFrame:
    """A row for each person, day and activity, with `missing` as the rest of that day.

    A day with no window at all is left out. Recordings whose clock has no date have no day either, and their
    rows add up to the recordings' length. If repetitions were counted, they are a further column.
    """
    groups = defaultdict(list)
    for timeline in timelines:
        if not timeline.clock.timed:
            raise InputError(
                f"{timeline.recording} has no clock, so its minutes cannot be counted. Give --time-column or "
                "--rate, or do without --summary."
            )
        groups[timeline.person, timeline.clock.dated].append(timeline)
    names = list(dict.fromkeys([*activities, MISSING]))
    rows = [
        (person, day, name, int(count), round(time / 60, 4), int(repeated) or None)
        for (person, dated), own in groups.items()
        for day, bouts, seconds, repetitions in (_by_day if dated else _undated)(own, names)
        for name, count, time, repeated in zip(names, bouts, seconds.tolist(), repetitions, strict=True)
    ]
    schema = {
        "person": pl.String,
        "day": pl.String,
        "activity": pl.String,
        "bouts": pl.Int64,
        "minutes": pl.Float64,
        "repetitions": pl.Int64,
    }
    table = pl.DataFrame(rows, schema, orient="row")
    return table if any(timeline.repetitions for timeline in timelines) else table.drop("repetitions")


Totals = Iterator[tuple[str | None, np.ndarray, np.ndarray, np.ndarray]]


def _undated(timelines: list[Timeline], names: list[str]) -> Totals:
    start, end, codes = _joined(timelines, names)
    seconds = np.bincount(codes, end - start, len(names))
    seconds[names.index(MISSING)] += max(sum(t.last - t.first for t in timelines) - seconds.sum(), 0)
    repetitions = np.bincount(codes[_repetitions(timelines)[1]], minlength=len(names))
    yield None, np.bincount(codes, minlength=len(names)), seconds, repetitions


def _by_day(timelines: list[Timeline], names: list[str]) -> Totals:
    """Time that two recordings share counts once. A bout that spans midnight counts on both days.

    A repetition counts on the day of its middle.
    """
    start, end, codes = _joined(timelines, names)
    moment, bout = _repetitions(timelines)
    moment, order = np.clip(moment, start[bout] + 1e-3, end[bout] - 1e-3), np.argsort(start, kind="stable")
    start[order[1:]] = np.maximum(start[order[1:]], np.maximum.accumulate(end[order])[:-1])
    moment, repeated = (column[moment >= start[bout]] for column in (moment, codes[bout]))
    start, end, codes = (column[order[(end > start)[order]]] for column in (start, end, codes))
    clock = _common_clock(timelines)
    first, last = ((times + clock.offset(times)) // DAY for times in (start + 1e-4, end - 1e-3))
    between = [np.arange(first[row], last[row]) for row in np.flatnonzero(last > first + 1)]
    for day in np.unique(np.concatenate([first, last, *between])):
        wall = np.array([day, day + 1]) * DAY
        midnight, next_midnight = _moments(clock, wall)
        rows = slice(np.searchsorted(end, midnight + 1e-6), np.searchsorted(start, next_midnight - 1e-6))
        seconds = np.bincount(
            codes[rows], np.minimum(end[rows], next_midnight) - np.maximum(start[rows], midnight), len(names)
        )
        seconds = seconds.astype(float)
        seconds[names.index(MISSING)] += max(next_midnight - midnight - seconds.sum(), 0)
        yield (
            str(np.datetime64(int(day), "D")),
            np.bincount(codes[rows], minlength=len(names)),
            seconds,
            np.bincount(repeated[(moment >= midnight) & (moment < next_midnight)], minlength=len(names)),
        )


def _moments(clock: Clock, wall: np.ndarray) -> np.ndarray:
    """When the wall clock first reaches these times, even where a change of clocks skips or repeats them."""
    before, after = (wall - clock.offset(wall + shift) for shift in (-DAY, DAY))
    early, late = np.minimum(before, after), np.maximum(before, after)
    return np.where(early + clock.offset(early) >= wall, early, late)


def _common_clock(timelines: list[Timeline]) -> Clock:
    """Each file gives its own offsets from UTC, which hold from when it begins."""
    offsets = sorted((max(since, t.first), east) for t in timelines for since, east in t.clock.offsets)
    return replace(timelines[0].clock, offsets=tuple(offsets))


def _joined(timelines: list[Timeline], names: list[str]) -> list[np.ndarray]:
    code = {name: number for number, name in enumerate(names)}
    spans = [timeline.spans for timeline in timelines]
    columns = [(s.start, s.end, np.array([code[name] for name in s.activity])) for s in spans]
    return [np.concatenate(column) for column in zip(*columns, strict=True)]


def _repetitions(timelines: list[Timeline]) -> tuple[np.ndarray, np.ndarray]:
    """The time of each, and its bout among those that `_joined` gives."""
    times = [t.repetitions.time if t.repetitions else np.zeros(0) for t in timelines]
    counts = np.concatenate([t.repetitions.count if t.repetitions else np.zeros(0, int) for t in timelines])
    return np.concatenate(times), np.repeat(np.arange(len(counts)), counts)
