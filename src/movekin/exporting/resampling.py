"""From a device's rate to the model's, as a sparse matrix that is read off the resampler of `predict`."""

import math

import numpy as np

from movekin.exporting.tracing.array import Array
from movekin.windowing.resample import resample
from movekin.windowing.track import Track

IMPULSES = 512  # that are resampled at a time
NEGLIGIBLE = 1e-5  # of a weight: above the resampler's rounding, and far below a sensor's noise


def rows_in(seconds: float, rate: float) -> int:
    """How many evenly timed rows the windower puts in a window that starts on one."""
    return max(1, math.ceil(seconds * rate - 0.5 - 1e-9))


def resampled(signal: Array, rate: float, window: float, samples: int, smooth: bool) -> Array:
    """(windows, rows, channels) at this rate, to (windows, samples, channels)."""
    rows = signal.shape[1]
    matrix = _impulse_responses(rows, rate, window, samples, smooth)
    felt = np.abs(matrix) > NEGLIGIBLE
    firsts, stops = felt.argmax(axis=1), rows - felt[:, ::-1].argmax(axis=1)
    width = (stops - firsts).max()
    if width == 1:
        return signal[:, firsts]
    taken = np.minimum(firsts, rows - width)[:, None] + np.arange(width)
    # Filtering the change from the first row leaves a constant signal exactly as it was.
    level = signal[:, :1]
    spans = np.moveaxis((signal - level)[:, taken], 2, -1)
    return level + np.vecdot(spans, np.take_along_axis(matrix, taken, axis=1)[:, None])


def _impulse_responses(rows: int, rate: float, window: float, samples: int, smooth: bool) -> np.ndarray:
    """(samples, rows). The resampler is linear, so this is all that it does."""
    responses = []
    for first in range(0, rows, IMPULSES):
        track = Track(1 / rate, np.inf)
        track.add(np.arange(rows) / rate, np.eye(min(IMPULSES, rows - first), rows, first, np.float32))
        responses.append(resample(track, np.zeros(1), window, samples, smooth)[0][0])
    return np.hstack(responses)
