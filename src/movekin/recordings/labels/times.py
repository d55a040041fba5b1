"""The times of labels, put on a recording's clock."""

import re
from datetime import timedelta
from enum import Flag, auto
from typing import NamedTuple

import numpy as np
import polars as pl

from movekin.errors import InputError
from movekin.io.spreadsheet import WORKBOOKS
from movekin.io.text import as_numbers
from movekin.recordings.clock.clock import Clock, Scale
from movekin.recordings.clock.dates import (
    OFFSET,
    TIME_OF_DAY,
    ZONE_NAME,
    date_patterns,
    parse_dates,
    time_of_day,
)
from movekin.recordings.clock.parsing import DAYS, TimeReader, is_epoch_count, serial_origin
from movekin.recordings.clock.repair import DAY
from movekin.recordings.labels.columns import Span
from movekin.recordings.labels.file import LabelFile
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.zones import to_utc

A_DATE = r"\d[-/. ]\w+[-/. ]\d"
LONGEST_NIGHT = DAY / 2  # an end before its start is on the next day, if the label then lasts no longer
NO_CLOCK = "gives times, but the recording has no clock. Give --rate, or label by row numbers."
NEAREST_SWAP = 26 * DAY  # swapping day and month moves a date by more than this


class Timebase(NamedTuple):
    """What is known of a recording's clock when its first samples have been read."""

    clock: Clock
    first: float
    tick: float  # seconds in one unit of its time column
    rate: float | None
    of_day: bool  # its time column holds times of day


class Doubt(Flag):
    """A reading that only the recording's length can confirm."""

    NONE = 0
    DAY = auto()  # times of day, taken to be the first that the recording covers
    SECONDS = auto()  # 0:20 taken as 20 seconds
    MINUTES = auto()  # 0:20 taken as 20 minutes
    ZONE = auto()  # local time on one side and UTC on the other, taken to be the same


class LabelTimes(NamedTuple):
    times: np.ndarray  # (intervals, 2)
    span: int = 0  # which of the file's spans gave them
    doubt: Doubt = Doubt.NONE
    origins: np.ndarray | float = 0.0  # what each interval's times were counted from


def label_times(labels: LabelFile, base: Timebase, options: ReadOptions) -> LabelTimes:
    """Of several start and end columns, those that suit the clock best are read."""
    texts = [
        pl.Series(f"{span.start} and {span.end}", [t for row in labels.intervals for t in row.times[at]])
        for at, span in enumerate(labels.spans)
    ]
    ranks = [_unsuitability(span, own, base.clock) for span, own in zip(labels.spans, texts, strict=True)]
    best = [at for at, rank in enumerate(ranks) if rank == min(ranks)]
    chosen, *rivals = (_read(labels, at, texts[at], base, options) for at in best)
    for rival in rivals:
        if not np.allclose(rival.times, chosen.times, rtol=0, atol=0.05, equal_nan=True):
            raise InputError(
                f"gives different times in the columns {labels.spans[chosen.span].start!r} and "
                f"{labels.spans[rival.span].start!r}. Keep one start and one end."
            )
    for index in np.flatnonzero(~(chosen.times[:, 0] <= chosen.times[:, 1])):
        row = labels.intervals[index]
        start, end = row.times[chosen.span]
        raise InputError(
            f"has a label from {start} to {end} in line {row.line}, which is not an interval. Give two "
            "times of the same form as the others, the earlier first."
        )
    if labels.spans[chosen.span].counts:
        return chosen
    return chosen._replace(doubt=chosen.doubt | zone_doubt(texts[chosen.span], base.clock))


def zone_doubt(texts: pl.Series, clock: Clock) -> Doubt:
    """A diary is kept in local time, and a phone counts in UTC. Only a zone says how the two compare."""
    if not clock.dated or clock.zone or any(east for _, east in clock.offsets):
        return Doubt.NONE
    if _are_numbers(texts):
        absolute = is_epoch_count(np.nanmedian(as_numbers(texts).to_numpy()))
    else:
        absolute = re.search(OFFSET, re.sub(ZONE_NAME, "", texts[0])) is not None
    return Doubt.ZONE if absolute != (clock.scale == Scale.UTC) else Doubt.NONE


