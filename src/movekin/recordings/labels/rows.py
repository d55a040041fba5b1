"""A small table that a person typed, such as a labels file, as rows of text."""

import csv
from itertools import islice
from pathlib import Path

from movekin.errors import InputError
from movekin.io.dialect import separator_of
from movekin.io.formats import naming
from movekin.io.spreadsheet import WORKBOOKS, sheet_as_text
from movekin.io.text import as_text, open_bytes
from movekin.vocabulary.spelling import tidy

MOST_LINES = 2**21  # twice what a spreadsheet holds
Row = tuple[int, list[str]]  # a line's number, and its cells


def read_rows(path: Path) -> list[Row]:
    """The rows that hold anything, of a text file or a workbook."""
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
