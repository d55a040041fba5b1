"""The period of a movement, from the autocorrelation of whichever sensors show it."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from movekin.features.series import mean
from movekin.vocabulary.sensor import Sensor

RATE = 25.0  # Hz
SHORTEST, LONGEST = 0.3, 30.0  # seconds: from a sprinter's step to a stretch that is held
BAND = 0.1, 2.5  # Hz; the slopes are gentle, so slower and quicker movements still show
STILL = 0.03  # of a sensor's level; breathing and sway stay below it
LEVELS = {"g": 1.0, "rad/s": 2.0, "deg/s": 115.0}  # for sensors that read zero at rest
COMPONENTS, FRAMES = 4, 32  # principal components of many channels, and the frames that they are found in
OCTAVE_COST = 0.45  # every multiple of a period is one too, so a peak's salience falls with this power of it
SPREAD = 0.7  # of the log of a class's period: wide, since a patient may take twice as long


class Rhythm(NamedTuple):
    period: float  # seconds
    clarity: float  # about 1 if each period is like the last, and 0 for noise
    lines: np.ndarray  # (any, samples): the whole signal, centred, and weighted by how clearly it repeats


def rhythm(
    sensors: Sequence[Sensor], signal: Mapping[str, np.ndarray], inside: slice, usual: float | None = None
) -> Rhythm | None:
    """The rhythm `inside` a signal at RATE, or None if it is still. `usual` is the prior's median period."""
    views = [view for sensor in sensors for view in _views(sensor, signal[sensor.name], inside)]
    if not views or views[0][:, inside].shape[1] < 4 * SHORTEST * RATE:
        return None
    lines, widths = np.concatenate(views), [len(view) for view in views]
    saliences = _saliences(lines[:, inside], widths)
    first = round(SHORTEST * RATE)
    weights = np.maximum(saliences[:, first:].max(axis=1), 1e-6)
    salience = weights @ saliences / weights.sum()
    if not len(lags := first + is_peak(salience[first - 1 :]).nonzero()[0]):
        return None
    scores = salience[lags] * lags**-OCTAVE_COST
    if usual:
        scores *= np.exp(-0.5 * (np.log(lags / RATE / usual) / SPREAD) ** 2)
    lag = lags[scores.argmax()]
    shares = np.maximum(saliences[:, lag], 1e-6)
    lines *= (shares / shares.max()).repeat(widths)[:, None]
    return Rhythm(int(lag) / RATE, float(salience[lag]), lines)


def is_peak(values: np.ndarray) -> np.ndarray:
    """Along the last axis, for all values but the first and the last."""
    inner = values[..., 1:-1]
    return (inner > values[..., :-2]) & (inner >= values[..., 2:])


def _views(sensor: Sensor, signal: np.ndarray, inside: slice) -> list[np.ndarray]:
    """A sensor's channels (channels, samples), centred and of unit variance. A still sensor has none.

    An accelerometer's magnitude is a second view: it is the same whichever side a lunge is done on.
    """
    edge = (inside.stop - inside.start) // 8  # where someone gets into place
    middle = slice(inside.start + edge, inside.stop - edge)
    signal = np.ascontiguousarray(signal.T)
    level = mean(signal[:, middle])
    lines = signal - level[:, None]
    if len(lines) > COMPONENTS:
        frames = lines[:, np.linspace(middle.start, middle.stop - 1, FRAMES).astype(int)]
        lines = np.linalg.svd(frames.T, full_matrices=False)[2][:COMPONENTS] @ lines
    views = [lines]
    if sensor.gravity:
        magnitude = np.sqrt(np.einsum("ct,ct->t", signal, signal))[None]
        views.append(magnitude - mean(magnitude[:, middle]))
    least = STILL * max(math.sqrt(level @ level), LEVELS.get(sensor.unit or "", 0))
    return [view / size for view in views if (size := _size(view[:, middle])) > least]


def _size(lines: np.ndarray) -> float:
    return math.sqrt(np.einsum("ct,ct->", lines, lines) / lines.shape[1])


def _saliences(lines: np.ndarray, widths: list[int]) -> np.ndarray:
    """(views, lags): the geometric mean of the autocorrelation and its rise, since drift has no rise.

    Each view is so many of the lines.
    """
    count = lines.shape[1]
    lags = min(count // 2 + 2, round(LONGEST * RATE))
    taper = np.sqrt(np.sin(np.arange(0.5, count, dtype=np.float32) * (np.pi / count)))
    size = 256 * ((count + lags) // 256 + 1)  # no lag wraps round, and the transform is quick
    padded = np.zeros((len(lines), size), np.float32)  # NumPy transforms rows side by side if they are padded
    np.multiply(lines - (lines @ taper / taper.sum())[:, None], taper, out=padded[:, :count])
    spectrum = np.fft.rfft(padded, norm="ortho")
    covariance = np.fft.irfft(spectrum * spectrum.conj() * _gain(size))[:, :lags]
    covariance = np.add.reduceat(covariance, [0, *accumulate(widths[:-1])])
    correlation = covariance / np.maximum(covariance[:, :1], 1e-15)
    return np.sqrt(np.maximum(correlation, 0) * (correlation - np.minimum.accumulate(correlation, axis=1)))


@cache
def _gain(size: int) -> np.ndarray:
    """The power that BAND lets through, at each frequency of a transform of this size."""
    fourth = np.fft.rfftfreq(size, 1 / RATE) ** 4
    return (fourth / (fourth + BAND[0] ** 4) / (1 + fourth / BAND[1] ** 4)).astype(np.float32)
