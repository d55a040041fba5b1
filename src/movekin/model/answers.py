"""From embedded windows to probabilities, and from probabilities to answers. Files and streams share both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from movekin.learners.numerics import log_of, one_hot, squared_distances
from movekin.model.confidence import confidence_of, strangeness_of
from movekin.model.model import DECLINED, UNKNOWN
from movekin.model.personal.adaptation import Adaptation
from movekin.model.personal.person import Embedded, Personal
from movekin.model.screening import NAMED
from movekin.windowing.wear import NON_WEAR_MINUTES

NEAR_EXAMPLE = 4  # squared, for each dimension: twice what is usual within one person and class


@dataclass(frozen=True)
class Switches:
    adapt: bool = True
    smooth: bool = True  # without it, no window's answer depends on which windows are its neighbours
    unknown: bool = True
    activities: tuple[str, ...] | None = None  # the classes that the person may have done
    axes: tuple[int | None, ...] | None = None  # the orientation of each device, where it was stated
    non_wear: float = NON_WEAR_MINUTES

    def stated(self, devices: int) -> tuple[int | None, ...]:
        """Each device's orientation, or None where it is to be searched for."""
        return tuple(way if self.adapt else way or 0 for way in self.axes or [None] * devices)


class Answers(NamedTuple):
    activity: np.ndarray  # str objects
    confidence: np.ndarray  # 0 where the window was declined, or would have been
    declined: np.ndarray  # the index in DECLINED, or NAMED
    strangeness: np.ndarray  # above 1 is unknown
    probabilities: np.ndarray  # (windows, classes), uncalibrated

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Classifier:
    """What has been learned of one person. It classifies any window of theirs."""

    personal: Personal
    adaptation: Adaptation
    switches: Switches
    points: np.ndarray | None = None  # those adapted to, and the subclasses that a discovered model gave them
    assigned: np.ndarray | None = None

    @classmethod
    def cold(cls, personal: Personal, switches: Switches) -> Self:
        return cls(personal, personal.unadapted, switches)

    def adapted(self, windows: Embedded, evidence: np.ndarray | None = None) -> Self:
        """To these windows, with any log odds (windows, classes) that their neighbours in time give."""
        personal, assigner = self.personal, self.personal.model.assigner
        if not personal.model.adapts:
            return self
        evidence = None if evidence is None else evidence @ personal.membership.T
        adaptation = personal.unadapted.to(windows.points, windows.cold, evidence)
        assigned = assigner.assign(windows.mapped) if assigner and personal.allowed.all() else None
        return type(self)(personal, adaptation, self.switches, windows.points, assigned)

    def probabilities(
        self, windows: Embedded, declined: np.ndarray, assigned: np.ndarray | None = None, later: bool = False
    ) -> np.ndarray:
        """Of each window alone, (windows, classes + 1), with `unknown` last. A stream's come `later`.

        Without `assigned` subclasses, a discovered model gives each that of the nearest that it adapted to.
        """
        subclasses = (self.adaptation.of_later if later else self.adaptation)(windows.points, windows.cold)
        if self.points is not None and self.assigned is not None:
            if assigned is None:
                nearest = squared_distances(windows.points, self.points).argmin(axis=1)
                assigned = np.where(declined == NAMED, self.assigned[nearest], -1)
            rows = assigned >= 0
            subclasses[rows] = self._overruled(windows.points[rows], subclasses[rows], assigned[rows])
        return self.with_unknown(subclasses @ self.personal.membership, windows.unknown)

    def by_perceptron(self, windows: Embedded) -> np.ndarray:
        """Probabilities (windows, classes), with nothing learned of the person."""
        return windows.centred @ self.personal.membership[: windows.centred.shape[1]]

    def corrected(self, windows: Embedded, alone: np.ndarray) -> np.ndarray:
        """Which windows take the class of a nearby taught example, against the perceptron."""
        examples, chosen = self.personal.examples, alone.argmax(axis=1)
        if not len(examples):
            return np.zeros(len(windows), bool)
        distances = squared_distances(windows.points, examples.rows)
        taught = np.array(list(map(self.personal.model.classes.index, examples.activity)))
        near = ((distances < NEAR_EXAMPLE * windows.points.shape[1]) & (taught == chosen[:, None])).any(
            axis=1
        )
        return near & (self.by_perceptron(windows).argmax(axis=1) != chosen)

    def with_unknown(self, classes: np.ndarray, odds: np.ndarray) -> np.ndarray:
        """With a last column for `unknown`, given its log odds."""
        unknown = self.switches.unknown / (1 + np.exp(-np.clip(odds, -15, 15)))[:, None]
        return np.hstack([classes * (1 - unknown), unknown], dtype=np.float32)

    def answers(
        self, unknown: np.ndarray, declined: np.ndarray, alone: np.ndarray, together: np.ndarray
    ) -> Answers:
        """From the log odds of `unknown`, and the probabilities `alone` and `together`."""
        model, rows = self.personal.model, np.arange(len(unknown))
        together = np.where((declined == NAMED)[:, None], together, alone)
        odds = (
            log_of(together[:, -1]) - log_of(together[:, :-1].max(axis=1))
            if self.switches.smooth
            else unknown
        )
        odds = odds if self.switches.unknown else unknown
        declined = np.where(
            (declined == NAMED) & (odds > 0) & self.switches.unknown, DECLINED.index(UNKNOWN), declined
        )
        alone, together = (
            each[:, :-1] / (each[:, :-1].sum(axis=1, keepdims=True) + 1e-30) for each in (alone, together)
        )
        chosen, strangeness = together.argmax(axis=1), strangeness_of(odds)
        # Neighbours that agree may be wrong together, so their agreement counts by half.
        sureness = (alone[rows, chosen] + together[rows, chosen]) / 2
        confidence = (declined == NAMED) * confidence_of(
            model.confidence, self.adaptation.route, sureness, strangeness
        )
        activity = np.array(model.classes, object)[chosen]
        if self.switches.unknown:
            activity[declined != NAMED] = np.array(DECLINED, object)[declined[declined != NAMED]]
        return Answers(activity, confidence, declined, strangeness, together)

    def emissions(self, alone: np.ndarray, declined: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        """For the HMM. A window that was declined says nothing, and what was ruled out stays so."""
        emissions = np.where((declined == NAMED)[:, None], self.personal.hmm.emissions(alone, seconds), 1)
        possible = np.append(self.personal.allowed @ self.personal.membership > 0, self.switches.unknown)
        return emissions * possible

    def _overruled(self, points: np.ndarray, subclasses: np.ndarray, assigned: np.ndarray) -> np.ndarray:
        """An assigner decides, except near a taught example. The ordinary answer grades it."""
        decided, examples = (
            0.49 * subclasses + 0.51 * one_hot(assigned, subclasses.shape[1]),
            self.personal.examples,
        )
        if not len(examples):
            return decided
        near = squared_distances(points, examples.rows).min(axis=1) < NEAR_EXAMPLE * points.shape[1]
        return np.where(near[:, None], subclasses, decided)
