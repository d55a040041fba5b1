"""What a few series do over a window: their values, their rhythm, and their shape at each time scale.

Series are float32 (series, windows, samples), scaled so that 1 is large. Every feature is even or odd in
each series, so negating a series only changes signs.
"""

import math
from functools import cache

import numpy as np

from movekin.features.dct import cosines
from movekin.features.extractor import Groups
from movekin.windowing.windowing import PASSBAND

NOISE = 0.003  # smaller variation tells of the sensor and not of the person
SLIGHT = 0.02  # the size at which a wave counts as clearly above or below zero
SCALES = (0.3, 0.8, 2.0, 5.0)  # Hz
TAILS = (0.02, 0.1, 0.25, 0.5)
BANDS = LAGS = 10
FEWEST_SAMPLES = 4  # fewer show a level, but no movement
LONGEST = 200  # samples; the filters are matrices, whose cost grows with the square of the length


def by_channel(signal: np.ndarray) -> np.ndarray:
    """(windows, samples, channels) as series."""
    return np.ascontiguousarray(signal.transpose(2, 0, 1), like=signal)


def smoothed(series: np.ndarray) -> np.ndarray:
    """Without the band just under the Nyquist frequency."""
    return times(series, _low_pass(series.shape[-1]))


def describe_values(centred: np.ndarray) -> Groups:
    """Spread and quantiles. Opposite quantiles come as their sum and their difference."""
    spread = rms(centred) + NOISE
    ranks = (np.array(TAILS) * centred.shape[-1]).astype(int)
    ordered = np.sort(centred, axis=-1).transpose(2, 0, 1)
    low, high = ordered[ranks], ordered[-1 - ranks]
    ranges = (high - low)[:-1]
    return {
        "spread": np.log(spread),
        "skew": (high + low) / spread,
        "range": ranges,
        "log range": np.log(ranges + NOISE),
    }


def describe_rhythm(centred: np.ndarray) -> Groups:
    """Log power in bands, and autocorrelation at lags, both spaced geometrically."""
    waves, bands, lags = _spectrum(centred.shape[-1])
    power = np.square(times(centred, waves))
    in_bands = times(power, bands).transpose(2, 0, 1)
    return {
        "bands": np.log(in_bands + NOISE**2 / 10),
        "autocorrelation": times(power, lags).transpose(2, 0, 1) / (in_bands.sum(axis=0) + NOISE**2),
    }


def describe_shape(centred: np.ndarray, rate: float) -> Groups:
    """Pool a band-passed wave and its slope at each scale, much as MiniRocket pools dilated kernels.

    The first three series are also compared in pairs: whether they move together, and which leads.
    """
    first, second = pairs(min(3, len(centred)))
    groups = {}
    for scale, filters in _filters(centred.shape[-1], rate).items():
        waves = times(centred, filters).reshape(*centred.shape[:2], 2, -1)  # each wave, then its slope
        length = waves.shape[-1]
        heights = np.abs(waves)
        size, typical = rms(waves) + NOISE / 10, mean(heights)
        lopsided = np.vecdot(waves, heights) / (size**2 * length)
        above = mean(np.tanh(waves * (1 / SLIGHT)))
        a, b = waves[first], waves[second]
        together = np.vecdot(a, b) / (size[first] * size[second] * length)
        leads = np.vecdot(a[:, :, 0], b[:, :, 1]) / (size[first, :, 0] * size[second, :, 1] * length)
        pooled = np.concatenate([np.log(typical + NOISE / 10), typical / size, lopsided, above, together])
        groups[f"shape at {scale} Hz"] = pooled.transpose(0, 2, 1)
        groups[f"leads at {scale} Hz"] = leads
    return groups


def describe_pairs(centred: np.ndarray) -> Groups:
    """The correlation of each pair of series, and of the first with the slope of the second."""
    first, second = pairs(len(centred))
    waves, slopes = centred[..., 1:] + centred[..., :-1], centred[..., 1:] - centred[..., :-1]
    both = np.concatenate([waves, slopes])
    size = rms(both) + NOISE / 3
    products = (waves.transpose(1, 0, 2) @ both.transpose(1, 2, 0)).transpose(1, 2, 0) / both.shape[-1]
    correlations = products / (size[: len(waves), None] * size)
    return {"together": correlations[first, second], "leads": correlations[first, second + len(waves)]}


def times(series: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """series @ matrix as one large product, which is several times faster than a stack of small ones."""
    return (series.reshape(-1, len(matrix)) @ matrix).reshape(*series.shape[:-1], matrix.shape[1])


def mean(series: np.ndarray) -> np.ndarray:
    """Over the last axis. On short rows einsum is several times faster than ndarray.mean."""
    return np.einsum("...t->...", series) / series.shape[-1]


def rms(series: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(series, series) / series.shape[-1])


@cache
def pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count, 1)


def _filter(gain: np.ndarray) -> np.ndarray:
    """The matrix that scales each DCT coefficient by its gain: a filter that mirrors the window's ends."""
    basis = cosines(len(gain), len(gain))
    return (basis * gain @ basis.T).astype(np.float32)


@cache
def _low_pass(samples: int) -> np.ndarray:
    return _filter(np.interp(np.arange(samples) / samples, PASSBAND, (1, 0)))


@cache
def _spectrum(samples: int) -> tuple[np.ndarray, ...]:
    """Cosines and sines; then which band each falls in, and what its power adds at each lag."""
    order = np.arange(1, int(PASSBAND[1] * samples))
    phase = np.pi / samples * np.outer(np.arange(samples), order)
    band = np.floor(BANDS * np.log(order) / np.log(order[-1] + 1))
    bands = band[:, None] == np.unique(band)
    lags = phase[np.unique(np.geomspace(2, samples / 2, LAGS).round()).astype(int)].T
    waves = np.hstack([np.cos(phase), np.sin(phase)]) / samples
    return tuple(m.astype(np.float32) for m in (waves, np.tile(bands, (2, 1)), np.tile(np.cos(lags), (2, 1))))


@cache
def _filters(samples: int, rate: float) -> dict[float, np.ndarray]:
    """For each scale that fits, a difference of Gaussians and its slope, read only as often as it needs."""
    hertz = np.arange(samples) * rate / (2 * samples)
    filters = {}
    for scale in SCALES:
        if rate / samples / 2 < scale < rate / 2:
            slower = np.exp(-0.5 * (1.7 * hertz / scale) ** 2) if scale > SCALES[0] else 0
            wave = _filter(np.exp(-0.5 * (hertz / (1.5 * scale)) ** 2) - slower)
            stride = max(1, min(math.ceil(rate / (4.5 * scale)), samples // 16))
            filters[scale] = np.hstack([wave[:, ::stride], np.gradient(wave, axis=1)[:, ::stride]])
    return filters
