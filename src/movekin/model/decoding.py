"""From what was learned of a person to an answer for each moment: decode, look closer, and decode again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from movekin.learners.numerics import log_of
from movekin.model.answers import Answers, Classifier
from movekin.model.personal.person import Embedded, Personal
from movekin.model.screening import NAMED
from movekin.model.segmentation import Grid, around_changes, at_ends, decode, translated
from movekin.model.spells import Spells
from movekin.windowing.signals import Signals

# Windows that are decoded at a time, so that memory does not grow with a recording, and the further ones
# on each side, beyond which the HMM has long forgotten.
PIECE, MARGIN = 8192, 256


class Upright(NamedTuple):
    """A person's windows, screened, and as if every device had been worn as in the study."""

    personal: Personal
    windows: Embedded
    declined: np.ndarray
    spells: Spells
    signals: Signals  # as worn

    def pieces(self) -> Iterator[tuple["Upright", slice, slice]]:
        """Each with its margins, its rows in the whole, and those of its own that are not margin."""
        for first in range(0, len(self.windows), PIECE):
            rows = slice(max(first - MARGIN, 0), first + PIECE + MARGIN)
            piece = self._replace(
                windows=self.windows[rows], declined=self.declined[rows], spells=self.spells[rows]
            )
            yield piece, rows, slice(first - rows.start, first - rows.start + PIECE)

    def grid(self) -> tuple[Grid, np.ndarray]:
        """Of the windows, and the seconds of evidence that each adds."""
        windows = self.windows
        grid = Grid.of(windows.centre, windows.follows, windows.start, windows.end)
        return grid, grid.spacing(0 if self.personal.model.recipe.window else windows.end - windows.start)


class Moments(NamedTuple):
    """The answer of each window and of each finer one, for the time that it stands for."""

    row: np.ndarray  # of the window that it is, or lies by
    follows: np.ndarray
    start: np.ndarray
    end: np.ndarray
    activity: np.ndarray
    confidence: np.ndarray


def neighbours(upright: Upright, classifier: Classifier) -> tuple[np.ndarray, np.ndarray]:
    """Which windows are of a class and, with smoothing, the log odds (windows, classes) from the others."""
    known, evidence = [], []
    for piece, _, own in upright.pieces():
        together = alone = classifier.probabilities(piece.windows, piece.declined)
        if classifier.switches.smooth:
            grid, spacing = piece.grid()
            emissions = classifier.emissions(alone, piece.declined, spacing)
            context = classifier.personal.hmm.context(emissions, grid.waits)
            together = emissions * context
            evidence.append(log_of(context[own, :-1]))
        known.append(2 * together[own, -1] <= together[own].sum(axis=1))
    return np.concatenate(known) & (upright.declined == NAMED), np.concatenate(evidence or [np.zeros(0)])


def answer(upright: Upright, classifier: Classifier, assigned: np.ndarray | None) -> tuple[Answers, Moments]:
    """`assigned` is a discovered model's subclass for each window, or -1."""
    answers, moments = [], []
    for piece, rows, own in upright.pieces():
        windows, declined, (grid, spacing) = piece.windows, piece.declined, piece.grid()
        together = alone = classifier.probabilities(
            windows, declined, None if assigned is None else assigned[rows]
        )
        parents = coarse = np.arange(len(windows))
        if classifier.switches.smooth:
            together = decode(classifier.personal.hmm, grid, classifier.emissions(alone, declined, spacing))
            if classifier.personal.model.recipe.seamless and assigned is None:
                parents, coarse, grid, together = _closer(piece, classifier, grid, alone, together)
        found = classifier.answers(windows.unknown[parents], declined[parents], alone[parents], together)
        found = found._replace(confidence=found.confidence * (1 - piece.spells.doubt))
        edges = grid.edges(np.arange(len(parents)), together if classifier.switches.smooth else None)
        kept = slice(*np.searchsorted(parents, [own.start, own.stop]))
        columns = rows.start + parents, grid.follows, *edges, found.activity, found.confidence
        moments.append([column[kept] for column in columns])
        answers.append(Answers(*(column[coarse[own]] for column in found)))
    return Answers.join(answers), Moments(*map(np.concatenate, zip(*moments, strict=True)))


def _closer(
    piece: Upright, classifier: Classifier, grid: Grid, alone: np.ndarray, together: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Grid, np.ndarray]:
    """Decode again, with finer windows wherever the answer changes.

    For all of them in order of time, gives the window that each lies by, where the windows themselves now
    stand, the grid and the posterior.
    """
    personal, windows, declined, spells, signals = piece
    hmm, step, usable, count = personal.hmm, personal.model.recipe.step or 0, declined == NAMED, len(windows)
    edges, ends = (
        around_changes(windows, together.argmax(axis=1), usable, hmm, step),
        at_ends(windows, usable, hmm),
    )
    rows, shifts = map(np.concatenate, zip(edges, ends, strict=True))
    parents, shifts = np.append(np.arange(count), rows), np.append(np.zeros(count), shifts)
    if not len(rows):
        return parents, parents, grid, together
    finer, between = spells.look(personal, windows, signals, rows, shifts[count:]), len(edges[0])
    alone = np.vstack([alone, alone[edges[0]], classifier.probabilities(finer[between:], declined[ends[0]])])
    straddling, seen = np.intersect1d(edges[0], edges[0] + 1), classifier.by_perceptron(windows)
    near = np.append(straddling, count + np.arange(between))
    asked = np.vstack([seen[straddling], classifier.by_perceptron(finer)[:between]])
    classes = translated(seen, asked, together[:, :-1], parents[near], windows.follows, hmm.window / step)
    odds = np.append(windows.unknown[straddling], finer.unknown[:between])
    # The perceptron knows of no correction.
    free = ~classifier.corrected(windows, alone[:count])[parents[near]]
    alone[near[free]] = classifier.with_unknown(classes, odds)[free]

    order = np.lexsort((shifts, parents))
    parents = parents[order]
    follows = windows.follows[parents] | (np.diff(parents, prepend=-1) == 0)
    grid = Grid.of(
        windows.centre[parents] + shifts[order], follows, windows.start[parents], windows.end[parents]
    )
    together = decode(hmm, grid, classifier.emissions(alone[order], declined[parents], grid.spacing(0)))
    return parents, np.argsort(order)[:count], grid, together
