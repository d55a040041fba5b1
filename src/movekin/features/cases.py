"""Cases: one row of features for each window, with who, when and what."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from movekin.windowing.condition import Condition
from movekin.windowing.signals import Signal, Signals


@dataclass(frozen=True)
class WindowTable:
    """Windows as parallel arrays. Times are in seconds on the recording's clock, or are row numbers."""

    person: np.ndarray  # str objects
    recording: np.ndarray  # str objects
    start: np.ndarray  # float64
    end: np.ndarray  # float64
    follows: np.ndarray  # bool: the row before is the previous window of the same unbroken stretch
    condition: np.ndarray  # uint8, a Condition
    label: np.ndarray  # str objects: the label that covers most of the window, or ""
    whole: np.ndarray  # bool: that label covers all of it
    number: np.ndarray  # int64: of its signal, in `Signals`

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        """The chosen rows. A row follows the one before only if both were chosen, in order."""
        chosen = {field.name: getattr(self, field.name)[rows] for field in fields(self)}
        adjacent = np.diff(np.arange(len(self))[rows], prepend=-2) == 1
        return type(self)(**chosen | {"follows": chosen["follows"] & adjacent})

    def part(self, rows: np.ndarray | slice) -> Self:
        """The next rows of a stream, of which the first may still follow what came before."""
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(**{f.name: np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)})

    @property
    def centre(self) -> np.ndarray:
        return (self.start + self.end) / 2

    def columns(self, rows: np.ndarray | slice = slice(None)) -> dict[str, Any]:
        """Who, when and what, from which to make another table of the same windows."""
        return {field.name: getattr(self, field.name)[rows] for field in fields(WindowTable)}

    def by_recording(self) -> Iterator[tuple[tuple[str, str], np.ndarray]]:
        """The rows of each person and recording."""
        differs = (self.person[1:] != self.person[:-1]) | (self.recording[1:] != self.recording[:-1])
        runs: dict[tuple[str, str], list[np.ndarray]] = {}
        for run in np.split(np.arange(len(self)), np.flatnonzero(differs) + 1) if len(self) else ():
            runs.setdefault((self.person[run[0]], self.recording[run[0]]), []).append(run)
        return ((recording, np.concatenate(own)) for recording, own in runs.items())

    def by_person(self) -> Iterator[tuple[str, Self]]:
        people, codes = np.unique(self.person.astype(str), return_inverse=True)
        order = np.argsort(codes, kind="stable")
        for person, rows in zip(people, np.split(order, np.cumsum(np.bincount(codes))[:-1]), strict=False):
            yield str(person), self[rows]

    def signal(self, signals: Signals, rows: np.ndarray, shifts: np.ndarray) -> Signal:
        """A second look: the signal of windows that start `shifts` seconds from these rows.

        Past the ends of an unbroken stretch, it is reflected.
        """
        step, follows = signals.windowing.step or 1.0, self.follows & signals.windowing.seamless
        firsts, stretch = np.flatnonzero(~follows[1:]) + 1, np.cumsum(~follows[1:])
        own = np.append(0, stretch)[rows]
        low, high = np.append(0, firsts)[own], np.append(firsts, len(self))[own] - 1
        nearest = np.clip(rows + np.floor(shifts / step + 1e-9).astype(int), low, high)
        following = np.where(nearest < high, self.number[np.minimum(nearest + 1, high)], -1)
        return signals.shifted(self.number[nearest], following, shifts - (nearest - rows) * step)


@dataclass(frozen=True)
class Cases(WindowTable):
    features: np.ndarray  # float32 (windows, features), always finite

    @classmethod
    def of(cls, windows: WindowTable, features: np.ndarray, condition: np.ndarray) -> Self:
        """With what `FeatureSet.describe` made of their signal. A window that was faulty stays so."""
        condition = np.where(windows.condition == Condition.FAULTY, windows.condition, condition)
        return cls(**windows.columns() | {"condition": condition}, features=features)


def among(names: np.ndarray, chosen: Collection[str]) -> np.ndarray:
    """`np.isin` for str objects, on which it is slow."""
    return np.fromiter(map(set(chosen).__contains__, names), bool, len(names))
