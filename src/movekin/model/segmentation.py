"""From windows that may lie unevenly to bouts: the time that each stands for, decoding, and the edges."""

from typing import NamedTuple, Self

import numpy as np

from movekin.features.cases import WindowTable
from movekin.learners.numerics import log_of
from movekin.model.hmm import Hmm

FINER = 5  # windows to a window's length, where the answer changes

Looks = tuple[np.ndarray, np.ndarray]
"""Further windows: for each, a row, and the seconds by which it starts later than that row's."""


class Grid(NamedTuple):
    """Each window stands for the time from `start` to `end`, up to halfway to its neighbours."""

    centre: np.ndarray
    follows: np.ndarray
    start: np.ndarray
    end: np.ndarray

    @classmethod
    def of(cls, centre: np.ndarray, follows: np.ndarray, start: np.ndarray, end: np.ndarray) -> Self:
        """`start` and `end` hold where a stretch begins and ends."""
        halfway = (centre + np.roll(centre, 1)) / 2
        ends = np.where(np.append(follows[1:], False), np.roll(halfway, -1), end)
        return cls(centre, follows, np.where(follows, halfway, start), ends)

    @property
    def waits(self) -> np.ndarray:
        return np.where(self.follows, np.diff(self.centre, prepend=0), np.nan)

    def spacing(self, frame: np.ndarray | float) -> np.ndarray:
        """The seconds of evidence that each adds. A `frame` adds its length, however coarse its stamp."""
        before, after = self.waits, np.roll(self.waits, -1)
        spacing = (np.where(np.isnan(before), after, before) + np.where(np.isnan(after), before, after)) / 2
        return np.maximum(np.nan_to_num(spacing, nan=1e9), frame)

    def firsts(self, states: np.ndarray) -> np.ndarray:
        """The first row of each run of one state, within a stretch."""
        return np.flatnonzero(np.append(True, ~self.follows[1:] | (states[1:] != states[:-1])))

    def edges(self, firsts: np.ndarray, posterior: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The start and end of each run: where the log odds of two that meet cross 0, or halfway."""
        start, end = self.start[firsts], self.end[np.append(firsts[1:], len(self.centre)) - 1]
        if posterior is not None:
            after = firsts[1:]
            old, new = posterior[after - 1].argmax(axis=1), posterior[after].argmax(axis=1)
            lead, lag = (
                log_of(posterior[rows, old]) - log_of(posterior[rows, new]) for rows in (after - 1, after)
            )
            meet = self.follows[after] & (old != new)
            share = np.clip(lead / np.maximum(lead - lag, 1e-9), 0.01, 0.99)
            crossing = self.centre[after - 1] + self.waits[after] * share
            start[1:][meet] = end[:-1][meet] = crossing[meet]
        return start, end


def decode(hmm: Hmm, grid: Grid, emissions: np.ndarray) -> np.ndarray:
    """The posterior (windows, states), decoded again without any bout that is too short for its class."""
    posterior = hmm.posterior(emissions, grid.waits)
    states = posterior.argmax(axis=1)
    firsts = grid.firsts(states)
    start, end = grid.edges(firsts, posterior)
    runs, meets = states[firsts], grid.follows[firsts]
    # Between two classes, an `unknown` within a window of the change on each side is only the change itself.
    between = meets & np.roll(meets, -1) & (np.roll(runs, 1) != np.roll(runs, -1))
    shortest = np.where(runs == len(hmm.prior) - 1, between * 2 * hmm.window, hmm.shortest[runs])
    brief = np.repeat(end - start < shortest, np.diff(firsts, append=len(states)))
    if not brief.any():
        return posterior
    emissions = emissions.copy()
    emissions[brief, states[brief]] *= np.finfo(np.float32).eps
    return hmm.posterior(emissions, grid.waits)


def around_changes(
    windows: WindowTable, states: np.ndarray, usable: np.ndarray, hmm: Hmm, step: float
) -> Looks:
    """Finer windows, whose centres reach half a window to either side of each change of state."""
    parts = max(1, round(FINER * step / hmm.window))
    joined = windows.follows[1:] & usable[1:] & usable[:-1]
    changes = joined & (states[1:] != states[:-1])
    reach = np.ones(2 * int(np.ceil(hmm.window / 2 / step)) + 1)
    near = np.convolve(np.append(changes, False), reach)[len(reach) // 2 :][: len(changes)] > 0
    return _looks(np.flatnonzero(joined & near), np.arange(1, parts) * step / parts)


def at_ends(windows: WindowTable, usable: np.ndarray, hmm: Hmm) -> Looks:
    """Windows whose centres reach the ends of each stretch, if a bout can be so brief as to fit there."""
    beyond = np.arange(1, FINER // 2 + 1) * hmm.window / FINER
    usable = usable & (hmm.shortest.min() < hmm.window / 2)
    first = _looks(np.flatnonzero(usable & ~windows.follows), -beyond)
    last = _looks(np.flatnonzero(usable & ~np.append(windows.follows[1:], False)), beyond)
    return np.append(first[0], last[0]), np.append(first[1], last[1])


def _looks(rows: np.ndarray, shifts: np.ndarray) -> Looks:
    return np.repeat(rows, len(shifts)), np.tile(shifts, len(rows))


def translated(
    seen: np.ndarray,
    asked: np.ndarray,
    posterior: np.ndarray,
    rows: np.ndarray,
    follows: np.ndarray,
    overlap: float,
) -> np.ndarray:
    """Class probabilities for windows near an edge, each of which lies by one of the `rows`.

    Only the perceptron has learned where an edge lies, while adapting and teaching know better which classes
    meet there. So what it says of the `asked` windows is translated, by how its words for the windows nearby,
    `seen`, went with their `posterior`: a local confusion matrix, with one count for taking it at its word.
    """
    stretch, reach = np.cumsum(~follows), round(overlap)
    near = np.clip(rows[:, None] + np.arange(-reach, reach + 2), 0, len(seen) - 1)
    words = seen[near] * (stretch[near] == stretch[rows, None])[..., None]  # (asked, near, classes)
    posterior = posterior[near]
    shares = asked / ((posterior.sum(axis=2)[:, None] @ words)[:, 0] + 1)
    return shares + (shares[:, None] @ words.mT @ posterior)[:, 0]
