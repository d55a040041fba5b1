"""Signal that is none of a study's classes, for outlier exposure (Hendrycks et al. 2019).

Movement is simulated, so that it suits any window and rate and no recording has to be shipped. Sensors whose
physics is not known get the study's own windows, scrambled.
"""

from collections.abc import Sequence

import numpy as np

from movekin.features import series
from movekin.features.dct import cosines
from movekin.features.feature_set import FeatureSet
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.signals import Signal

RADIANS = {"rad/s": 1.0, "deg/s": 180 / np.pi}
SPARED = 0.25  # chance that one of several devices keeps its real signal, so that each must be checked
POSED, POSE_SPREAD = 0.5, 0.25  # this share lies about as a real window does, give or take so many g

# Everyday movement at a wrist. Each range is drawn from log-uniformly.
VIGOUR, STRIDE_VIGOUR, SHAKE_VIGOUR, SENSOR_NOISE = (0.002, 0.4), (0.05, 0.8), (0.4, 2.0), (0.001, 0.008)  # g
JITTER, DRIFT, STRIDE, SHAKE = (0.7, 6.0), (0.1, 1.0), (0.6, 1.6), (3.0, 8.0)  # Hz
TURNING = (0.75, 15.0)  # radians a second, for each g of vigour
FASTEST_TURN = 3.0
VIGOUR_APART = (0.5, 2.0)  # one part of the body against another
STRIDING, SHAKING = 0.3, 0.03  # shares of the windows
HARMONICS = np.array([0.7, 1.0, 0.4, 0.3], np.float32)  # of a stride; a step is the second


def background(recipe: FeatureSet, real: Signal, rng: np.random.Generator) -> Signal:
    """As many windows as there are `real` ones, which should be of mixed classes in random order."""
    count, devices, signal = len(real[recipe.sensors[0].name]), recipe.devices, {}
    spared = rng.random((len(devices), count)) < SPARED
    spared[rng.integers(len(devices), size=count), np.arange(count)] = False
    mood = rng.random((3, count))  # a body's parts move alike
    for device, kept in zip(devices, spared, strict=True):
        simulated = _movement(recipe, device, real, mood, rng)
        for sensor in device:
            made = simulated.get(sensor.name)
            made = _scrambled(real[sensor.name], sensor, rng) if made is None else made
            signal[sensor.name] = np.where(kept[:, None, None], real[sensor.name], made)
    return signal


def rotations(vectors: np.ndarray) -> np.ndarray:
    """float32 (count, 3, 3) from rotation vectors (count, 3), by Rodrigues's formula."""
    angle = np.linalg.norm(vectors, axis=1)[:, None, None]
    cross = np.cross(vectors[:, None], np.eye(3))
    matrices = np.sinc(angle / np.pi) * cross + np.sinc(angle / (2 * np.pi)) ** 2 / 2 * cross @ cross
    return (np.eye(3) + matrices).astype(np.float32)


