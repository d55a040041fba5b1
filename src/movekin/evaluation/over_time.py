"""How well continuous recordings were recognised, against the labels on the clock. All people are pooled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from movekin.evaluation.agreement import Agreement
from movekin.evaluation.scores import Run, precision_and_specificity
from movekin.model.model import UNKNOWN, is_rest
from movekin.windowing.bouts import Bouts


@dataclass(frozen=True)
class ClassTime:
    name: str
    recall: float
    precision: float | None
    specificity: float | None
    agreement: Agreement  # of the minutes of each of `TimeScores.people`


@dataclass(frozen=True)
class TimeScores(Run):
    """Fractions of one. Where the study has a class for rest or `other`, `unknown` counts as that class."""

    time_right: float
    macro_f1: float
    bout_f1: float  # a bout is found if one of its class overlaps it by more than half of their union
    edge_error: float | None  # seconds: the median over the starts and ends of the bouts that were found
    minutes: float  # labelled and answered
    bouts: int  # true ones, but for rest
    people: list[str]
    classes: list[ClassTime]

    @classmethod
    def of(cls, method: str, setting: str, recordings: Mapping[tuple[str, str], tuple[Bouts, Bouts]]) -> Self:
        """From the true and the recognised bouts of each person and recording."""
        people = sorted({person for person, _ in recordings})
        classes = sorted({name for true, _ in recordings.values() for name in true.activity})
        rests = np.array([*map(is_rest, classes), True])  # the last is any answer that is no class
        code = {name: at for at, name in enumerate(classes)} | {UNKNOWN: int(rests.argmax())}
        done, named, right = np.zeros((3, len(people), len(rests)))  # seconds
        errors, true_bouts, given_bouts = [], 0, 0
        for (person, _), (true, given) in recordings.items():
            truths, answers = (
                np.array([code.get(n, -1) for n in each.activity], int) for each in (true, given)
            )
            one, other, shared = _overlaps(true, given)
            row, same = people.index(person), truths[one] == answers[other]
            np.add.at(done[row], truths[one], shared)
            np.add.at(named[row], answers[other], shared)
            np.add.at(right[row], truths[one], shared * same)
            found = same & ~rests[truths[one]] & _mostly(true[one], given[other], shared)
            errors += [
                (true.start[one] - given.start[other])[found],
                (true.end[one] - given.end[other])[found],
            ]
            true_bouts += int(np.sum(~rests[truths[np.unique(one)]]))
            # A bout that lies mostly in unlabelled time may be right or wrong, and is left out.
            judged = np.bincount(other, shared, len(given)) > given.seconds / 2
            judged[other[found]] = True
            given_bouts += int(np.sum(judged & ~rests[answers]))
        present, edges = np.flatnonzero(done.any(axis=0)), np.abs(np.concatenate(errors))
        did, said, both = (each.sum(axis=0) / done.sum() for each in (done, named, right))
        f1 = 2 * both[present] / (did + said)[present]
        return cls(
            method,
            setting,
            time_right=float(right.sum() / done.sum()),
            macro_f1=float(f1.mean()),
            bout_f1=len(edges) / max(true_bouts + given_bouts, 1),
            edge_error=float(np.median(edges)) if len(edges) else None,
            minutes=float(done.sum() / 60),
            bouts=true_bouts,
            people=people,
            classes=[
                ClassTime(
                    classes[c],
                    float(both[c] / did[c]),
                    *precision_and_specificity(did[c], said[c], both[c]),
                    Agreement.of(done[:, c] / 60, named[:, c] / 60),
                )
                for c in present
            ],
        )


def matches(true: Bouts, given: Bouts) -> tuple[np.ndarray, np.ndarray]:
    """The true bouts that were found, and the recognised bout that found each."""
    one, other, shared = _overlaps(true, given)
    found = (true.activity[one] == given.activity[other]) & _mostly(true[one], given[other], shared)
    return one[found], other[found]


def _mostly(one: Bouts, other: Bouts, shared: np.ndarray) -> np.ndarray:
    """Whether each pair shares more than half of its union."""
    return shared > (one.seconds + other.seconds - shared) / 2


def _overlaps(one: Bouts, other: Bouts) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of bouts that share time, and how much."""
    cuts = np.unique(np.concatenate([one.start, one.end, other.start, other.end]))
    mine, theirs = (bouts.holding((cuts[1:] + cuts[:-1]) / 2) for bouts in (one, other))
    both = (mine >= 0) & (theirs >= 0)
    return mine[both], theirs[both], np.diff(cuts)[both]
