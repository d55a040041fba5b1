"""Features of a three-axis sensor: an accelerometer, a gyroscope or a magnetometer.

A window is divided by its own size, which is about 1 g for an accelerometer and is itself a feature. So no
constant here depends on the unit, except those that tell stillness from movement.
"""

import numpy as np

from movekin.features import series
from movekin.features.extractor import Axes, Extractor, Groups
from movekin.features.series import mean, rms
from movekin.vocabulary.sensor import Sensor
from movekin.vocabulary.units import STILL_SD, quantity
from movekin.windowing.condition import Condition

RATE = 25.0  # Hz
BRISK = 0.1  # of the window's size; below it, tempo is mostly that of noise
POSTURE_WAVES = (3.0, 6.0)  # radians per g
STUCK = 1e-4  # of the window's size: above the ripple that resampling leaves, below any sensor's step
MOVING = {"g": 0.035, "rad/s": 0.1}  # spread that no flicker between two steps of a sensor reaches
MOVING_IN_OTHER_UNITS = 6.0  # deg/s or microtesla
REST_RANGE = 0.05  # g; van Hees's criteria, as in GGIR


def describe(signal: np.ndarray, sensor: Sensor) -> Groups:
    raw = series.by_channel(signal)
    size = _length(rms(raw)) + 1e-9
    xyz = series.smoothed(raw / size[:, None])
    middle = mean(xyz)
    direction = middle / (_length(middle) + series.NOISE)
    magnitude, along = _length(xyz), np.einsum("cwt,cw->wt", xyz, direction)
    across = _length(xyz - direction[..., None] * along)
    six = np.concatenate([xyz, [magnitude, along, across]])
    level = mean(six)
    groups = {"posture": direction, "size": np.log(size), "level": level}
    groups |= _describe_directions(xyz[..., ::4], magnitude[..., ::4])
    if signal.shape[1] < series.FEWEST_SAMPLES:
        return groups
    assert sensor.rate
    six -= level[..., None]
    spread = rms(raw - mean(raw)[..., None])
    lone = (spread.min(axis=0) < STUCK * size) & (spread.max(axis=0) > 10 * STUCK * size)
    movement = _length(rms(six[:3])) + 3 * series.NOISE
    jerk = _length(rms(np.diff(six[:3]))) * (sensor.rate / RATE) + 3 * series.NOISE
    return (
        groups
        | {
            "amount of movement": np.log(movement * size),
            "tempo": np.log(jerk / movement) * (movement / (movement + BRISK)),  # tells shaking from running
            "constant axis": lone.astype(np.float32),
            **series.describe_values(six),
            **series.describe_pairs(six),
            **series.describe_rhythm(six[:4]),
            **series.describe_shape(six[:4], sensor.rate),
        }
    )


def _describe_directions(xyz: np.ndarray, magnitude: np.ndarray) -> Groups:
    """Smooth functions of where the sensor points, with which a linear scorer can bound a set of postures."""
    xyz = xyz.copy()
    unit = xyz / (magnitude + 0.05)
    second = np.concatenate([unit * unit, unit * np.roll(unit, 1, axis=0)])
    fourth = [np.vecdot(second[:3, None], second[None, 3:]), np.vecdot(second, second)]
    phases = np.stack([xyz * frequency for frequency in POSTURE_WAVES])
    return {
        "second moments": mean(second),
        "fourth moments": np.vstack([moment.reshape(-1, len(magnitude)) for moment in fourth])
        / xyz.shape[-1],
        "posture waves": np.stack([mean(np.sin(phases)), mean(np.cos(phases))]),
    }


def condition(signal: np.ndarray, sensor: Sensor) -> np.ndarray:
    """FAULTY if all is zero or an axis is dead; AT_REST if an accelerometer shows only its own noise."""
    found = np.where(signal.any(axis=(1, 2)), Condition.SOUND, Condition.FAULTY)
    if signal.shape[1] < series.FEWEST_SAMPLES:
        return found
    raw = series.by_channel(signal)
    centred = raw - mean(raw)[..., None]
    size, spread = _length(rms(raw)), rms(centred)
    implausible = spread.max(axis=0) > MOVING.get(sensor.unit or "", MOVING_IN_OTHER_UNITS)
    if sensor.unit == "g":
        implausible |= np.abs(size - 1) > 0.25  # at rest it must show gravity
        quiet = spread.max(axis=0) < STILL_SD
        wobble = centred[:, quiet]
        noise_range = 11 * mean(np.abs(wobble))  # nine standard deviations of Gaussian noise
        resting = (np.ptp(wobble, axis=-1) < np.maximum(REST_RANGE, noise_range)).all(axis=0)
        found[quiet] = np.where(resting, Condition.AT_REST, found[quiet])
    found[(spread.min(axis=0) <= STUCK * size) & implausible] = Condition.FAULTY
    return found


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("c...,c...->...", vectors, vectors))


def turned(signal: np.ndarray, sensor: Sensor, axes: Axes) -> np.ndarray:
    """In a mirror, a rate of turn also changes its sense."""
    matrix = (np.eye(3)[:, np.abs(axes) - 1] * np.sign(axes)).astype(np.float32)
    mirrored = np.linalg.det(matrix) < 0 and quantity(sensor.unit or "") == "gyro"
    return series.times(signal, -matrix if mirrored else matrix)


AXES = Extractor(
    rate=RATE,
    describe=describe,
    condition=condition,
    turned=turned,
    generators=((-1, 2, 3), (2, 1, 3), (2, 3, 1)),  # the 24 rotations of a cube, and their mirror images
    longest=series.LONGEST,
)
