"""Labels given as intervals in a file of their own, and the map that merges or drops classes."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from movekin.errors import InputError
from movekin.io.dialect import MISSING, separator_of
from movekin.io.formats import naming
from movekin.io.spreadsheet import WORKBOOKS, sheet_as_text
from movekin.io.table import PEEK_ROWS
from movekin.io.text import as_text, open_bytes
from movekin.notes import listing
from movekin.recordings.labels.annotation_tools import Row, as_intervals
from movekin.recordings.labels.columns import Places, Span, bare_date, find_places, span_of
from movekin.vocabulary.names import parse_name
from movekin.vocabulary.spelling import id_key, key_of, tidy

OTHER = "other"
MOST_LINES = 2**21  # twice what a spreadsheet holds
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
class Renaming:
    """What becomes of each label. A class mapped to "" is dropped, which is not the same as unlabelled."""

    names: Mapping[str, str] = field(default_factory=dict)
    unlabelled: str = ""
    asked: frozenset[str] = field(default=frozenset(), repr=False)  # the labels that a user's map names
    seen: set[str] = field(default_factory=set, repr=False, compare=False)  # the labels met so far

    def __call__(self, label: str) -> str:
        self.seen.add(label)
        return self.names.get(id_key(label), label) if label else self.unlabelled

    @property
    def matched(self) -> bool:
        return not self.asked.isdisjoint(map(id_key, self.seen))

    def then(self, later: Mapping[str, str]) -> Self:
        """Adds a user's map, which may speak of a layout's codes or of its names for them."""
        later = {id_key(tidy(old)): tidy(new) for old, new in later.items() if tidy(old)}
        renamed = {old: later[id_key(new)] for old, new in self.names.items() if id_key(new) in later}
        return replace(self, names={**self.names, **renamed, **later}, asked=frozenset(renamed | later))


def read_label_map(path: Path) -> dict[str, str]:
    """Two columns: a label, and its new name or nothing. A header maps a label that nobody has."""
    rows = [row for _, row in read_rows(path)]
    with naming(path):
        if all(len(row) < 2 for row in rows):
            raise InputError("is not a label map. Give two columns: a label, and its new name or nothing.")
        if parse_name(rows[0][0]).words[:1] in (("to",), ("new",)):
            rows = [row[1::-1] for row in rows]
        pairs = [(row[0], "" if len(row) < 2 or row[1].lower() in ("drop", "-") else row[1]) for row in rows]
        targets: dict[str, str] = {}
        for old, new in pairs:
            if key_of(targets.setdefault(key_of(old), new)) != key_of(new):
                raise InputError(f"maps {old!r} to both {targets[key_of(old)]!r} and {new!r}. Keep one row.")
    return dict(pairs)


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


def read_rows(path: Path) -> list[Row]:
    with naming(path):
        if path.suffix.lower() in WORKBOOKS:
            lines, separator = sheet_as_text(path).splitlines(), "\t"
        else:
            with as_text(open_bytes(path)) as file:
                lines = list(islice(file, MOST_LINES))
            if len(lines) == MOST_LINES:
                raise InputError(f"has {MOST_LINES:,} lines or more, past the limit. Give fewer labels.")
            separator = separator_of([line.rstrip("\n") for line in lines])
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if row]
    return [(number, row) for number, row in rows if any(tidy(cell).strip("-?.") for cell in row)]
