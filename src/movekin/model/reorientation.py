"""Finding the recordings of a study in which a device was worn another way than most people wore it.

Labels make this easier than for a new person: each recording's mean for a class is compared, under each
orientation, with the median person's.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.features.orientations import Device, Wear, turnable, turned_signal
from movekin.model.personal.orientation import choose
from movekin.windowing.signals import Signals

FEWEST_PEOPLE = 3  # of fewer, there is no telling who wore it properly

Turned = dict[tuple[str, str], Wear]
"""By person and recording, for those that were not worn as most were."""


@dataclass(frozen=True, eq=False)
class ClassMeans:
    """A row for each class of each recording."""

    person: np.ndarray
    recording: np.ndarray
    label: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, cases: Cases) -> Self:
        cells = [
            rows[cases.label[rows] == label]
            for _, rows in cases.by_recording()
            for label in sorted(set(cases.label[rows]))
        ]
        first = [rows[0] for rows in cells]
        means = np.stack([cases.features[rows].mean(axis=0) for rows in cells])
        return cls(cases.person[first], cases.recording[first], cases.label[first], means)

    def turned(self, recipe: FeatureSet, kept: np.ndarray) -> Turned:
        """Among the rows in this mask, and by their evidence alone."""
        person, recording, means = self.person[kept], self.recording[kept], self.means[kept]
        if len(set(person)) < FEWEST_PEOPLE:
            return {}
        classes, turned = np.unique_inverse(self.label[kept].astype(str))[1], Turned()
        distances = [_distances(device, means, classes) for device in turnable(recipe)]
        for name in dict.fromkeys(person):
            rows = np.flatnonzero(person == name)
            takes, spells = np.unique_inverse(recording[rows].astype(str))
            found = [
                choose(
                    each[rows], classes[rows], spells, len(takes), np.ones(len(rows)), 0
                ).orientations.tolist()
                for each in distances
            ]
            wears = zip(takes.tolist(), zip(*found, strict=True), strict=False)
            turned |= {(name, take): wear for take, wear in wears if any(wear)}
        return turned


def reoriented(recipe: FeatureSet, cases: Cases, signals: Signals, turned: Turned) -> Cases:
    if not turned:
        return cases
    features = cases.features.copy()
    for recording, rows in cases.by_recording():
        for block in np.array_split(rows, len(rows) // 512 + 1) if recording in turned else ():
            features[block] = recipe.describe(
                turned_signal(recipe, signals[cases.number[block]], turned[recording])
            )[0]
    return replace(cases, features=features)


def wear_as_some_did(
    recipe: FeatureSet, features: np.ndarray, turned: Turned, share: float, rng: np.random.Generator
) -> None:
    """Turn this `share` of the rows, in place, so that the ways of a few are learned from everyone."""
    wears = list(turned.values())
    rows = np.flatnonzero(rng.random(len(features)) < share)
    drawn = rng.integers(len(wears), size=len(rows))
    for at, device in enumerate(turnable(recipe)):
        ways = np.array([device.inverse(wear[at]) for wear in wears])
        features[rows] = device.each_turned(features[rows], ways[drawn])


def _distances(device: Device, means: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Squared, (rows, orientations), and 1 for the median row as it was worn."""
    rows, places = means[:, device.columns], np.searchsorted(device.columns, device.sources)
    templates = np.stack([np.median(rows[classes == code], axis=0) for code in range(classes.max() + 1)])
    # One scale for the features that turn into each other, so that turning keeps lengths.
    scale = 1 / np.sqrt(np.square(rows - templates[classes]).mean(axis=0)[places].mean(axis=0) + 1e-9)
    rows, distances = rows * scale, np.empty((len(rows), len(places)))
    for code, template in enumerate(templates * scale):
        turned = np.zeros(places.shape, np.float32)
        np.put_along_axis(turned, places, device.signs * template, axis=1)
        own = rows[classes == code]
        distances[classes == code] = (
            np.vecdot(own, own)[:, None] + np.vecdot(turned, turned) - 2 * own @ turned.T
        )
    return np.maximum(distances, 0) / (np.median(distances[:, 0]) + 1e-3)
