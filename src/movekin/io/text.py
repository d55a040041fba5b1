"""CSV and other text tables, plain or gzipped, read a block of lines at a time."""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from io import TextIOWrapper
from itertools import compress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import polars as pl

from movekin.errors import InputError
from movekin.io.dialect import MISSING, Dialect, cells_of, has_decimal_commas, is_number, sniff
from movekin.io.table import EVERY, PEEK_ROWS, Rows, Table, as_values
from movekin.limits import LONGEST_LINE
from movekin.vocabulary.read_options import ReadOptions

Opener = Callable[[], IO[bytes]]
SPILL = "beyond the last column"
MOST_CELLS = 2**22  # in a block. Short lines make many cells of few bytes, and each cell takes memory.


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def as_text(file: IO[bytes]) -> IO[str]:
    return TextIOWrapper(file, "utf-8-sig")


def read_text(path: Path, options: ReadOptions) -> list[Table]:
    return [open_text(partial(open_bytes, path), options.header)]


def open_text(opener: Opener, header: Sequence[str] | None = None) -> Table:
    lines = first_lines(opener)
    return text_table(opener, sniff(lines, header), lines)


def first_lines(opener: Opener) -> list[str]:
    """Enough lines to pass any title and see some rows; fewer where they are long."""
    lines: list[str] = []
    size = 0
    with as_text(opener()) as file:
        while len(lines) < PEEK_ROWS and (size < 2**16 or len(lines) < 12) and (line := _line(file)):
            lines.append(line.removesuffix("\n"))
            size += len(line)
    if not any(map(str.strip, lines)):
        raise InputError("is empty. Remove it, or export it again.")
    return lines


