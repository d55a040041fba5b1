"""A signal, cut down to what a page can hold: every sample of chosen stretches, and elsewhere its range."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.signals import Signals
from movekin.windowing.windower import MOST_VALUES
from movekin.windowing.windowing import Windowing

HIGHEST_RATE = 30  # Hz: ten samples to a sprinter's stride
MOST_SAMPLES = 110_000  # of a sensor: an hour at that rate
FEWEST_SLICES, MOST_SLICES = 1000, 41_000  # one to a pixel, and a week in steps of 15 s


@dataclass(frozen=True, eq=False)
class Trace:
    """A line for each axis of a sensor, or one for the mean of its channels. All is in order of time."""

    sensor: Sensor
    time: np.ndarray  # (samples,)
    values: np.ndarray  # (samples, lines)
    start: np.ndarray  # (slices,): the rest of the recording
    end: np.ndarray
    low: np.ndarray  # (slices, lines)
    high: np.ndarray


def traces(
    signals: Signals,
    numbers: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    wanted: np.ndarray,
    allowance: int,
) -> list[Trace]:
    """Of one recording's windows, which `signals` knows by their `numbers`, in about `allowance` values.

    If not all the samples fit, those of the `wanted` stretches (stretches, 2) come first, in the order given.
    """
    windowing = signals.windowing
    sensors = [sensor for sensor in windowing.sensors if sensor.kind != Kind.FEATURES]
    if not sensors:
        return []
    order = np.argsort(start, kind="stable")  # frames may come in any order
    numbers, start, end = numbers[order], start[order], end[order]
    step = (windowing.step or 1) / (windowing.window or 1)
    samples = [min(step, 1) * windowing.samples(sensor) / _factor(sensor, windowing) for sensor in sensors]
    lines = [3 if sensor.kind == Kind.AXES else 1 for sensor in sensors]
    cost = np.dot(samples, lines)
    room = allowance if cost * len(start) <= allowance else allowance / 2
    whole = _chosen(start, end, wanted, int(min(room / cost, MOST_SAMPLES / max(samples))))
    slices = np.clip(allowance // (4 * sum(lines)), FEWEST_SLICES, MOST_SLICES)
    first = _slice_starts(start[~whole], end[~whole], slices)

    following = np.append(start[1:], np.inf)[whole, None]
    edges = start[~whole][first], np.maximum.reduceat(end[~whole], first)
    found = []
    for sensor, *batches in zip(sensors, *_read(signals, sensors, numbers, whole), strict=True):
        values, low, high = map(np.concatenate, zip(*batches, strict=True))
        factor, period = _factor(sensor, windowing), (end - start)[whole, None] / windowing.samples(sensor)
        time = start[whole, None] + period * (factor * np.arange(values.shape[1]) + (factor - 1) / 2)
        own = time < following - 1e-6  # windows may overlap
        extremes = np.minimum.reduceat(low, first), np.maximum.reduceat(high, first)
        found.append(Trace(sensor, time[own], values[own], *edges, *extremes))
    return found


def _factor(sensor: Sensor, windowing: Windowing) -> int:
    """How many samples are averaged into one."""
    return min(int(np.ceil((sensor.rate or 1) / HIGHEST_RATE)), windowing.samples(sensor))


def _chosen(start: np.ndarray, end: np.ndarray, wanted: np.ndarray, count: int) -> np.ndarray:
    """Which windows keep their samples. What the wanted stretches leave goes to the earliest."""
    rank = np.full(len(start), len(wanted))
    for place, (since, until) in reversed(list(enumerate(wanted))):
        rank[np.searchsorted(end, since, side="right") : np.searchsorted(start, until)] = place
    chosen = np.zeros(len(start), bool)
    chosen[np.argsort(rank, kind="stable")[:count]] = True
    return chosen


def _slice_starts(start: np.ndarray, end: np.ndarray, count: int) -> np.ndarray:
    """Where groups of windows begin: about `count` of them, and none across one of the longest gaps."""
    gaps = start[1:] - end[:-1]
    longest = np.argsort(-gaps)[: min(count, np.count_nonzero(gaps > 1e-3))]
    return np.union1d(np.arange(0, len(start), len(start) // count + 1), longest + 1)


def _read(
    signals: Signals, sensors: list[Sensor], numbers: np.ndarray, whole: np.ndarray
) -> Iterator[list[tuple[np.ndarray, ...]]]:
    """A batch of windows at a time, so that memory stays flat."""
    size = max(1, MOST_VALUES // signals.windowing.values)
    for at in range(0, len(numbers), size):
        batch = signals[numbers[at : at + size]]
        yield [
            _reduced(sensor, batch[sensor.name], whole[at : at + size], _factor(sensor, signals.windowing))
            for sensor in sensors
        ]


def _reduced(sensor: Sensor, signal: np.ndarray, whole: np.ndarray, factor: int) -> tuple[np.ndarray, ...]:
    """The `whole` windows (windows, samples, lines), and the others' least and greatest (windows, lines)."""
    lines = signal if sensor.kind == Kind.AXES else signal.mean(axis=2, keepdims=True)
    count = lines.shape[1] // factor
    values = lines[whole, : count * factor].reshape(-1, count, factor, lines.shape[2]).mean(axis=2)
    rest = np.ascontiguousarray(lines[~whole].transpose(0, 2, 1))  # NumPy is slow to reduce a middle axis
    return values, rest.min(axis=2), rest.max(axis=2)
