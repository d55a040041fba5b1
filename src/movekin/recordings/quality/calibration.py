"""Calibration of accelerometers to gravity, from the still periods of a long recording.

After van Hees et al. (2014): at rest an accelerometer should measure 1 g however it lies, which fixes a gain
and an offset for each axis. Their term for temperature is left out, since most inputs have none.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, cycle, repeat
from typing import NamedTuple

import numpy as np

from movekin.io.formats import naming
from movekin.io.prefetch import prefetch
from movekin.notes import Note, info
from movekin.recordings.block import Block
from movekin.recordings.recording import Blocks
from movekin.vocabulary.sensor import Sensor
from movekin.vocabulary.spelling import Spellings, key_of
from movekin.vocabulary.units import STILL_SD, factor

SHORTEST, LONGEST = 3600.0, 72 * 3600.0  # seconds of signal that a fit needs, and that it looks at
EPOCH = 10.0  # seconds
REACH = 0.3  # g that still epochs must reach on both sides of each axis
TOLERANCE = 0.01  # g: the error that a fit may leave
CELL = 0.1  # g; epochs this near each other count as one posture
PARAMETERS = 6  # a gain and an offset for each axis: they fit any six postures, however wrong
FEWEST_POSTURES = 2 * PARAMETERS
SURVEY_BYTES = 2**18  # bytes: about a minute at 100 Hz
DENSE, STRIDE = 256, 8  # after so many blocks, one in so many is taken
HELD_VALUES = 2**21  # held back, to see whether the recording is long


class Fit(NamedTuple):
    gain: np.ndarray
    offset: np.ndarray
    before: float  # the mean error at rest, in g
    after: float

    def apply(self, values: np.ndarray) -> np.ndarray:
        axes = values.T
        awake = (axes[0] != 0) | (axes[1] != 0) | (axes[2] != 0)  # a sleeping device's zeros stay zeros
        return ((axes * self.gain[:, None] + self.offset[:, None]) * awake).T


def calibrated(blocks: Blocks) -> Iterator[tuple[Block, Block]]:
    """Each block as read and as corrected. The fits come from a quick pass of their own."""
    rest, held, size = iter(blocks), [], 0
    while size < HELD_VALUES and (block := next(rest, None)):
        held.append(block)
        size += sum(values.size for values in block.values)
    if size < HELD_VALUES and all(each.last - each.first < SHORTEST for each in blocks.accounts.values()):
        yield from zip(held, held, strict=True)
        return

    surveys: dict[str, dict[str | None, Epochs]] = {}
    fits: dict[tuple[str, str], Fit | None] = {}
    for block in chain(held, rest):
        values, person = list(block.values), block.segment.person
        for index, sensor in enumerate(block.sensors):
            if not (sensor.gravity and sensor.rate):
                continue
            if sensor.name not in surveys:
                surveys[sensor.name] = _survey(blocks, sensor)
            if (person, sensor.name) not in fits:
                epochs = surveys[sensor.name][None if None in surveys[sensor.name] else key_of(person)]
                fits[person, sensor.name] = fit = epochs.fit(sensor)
                if epochs.seconds >= SHORTEST:
                    blocks.notes.append(_note(f"{blocks.recording}: {person}'s {sensor.name}", fit))
            if fit := fits[person, sensor.name]:
                values[index] = fit.apply(values[index])
        yield block, replace(block, values=tuple(values))


class Epochs:
    """The mean and spread of each epoch of one accelerometer, in the file's unit."""

    def __init__(self, rate: float) -> None:
        self.rate, self.length = rate, max(2, round(EPOCH * rate))
        self.seconds = 0.0  # that these epochs stand for
        self.unfinished = np.zeros((3, 0), np.float32)
        self.means: list[np.ndarray] = []
        self.spreads: list[np.ndarray] = []

    def push(self, axes: np.ndarray, stride: int) -> None:
        whole = np.isfinite(axes).all(axis=0)
        self.seconds += stride * whole.sum() / self.rate
        axes = np.concatenate([self.unfinished, axes if whole.all() else axes[:, whole]], axis=1)
        count = axes.shape[1] // self.length
        self.unfinished = axes[:, count * self.length :]
        epochs = axes[:, : count * self.length].reshape(3, count, self.length)
        self.means.append(epochs.mean(axis=2).T)
        self.spreads.append(epochs.std(axis=2).max(axis=0))

    def fit(self, sensor: Sensor) -> Fit | None:
        if self.seconds < SHORTEST:
            return None
        scale = factor(sensor.unit or "g", "g") or 1.0
        still = scale * np.concatenate(self.spreads) < STILL_SD
        return fit_sphere(_postures(scale * np.concatenate(self.means)[still]))


