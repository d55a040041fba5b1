"""The one path from a person's embedded windows to answers: screen, orient, adapt, decode, refine."""

from dataclasses import dataclass

import numpy as np

from movekin.features.orientations import turnable
from movekin.learners.sampling import hash_sample
from movekin.model.answers import Answers, Classifier, Switches
from movekin.model.decoding import Moments, Upright, answer, neighbours
from movekin.model.personal.person import Embedded, Personal
from movekin.model.screening import not_worn, screen
from movekin.model.spells import Spells
from movekin.windowing.bouts import Bouts
from movekin.windowing.signals import Signals


@dataclass(frozen=True, eq=False)
class Inference:
    upright: Upright
    answers: Answers  # for each window
    bouts: dict[str, Bouts]  # by recording
    classifier: Classifier

    @property
    def windows(self) -> Embedded:
        return self.upright.windows


def infer(
    personal: Personal,
    windows: Embedded,
    signals: Signals,
    switches: Switches,
    features: np.ndarray | None = None,
) -> Inference:
    """Classify all of a person's windows together. Each recording's stand together, in order of time.

    Without their `features`, those that are needed are worked out again.
    """
    off, devices = not_worn(windows, switches.non_wear), len(turnable(personal.model.recipe))
    spells = Spells.of(personal, windows, off, signals, switches.stated(devices), features)
    personal, windows = spells.upright(personal, windows, signals)
    return infer_upright(
        Upright(personal, windows, screen(windows.condition, off), spells, signals), switches
    )


def infer_upright(upright: Upright, switches: Switches) -> Inference:
    """The rest of `infer`, for those who ask several things of the same windows."""
    windows, classifier, assigned = upright.windows, Classifier.cold(upright.personal, switches), None
    if switches.adapt and classifier.personal.model.adapts:
        known, evidence = neighbours(upright, classifier)
        rows = np.flatnonzero(known)
        if not classifier.personal.model.assigner:  # which clusters them all
            rows = rows[hash_sample(windows.points[rows])]
        classifier = classifier.adapted(
            windows[rows], evidence[rows] if switches.smooth and windows.follows.any() else None
        )
        if classifier.assigned is not None:
            assigned = np.full(len(windows), -1)
            assigned[rows] = classifier.assigned
    answers, moments = answer(upright, classifier, assigned)
    return Inference(upright, answers, _bouts(windows, moments), classifier)


def _bouts(windows: Embedded, moments: Moments) -> dict[str, Bouts]:
    activity, seconds = moments.activity, moments.end - moments.start + 1e-9
    firsts = np.flatnonzero(np.append(True, ~moments.follows[1:] | (activity[1:] != activity[:-1])))
    confidence = np.add.reduceat(moments.confidence * seconds, firsts) / np.add.reduceat(seconds, firsts)
    bouts = Bouts(
        moments.start[firsts], moments.end[np.append(firsts[1:], 0) - 1], activity[firsts], confidence
    )
    return {recording: bouts[rows] for (_, recording), rows in windows[moments.row[firsts]].by_recording()}
