"""The repetitions in each bout. docs/methods/repetitions.md gives the method."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Self

import numpy as np

from movekin.errors import InputError
from movekin.features.rhythm import LONGEST, RATE, SHORTEST, rhythm
from movekin.model.inference import Inference
from movekin.model.model import DECLINED, Model, is_rest
from movekin.outcomes.matching import CLOSEST, matches
from movekin.windowing.bouts import Bouts
from movekin.windowing.excerpts import Excerpts

FEWEST = 3  # two like movements may be chance
REGULAR = 0.3  # the least share of a bout that repeats: two sets and a rest may be one bout
PIECE = 6 * LONGEST  # seconds; a longer bout is counted in pieces, so the pace may drift and memory is flat
REACH = 0.25  # of a period, by which the middle of a repetition may lie outside its bout


@dataclass(frozen=True, eq=False)
class Repetitions:
    """Those of one recording."""

    count: np.ndarray  # (bouts,): 0 for a bout that does not repeat
    seconds: np.ndarray  # (bouts,): the median from one to the next, or NaN
    time: np.ndarray  # (repetitions,): the middle of each, bout after bout

    @classmethod
    def of(cls, model: Model, bouts: Bouts, excerpts: Excerpts) -> Self:
        """For any bouts of a recording, whether recognised or labelled."""
        counted = {name for name in set(bouts.activity) if name not in DECLINED and not is_rest(name)}
        times = [
            _in_bout(excerpts, start, end, model.periods.get(name)) if name in counted else np.zeros(0)
            for start, end, name in zip(bouts.start.tolist(), bouts.end.tolist(), bouts.activity, strict=True)
        ]
        seconds = [median(np.diff(own).tolist()) if len(own) else np.nan for own in times]
        return cls(np.array(list(map(len, times)), int), np.array(seconds), np.concatenate([[], *times]))


def check_countable(model: Model) -> None:
    if not model.recipe.seamless:
        why = "leaves signal out between its windows" if model.recipe.window else "judges single frames"
        raise InputError(
            f"Repetitions cannot be counted, since the model {why}. Train it with a --window in seconds, and "
            "a --step that is no longer."
        )


def count_repetitions(
    inference: Inference, tails: Mapping[str, Mapping[float, int]] | None = None
) -> dict[str, Repetitions]:
    """By recording, for the bouts of `inference.bouts`.

    `tails` gives, by recording and start, the number of each window that ends where an unbroken stretch does.
    Without them, the last seconds of a stretch, which fill no whole step, are not seen.
    """
    model, windows, found = inference.upright.personal.model, inference.windows, {}
    check_countable(model)
    for (_, recording), rows in windows.by_recording():
        own, bouts = (tails or {}).get(recording, {}), inference.bouts[recording]
        start, number = np.append(windows.start[rows], list(own)), [*windows.number[rows], *own.values()]
        order, end = np.argsort(start), bouts.end.copy()
        for tail in own:
            last = np.searchsorted(bouts.start, tail + (model.recipe.window or 0)) - 1
            end[last] = tail + (model.recipe.window or 0)
        excerpts = Excerpts(inference.upright.signals, start[order], np.array(number)[order])
        found[recording] = Repetitions.of(
            model, Bouts(bouts.start, end, bouts.activity, bouts.confidence), excerpts
        )
    return found


def _in_bout(excerpts: Excerpts, start: float, end: float, usual: float | None) -> np.ndarray:
    """The middle of each repetition. The time that repeats is weighted by how like they are."""
    times, repeating = np.zeros(0), 0.0
    pieces = math.ceil((end - start) / PIECE) * (end - start >= (FEWEST + 1) * SHORTEST)
    for first, last in pairwise([*(start + (end - start) / pieces * at for at in range(pieces)), end]):
        margin = round(min((last - first) / 2, LONGEST) * RATE)
        origin, inside = first - margin / RATE, slice(margin, margin + round((last - first) * RATE))
        signal = excerpts.between(origin, last + margin / RATE, RATE)
        if seen := rhythm(excerpts.signals.windowing.sensors, signal, inside, usual):
            reach = REACH * seen.period
            found, alike = matches(seen, first - origin - reach, last - origin + reach)
            if len(found) >= FEWEST and alike >= REGULAR:
                new = origin + found > times.max(initial=-np.inf) + CLOSEST * seen.period
                times = np.append(times, origin + found[new])
                repeating += (len(found) - 1) * seen.period * min(alike, seen.clarity)
    return times if repeating >= REGULAR * (end - start) else times[:0]
