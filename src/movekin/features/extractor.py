"""What each kind of sensor tells the feature set about itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from movekin.vocabulary.sensor import Sensor
from movekin.windowing.condition import Condition

Groups = dict[str, np.ndarray]
"""Named groups of features, each float32 (..., windows)."""

Axes = tuple[int, ...]
"""An orientation. For each of the model's axes, the recording's, counted from 1: (2, -1, 3) is y, -x, z."""


def always_sound(signal: np.ndarray, sensor: Sensor) -> np.ndarray:
    return np.full(len(signal), Condition.SOUND, like=signal)


@dataclass(frozen=True)
class Extractor:
    """The features of one kind of sensor. A signal is float32 (windows, samples, channels).

    Turning the sensor must only reorder its features and change their signs, at least roughly.
    `export` traces `describe` and `condition`, so they keep the rules in exporting/tracing/array.py.
    """

    rate: float  # Hz; a faster sensor is resampled to it
    describe: Callable[[np.ndarray, Sensor], Groups]
    condition: Callable[[np.ndarray, Sensor], np.ndarray] = always_sound
    turned: Callable[[np.ndarray, Sensor, Axes], np.ndarray] | None = None  # the signal along other axes
    generators: tuple[Axes, ...] = ()  # every way of wearing it is a product of these
    picture: Callable[[Groups, Sensor], np.ndarray] | None = None  # from the flat groups of one case
    longest: float = float("inf")  # samples; a longer window is the mean of its pieces