def _frames(up: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random rotations (count, 3, 3) that take z to the directions `up`."""
    across = np.cross(up, rng.standard_normal(up.shape))
    frames = np.stack([np.cross(across, up), across, up], axis=1)
    return (frames / np.linalg.norm(frames, axis=2, keepdims=True)).astype(np.float32)


def _movement(
    recipe: FeatureSet, device: Sequence[Sensor], real: Signal, mood: np.ndarray, rng: np.random.Generator
) -> Signal:
    """For the device's accelerometers and gyroscopes. `mood` draws each window's vigour, rhythm and pose."""
    sensors = [s for s in device if s.kind == Kind.AXES and (s.unit == "g" or s.unit in RADIANS)]
    if not sensors:
        return {}
    count, samples = mood.shape[1], max(map(recipe.samples, sensors))
    gravity, linear, turning = _limb(mood[0], mood[1], samples, samples / (recipe.window or 1), rng)
    up = rng.standard_normal((count, 3))
    for sensor in [each for each in sensors if each.gravity][:1]:
        posed = mood[2] < POSED
        up[posed] = POSE_SPREAD * up[posed] + real[sensor.name][posed].mean(axis=1)
    frames, signal = _frames(up, rng), {}
    for sensor in sensors:
        scale = RADIANS.get(sensor.unit or "")
        motion = linear + gravity * sensor.gravity if scale is None else turning * np.float32(scale)
        noise = _between(SENSOR_NOISE, count, rng) * np.float32(scale or 1)
        own = np.arange(recipe.samples(sensor)) * samples // recipe.samples(sensor)
        signal[sensor.name] = (motion + noise * rng.standard_normal(motion.shape, np.float32)).mT[
            :, own
        ] @ frames
    return signal


def _limb(
    level: np.ndarray, sort: np.ndarray, samples: int, rate: float, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Gravity, linear acceleration and rate of turn, each (count, 3, samples), with z upright on average.

    Coloured noise comes in bursts and gravity wanders. Some windows have a stride's harmonics or a shake.
    """
    count = len(level)

    def coloured(corners: tuple[float, float], slopes: tuple[float, float], axes: int) -> np.ndarray:
        hertz = np.arange(samples, dtype=np.float32) * np.float32(rate / (2 * samples))
        power = 1 / (1 + (hertz / _between(corners, count, rng)) ** (2 * _between(slopes, count, rng)))
        gain = np.sqrt(power / power.mean(axis=2, keepdims=True))
        gain = gain * _between((0.5, 2.0), count * axes, rng).reshape(count, axes, 1)
        return series.times(gain * rng.standard_normal(gain.shape, np.float32), cosines(samples, samples).T)

    def waves(rows: np.ndarray, pace: tuple[float, float], sizes: np.ndarray) -> np.ndarray:
        orders = np.arange(1, len(sizes) + 1, dtype=np.float32)[:, None]
        phase = (
            _between(pace, len(rows), rng)
            * orders
            * np.float32(2 * np.pi / rate)
            * np.arange(samples, dtype=np.float32)
        )
        weights = rng.standard_normal((len(rows), 6, 2 * len(sizes)), np.float32) * np.tile(sizes, 2)
        return weights @ np.concatenate([np.sin(phase), np.cos(phase)], axis=1) / np.float32(2**0.5)

    bursts = np.exp(1.5 * rng.random((count, 1, 1), np.float32) * coloured(DRIFT, (2, 2), 1))
    bursts /= series.rms(bursts)[..., None]
    vigour = (
        _between(VIGOUR_APART, count, rng)
        * np.float32(VIGOUR[0])
        * (VIGOUR[1] / VIGOUR[0]) ** level.astype(np.float32)[:, None, None]
    )
    linear, turning = bursts * coloured(JITTER, (0.7, 2.5), 3), bursts * coloured(DRIFT, (1.5, 3), 3)
    for rows, pace, sizes, vigours in (
        (np.flatnonzero(sort < STRIDING), STRIDE, HARMONICS, STRIDE_VIGOUR),
        (np.flatnonzero(sort > 1 - SHAKING), SHAKE, np.ones(1, np.float32), SHAKE_VIGOUR),
    ):
        rhythm, vigour[rows] = waves(rows, pace, sizes), _between(vigours, len(rows), rng)
        irregular = _between((0.15, 0.8), len(rows), rng)
        linear[rows] = irregular * linear[rows] + rhythm[:, :3]
        turning[rows] = irregular * turning[rows] / 2 + rhythm[:, 3:]
    linear *= vigour
    turning *= np.minimum(vigour * _between(TURNING, count, rng), FASTEST_TURN)
    gravity = np.cumsum(turning, axis=2) / np.float32(rate)
    gravity -= series.mean(gravity)[..., None]
    gravity[:, 2] += 1
    gravity /= np.sqrt(np.einsum("wct,wct->wt", gravity, gravity))[:, None]
    tilting = np.cross(np.diff(gravity, axis=2, prepend=gravity[..., :1]), gravity, axis=1) * np.float32(rate)
    spinning = gravity * (turning[:, 2:] + linear[:, 2:])
    return gravity * _between((0.97, 1.03), count, rng), linear, tilting + spinning + linear


def _scrambled(real: np.ndarray, sensor: Sensor, rng: np.random.Generator) -> np.ndarray:
    """Axes are rotated, a grid is shifted and overlaid, and channels are swapped between windows."""
    count, other = len(real), real[rng.permutation(len(real))]
    if sensor.kind == Kind.AXES:
        return _between((0.25, 2.0), count, rng) * real @ _frames(rng.standard_normal((count, 3)), rng)
    if sensor.grid:
        rows, columns = ((np.arange(n) + rng.integers(n, size=(count, 1))) % n for n in sensor.grid)
        cells = (rows[:, :, None] * sensor.grid[1] + columns[:, None]).reshape(count, 1, -1)
        share = rng.random((count, 1, 1), np.float32) / 2
        return (1 - share) * np.take_along_axis(real, cells, axis=2) + share * other
    donors = rng.integers(count, size=(count, real.shape[2]))
    return real[donors, :, np.arange(real.shape[2])].mT


def _between(limits: tuple[float, float], count: int, rng: np.random.Generator) -> np.ndarray:
    """float32 (count, 1, 1), log-uniform."""
    return np.exp(rng.uniform(np.log(limits[0]), np.log(limits[1]), (count, 1, 1))).astype(np.float32)
