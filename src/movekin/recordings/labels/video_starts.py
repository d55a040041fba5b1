"""`--video-start`: when each video began on the recording's clock, for labels that count from there."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from movekin.errors import InputError
from movekin.io.formats import naming
from movekin.io.table import PEEK_ROWS
from movekin.io.text import as_numbers
from movekin.notes import listing
from movekin.recordings.clock.clock import Clock, Scale
from movekin.recordings.clock.dates import time_of_day
from movekin.recordings.clock.repair import DAY
from movekin.recordings.labels.annotation_tools import without_eaf
from movekin.recordings.labels.columns import STARTS, bare_date, find_places
from movekin.recordings.labels.file import Interval, LabelFile
from movekin.recordings.labels.rows import read_rows
from movekin.recordings.labels.times import (
    A_DATE,
    NO_CLOCK,
    LabelTimes,
    Timebase,
    label_times,
    moments,
    zone_doubt,
)
from movekin.vocabulary.names import words_of
from movekin.vocabulary.read_options import ReadOptions, names_a_file
from movekin.vocabulary.spelling import id_key, tidy

VIDEOS = frozenset(["video", "observation"])
VIDEO_CLOCK = Timebase(Clock(Scale.SECONDS), first=0.0, tick=1.0, rate=None, of_day=False)
Names = frozenset[str]


def with_video_starts(labels: LabelFile, given: str) -> LabelFile:
    """`given` is one time, or the path of a table with a time for each video."""
    if names_a_file(given):
        starts = _read(Path(given))
    elif len(videos := {row.observation or row.recording for row in labels.intervals}) > 1:
        raise InputError(
            f"{labels.path} has labels of several videos ({listing(sorted(videos), 3)}), and --video-start "
            "is one time. Give it a file with the columns video and start."
        )
    else:
        starts = {frozenset(): given}
    own = {names: _start_of(names, starts, given) for names in set(map(_names, labels.intervals))}
    intervals = tuple(row._replace(video_start=own[_names(row)]) for row in labels.intervals)
    return replace(labels, intervals=intervals)


def times_from_video(labels: LabelFile, base: Timebase, options: ReadOptions) -> LabelTimes:
    """The times of labels that have their video's start, on the recording's clock."""
    first = labels.intervals[0]
    on_a_clock = [
        span.counts == "sample" or re.search(A_DATE, start)
        for span, (start, _) in zip(labels.spans, first.times, strict=True)
    ]
    if all(on_a_clock) or (first.dates[0] and not labels.from_video):
        raise InputError("gives samples or dates, not times into a video. Leave out --video-start.")
    texts = pl.Series("video start", [row.video_start for row in labels.intervals])
    origins, elapsed = _origins(labels, texts, base, options), label_times(labels, VIDEO_CLOCK, options)
    doubt = elapsed.doubt | zone_doubt(texts, base.clock)
    return LabelTimes(origins[:, None] + elapsed.times, elapsed.span, doubt, origins)


def _origins(labels: LabelFile, texts: pl.Series, base: Timebase, options: ReadOptions) -> np.ndarray:
    """For each interval, when its video began on the recording's clock."""
    if row := next((row for row in labels.intervals if not row.video_start), None):
        video = " of ".join(dict.fromkeys(filter(None, [row.observation or row.recording, row.person])))
        raise InputError(
            f"has labels for {video or 'a video'}, whose start --video-start lacks. Add it there."
        )
    if not base.clock.timed:
        raise InputError(NO_CLOCK)
    if base.clock.dated:
        form, starts = "a date and a time, as in '2024-03-15 12:00:03.5'", moments(texts, base, options)
    elif base.of_day:
        form, starts = "a time of day, as in 12:00:03.5", time_of_day(texts)
        starts += DAY * np.round((base.first - starts) / DAY)
    else:
        form, starts = "seconds on the recording's clock, as in 3.5", as_numbers(texts).to_numpy()
    for at_fault in np.flatnonzero(~np.isfinite(starts)).tolist():
        raise InputError(f"cannot be placed by the --video-start {texts[at_fault]!r}. Give {form}.")
    return starts


def _names(row: Interval) -> Names:
    return frozenset(map(id_key, (row.person, row.recording, row.observation))) - {""}


def _start_of(names: Names, starts: dict[Names, str], given: str) -> str:
    """That of the row which names nothing but this person, recording or video; "" if no row does."""
    found = {start for own, start in starts.items() if own <= names}
    if len(found) > 1:
        raise InputError(f"{given} gives {listing(sorted(names))} more than one start. Keep one row.")
    return min(found, default="")


def _read(path: Path) -> dict[Names, str]:
    rows = [row for _, row in read_rows(path)]
    with naming(path):
        for at, header in enumerate(rows[:PEEK_ROWS]):
            body = [row + [""] * len(header) for row in rows[at + 1 :]]
            places, words = find_places(header, body[:50]), [set(words_of(cell)) for cell in header]
            times = [column for column, own in enumerate(words) if own & (STARTS | {"time"})]
            videos = (column for column, own in enumerate(words) if own & VIDEOS and column not in times)
            named = {column for column in (places.person, places.recording, *videos) if column is not None}
            if times and named:
                break
        else:
            raise InputError(
                "needs a column start, and a column video, recording or person. Give it that header."
            )
        day = places.dates[0]
        time = next((column for column in times if column != day), times[0])
        starts: dict[Names, str] = {}
        for row in (row for row in body if row[time] and not row[0].startswith("#")):
            names = frozenset(id_key(without_eaf(tidy(row[column]))) for column in named) - {""}
            start = row[time] if day is None or day == time else f"{bare_date(row[day])} {row[time]}"
            if names and starts.setdefault(names, start) != start:
                raise InputError(f"gives {listing(sorted(names))} more than one start. Keep one row.")
    return starts
