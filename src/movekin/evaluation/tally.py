"""From the answers of every fold to the scores of each method and setting."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from movekin.evaluation.answering import DEFAULTS, FoldAnswers
from movekin.evaluation.over_time import TimeScores
from movekin.evaluation.repetitions import Counted, CountScores, Sets
from movekin.evaluation.scores import Comparison, Result, calibration_error
from movekin.features.cases import Cases, among
from movekin.model.model import DECLINED
from movekin.windowing.bouts import Bouts

BASELINE = "knn"  # or else the first method


@dataclass(frozen=True, eq=False)
class Reference:
    """What answers are scored against. The masks are over `windows`."""

    windows: Cases
    labels: Mapping[tuple[str, str], Bouts]  # by person and recording
    sets: Mapping[tuple[str, str], Sets]  # likewise, where the labels give repetitions
    counted: Counted
    step: float | None  # the seconds that a window stands for
    copied: np.ndarray  # labelled, but another person has the same signal
    shown: np.ndarray  # they share time with a shot
    continuous: np.ndarray
    scored: np.ndarray

    @property
    def people(self) -> list[str]:
        return sorted(set(self.windows.person[self.scored]))

    def uncopied(self, recording: tuple[str, str], bouts: Bouts) -> np.ndarray:
        """Which of a recording's labelled bouts share no time with a copy of another person's signal."""
        windows, rows = self.windows, np.flatnonzero(self.copied)
        rows = rows[(windows.person[rows] == recording[0]) & (windows.recording[rows] == recording[1])]
        begun = np.searchsorted(np.sort(windows.start[rows]), bouts.end)
        return begun == np.searchsorted(np.sort(windows.end[rows]), bouts.start, side="right")


def in_study_order(
    parts: list[FoldAnswers], groups: list[tuple[str, ...]], person: np.ndarray
) -> FoldAnswers:
    """The answers of each group's fold as one. People in no group have no answers."""
    every = FoldAnswers(
        maps=[each for part in parts for each in part.maps],
        sets=[each for part in parts for each in part.sets],
        bouts=[each for part in parts for each in part.bouts],
    )
    for part, people in zip(parts, groups, strict=True):
        rows = among(person, people)
        for setting, activity in part.activity.items():
            every.put(setting, rows, activity, part.confidence[setting])
    return every


def compared(results: Sequence[Result]) -> list[Result]:
    """Each against the baseline on the first variant, wherever that has the same setting."""
    baseline = next((result.name for result in results if result.method == BASELINE), None)
    theirs = {r.setting: r for r in results if r.name == (baseline or results[0].name)}
    return [
        replace(result, comparison=Comparison.of(result.people, other.name, other.people))
        if (other := theirs.get(result.setting, result)) is not result
        else result
        for result in results
    ]


@dataclass(frozen=True)
class Tally:
    """Of one variant of a study."""

    variant: str
    reference: Reference
    answers: dict[str, FoldAnswers]  # by method
    calibrated: bool

    def results(self, settings: Sequence[str], chosen: np.ndarray | bool = True) -> list[Result]:
        """Each method in each of these settings that it has, on the `chosen` of the scored windows."""
        rows = self.reference.scored & chosen
        return [
            self._result(method, setting, answered)
            for method, answers in self.answers.items()
            for setting in settings
            if setting in answers.activity and (answered := rows & (answers.activity[setting] != "")).any()
        ]

    def over_time(self) -> list[TimeScores]:
        """On the continuous recordings."""
        reference = self.reference
        usable = reference.continuous & reference.scored
        names = [name for name, rows in reference.windows.by_recording() if usable[rows].any()]
        labels = {n: reference.labels[n][reference.uncopied(n, reference.labels[n])] for n in names}
        found = defaultdict[tuple[str, str], dict](dict)
        for method, answers in self.answers.items():
            for setting, person, recording, bouts in answers.bouts:
                if true := labels.get((person, recording)):
                    given = bouts.reaching(true.end[-1], reference.step)
                    found[method, setting][person, recording] = true, given
        return [replace(TimeScores.of(*key, pairs), variant=self.variant) for key, pairs in found.items()]

    def repetitions(self) -> list[CountScores]:
        true, found = {}, []
        for name, sets in self.reference.sets.items():
            if (kept := self.reference.uncopied(name, sets.bouts)).any():
                true[name] = Sets(sets.bouts[kept], sets.counts[kept])
        for method, answers in self.answers.items():
            if pairs := {(p, r): (true[p, r], given) for p, r, given in answers.sets if (p, r) in true}:
                found.append(replace(CountScores.of(method, DEFAULTS, pairs), variant=self.variant))
        return found

    def table(self) -> pl.DataFrame:
        windows, scored = self.reference.windows, self.reference.scored
        texts = {name: getattr(windows, name).tolist() for name in ("person", "recording", "label")}
        answers = {
            f"{method} {setting}": activity.tolist()
            for method, each in self.answers.items()
            for setting, activity in each.activity.items()
        }
        flags = {"whole": windows.whole, "scored": scored, "shown": scored & self.reference.shown}
        table = pl.DataFrame(texts | {"start": windows.start, "end": windows.end} | flags | answers)
        return table.select(pl.lit(self.variant).alias("variant"), pl.all()) if self.variant else table

    def _result(self, method: str, setting: str, rows: np.ndarray) -> Result:
        windows, answers = self.reference.windows, self.answers[method]
        truth, answer = windows.label[rows], answers.activity[setting][rows]
        result = Result.of(method, setting, windows.person[rows], truth, answer, self.reference.step)
        if self.calibrated:
            error = calibration_error(answers.confidence[setting][rows], truth == answer)
            result = replace(result, calibration_error=error)
        if setting == DEFAULTS:
            result = replace(result, declined=float(np.mean(among(answer, DECLINED) & (answer != truth))))
        return replace(result, variant=self.variant)
