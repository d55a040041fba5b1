"""`--video-start`: when each video began on the recording's clock, for labels that count from there."""

from dataclasses import replace
from pathlib import Path

from movekin.errors import InputError
from movekin.io.formats import naming
from movekin.io.table import PEEK_ROWS
from movekin.notes import listing
from movekin.recordings.labels.annotation_tools import without_eaf
from movekin.recordings.labels.columns import STARTS, bare_date, find_places
from movekin.recordings.labels.file import Interval, LabelFile, read_rows
from movekin.vocabulary.names import words_of
from movekin.vocabulary.read_options import names_a_file
from movekin.vocabulary.spelling import id_key, tidy

VIDEOS = frozenset(["video", "observation"])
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
