"""How well the labelled sets of an exercise were found and counted. All people are pooled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from movekin.evaluation.agreement import Agreement
from movekin.evaluation.over_time import matches
from movekin.evaluation.scores import Run
from movekin.windowing.bouts import Bouts

Counted = dict[str, dict[str, dict[float, int]]]
"""The people whose repetitions are counted, each with the `tails` that `count_repetitions` takes."""


class Sets(NamedTuple):
    """The bouts of one recording, as labelled or as recognised, with their repetitions."""

    bouts: Bouts
    counts: np.ndarray


@dataclass(frozen=True)
class CountScores(Run):
    """A set is found as a bout is. One that is found and given no count is counted as 0."""

    sets: int  # labelled with a count
    found: float  # the share of them
    within_one: float  # the share of them that was found, and counted within one
    mean_error: float | None  # absolute, over those that were found; None if none was
    agreement: Agreement | None  # of their counts
    matched: list[str]  # the person and class of each of those

    @classmethod
    def of(cls, method: str, setting: str, recordings: Mapping[tuple[str, str], tuple[Sets, Sets]]) -> Self:
        """From the true and the recognised sets of each person and recording."""
        pairs, matched = [], []
        for (person, _), (true, given) in recordings.items():
            one, other = matches(true.bouts, given.bouts)
            pairs.append([true.counts[one], given.counts[other]])
            matched += [f"{person}, {activity}" for activity in true.bouts.activity[one]]
        labelled, counted = np.concatenate(pairs, axis=1)
        errors, sets = np.abs(counted - labelled), sum(len(true.counts) for true, _ in recordings.values())
        return cls(
            method,
            setting,
            sets,
            found=len(errors) / sets,
            within_one=int(np.sum(errors <= 1)) / sets,
            mean_error=float(errors.mean()) if matched else None,
            agreement=Agreement.of(labelled, counted) if matched else None,
            matched=matched,
        )
