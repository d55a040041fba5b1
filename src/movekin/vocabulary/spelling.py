"""Labels and ids are the same if they differ only in case, in spacing, or in an underscore for a space."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

# What only a program writes for an empty cell. `Null`, `NA` and `None` are names that people give to classes.
NOTHING = frozenset(["", "nan", "#n/a", "<na>"])
JOINT = re.compile(r"(?<=[^\W_])_(?=[^\W_])")  # an underscore between two words


def tidy(value: object) -> str:
    """A label or id as text; "" for a missing one. A spreadsheet's 3.0 is 3."""
    text = unicodedata.normalize("NFC", "" if value is None else str(value)).rstrip("\0").strip()
    return "" if text.lower() in NOTHING else re.sub(r"^(-?\d+)[.,]0+$", r"\1", text)


def key_of(name: str) -> str:
    return " ".join(JOINT.sub(" ", unicodedata.normalize("NFKC", name).casefold()).split())


def id_key(name: str) -> str:
    """Ids also match without their leading zeros, which spreadsheets drop."""
    return re.sub(r"^0+(?=\d)", "", key_of(name))


def unify_labels(labels: np.ndarray, known: Iterable[str] = ()) -> np.ndarray:
    """Gives each class one spelling: the one in `known`, else the commonest, else the first in order."""
    counts = Counter(labels.tolist())
    by_preference = [*known, *sorted(counts, key=lambda label: (-counts[label], label))]
    chosen = {key_of(label): label for label in reversed(by_preference)}
    spelled = {label: chosen[key_of(label)] for label in counts}
    return np.array([spelled[label] for label in labels.tolist()], object)


class Spellings:
    """Numbers the values of a column as they come, keeping the first spelling of each. 0 is no name."""

    def __init__(self, rename: Callable[[str], str] = str) -> None:
        self.rename = rename
        self.names = [""]
        self.by_key = {"": 0}

    def codes_of(self, column: pl.Series) -> np.ndarray:
        lengths, values = column.rle().struct.unnest().get_columns()
        spelled = values.to_list()
        codes = {value: self._code(value) for value in dict.fromkeys(spelled)}
        return np.repeat(np.array([codes[value] for value in spelled], np.int32), lengths.to_numpy())

    def names_of(self, column: pl.Series) -> np.ndarray:
        codes = self.codes_of(column)
        return np.array(self.names, object)[codes]

    def _code(self, value: object) -> int:
        name = self.rename(tidy(value))
        code = self.by_key.setdefault(key_of(name), len(self.names))
        if code == len(self.names):
            self.names.append(name)
        return code