def moments(texts: pl.Series, base: Timebase, options: ReadOptions) -> np.ndarray:
    """Dates with times, epoch counts or serial days, on a dated clock. NaN for text that is none of these."""
    if _are_numbers(texts) and _counts_dates(texts, None):
        return _from_numbers(as_numbers(texts), Span(texts.name, texts.name, None, None), base)
    if not (dated := texts.str.contains(A_DATE).to_numpy()).all():
        return np.where(dated, 0, np.nan)
    return _on_clock(*_from_dates(texts, base, options), base.clock)


def _counts_dates(numbers: pl.Series, tick: float | None) -> bool:
    size = np.nanmedian(as_numbers(numbers).to_numpy())
    return is_epoch_count(size) or bool(not tick and serial_origin(size))


def _unsuitability(span: Span, texts: pl.Series, clock: Clock) -> tuple[bool, ...]:
    """Faults of a pair of columns, the worst first."""
    numbers, of_day = _are_numbers(texts), _are_times_of_day(texts)
    dates = not numbers and not of_day and texts.str.contains(A_DATE).sum() * 2 > len(texts)
    no_intervals = (
        not (numbers or of_day or dates) or (texts.gather_every(2) == texts.gather_every(2, 1)).all()
    )
    if clock.dated:
        return no_intervals, span.counts == "frame", not dates, not of_day
    return no_intervals, dates, (span.counts == "frame") == clock.timed, not numbers, span.tick is None


def _are_numbers(texts: pl.Series) -> bool:
    return 2 * as_numbers(texts).null_count() <= len(texts)


def _are_times_of_day(texts: pl.Series) -> bool:
    return 2 * sum(TIME_OF_DAY.fullmatch(text) is not None for text in texts) > len(texts)


