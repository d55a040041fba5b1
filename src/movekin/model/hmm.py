"""A hidden Markov model over the classes and `unknown`, in continuous time, so that windows may lie unevenly.

A bout of class c lasts an exponential time of mean d[c], and then gives way to class k with chance J[c, k].
Both are counted from continuous labels. The emissions are the classifier's probabilities (Bourlard and Morgan
1994), tempered where windows overlap, and the answer is the posterior by forward-backward (Rabiner 1989).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from movekin.windowing.bouts import Bouts

# Files of one activity each show no durations. These stand in, and count as one bout beside those seen.
USUAL_BOUT = 15.0  # seconds; longer would swallow short bouts
UNKNOWN_BOUT = 60.0  # as brief as the classes, it lets a tenth more of rest pass for exercise
UNSEEN = 0.1  # of the changes go anywhere: a real day does not keep a protocol's order
EVIDENCE = 2  # the power of a window's probabilities; 1 loses brief bouts, and 3 invents some
INDEPENDENT = 2.0  # seconds, at least, between two frames that are separate evidence
CHUNK = 32  # windows; chunks are filtered side by side


@dataclass(frozen=True, eq=False)
class BoutCounts:
    """What a study's continuous labels show of its classes over time."""

    classes: tuple[str, ...]  # two that were merged have the same name
    seconds: np.ndarray  # (classes,), in all
    bouts: np.ndarray  # (classes,)
    brief: np.ndarray  # (classes,), seconds: the 5th percentile of the bouts
    changes: np.ndarray  # (classes, classes), from row to column, whatever unlabelled time lies between

    @classmethod
    def of(cls, recordings: Iterable[Bouts]) -> Self:
        continuous = [bouts for bouts in recordings if len(bouts) > 1]
        names = np.concatenate([np.zeros(0, object), *(bouts.activity for bouts in continuous)])
        seconds = np.concatenate([np.zeros(0), *(bouts.seconds for bouts in continuous)])
        after = np.flatnonzero([place > 0 for bouts in continuous for place in range(len(bouts))])
        classes, codes = np.unique_inverse(names.astype(str))
        changes = np.zeros((len(classes),) * 2)
        np.add.at(changes, (codes[after - 1], codes[after]), 1)
        brief = np.array([np.quantile(seconds[codes == code], 0.05) for code in range(len(classes))])
        return cls(tuple(classes.tolist()), np.bincount(codes, seconds), np.bincount(codes), brief, changes)


@dataclass(frozen=True, eq=False)
class Hmm:
    """Its states are a model's classes, and then `unknown`."""

    durations: np.ndarray  # (states,), mean seconds
    shortest: np.ndarray  # (states,), seconds: a shorter bout is not believed
    jumps: np.ndarray  # float32 (states, states)
    prior: np.ndarray  # float32 (states,), at the start of a stretch
    window: float

    @classmethod
    def of(cls, counts: BoutCounts, classes: Sequence[str], window: float | None) -> Self:
        member = np.array(counts.classes, object)[:, None] == np.array([*classes, None], object)
        usual = np.full(len(classes) + 1, USUAL_BOUT)
        usual[-1] = UNKNOWN_BOUT
        seconds = counts.seconds @ member
        others = 1 - np.eye(len(usual))
        anywhere = others * np.append(np.ones(len(classes)), len(classes) - 1 or 1)  # `unknown` half the time
        anywhere /= anywhere.sum(axis=1, keepdims=True)
        seen = member.T @ counts.changes @ member * others + anywhere
        jumps = (1 - UNSEEN) * seen / seen.sum(axis=1, keepdims=True) + UNSEEN * anywhere
        brief = np.where(member, counts.brief[:, None] / 2, np.inf).min(axis=0, initial=np.inf)
        prior = seconds + seconds.mean() + 1
        return cls(
            durations=(seconds + usual) / (counts.bouts @ member + 1),
            shortest=np.minimum(brief, (window or 0) / 2),  # any briefer fills no window by half
            jumps=jumps.astype(np.float32),
            prior=(prior / prior.sum()).astype(np.float32),
            window=window or INDEPENDENT,
        )

    def emissions(self, probabilities: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """Each window stands for so many `seconds`. Those that stand for less repeat their neighbours."""
        weight = EVIDENCE * np.sqrt(np.clip(seconds / self.window, 0, 1), dtype=np.float32)[:, None]
        return np.exp(weight * np.log(probabilities + np.finfo(np.float32).eps, dtype=np.float32))

    def posterior(self, emissions: np.ndarray, waits: np.ndarray) -> np.ndarray:
        joint = emissions * self.context(emissions, waits)
        return joint / joint.sum(axis=1, keepdims=True)

    def context(self, emissions: np.ndarray, waits: np.ndarray) -> np.ndarray:
        """What all the other windows say of each one, up to a factor: (windows, states).

        `waits` are the seconds since the window before, and NaN where a stretch begins.
        """
        backwards = _filter(
            emissions[::-1], self._stay(np.roll(waits, -1))[::-1], self.jumps, self.prior, True
        )
        return self.from_the_past(emissions, waits, self.prior) * backwards[::-1]

    def from_the_past(self, emissions: np.ndarray, waits: np.ndarray, belief: np.ndarray) -> np.ndarray:
        """The forward pass alone, going on from the `belief` after the last window before these."""
        return _filter(emissions, self._stay(waits), self.jumps, self.prior, False, belief)

    def _stay(self, waits: np.ndarray) -> np.ndarray:
        # After a long wait the exponential would make a change certain, and leave out the change back.
        return (1 / (1 + np.maximum(waits, 1e-3)[:, None] / self.durations)).astype(np.float32)


def _filter(
    emissions: np.ndarray,
    stay: np.ndarray,
    jumps: np.ndarray,
    prior: np.ndarray,
    backwards: bool,
    belief: np.ndarray | None = None,
) -> np.ndarray:
    """The message into each window. A loop over a week's windows would be slow, so all chunks go in step,
    and each is done again from the end of the one before until that no longer changes.
    """
    (count, states), length = emissions.shape, min(CHUNK, len(emissions))
    rows = np.minimum(np.arange(-(-count // length)) * length + np.arange(length)[:, None], count - 1)
    emissions, stay = emissions[rows], stay[rows]  # (length, chunks, states)
    afresh = np.isnan(stay[..., :1]) * (np.float32(1) if backwards else prior)
    stay, leave = np.nan_to_num(stay), np.nan_to_num(1 - stay)
    messages, entering = (
        np.empty_like(emissions),
        np.tile(prior if belief is None else belief, (rows.shape[1], 1)),
    )
    stale, ones = np.arange(rows.shape[1]), np.ones((states, 1), np.float32)
    while len(stale):
        beliefs, at = (
            entering[stale],
            stale if len(stale) < len(entering) - 1 else slice(stale[0], stale[-1] + 1),
        )
        for row in range(length):
            moved = beliefs @ jumps.T * leave[row, at] if backwards else beliefs * leave[row, at] @ jumps
            messages[row, at] = moved = moved + beliefs * stay[row, at] + afresh[row, at]
            beliefs = moved * emissions[row, at]
            beliefs /= beliefs @ ones
        inner = stale + 1 < len(entering)
        stale, beliefs = stale[inner] + 1, beliefs[inner]
        changed = np.abs(beliefs - entering[stale]).max(axis=1) > 1e-5
        entering[stale], stale = beliefs, stale[changed]
    return messages.transpose(1, 0, 2).reshape(-1, states)[:count]
