"""The ways in which a device can be worn, and what each does to its signal and to its features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from movekin.errors import InputError
from movekin.features.extractor import Axes
from movekin.features.feature_set import FeatureSet
from movekin.notes import listing
from movekin.vocabulary.names import same_sensor
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.signals import Signal

PROBES = 16  # windows of noise, from which the effect on the features is read off
GRID_WAYS = {
    (-1, 2): "flipped top to bottom",
    (1, -2): "flipped left to right",
    (-1, -2): "turned 180 degrees",
}

Wear = tuple[int, ...]
"""For each device that can be turned, the index of its orientation. 0 is as in the study."""


@dataclass(frozen=True, eq=False)
class Device:
    """Under orientation o, column `columns[j]` becomes `signs[o, j]` times column `sources[o, j]`.

    That is exact but for the few features that say which of two axes leads.
    """

    sensors: tuple[Sensor, ...]
    orientations: list[Axes]
    columns: np.ndarray  # (changing,): the features that some orientation changes
    sources: np.ndarray  # (orientations, changing)
    signs: np.ndarray  # float32 (orientations, changing)

    def turned(self, features: np.ndarray, orientation: int) -> np.ndarray:
        turned = features.copy()
        turned[:, self.columns] = features[:, self.sources[orientation]] * self.signs[orientation]
        return turned

    def each_turned(self, features: np.ndarray, orientations: np.ndarray) -> np.ndarray:
        """With an orientation for each row."""
        turned = features.copy()
        for way in np.unique(orientations[orientations > 0]):
            turned[orientations == way] = self.turned(features[orientations == way], way)
        return turned

    def inverse(self, orientation: int) -> int:
        axes = np.array(self.orientations[orientation])
        order = np.argsort(np.abs(axes))
        return self.orientations.index(tuple(((order + 1) * np.sign(axes[order])).tolist()))

    def describe(self, orientation: int) -> str:
        """As in "wrist seems to be turned 90 degrees about z (axes y,-x,z)"."""
        axes, names = self.orientations[orientation], " and ".join(sensor.name for sensor in self.sensors)
        if self.sensors[0].kind == Kind.GRID:
            return f"{names} seems to be {GRID_WAYS[axes[0], axes[1]]}"
        kept = [name for name, axis, plain in zip("xyz", axes, (1, 2, 3), strict=True) if axis == plain]
        if np.linalg.det(np.eye(3)[np.abs(axes) - 1] * np.sign(axes)) < 0:
            how = "mirrored, as on the other limb"
        elif kept:
            how = f"turned {180 if np.array_equal(np.abs(axes), (1, 2, 3)) else 90} degrees about {kept[0]}"
        else:
            how = "turned"
        verb = "seem" if self.sensors[1:] else "seems"
        return f"{names} {verb} to be {how} (axes {self.spelled(orientation)})"

    def spelled(self, orientation: int) -> str:
        return ",".join("-" * (axis < 0) + "xyz"[abs(axis) - 1] for axis in self.orientations[orientation])


@lru_cache(8)
def turnable(recipe: FeatureSet) -> tuple[Device, ...]:
    devices = [sensors for sensors in recipe.devices if recipe.extractor(sensors[0]).generators]
    return tuple(device for sensors in devices if len((device := _device(recipe, sensors)).columns))


@lru_cache(8)
def invariant_columns(recipe: FeatureSet) -> np.ndarray:
    """The features that are the same in every orientation."""
    changing = [column for device in turnable(recipe) for column in device.columns]
    return np.delete(np.arange(recipe.width), changing)


def turned_signal(recipe: FeatureSet, signal: Signal, wear: Wear) -> Signal:
    for device, orientation in zip(turnable(recipe), wear, strict=True):
        if orientation:
            signal = _along(recipe, signal, device.sensors, device.orientations[orientation])
    return signal


def turned_features(recipe: FeatureSet, features: np.ndarray, wear: Wear) -> np.ndarray:
    for device, orientation in zip(turnable(recipe), wear, strict=True):
        features = device.turned(features, orientation) if orientation else features
    return features


def stated(recipe: FeatureSet, option: str | None) -> tuple[int | None, ...]:
    """What `--axes y,-x,z` or `--axes 'wrist=y,-x,z,thigh=x,-y,-z'` says of each device."""
    devices = turnable(recipe)
    found: list[int | None] = [None] * len(devices)
    if option is None:
        return tuple(found)
    axis = r"\s*([+\-\u2212]?)\s*([xyz])\s*"
    items = list(re.finditer(rf"(?:([^=,;]+)=)?{axis},{axis},{axis}(?:[,;]|$)", option, re.IGNORECASE))
    if not items or sum(len(item[0]) for item in items) != len(option):
        raise InputError(f"--axes {option} cannot be read. Give three axes, as in y,-x,z or wrist=y,-x,z.")
    movable = {at: d for at, d in enumerate(devices) if d.sensors[0].kind == Kind.AXES}
    for item in items:
        pairs = zip(item.groups()[1::2], item.groups()[2::2], strict=True)
        axes = tuple((1 if sign in "+" else -1) * ("xyz".index(name.lower()) + 1) for sign, name in pairs)
        if len({abs(each) for each in axes}) < 3:
            raise InputError(f"--axes {option} names an axis twice. Give each of x, y and z once.")
        meant = [
            at
            for at, device in movable.items()
            if not item[1] or any(same_sensor(item[1].strip(), sensor.name) for sensor in device.sensors)
        ]
        if not meant:
            names = [sensor.name for device in movable.values() for sensor in device.sensors]
            has = f"It has {listing(names)}." if names else "Leave it out."
            raise InputError(f"--axes {option} fits no sensor whose orientation matters to the model. {has}")
        for at in meant:
            found[at] = devices[at].orientations.index(axes)
    return tuple(found)


def _along(recipe: FeatureSet, signal: Signal, sensors: Sequence[Sensor], axes: Axes) -> Signal:
    turned = recipe.extractor(sensors[0]).turned
    assert turned
    return signal | {sensor.name: turned(signal[sensor.name], sensor, axes) for sensor in sensors}


def _device(recipe: FeatureSet, sensors: tuple[Sensor, ...]) -> Device:
    """Measure what each generator does to the features, and multiply them out."""
    generators = {axes: _effect(recipe, sensors, axes) for axes in recipe.extractor(sensors[0]).generators}
    orientations = [tuple(range(1, len(next(iter(generators))) + 1))]
    sources, signs = [np.arange(recipe.width)], [np.ones(recipe.width, np.float32)]
    for at, earlier in enumerate(orientations):  # which grows until it is closed
        for axes, (source, sign) in generators.items():
            product = tuple(earlier[abs(axis) - 1] * (1 if axis > 0 else -1) for axis in axes)
            if product not in orientations:
                orientations.append(product)
                sources.append(sources[at][source])
                signs.append(signs[at][source] * sign)
    columns = np.flatnonzero(((np.array(sources) != sources[0]) | (np.array(signs) < 0)).any(axis=0))
    return Device(sensors, orientations, columns, np.array(sources)[:, columns], np.array(signs)[:, columns])


def _effect(recipe: FeatureSet, sensors: Sequence[Sensor], axes: Axes) -> tuple[np.ndarray, np.ndarray]:
    """For each feature of a turned signal, the feature of the plain one that it equals, and the sign."""
    source, sign, rng = np.arange(recipe.width), np.ones(recipe.width, np.float32), np.random.default_rng(0)
    for sensor in sensors:
        shape = PROBES, recipe.samples(sensor), len(sensor.channels)
        # With no symmetry, so that no feature vanishes, and fading at its ends, where "leads" is not exact.
        fade = np.sin(np.pi * (np.arange(shape[1], dtype=np.float32)[:, None] + 0.5) / shape[1]) ** 2
        probe = fade * (rng.random(shape, np.float32) - 0.5) + rng.random((PROBES, 1, shape[2]), np.float32)
        turned = _along(recipe, {sensor.name: probe}, [sensor], axes)[sensor.name]
        for name, group in recipe.groups(np.concatenate([probe, turned]), sensor).items():
            plain, moved = np.split(group.astype(float), 2, axis=1)
            products = moved @ plain.T
            errors = np.vecdot(plain, plain) - 2 * np.abs(products) - 1e-9 * np.eye(len(group))
            best, columns = errors.argmin(axis=1), recipe.columns[sensor.name][name]
            source[columns] = columns[best]
            sign[columns] = np.where(products[np.arange(len(best)), best] < 0, -1, 1)
    return source, sign
