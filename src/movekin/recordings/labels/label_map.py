"""`--label-map`, which merges or drops classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from movekin.errors import InputError
from movekin.io.formats import naming
from movekin.recordings.labels.rows import read_rows
from movekin.vocabulary.names import parse_name
from movekin.vocabulary.spelling import id_key, key_of, tidy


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
