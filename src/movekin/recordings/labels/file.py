"""Labels given as intervals in a file of their own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from movekin.errors import InputError
from movekin.io.dialect import MISSING
from movekin.io.formats import naming
from movekin.io.table import PEEK_ROWS
from movekin.notes import listing
from movekin.recordings.labels.annotation_tools import as_intervals
from movekin.recordings.labels.columns import Places, Span, bare_date, find_places, span_of
from movekin.recordings.labels.rows import Row, read_rows
from movekin.vocabulary.spelling import id_key, tidy

OTHER = "other"
NOBODY = "No focal subject"  # BORIS's word for it
GUARD = re.compile(r"^'(?='*[=+\-@])")  # the apostrophe that keeps a spreadsheet from running a cell


class Interval(NamedTuple):
    line: int
    person: str
    recording: str
    observation: str  # an annotation tool's name for what was coded, which may be a person or a recording
    activity: str
    times: tuple[tuple[str, str], ...]  # the start and end in each of the file's spans
    dates: tuple[str, str]  # their days, if the file gives these apart
    repetitions: str = ""
    video_start: str | None = None  # the time that its own count from; "" if --video-start lacks it


@dataclass(frozen=True)
class LabelFile:
    path: Path
    intervals: tuple[Interval, ...]
    spans: tuple[Span, ...]
    from_video: bool  # an export of ELAN or BORIS, whose times count from the start of a video

    @classmethod
    def read(cls, path: Path, header: Sequence[str] | None = None) -> Self:
        rows = read_rows(path)
        with naming(path):
            rewritten = [] if header else as_intervals(rows)
            rows = [(0, list(header)), *rows] if header else rewritten or rows
            at = next((at for at, (_, row) in enumerate(rows[:PEEK_ROWS]) if _is_header(row)), None)
            if at is None:
                raise InputError(
                    f"needs the columns person, start, end and activity, but begins with "
                    f"{listing(rows[0][1]) if rows else 'nothing'}. Give it that header."
                )
            names = rows[at][1]
            body = [
                (line, row + [""] * (len(names) - len(row)))
                for line, row in rows[at + 1 :]
                if row != names and not row[0].startswith("#") and not MISSING.issuperset(map(str.lower, row))
            ]
            if "Behavior type" in names:  # BORIS's point events last no time
                body = [(line, row) for line, row in body if row[names.index("Behavior type")] != "POINT"]
            places = find_places(names, [row for _, row in body])
            intervals = _intervals(body, places)
        spans = tuple(span_of(names[start], names[end]) for start, end in places.spans)
        return cls(path, intervals, spans, bool(rewritten) or {"Behavior", "Start (s)"} <= set(names))

    @cached_property
    def by_person(self) -> dict[str, list[Interval]]:
        people: dict[str, list[Interval]] = {}
        for interval in self.intervals:
            people.setdefault(id_key(interval.person), []).append(interval)
        return people

    def of(self, person: str, recordings: Sequence[str] | None = None) -> Self:
        """The intervals of one person, and of the recording that goes by any of these names."""
        rows = self.by_person.get(id_key(person), []) + (self.by_person.get("", []) if person else [])
        names = {"", *map(id_key, recordings or ())}
        kept = (row for row in rows if recordings is None or id_key(row.recording) in names)
        return replace(self, intervals=tuple(kept))

    def observed_as(self, recordings: Sequence[str]) -> Self:
        """The intervals of the observation that goes by a recording's name; all of them, if none does."""
        names = set(map(id_key, recordings)) - {""}
        own = [r._replace(recording=r.observation) for r in self.intervals if id_key(r.observation) in names]
        return replace(self, intervals=tuple(own)) if own else self


def _is_header(row: list[str]) -> bool:
    places = find_places(row)
    return bool(places.spans) and places.activity is not None


def _intervals(rows: list[Row], places: Places) -> tuple[Interval, ...]:
    intervals, date = [], ""
    for line, row in rows:
        person, recording, observation, activity, first, last = (
            "" if at is None else GUARD.sub("", tidy(row[at])) for at in (*places[:4], *places.dates)
        )
        times = tuple((row[start], row[end]) for start, end in places.spans)
        if not any(start and end for start, end in times):
            raise InputError(f"has no start or no end in line {line}. Complete or remove it.")
        date = bare_date(first) or date  # a diary may give the date only on each day's first row
        person = "" if person == NOBODY else person
        dates = date, bare_date(last) or date
        count = "" if places.repetitions is None else row[places.repetitions]
        count = "" if count.lower() in MISSING or not count.strip("-?") else count
        intervals.append(Interval(line, person, recording, observation, activity, times, dates, count))
    if not intervals:
        raise InputError("has a header but no labels. Add a row for each labelled interval.")
    if not any(row.person for row in intervals) and len({row.observation for row in intervals}) > 1:
        return tuple(row._replace(person=row.observation) for row in intervals)
    return tuple(intervals)