def _read(labels: LabelFile, at: int, texts: pl.Series, base: Timebase, options: ReadOptions) -> LabelTimes:
    _refuse_video_times(labels, labels.spans[at], texts, base)
    if _are_numbers(texts):
        return LabelTimes(_from_numbers(as_numbers(texts), labels.spans[at], base).reshape(-1, 2), at)
    if not _are_times_of_day(texts):
        return LabelTimes(_on_clock(*_from_dates(texts, base, options), base.clock).reshape(-1, 2), at)

    times = time_of_day(texts)
    dates = pl.Series("date", [date for row in labels.intervals for date in row.dates])
    two_parts = texts.str.contains(r"^\d+:\d\d$").to_numpy()
    if not base.clock.dated and dates.gather_every(2).n_unique() > 1:
        raise InputError(f"gives several dates, but the recording's clock counts {base.clock.scale}.")
    if not base.clock.dated and not base.of_day:
        # Time into the recording, as a video player shows it. A spreadsheet turns a typed 0:20 into 0:20:00.
        retyped = labels.path.suffix.lower() in WORKBOOKS and not np.any(times % 60)
        doubt = Doubt.MINUTES if retyped else Doubt.SECONDS if two_parts.all() else Doubt.NONE
        return LabelTimes(np.where(two_parts, times / 60, times).reshape(-1, 2), at, doubt)

    doubt = Doubt.NONE
    if base.clock.dated and (dates != "").any():
        days = _from_dates(dates, base, options)[0]
        for at_fault in np.flatnonzero(np.isnan(days)):
            raise InputError(f"has no date that can be read in line {labels.intervals[at_fault // 2].line}.")
        times = _overnight(times + days)
    else:
        times, began = _overnight(times), base.first + base.clock.offset(np.array([base.first]))[0]
        # Each is put on the first day on which it ends after the recording begins. 25:10 says its day.
        days = (began - times[:, 1:]) // DAY + 1
        times += DAY * np.where(times[:, :1] < DAY, days, began // DAY)
        doubt = Doubt.DAY | (Doubt.MINUTES if two_parts.all() and not base.clock.dated else Doubt.NONE)
    if base.clock.dated:
        times = _on_clock(times.ravel(), Scale.WALL, base.clock).reshape(-1, 2)
    return LabelTimes(times, at, doubt)


def _refuse_video_times(labels: LabelFile, span: Span, texts: pl.Series, base: Timebase) -> None:
    """Time into a video would pass for a time of day, for a moment of 1970, or for a number of rows."""
    if span.counts:
        return
    if not base.clock.timed and (span.tick or _are_times_of_day(texts)):
        raise InputError(NO_CLOCK)
    if base.clock.dated and _are_numbers(texts):
        elapsed = not _counts_dates(texts, span.tick)
    else:
        on_the_wall = base.of_day or (base.clock.dated and _are_times_of_day(texts))
        elapsed = labels.from_video and on_the_wall
    if elapsed:
        raise InputError(
            f"counts from the start of a video, as in {texts[0]!r}, but the recording's clock gives the time "
            f"of day: it begins at {_first_moment(base)}. Say when the video began on that clock, with "
            "--video-start."
        )


def _first_moment(base: Timebase) -> str:
    return base.clock.say(base.first) if base.clock.dated else str(timedelta(seconds=round(base.first)))


def _overnight(times: np.ndarray) -> np.ndarray:
    start, end = times.reshape(-1, 2).T
    return np.column_stack([start, end + DAY * ((end < start) & (end + DAY - start <= LONGEST_NIGHT))])


def _from_numbers(numbers: pl.Series, span: Span, base: Timebase) -> np.ndarray:
    counts = numbers.to_numpy()
    if span.counts == "sample":
        return base.first + (counts - np.tile([1, 0], len(counts) // 2)) / (base.rate or 1)
    if span.counts == "frame" and base.clock.timed:
        raise InputError(f"counts frames in column {span.start!r}, at no stated rate. Give seconds.")
    if base.clock.dated:
        serial = not span.tick and serial_origin(np.nanmedian(counts))
        reader = TimeReader(numbers, ReadOptions(time_format=DAYS if serial else None))
        times = reader.seconds(numbers)
        return _on_clock(times, Scale.WALL, base.clock) if serial else times
    # Bare numbers are in the time column's unit, unless that would make every label a blink.
    brief = np.nanmedian(np.diff(counts)[::2]) * base.tick < 0.5
    return counts * (span.tick or (1.0 if brief else base.tick))


def _from_dates(texts: pl.Series, base: Timebase, options: ReadOptions) -> tuple[np.ndarray, Scale]:
    if not base.clock.dated and re.search(A_DATE, texts[0]):
        raise InputError(
            f"gives dates, but the recording's clock counts {base.clock.scale}. Give {texts.name} in those."
        )
    texts = texts.str.replace(r"^([^:]*)$", "$1 00:00")  # a date alone is its midnight
    pattern = options.time_format
    patterns = date_patterns(texts)
    if not patterns and "%" not in (pattern or ""):
        raise InputError(
            f"has {texts[0].removesuffix(' 00:00')!r} as its {texts.name}, which cannot be read. Write dates "
            "as 2024-03-15, and times as 12:00:00."
        )
    if len(patterns) > 1:
        # The recording shows which is the day, if one reading alone puts a label near it.
        readings = {own: parse_dates(texts, own) for own in patterns}
        near = [own for own, times in readings.items() if np.nanmin(abs(times - base.first)) < NEAREST_SWAP]
        if len(near) == 1 or np.array_equal(readings[patterns[0]], readings[patterns[1]]):
            pattern = (near or patterns)[0]
    reader = TimeReader(texts, ReadOptions(time_format=pattern, inherited=("time_format",)))
    return reader.seconds(texts), reader.scale


def _on_clock(times: np.ndarray, scale: Scale, clock: Clock) -> np.ndarray:
    if scale == Scale.UTC:
        if clock.scale == Scale.WALL:
            raise InputError("gives times with an offset, but the recording has none. Give its --timezone.")
        return times
    if clock.zone and np.isfinite(times).all():
        return to_utc(times, clock.zone)
    return times if clock.zone else times - clock.offset(times - clock.offset(times))