def text_table(opener: Opener, dialect: Dialect, lines: Sequence[str], **stated: Any) -> Table:
    """The table in a file that begins with these lines. `stated` are further fields of `Table`."""
    filled = [dialect.plain(x) for x in lines[dialect.skip :] if x.strip(' \t,;|"') and x[0] != "#"]
    width = len(dialect.columns)
    rows = [row + [""] * (width - len(row)) for row in (cells_of(line, dialect.separator) for line in filled)]
    if not rows:
        raise InputError("has a header but no rows. Remove it, or export it again.")
    spread = rows[:: max(1, len(rows) // 5)]
    text = frozenset(
        name
        for index, name in enumerate(dialect.columns)
        if not is_number(spread[0][index]) and _is_text([row[index] for row in rows], dialect.named)
    )

    if not dialect.named:
        text |= _null_class(dialect.columns, rows)

    def peek(name: str) -> pl.Series:
        index = dialect.columns.index(name)
        cells = pl.Series(name, [row[index] for row in rows], pl.String)
        return cells if name in text else as_numbers(cells, dialect.decimal_comma)

    def read(
        signal: Sequence[str], others: Sequence[str], size: int, taken: Iterable[bool] = EVERY
    ) -> Iterator[Rows]:
        parser = LineParser(dialect, signal, others)
        with as_text(opener()) as file:
            for block in compress(_whole_lines(file, dialect, size), taken):
                yield from map(parser.parse, _halved(block, MOST_CELLS // (width + 4)))

    return Table(dialect.columns, text, peek, read, dialect.named, first_line=dialect.skip + 1, **stated)


class LineParser:
    """Turns whole lines into rows. Columns other than signal come out as text."""

    def __init__(self, dialect: Dialect, signal: Sequence[str], others: Sequence[str]) -> None:
        self.dialect, self.signal, self.others = dialect, list(signal), list(others)
        self.separator, self.decimal_comma = dialect.separator, dialect.decimal_comma
        needed = set(signal)
        self.last_needed = max(at for at, column in enumerate(dialect.columns) if column in needed)
        self.text = pl.Schema(dict.fromkeys([*dialect.columns, SPILL], pl.String()))
        self.typed = pl.Schema(
            dict.fromkeys(dialect.columns, pl.String()) | dict.fromkeys(signal, pl.Float32())
        )

    def parse(self, lines: str) -> Rows:
        lines = self.dialect.plain(lines)
        if self.separator == " " and ("  " in lines or "\n " in lines or lines[:1] == " "):
            lines = re.sub(r"(?m)^ +| +(?= )", "", lines)
        if rows := self._parse_tidy(lines):
            return rows
        each = pl.Series([lines.removesuffix("\n")]).str.split("\n").item()
        comment = each.str.starts_with("#") & ~each.str.contains(self.separator, literal=True)
        places = ((each != "") & ~comment).scatter(0, True).arg_true()  # no block is left without a row
        kept, skipped = each.gather(places).to_list(), len(each) - len(places)
        rows = (skipped and self._parse_tidy("\n".join([*kept, ""]))) or self._parse_untidy(kept)
        return rows._replace(skipped=skipped, places=places.to_numpy().astype(int))

    def _parse_tidy(self, lines: str) -> Rows | None:
        try:
            frame = self._frame(lines, schema=self.typed, decimal_comma=bool(self.decimal_comma))
        except pl.exceptions.PolarsError:
            return None
        values = as_values(frame[self.signal])
        if not (np.isnan(values[:, 0]).any() or np.isnan(values[:, -1]).any()):
            return Rows(values, frame[self.others])
        if lines.count(self.separator) < len(frame) * (frame.width - 1):
            return None
        return Rows(values, frame[self.others], blank=_all(frame, pl.all().is_null()))

    def _parse_untidy(self, each: list[str]) -> Rows:
        """The slow way, for padded cells, words for missing values, and lines that are not data."""
        each = ["?" if line.count('"') % 2 else line for line in each]
        short = np.array([line.count(self.separator) for line in each]) < self.last_needed
        widest = self.separator * len(self.dialect.columns)  # Polars takes the width from the first line
        frame = self._frame("\n".join([widest, *each, ""]), schema=self.text, truncate_ragged_lines=True)[1:]
        frame = frame.select(pl.all().str.strip_chars(' \t\r\u00a0"').fill_null(""))
        cells = pl.concat(frame[self.signal].get_columns(), rechunk=True)
        if self.decimal_comma is None and cells.str.contains(",", literal=True).any():
            # The first rows held only whole numbers. Values that pass 1,000 also pass 100.
            marked = cells.filter(cells.str.contains("[.,]"))
            spread = marked.gather_every(1 + len(marked) // 1000)
            shown = has_decimal_commas(spread, self.separator)
            self.decimal_comma = not cells.str.contains(r"^-?\d{3}$").any() if shown is None else shown
        numbers = as_numbers(cells, self.decimal_comma)
        shape = len(self.signal), len(frame)
        wrong = (numbers.is_null() & ~cells.str.to_lowercase().is_in(MISSING)).to_numpy().reshape(shape)
        unreadable = wrong.any(axis=0) | short | (frame[SPILL] != "").to_numpy()
        values = numbers.cast(pl.Float32).to_numpy().reshape(shape).T
        comment = frame.to_series().str.starts_with("#").to_numpy() & np.isnan(values).all(axis=1)
        blank = _all(frame, pl.all() == "") | comment
        unreadable, cause = unreadable & ~blank, ""
        if unreadable.any():
            row = int(unreadable.argmax())
            column = self.signal[wrong[:, row].argmax()]
            cause = f"{each[row][:60]!r} does not have {len(self.dialect.columns)} cells"
            if wrong[:, row].any():
                cause = f"{frame[row, column][:40]!r} in column {column!r} is not a number"
        return Rows(values, frame[self.others], unreadable, blank, cause)

    def _frame(self, lines: str, **options: Any) -> pl.DataFrame:
        return pl.read_csv(lines.encode(), has_header=False, separator=self.dialect.separator, **options)


def as_numbers(cells: pl.Series, decimal_comma: bool | None = None) -> pl.Series:
    """Text as float64, null where it is no number. Unless told, a comma is taken as the decimal mark."""
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype != pl.String or not (numbers.null_count() or decimal_comma):
        return numbers
    cells = cells.str.replace_all("\u2212", "-").str.replace_all(r"[\s']", "")
    if decimal_comma is False or cells.str.contains(r",\d{3}[,.]").any():
        grouped = cells.str.contains(r"^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.|$)")
        cells = cells.str.replace_all(",", "", literal=True).zip_with(grouped, cells)
    else:
        grouped = cells.str.contains(
            r",|\.\d{3}\." if decimal_comma is None else r",|^-?[1-9]\d{0,2}(\.\d{3})+$"
        )
        cells = cells.str.replace_all(".", "", literal=True).zip_with(grouped, cells).str.replace(",", ".")
    return cells.cast(pl.Float64, strict=False)


def _all(frame: pl.DataFrame, test: pl.Expr) -> np.ndarray:
    return frame.select(pl.all_horizontal(test)).to_series().to_numpy()


def _is_text(cells: list[str], named: bool) -> bool:
    """A named column that is empty so far may yet hold numbers; an unnamed one is a trailing separator."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return 2 * sum(map(is_number, filled)) < len(filled) or not (named or any(cells))


def _null_class(columns: Sequence[str], rows: list[list[str]]) -> set[str]:
    """With no header, a lone column of `Null` beside the values holds labels rather than missing values."""
    words = ("na", "n/a", "null", "none")
    empty = [name for at, name in enumerate(columns) if all(row[at].lower() in words for row in rows)]
    return set(empty) if len(empty) == 1 and len(columns) not in (3, 6) else set()


def _halved(lines: str, most: int) -> Iterator[str]:
    """The same text in parts of at most about `most` lines."""
    stride = most // 512 | 1  # counting every line end would slow all reading
    crowded = lines[::stride].count("\n") * stride > most and lines.count("\n") > most
    if not crowded:
        yield lines
        return
    middle = lines.rfind("\n", 0, len(lines) // 2) + 1 or lines.find("\n") + 1
    yield from _halved(lines[:middle], most)
    yield from _halved(lines[middle:], most)


def _line(file: IO[str], begun: int = 0) -> str:
    """The next line, or the rest of one of which `begun` characters are read."""
    line = file.readline(LONGEST_LINE)
    if begun + len(line) >= LONGEST_LINE:
        raise InputError(
            f"has a line of over {LONGEST_LINE:,} characters, past the limit. Give a row for each sample."
        )
    return line


def _whole_lines(file: IO[str], dialect: Dialect, size: int) -> Iterator[str]:
    for _ in range(dialect.skip):
        file.readline()
    before = ""
    while block := file.read(size):
        block += _line(file, len(block) - 1 - block.rfind("\n"))
        end = block.rfind("\n") + 1
        if end:
            before = block[block.rfind("\n", 0, end - 1) + 1 : end]
            yield block[:end]
        if (rest := block[end:]).strip("\0\x1a ") and not _is_cut_short(rest, before, dialect):
            yield rest


def _is_cut_short(line: str, before: str, dialect: Dialect) -> bool:
    """Whether a last line with no line end stops before its last cell, or within the same word as before."""
    cells, usual = (
        cells_of(dialect.plain(x.rstrip("\n")), dialect.separator) or [""] for x in (line, before)
    )
    cut_word = cells[-1] != usual[-1] and usual[-1].startswith(cells[-1]) and not is_number(cells[-1])
    return len(cells) < len(usual) or cut_word
