"""The table of file formats."""

import csv
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple
from zipfile import BadZipFile

import polars as pl

from movekin.errors import InputError
from movekin.io.devices.archive import members
from movekin.io.table import PEEK_ROWS, Table
from movekin.io.text import open_bytes
from movekin.notes import legible
from movekin.vocabulary.read_options import ReadOptions


class Format(NamedTuple):
    suffixes: tuple[str, ...]
    reader: str  # "module:function" in this package, imported when needed: (path, options) -> list[Table]
    signature: bytes = b""  # a pattern that the file's first bytes must hold


# A row of starts and a row of rates, each with one value in all three columns.
E4_START = (
    rb"(?<!\d)(1\d{9}|\d{4}-\d\d-\d\d [\d:]{8})(?:[\W0]+\1){2}[\W0]*[\r\n]\W*([1-9]\d?)(?:[\W0]+\2){2}\W"
)
SENSOR_LOGGER = rb"(?is)\A(?=.*seconds.elapsed)(.*elapsed\W+[xyz]\W|(?=.*gravity.?x).*rotation.?rate.?x)"
TEXT = Format((".csv", ".tsv", ".txt", ".dat", ".tab"), "text:read_text")
FORMATS = (  # the first that fits reads the file
    Format((".parquet", ".pq"), "formats:read_parquet"),
    Format((".xlsx", ".xlsm"), "spreadsheet:read_spreadsheet"),
    Format((".json",), "devices.seat:read_seat"),
    Format((".cwa",), "devices.axivity:read_cwa"),
    Format((".bin",), "devices.geneactiv:read_bin", b"Device Identity"),
    Format((".gt3x",), "devices.actigraph:read_gt3x"),
    Format((".zip",), "devices.archive:read_archive"),
    Format(TEXT.suffixes, "devices.geneactiv:read_export", rb"Device Type\W+GENEActiv"),
    Format(TEXT.suffixes, "devices.actigraph:read_export", rb"(?i)File Created By ActiGraph"),
    Format(
        TEXT.suffixes, "devices.xsens:read_export", rb"(?i)Sample[ _]?Time[ _]?Fine|(?s:\A\W*//.*Counter\W)"
    ),
    Format(TEXT.suffixes, "devices.sensor_logger:read_member", SENSOR_LOGGER),
    Format(TEXT.suffixes, "devices.empatica:read_export", E4_START),
    Format(TEXT.suffixes, "devices.metamotion:read_export", rb"(?i)time(stamp)? \([-+]?\d\d:?\d\d\)"),
    TEXT,
)
SUFFIXES = tuple(dict.fromkeys(suffix for entry in FORMATS for suffix in entry.suffixes))
PARQUET_VALUES = 2**23  # taken at a time, since even a short slice decodes whole row groups
UNREAD = {  # formats that are refused by name, each with what to give instead
    ".agd": "an ActiGraph file of epoch counts. Give the .gt3x file",
    ".agdc": "an ActiGraph CentrePoint file, which only the maker can calibrate. Export it as raw CSV",
    ".avro": "an Avro file, as from an Empatica EmbracePlus. Convert its accelerometer to CSV",
    ".datx": "an activPAL file. Export its raw acceleration as CSV",
    ".fit": "a Garmin FIT file. Convert its accelerometer to CSV",
    ".mtb": "an Xsens MT Manager log. Export it as text",
}


def name_of(path: Path) -> str:
    """An unpacked archive goes by the name of its zip, so that the two are read alike."""
    return f"{Path(os.path.abspath(path)).name}.zip" if path.is_dir() else path.name  # noqa: PTH100


def stem_of(path: Path) -> str:
    return split_suffix(name_of(path))[0]


def files_of(path: Path) -> list[Path]:
    """A file, or those of an unpacked archive."""
    return members(path) if path.is_dir() else [path]


def split_suffix(name: str) -> tuple[str, str]:
    """A file's stem and the suffix that tells its format, with any ".gz" left off."""
    plain = Path(name[:-3] if name.lower().endswith(".gz") else name)
    return legible(plain.stem), plain.suffix.lower()


def open_tables(path: Path, options: ReadOptions) -> list[Table]:
    """The tables in a file. Use within `naming`, as reading may fail at any block."""
    suffix, beginning = split_suffix(name_of(path))[1], b""
    if suffix in UNREAD:
        raise InputError(f"is {UNREAD[suffix]}.")
    if not path.is_dir():
        with open_bytes(path) as file:
            beginning = file.read(4096)
    fitting = (
        entry for entry in FORMATS if suffix in entry.suffixes and re.search(entry.signature, beginning)
    )
    return resolve_name(f"{__package__}.{next(fitting, TEXT).reader}")(path, options)


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong in reading it."""
    source = legible(source)
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source} {error}") from None
    except UnicodeDecodeError:
        raise InputError(
            f"{source} is not UTF-8 text, nor a device file that can be read. Save it as 'CSV UTF-8'."
        ) from None
    except (
        EOFError,
        gzip.BadGzipFile,
        BadZipFile,
        csv.Error,
        zlib.error,
        pl.exceptions.PolarsError,
    ) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{source} is damaged or cut short ({cause}). Copy or export it again.") from None
    except OSError as error:
        raise InputError(f"{source} cannot be opened ({error.strerror or error}). Check the path.") from None


def read_parquet(path: Path, options: ReadOptions) -> list[Table]:
    scan = pl.scan_parquet(path, glob=False)
    head = scan.head(PEEK_ROWS).collect()

    def frames(rows: int) -> Iterator[pl.DataFrame]:
        span = rows * max(1, PARQUET_VALUES // (rows * head.width))
        for first in range(0, scan.select(pl.len()).collect().item(), span):
            yield from scan.slice(first, span).collect().iter_slices(rows)

    return [Table.of(head, frames)]
