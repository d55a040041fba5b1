"""A person's spells of wear, each a recording or a stretch between non-wear, and their orientations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from movekin.features.cases import WindowTable
from movekin.features.orientations import Wear, turnable
from movekin.model.personal.orientation import DECIDING, PROPOSING, Choice, Leads, find_orientations, sampled
from movekin.model.personal.person import Embedded, Personal
from movekin.windowing.condition import Condition
from movekin.windowing.signals import Signals

BATCH = 512  # windows that are looked at again at a time
# Log odds of `unknown` at which a window has half its weight. Real sets are near -5, look-alikes near -1.
CLEARLY_KNOWN = -3.0


@dataclass(frozen=True, eq=False)
class Spells:
    number: np.ndarray  # (windows,): the spell of each
    choices: list[Choice]  # for each device that can be turned

    @classmethod
    def of(
        cls,
        personal: Personal,
        windows: Embedded,
        off: np.ndarray,
        signals: Signals,
        stated: Sequence[int | None],
        features: np.ndarray | None = None,
    ) -> Self:
        """Orientations that were not `stated` are searched for. The windows' `features` save time."""
        begins = (windows.recording[1:] != windows.recording[:-1]) | (off[:-1] & ~off[1:])
        number = np.append(0, np.cumsum(begins))
        rows = np.flatnonzero(~off & (windows.condition <= Condition.AT_REST) & (None in stated))
        rows = rows[sampled(windows.resembles[rows], windows.unlikeness[rows], number[rows])]
        recipe = personal.model.recipe
        blocks = [
            recipe.describe(signals[windows.number[some]])[0] if features is None else features[some]
            for some in batches(rows)
        ]
        chosen = np.concatenate([np.zeros((0, recipe.width), np.float32), *blocks])
        return cls(number, choices_for(personal, chosen, number[rows], number[-1] + 1, stated))

    def __getitem__(self, rows: slice) -> Self:
        return replace(self, number=self.number[rows])

    @property
    def wears(self) -> np.ndarray:
        """(spells, devices)."""
        none = np.zeros((self.number[-1] + 1, 0), int)
        return np.column_stack([choice.orientations for choice in self.choices]) if self.choices else none

    @property
    def turns(self) -> list[Wear]:
        """The distinct ways, other than the study's."""
        return sorted({tuple(wear) for wear in self.wears.tolist() if any(wear)})

    @property
    def doubt(self) -> float:
        return max((choice.doubt for choice in self.choices), default=0.0)

    def look(
        self, personal: Personal, windows: WindowTable, signals: Signals, rows: np.ndarray, shifts: np.ndarray
    ) -> Embedded:
        """A second look: windows that start `shifts` seconds from these `rows`, turned upright."""
        wears, shifted, found = self.wears[self.number[rows]], bool(shifts.any()), []
        for run in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(wears, axis=0).any(axis=1)) + 1):
            for some in batches(run):
                columns = windows.columns(rows[some])
                columns |= {edge: columns[edge] + shifts[some] for edge in ("start", "end")}
                signal = (
                    windows.signal(signals, rows[some], shifts[some])
                    if shifted
                    else signals[columns["number"]]
                )
                found.append(personal.embed_signal(columns, signal, tuple(wears[some[0]])))
        return Embedded.join(found)

    def upright(self, personal: Personal, windows: Embedded, signals: Signals) -> tuple[Personal, Embedded]:
        """The windows and the person's taught examples, as if every device had been worn as in the study."""
        rows = np.flatnonzero(self.wears.sum(axis=1)[self.number])
        if not len(rows):
            return personal, windows
        again = self.look(personal, windows, signals, rows, np.zeros(len(rows)))
        order = np.arange(len(windows))
        order[rows] = len(windows) + np.arange(len(rows))
        windows = replace(Embedded.join([windows, again])[order], follows=windows.follows)
        sample = windows.points[sampled(windows.resembles, windows.unlikeness, self.number)]
        if (taught := personal.with_support_turned(self.turns, sample)) is personal:
            return personal, windows
        return taught, self.look(taught, windows, signals, np.arange(len(windows)), np.zeros(len(windows)))


def choices_for(
    personal: Personal, features: np.ndarray, spells: np.ndarray, count: int, stated: Sequence[int | None]
) -> list[Choice]:
    """The orientation of each device. A turn is proposed, and decided by the windows that it makes known.

    Everyday movement resembles some class under one of so many turns, but is seldom clearly that class.
    """
    devices, recogniser = turnable(personal.model.recipe), personal.model.recogniser
    unturned = [Choice(np.full(count, way or 0), 0, 0.0) for way in stated]
    searched = [
        at for at, way in enumerate(stated) if way is None and len(features) and recogniser.linear_space
    ]

    def turned(choices: list[Choice], but: int | None = None) -> np.ndarray:
        some = features
        for at in set(range(len(devices))) - {but}:
            some = devices[at].each_turned(some, choices[at].orientations[spells])
        return some

    def search(choices: list[Choice], weights: np.ndarray, leads: Leads) -> list[Choice]:
        """Each device in turn, with the others as they were last found."""
        choices, waiting, searches = list(choices), list(searched), 2 * len(searched)
        while waiting and (searches := searches - 1) >= 0:
            at = waiting.pop(0)
            found = find_orientations(
                recogniser, devices[at], turned(choices, at), spells, count, weights, leads
            )
            if (found.orientations != choices[at].orientations).any():  # which blurred the others' evidence
                waiting += [other for other in searched if other < at and other not in waiting]
            choices[at] = found
        return choices

    choices = search(unturned, np.ones(len(features)), PROPOSING)
    if not any(choices[at].orientations.any() for at in searched):
        return choices
    upright = turned(choices)
    unknown = personal.unknown(upright, recogniser.scores(upright))
    return search(choices, (1 + np.tanh((CLEARLY_KNOWN - unknown) / 2)) / 2, DECIDING)


def batches(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[first : first + BATCH] for first in range(0, len(rows), BATCH)]