def _survey(blocks: Blocks, sensor: Sensor) -> dict[str | None, Epochs]:
    """One sensor's epochs, for each person of a person column or else under None. Times are not read."""
    name, table, roles, columns = next(
        (*entry, group.columns)
        for entry in blocks.tables
        for group in entry[2].groups
        if group.sensor.name == sensor.name
    )
    others = [roles.person] if roles.person and not blocks.recording.named else []
    found: dict[str | None, Epochs] = defaultdict(lambda: Epochs(sensor.rate or 1))
    people = Spellings()
    taken = chain(repeat(True, DENSE), cycle([True] + [False] * (STRIDE - 1)))
    with naming(name):
        for index, rows in enumerate(prefetch(table.read(columns, others, SURVEY_BYTES, taken))):
            stride = 1 if index < DENSE else STRIDE
            if others:
                codes = people.codes_of(rows.others.to_series())
                for code in np.unique(codes):
                    found[key_of(people.names[code])].push(rows.values[codes == code].T, stride)
            else:
                found[None].push(rows.values.T, stride)
                if found[None].seconds >= LONGEST:
                    break
    return found


def fit_sphere(points: np.ndarray) -> Fit | None:
    """The gain and offset that bring points nearest to the unit sphere, if they surround it and fit."""
    if len(points) < FEWEST_POSTURES or min(points.max(axis=0).min(), -points.min(axis=0).max()) < REACH:
        return None
    gain, offset = np.ones(3), np.zeros(3)
    for _ in range(20):  # Gauss-Newton, reweighted so that outliers count by their distance, not its square
        moved = points * gain + offset
        size = np.linalg.norm(moved, axis=1, keepdims=True)
        weight = np.maximum(np.abs(size - 1), TOLERANCE / 2) ** -0.5
        slopes = np.hstack([moved * points, moved]) / size
        # What the postures hardly determine stays as it is.
        step = np.linalg.lstsq(slopes * weight, (1 - size) * weight, rcond=0.02)[0][:, 0]
        gain, offset = gain + step[:3], offset + step[3:]
    before, after = (np.abs(np.linalg.norm(p, axis=1) - 1).mean() for p in (points, points * gain + offset))
    fit = Fit(gain.astype(np.float32), offset.astype(np.float32), float(before), float(after))
    unseen = after * len(points) / (len(points) - PARAMETERS)  # the error to expect in other postures
    return fit if unseen < TOLERANCE and after <= before + 1e-6 else None


def _postures(means: np.ndarray) -> np.ndarray:
    """One point for each way the sensor lay, so that a day on a table weighs no more than a nap."""
    means = means[np.abs(np.linalg.norm(means, axis=1) - 1) < 0.3].astype(float)
    _, cell, counts = np.unique(np.rint(means / CELL), axis=0, return_inverse=True, return_counts=True)
    points = np.column_stack([np.bincount(cell, axis) for axis in means.T]) / counts[:, None]
    kept: list[int] = []
    for row in np.argsort(-counts, kind="stable"):  # a posture on the edge of a cell fills two
        if (np.linalg.norm(points[kept] - points[row], axis=1) >= CELL).all():
            kept.append(row)
    return points[kept]


def _note(subject: str, fit: Fit | None) -> Note:
    if not fit:
        return info(f"{subject} is not calibrated: its still periods are too few, or disagree.")
    return info(
        f"{subject} is calibrated to gravity; its error at rest went from {1000 * fit.before:.1f} to "
        f"{1000 * fit.after:.1f} mg."
    )
