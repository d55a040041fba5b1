"""Where a movement repeats: a matched filter whose template is the mean of its own matches.

The matches are chosen by dynamic programming, as in beat tracking (Ellis 2007).
"""

from functools import cache
from itertools import pairwise

import numpy as np

from movekin.features.rhythm import RATE, Rhythm, is_peak

POINTS = 16  # of a template, whatever the period
SEEDS = np.linspace(0.2, 0.8, 7)  # places in a bout that may give the first template
PHASES = 4  # places in a period where a template may begin
LONG, SAMPLE = 100, 20  # periods: in so many, one more hardly matters, and a sample gives the template
LEAST_MATCH = 0.45  # the concordance with the template at which a repetition is worth counting
CLOSEST = 0.6  # of a period, between two repetitions
EARLY, LATE = 0.8, 0.2  # the cost of a squared departure from the period; a pause costs LATE at most


def matches(rhythm: Rhythm, first: float, last: float) -> tuple[np.ndarray, float]:
    """The middle of each repetition from `first` to `last`, in seconds, and how like each is to the next."""
    spacing = rhythm.period / POINTS
    edges = np.arange(first - rhythm.period / 2, last + rhythm.period / 2, spacing)
    points = _means(rhythm.lines, edges * RATE)
    count, lines = points.shape
    # A row for each run of POINTS points. `sliding_window_view` takes longer to check than this does to copy.
    shapes = np.ndarray((count - POINTS + 1, POINTS * lines), np.float32, points, 0, (4 * lines, 4)).copy()
    each_line = _each_line(lines)
    moves = shapes - shapes @ each_line.T @ (each_line / POINTS)  # less their mean, which is the posture
    if len(shapes) > LONG * POINTS:
        # The posture drifts over so long a time. The sample is one of typical movement, wherever a rest lies.
        size = SAMPLE * POINTS
        energy = np.square(moves[: len(moves) // size * size : POINTS]).reshape(len(moves) // size, -1).sum(1)
        sample = moves[np.argsort(energy)[len(energy) * 2 // 3] * size :][:size]
        shapes, templates = moves, _templates(sample, sample, 1)
    else:  # the posture helps to tell a repetition from getting into place
        templates = _templates(shapes, moves, PHASES)
    found = _best_chain(_concordance(templates, shapes))
    if len(found) < 2:
        return np.zeros(0), 0.0
    one, following = moves[found[:-1]], moves[found[1:]]
    alike = 2 * np.vecdot(one, following) / (np.vecdot(one, one) + np.vecdot(following, following) + 1e-9)
    return first + found * spacing, float(alike.sum()) / len(alike)


@cache
def _each_line(lines: int) -> np.ndarray:
    """(lines, values of a template): 1 where the value is of the line."""
    return np.tile(np.eye(lines, dtype=np.float32), POINTS)


def _templates(shapes: np.ndarray, moves: np.ndarray, phases: int) -> np.ndarray:
    """The mean of the matches of the most typical seed, begun at each phase.

    A template that begins in mid-movement matches once less than one that begins at rest.
    """
    seeded = _concordance(moves[(SEEDS * len(moves)).astype(int)], moves)
    found = _best_chain(seeded[None, np.square(np.maximum(seeded, 0)).sum(axis=1).argmax()])
    shifts = np.arange(-POINTS // 2, POINTS // 2, POINTS // phases)[:, None]
    if len(found) < 2:
        return shapes[:0]
    return shapes.take(found + shifts, axis=0, mode="clip").sum(axis=1) / len(found)


def _concordance(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of each row with each other: 2ab / (aa + bb), which is 1 only if both shape and size agree."""
    return 2 * some @ others.T / (np.vecdot(some, some)[:, None] + np.vecdot(others, others) + 1e-9)


def _means(lines: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(points, lines): the mean between each edge and the next. Edges may fall between samples."""
    at = np.minimum(np.maximum(edges.astype(int), 0), lines.shape[1] - 1)
    sums = lines[:, at[0] : at[-1] + 1].astype(float).cumsum(axis=1).take(at - at[0], axis=1)
    sums += (edges - at - 1) * lines.take(at, axis=1)
    return ((sums[:, 1:] - sums[:, :-1]) / (edges[1] - edges[0])).T.astype(np.float32, order="C")


def _best_chain(concordance: np.ndarray) -> np.ndarray:
    """The peaks of one row that gain the most over LEAST_MATCH, less the cost of being early or late."""
    rows, columns = (is_peak(concordance) & (concordance[:, 1:-1] > LEAST_MATCH / 2)).nonzero()
    columns += 1
    places, gains = (columns / POINTS).tolist(), (concordance[rows, columns] - LEAST_MATCH).tolist()
    best, chosen = -np.inf, columns[:0]
    for first, stop in pairwise(rows.searchsorted(np.arange(len(concordance) + 1)).tolist()):
        total, chain = _chain(places[first:stop], gains[first:stop])
        if total > best:
            best, chosen = total, columns[first:stop].take(chain)
    return chosen


def _chain(places: list[float], gains: list[float]) -> tuple[float, list[int]]:
    """The best gain of peaks at these places, which are in periods, and which peaks give it."""
    totals: list[float] = []  # for each peak, the best gain up to it
    links: list[int] = []  # and the peak before it in that chain
    paused, resumed, recent = 0.0, -1, 0  # the best gain to follow after a pause, its peak, and the next one
    for peak, place in enumerate(places):
        while place - places[recent] >= 2:
            if totals[recent] - LATE >= paused:
                paused, resumed = totals[recent] - LATE, recent
            recent += 1
        best, link, before = paused, resumed, recent
        while (late := place - places[before] - 1) >= CLOSEST - 1:
            if (score := totals[before] - (LATE if late > 0 else EARLY) * late * late) > best:
                best, link = score, before
            before += 1
        totals.append(best + gains[peak])
        links.append(link)
    total, peak = max(zip(totals, range(len(totals)), strict=True), default=(0.0, -1))
    chosen = []
    while peak >= 0:
        chosen.append(peak)
        peak = links[peak]
    return total, chosen[::-1]
