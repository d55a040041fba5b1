"""A scikit-learn estimator of the user's on movekin's folds. It judges each window alone: `cold`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from movekin.errors import InputError
from movekin.evaluation.answering import COLD, SOME, FoldAnswers, some_classes
from movekin.evaluation.folds import require_classes
from movekin.features.cases import Cases, among
from movekin.features.raw import stacked
from movekin.model.segmentation import Grid
from movekin.notes import listing
from movekin.windowing.bouts import Bouts
from movekin.windowing.signals import Signals

SERIES_LIBRARIES = {"aeon", "sktime"}  # they would take a row of features for a series, and not complain


def takes_series(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return any(takes_series(step) for _, step in estimator.steps)
    if hasattr(estimator, "estimator") and takes_series(estimator.estimator):  # as in a grid search
        return True
    return any(kind.__module__.partition(".")[0] in SERIES_LIBRARIES for kind in type(estimator).__mro__)


def seeded(estimator: Any, seed: int) -> Any:
    """An unfitted copy, with the seed wherever it has none of its own."""
    copy = clone(estimator)
    unset = [n for n, v in copy.get_params().items() if n.rpartition("__")[2] == "random_state" and v is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


@dataclass(frozen=True, eq=False)
class EstimatorFolds:
    name: str
    estimator: Any
    cases: Cases  # to learn from
    windows: Cases  # to answer for
    raw: Signals | None  # of both, if it takes these and not features
    calibrated: bool  # its confidence is scored too
    seed: int

    def __call__(self, people: tuple[str, ...]) -> FoldAnswers:
        require_classes(self.cases, people)
        cases = self.cases[~among(self.cases.person, people)]
        windows = self.windows[among(self.windows.person, people)]
        classes, labels = np.unique_inverse(cases.label.astype(str))  # some libraries take only codes
        estimator = clone(self.estimator)
        groups = {"groups": cases.person.astype(str)} if has_fit_parameter(estimator, "groups") else {}
        estimator.fit(self._input(cases), labels, **groups)
        given = self._input(windows)
        codes = np.asarray(estimator.predict(given)).ravel()
        if len(codes) != len(windows) or not np.isin(codes, labels).all():
            raise InputError(
                f"The method '{self.name}' does not answer each window with a class that it was fitted on, "
                f"but with {listing(codes, 3)}. Give a classifier."
            )
        confidence = (
            np.max(estimator.predict_proba(given), axis=1) if self.calibrated else np.ones(len(codes))
        )
        return self._fold(windows, classes.astype(object)[codes.astype(int)], confidence)

    def _input(self, cases: Cases) -> np.ndarray:
        return stacked(self.raw[cases.number]) if self.raw else cases.features

    def _fold(self, windows: Cases, activity: np.ndarray, confidence: np.ndarray) -> FoldAnswers:
        fold, some = FoldAnswers(), np.zeros(len(windows), bool)
        for person in set(windows.person):
            own = np.flatnonzero(windows.person == person)
            some[own[some_classes(windows[own], self.seed)]] = True
        for setting, rows in {COLD: np.ones(len(windows), bool), COLD + SOME: some}.items():
            fold.put(setting, rows, activity[rows], confidence[rows])
        for (person, recording), rows in windows.by_recording():
            part = windows[rows]
            grid = Grid.of(part.centre, part.follows, part.start, part.end)
            firsts = grid.firsts(activity[rows])
            bouts = Bouts(*grid.edges(firsts, None), activity[rows][firsts], np.ones(len(firsts)))
            fold.bouts.append((COLD, person, recording, bouts))
        return fold
