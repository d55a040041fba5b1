"""Windows of unevenly timed samples, brought to the model's rate without aliasing.

Each window is made from its own samples alone. So it is the same in a file and in a stream, whatever the
size of a block, and nothing reaches it from across a gap or from the next label.
"""

from functools import cache

import numpy as np

from movekin.windowing.track import Track

CHUNK = 2**17  # values worked on at a time, to stay within the processor's cache
RUN = 25
REACH = 6  # output samples on each side that the filter takes in


def resample(
    track: Track, starts: np.ndarray, window: float, samples: int, smooth: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The signal, float32 (windows, samples, channels), and the seconds that each window lacks.

    A `smooth` signal such as acceleration gets cubic interpolation and a sharp filter. Any other, such as
    pressure, gets straight lines and a weighted mean, which cannot overshoot.
    """
    first, stop = np.searchsorted(track.time, np.add.outer([0, window], starts - track.period / 2))
    first = np.minimum(first, len(track.time) - 1)
    last = np.maximum(stop - 1, first)
    factors = np.maximum(1, np.ceil((stop - first) / samples - 0.15)).astype(int)
    signal = np.empty((len(track.values), len(starts), samples), np.float32)
    for factor in np.unique(factors).tolist():
        same = np.flatnonzero(factors == factor)
        size = max(1, CHUNK // (samples * factor * len(track.values)))
        offsets = np.arange(samples * factor) * (window / samples / factor)
        for at in range(0, len(same), size):
            rows = same[at : at + size]
            even = _interpolate(track, starts[rows, None] + offsets, first[rows], last[rows], smooth)
            signal[:, rows] = _decimate(even, factor, smooth)
    return signal.transpose(1, 2, 0), _lacking(
        track, first, last, window, max(track.period, window / samples)
    )


def _interpolate(
    track: Track, times: np.ndarray, first: np.ndarray, last: np.ndarray, smooth: bool
) -> np.ndarray:
    low, high = first.min(), last.max() + 1
    first, last = first[:, None], last[:, None]
    # Samples are counted from the track's start, so that no rounding depends on what it has forgotten.
    gone = track.forgotten
    place = np.interp(times, track.time[low:high], np.arange(gone + low, gone + high, dtype=float))
    place -= gone
    np.clip(place, first.astype(float), last.astype(float), out=place)
    row = (place + 1e-3).astype(np.intp)
    place -= row
    share = place.astype(np.float32)
    here = track.values.take(row, axis=1)
    between = share >= 1e-3  # less is on a sample, but for the rounding of large times
    if not between.any():
        return here
    share *= between
    rise = track.values.take(np.minimum(row + 1, last), axis=1)
    rise -= here
    if smooth:  # Catmull-Rom: the straight line, bent by the slopes on either side
        before = here - track.values.take(np.maximum(row - 1, first), axis=1)
        after = track.values.take(np.minimum(row + 2, last), axis=1)
        after -= here
        rest = 1 - share
        half = share * rest / 2
        before *= half * rest
        after *= half * share
        here += before
        here -= after
        share = share + half * (3 * share - 1)
    rise *= share
    here += rise
    return here


def _decimate(even: np.ndarray, factor: int, smooth: bool) -> np.ndarray:
    if factor == 1:
        return even
    (channels, windows, length), band, run = even.shape, _band(factor, smooth), RUN * factor
    side = (len(band) - run) // 2
    # Filtering the change from the first sample leaves a constant signal exactly as it was.
    level = even[:, :, :1]
    change, (head, tail) = (even - level).transpose(1, 0, 2), _mirrored(length, side, side + -length % run)
    padded = np.concatenate([change[..., head], change, change[..., tail]], axis=2)
    spans = np.lib.stride_tricks.sliding_window_view(padded, len(band), axis=2)[:, :, ::run]
    # A product for each window, since one for them all would round differently with their number.
    filtered = (spans.reshape(windows, -1, len(band)) @ band).reshape(windows, channels, -1)
    return filtered.transpose(1, 0, 2)[:, :, : length // factor] + level


@cache
def _mirrored(length: int, before: int, after: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples that go before a window and after it, as if its ends were mirrors."""
    samples = np.pad(np.arange(length), (before, after), mode="reflect")
    return samples[:before], samples[before + length :]


@cache
def _band(factor: int, smooth: bool) -> np.ndarray:
    """The filter as a matrix that gives a run of output samples at once, which is several times faster."""
    taps = _taps(factor, smooth)
    band = np.zeros((RUN * factor + len(taps) // 2 * 2, RUN), np.float32)
    for output in range(RUN):
        band[output * factor :, output][: len(taps)] = taps
    return band


def _taps(factor: int, smooth: bool) -> np.ndarray:
    if smooth:
        reach = np.arange(-REACH * factor, REACH * factor) / factor
        taps = np.sinc(reach) * np.kaiser(len(reach) + 1, 5.0)[:-1]
    else:
        taps = np.hanning(2 * factor + 3)[1:-1]
    return (taps / taps.sum()).astype(np.float32)


def _lacking(track: Track, first: np.ndarray, last: np.ndarray, window: float, spacing: float) -> np.ndarray:
    """Time in holes too long for the model's rate not to notice, inside each window or at its ends."""
    steps = np.diff(track.time)
    holes = np.flatnonzero(steps > 2.5 * spacing)
    lost = np.concatenate([[0], np.cumsum(steps[holes] - spacing)])
    inside = lost[np.searchsorted(holes, last)] - lost[np.searchsorted(holes, first)]
    return inside + np.maximum(0, window - (track.time[last] - track.time[first]) - 2 * spacing)
