"""Writing results: to a place that was checked before the work, and with users' text staying text."""

import os
from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from movekin.atomic import Place, check_replaceable, is_stream, replacing, writing_to
from movekin.errors import InputError
from movekin.output_types import COLUMNS, Output
from movekin.recordings.study.study import Study

FORMULA, NUMBER = r"^[\s]*[=+\-@]|^[\t\r]", r"^[+-]?\d+(\.\d+)?$"
SEPARATORS = {".tsv": "\t"}
NOT_TEXT = (".xlsx", ".xls", ".ods", ".gz", ".zip", ".json", ".feather", ".arrow", ".dta", ".sav")
OTHER_FORMATS = {  # suffixes that promise what an output is not, what it is, and what to do
    **dict.fromkeys(COLUMNS, (NOT_TEXT, "plain text", "End it in .csv, .tsv or .parquet.")),
    Output.SCORES: ((".csv", ".tsv", ".xlsx", ".parquet"), "JSON", "End it in .json."),
    Output.REPORT: (
        (".pdf", ".png", ".svg", ".docx"),
        "a web page",
        "End it in .html; the page prints to PDF, and saves its figures.",
    ),
}
TIMES = ("day", "start", "end")  # the columns that may hold dates
TIME_FORMATS = {
    "%Y-%m-%d": pl.Date(),
    "%Y-%m-%dT%H:%M:%S%.3f": pl.Datetime("ms"),
    "%Y-%m-%dT%H:%M:%S%.3f%:z": pl.Datetime("ms", "UTC"),
}


def inputs_of(study: Study, *others: Any) -> tuple[Path, ...]:
    """Every file that reading a study touches, and those of `others` that are paths."""
    paths = [*others, *study.found]
    for recording in study.recordings:
        paths += [source.path for source in recording.sources]
        paths += [recording.labels and recording.labels.path, recording.options.label_map]
    return tuple({Path(path).absolute() for path in paths if isinstance(path, str | os.PathLike)})


def check_outputs(outputs: Mapping[Output, Place | None], inputs: Iterable[Path] = ()) -> None:
    """Refuse before the work begins, rather than after."""
    check_distinct(outputs.values())
    for output, place in outputs.items():
        if not place:
            continue
        with writing_to(place):
            path = Path(place)
            if path.is_file() and any(each.exists() and path.samefile(each) for each in inputs):
                raise InputError(
                    f"{place} is one of the inputs, and would be lost. Name another file to write."
                )
            suffixes, content, remedy = OTHER_FORMATS.get(output, ((), "", ""))
            if path.suffix.lower() in suffixes:
                raise InputError(f"{place} would hold {content}, whatever its name. {remedy}")
            if not is_stream(place):
                check_replaceable(place, output)
                check_folder(Path(os.path.realpath(place)).parent, place)


def check_distinct(places: Iterable[Place | None]) -> None:
    taken = set()
    for place in filter(None, places):
        with writing_to(place):
            if (path := os.path.realpath(place)) in taken and not is_stream(place):
                raise InputError(f"{place} is named for two outputs. Give each its own file.")
        taken.add(path)


def check_folder(folder: Path, place: Place) -> None:
    """Refuse `place` unless this folder takes files, or can be made."""
    there = next(each for each in (folder, *folder.parents) if each.exists())
    if not there.is_dir() or not os.access(there, os.W_OK):
        raise InputError(f"{place} cannot be written, since {there} takes no files. Choose another place.")


def write_table(table: pl.DataFrame, path: Place, zone: str | None = None) -> None:
    """Parquet, TSV or CSV by the suffix. In text, a cell that a spreadsheet would run gets an apostrophe.

    Parquet holds dates as timestamps. Those with an offset from UTC are in `zone`, or else in UTC.
    """
    suffix = Path(path).suffix.lower()
    with replacing(path) as draft:
        if suffix in (".parquet", ".pq"):
            times = [_as_timestamps(table[name], zone) for name in TIMES if name in table]
            table.with_columns(times).write_parquet(packed := BytesIO())
            draft.write_bytes(packed.getbuffer())  # Polars would hide a full disk in an error of its own
        else:
            text = pl.col(pl.String)
            runs = text.str.contains(FORMULA) & ~text.str.contains(NUMBER)
            inert = pl.when(runs).then(text.str.replace("^", "'")).otherwise(text)
            table.with_columns(inert).write_csv(draft, separator=SEPARATORS.get(suffix, ","))


def _as_timestamps(column: pl.Series, zone: str | None) -> pl.Series:
    """As it was if it holds seconds or row numbers, or mixes clocks that no one type can hold."""
    for pattern, dtype in TIME_FORMATS.items() if column.dtype == pl.String else ():
        times = column.str.strptime(dtype, pattern, strict=False)
        if times.null_count() == column.null_count():
            return times.dt.convert_time_zone(zone) if zone and pattern.endswith("z") else times
    return column
