"""The text exports of BORIS and ELAN, rewritten as a header and a row for each interval.

BORIS's aggregated events are such a table already. ELAN's formats are described under "Tab-delimited text
file" in its manual.
"""

import re
from itertools import product
from pathlib import PurePosixPath

from movekin.errors import InputError
from movekin.recordings.labels.columns import find_places
from movekin.recordings.labels.rows import Row

ELAN_TIMES = {  # its forms of time, in the order of its columns
    "hh:mm:ss.ms": r"\d\d:\d\d:\d\d\.\d{3}",
    "ss.msec": r"\d+\.\d+",
    "msec": r"\d+",
    "timecode": r"\d\d:\d\d:\d\d:\d\d",
}


def as_intervals(rows: list[Row]) -> list[Row]:
    """Nothing, if the rows are no such export."""
    return _boris_events(rows) or _elan_by_tier(rows) or _elan_by_annotation(rows)


def _boris_events(rows: list[Row]) -> list[Row]:
    """Tabular events: a row for each START, and a later one for its STOP."""
    at = next((at for at, (_, row) in enumerate(rows) if {"Time", "Subject", "Behavior"} <= set(row)), None)
    if at is None or not (status := {"Status", "Behavior type"} & set(rows[at][1])):
        return []
    header, mark = rows[at][1], max(status)
    intervals: list[Row] = []
    begun: dict[tuple[str, str, str], tuple[int, str]] = {}
    for line, row in rows[at + 1 :]:
        event = dict(zip(header, row + [""] * len(header), strict=False))
        key = event.get("Observation id", ""), event["Subject"], event["Behavior"]
        if event[mark] not in ("START", "STOP"):
            continue
        if (event[mark] == "STOP") != (key in begun):
            raise InputError(
                f"has a {event[mark]} of {key[2]!r} out of turn in line {line}. Pair it in BORIS."
            )
        if key in begun:
            first, start = begun.pop(key)
            intervals.append((first, [*key, start, event["Time"]]))
        else:
            begun[key] = line, event["Time"]
    for key, (line, _) in begun.items():
        raise InputError(f"has no STOP for the START of {key[2]!r} in line {line}. Pair it in BORIS.")
    return intervals and [(0, ["Observation id", "Subject", "Behavior", "Start (s)", "Stop (s)"]), *intervals]


def _elan_by_tier(rows: list[Row]) -> list[Row]:
    """With "Separate column for each tier": the times, a column named for each tier, and perhaps the file."""
    at = next((at for at, (_, row) in enumerate(rows) if row[0].startswith("Begin Time - ")), None)
    if at is None:
        return []
    line, header = rows[at]
    names = {"File": "Observation id"}
    if find_places(header).activity is None:
        fixed = ("Begin Time - ", "End Time - ", "Duration - ", "File")
        tiers = [name for name in header if name and not name.startswith(fixed)]
        if len(tiers) != 1:
            raise InputError(
                f"has the tiers {', '.join(tiers)}. Export only that of activities, or call it 'activity'."
            )
        names[tiers[0]] = "activity"
    body = [(number, list(map(without_eaf, row))) for number, row in rows[at + 1 :]]
    return [(line, [names.get(name, name) for name in header]), *body]


def _elan_by_annotation(rows: list[Row]) -> list[Row]:
    """The default, with no header: tier, perhaps participant, begin, end, perhaps duration, annotation, and
    perhaps the file. Each time is there once in each of the chosen forms."""
    body = [(line, row) for line, row in rows if not row[0].startswith("#")]
    first = body[0][1] if body else []
    forms = [next((f for f, form in ELAN_TIMES.items() if re.fullmatch(form, cell)), None) for cell in first]
    # The times begin where a run of forms is followed by the same run.
    for begin, count in product((1, 2), range(1, len(ELAN_TIMES) + 1)):
        own, end, after = forms[begin : begin + count], begin + count, begin + 2 * count
        if not own or own != [form for form in ELAN_TIMES if form in own] or forms[end:after] != own:
            continue
        has_duration = forms[after : after + count] == own
        if has_duration and own == ["msec"]:  # a participant or an annotation may be a number too
            has_duration = int(first[end]) - int(first[begin]) == int(first[after])
        if not (has_duration or own[0] == "hh:mm:ss.ms" or count > 1):
            continue  # two bare numbers could come from anywhere
        at = after + count * has_duration
        cells = [(line, row + [""] * (at + 2)) for line, row in body]
        by_tier = not any(row[at] for _, row in cells)  # a tier for each activity, with empty annotations
        header = ["Observation id", "person", "activity", f"begin - {own[0]}", f"end - {own[0]}"]
        return [(0, header)] + [
            (line, [without_eaf(r[at + 1]), r[1] * (begin == 2), r[0 if by_tier else at], r[begin], r[end]])
            for line, r in cells
        ]
    return []


def without_eaf(cell: str) -> str:
    return PurePosixPath(cell).stem if cell.endswith(".eaf") else cell
