"""A table: what every file format, frame and array is turned into."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, repeat
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import polars as pl

from movekin.errors import InputError
from movekin.vocabulary.read_options import ReadOptions

BLOCK_BYTES = 2**23
PEEK_ROWS = 200
EVERY = repeat(True)


class Rows(NamedTuple):
    values: np.ndarray  # float32 (rows, signal columns); NaN where a value is missing
    others: pl.DataFrame  # the time, person, take and label columns
    unreadable: np.ndarray | None = None  # bool: rows that hold something other than data
    blank: np.ndarray | None = None  # bool: rows that hold nothing
    cause: str = ""  # what is wrong with the first unreadable row
    skipped: int = 0  # empty lines and comments that lay among these rows, and were left out
    places: np.ndarray | None = None  # of the rows, among them and the lines that were left out


class Read(Protocol):
    def __call__(
        self, signal: Sequence[str], others: Sequence[str], size: int, taken: Iterable[bool] = ...
    ) -> Iterator[Rows]:
        """These columns in blocks of about `size` bytes: all blocks, or those that `taken` marks."""


@dataclass(frozen=True)
class Table:
    """Named columns that can be read in blocks of rows."""

    columns: tuple[str, ...]
    text: frozenset[str]  # the columns that do not hold numbers
    peek: Callable[[str], pl.Series]  # the first values of a column
    read: Read
    named: bool = True  # False if the file has no header
    sensor: str | None = None  # tells apart the tables of a file that holds several
    says: ReadOptions = field(
        default_factory=ReadOptions
    )  # the rate, unit, grid or columns that the file states
    start: float | None = None  # with no time column: the first sample on the wall clock, as seconds
    offset: float | None = None  # seconds east of UTC that the device's clock kept throughout, if known
    wraps: float | None = None  # seconds after which the clock starts again from zero
    raw: bool = False  # the format always holds acceleration with gravity
    damage: set[str] = field(default_factory=set)  # what reading had to pass over
    first_line: int = 1

    @classmethod
    def of(cls, head: pl.DataFrame, frames: Callable[[int], Iterable[pl.DataFrame]], **stated: Any) -> Self:
        """A table from its first rows, and a function that yields all rows in frames of about so many."""
        text = frozenset(name for name, kind in head.schema.items() if not kind.is_numeric())

        def read(
            signal: Sequence[str], others: Sequence[str], size: int, taken: Iterable[bool] = EVERY
        ) -> Iterator[Rows]:
            for frame in compress(frames(max(1, size // (8 * head.width))), taken):
                yield rows_of(frame, signal, others)

        return cls(tuple(head.columns), text, lambda name: head[name].head(PEEK_ROWS), read, **stated)

    @classmethod
    def whole(cls, frame: pl.DataFrame, **stated: Any) -> Self:
        return cls.of(frame.head(PEEK_ROWS), frame.iter_slices, **stated)


def rows_of(frame: pl.DataFrame, signal: Sequence[str], others: Sequence[str]) -> Rows:
    return Rows(as_values(frame[list(signal)]), frame[list(others)])


def as_values(frame: pl.DataFrame) -> np.ndarray:
    if any(kind != pl.Float32 for kind in frame.dtypes):
        frame = frame.cast(pl.Float32, strict=False)
    return frame.to_numpy()


def positions(count: int) -> list[str]:
    """Names for the columns of a table that has none."""
    return [f"column_{index + 1}" for index in range(count)]


def in_memory(data: Any, header: Sequence[str] | None = None) -> Table:
    frame, named = as_frame(data, header)
    shape: Sequence[int] = getattr(data, "shape", ())
    return Table.whole(
        frame, named=named, says=ReadOptions(grid=f"{shape[1]}x{shape[2]}" if shape[2:] else None)
    )


def as_frame(data: Any, header: Sequence[str] | None = None) -> tuple[pl.DataFrame, bool]:
    """A Polars or pandas frame, a dict of columns, or an array of samples; and whether columns have names."""
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return data.collect() if isinstance(data, pl.LazyFrame) else data, True
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        if any(data.index.names) or data.index.dtype.kind in "mM":
            data = data.reset_index(names=None if any(data.index.names) else "time", allow_duplicates=True)
        data = dict(data.items())
    try:
        if isinstance(data, Mapping):
            return pl.DataFrame([_series(str(name), column) for name, column in data.items()]), True
        array = _as_floats(data)
        flat = array.reshape(len(array), math.prod(array.shape[1:]))
    except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"is a {type(data).__name__} that is not a table of samples ({error}). "
            "Give a path, a pandas or Polars frame, or an array with a row for each sample."
        ) from None
    names = list(header) if header and len(header) == flat.shape[1] else None
    return pl.from_numpy(flat, schema=names or positions(flat.shape[1]), orient="row"), names is not None


def _as_floats(data: Any) -> np.ndarray:
    """Masked values become NaN."""
    kind = np.float32 if getattr(data, "dtype", None) == np.float32 else np.float64
    first = data[0] if isinstance(data, list | tuple) and data else data
    return np.ma.array(data, kind).filled(np.nan) if np.ma.isMaskedArray(first) else np.asarray(data, kind)


def _series(name: str, column: Any) -> pl.Series:
    """Converts pandas columns without pyarrow, which pandas does not always bring."""
    if np.ma.isMaskedArray(column):
        masked = pl.Series(np.ma.getmaskarray(column).ravel())
        return pl.Series(name, np.atleast_1d(column.data)).set(masked, None)
    if not hasattr(column, "iloc"):
        return pl.Series(name, column if np.ndim(column) else [column])
    if zone := getattr(column.dtype, "tz", None):
        utc = pl.Series(name, column.dt.tz_convert(None).dt.as_unit("us").to_numpy())
        if hasattr(zone, "key"):
            return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone.key)
        return pl.Series(name, column.astype(str).tolist())
    if column.dtype.kind in "mM":
        return pl.Series(name, column.dt.as_unit("us").to_numpy())
    if column.dtype.kind in "iuf":
        return pl.Series(
            name, column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
        )
    return pl.Series(name, column.astype(object).where(column.notna(), "").astype(str).tolist(), pl.String)
