"""How windows of signal become rows of features. A feature set holds nothing learned from anybody's data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from movekin.errors import InputError
from movekin.features.axes import AXES
from movekin.features.channels import CHANNELS
from movekin.features.dct import paper_features
from movekin.features.extractor import Extractor, Groups
from movekin.features.grid import GRID
from movekin.features.plain import PLAIN, mean_frame
from movekin.features.upright import reference, upright
from movekin.vocabulary.names import QUANTITIES, sensor_name
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.condition import Condition
from movekin.windowing.windowing import CLOCK_TOLERANCE, Windowing

ANY_ORIENTATION = "any-orientation"
EXTRACTORS: dict[str, dict[Kind, Extractor]] = {
    "default": {Kind.AXES: AXES, Kind.GRID: GRID, Kind.CHANNELS: CHANNELS, Kind.FEATURES: PLAIN},
    ANY_ORIENTATION: {
        Kind.AXES: replace(AXES, generators=()),
        Kind.GRID: GRID,
        Kind.CHANNELS: CHANNELS,
        Kind.FEATURES: PLAIN,
    },
    "dct": {
        Kind.AXES: Extractor(AXES.rate, paper_features, AXES.condition),
        Kind.GRID: Extractor(GRID.rate, mean_frame, GRID.condition),
        Kind.CHANNELS: Extractor(CHANNELS.rate, paper_features, CHANNELS.condition),
        Kind.FEATURES: PLAIN,
    },
}
# Saved models rest on these features, so they are frozen. Other values need a new name, or a new version
# beside this one.
VERSION = 1
CHUNK_WINDOWS, CHUNK_VALUES = 512, 2**19  # what is described at once stays in the processor's cache


@dataclass(frozen=True)
class FeatureSet(Windowing):
    """The sensors of a model, at the model's rates and in its units, and how their signal is cut."""

    features: str = "default"
    version: int = VERSION

    @classmethod
    def plan(
        cls, sensors: Sequence[Sensor], window: float | None, step: float | None, features: str = "default"
    ) -> Self:
        """Give each sensor the rate that its features need, or its own if that is lower."""
        if features not in EXTRACTORS:
            raise InputError(f"There are no features called '{features}'. Use default or dct.")
        rates = [_model_rate(sensor.rate, EXTRACTORS[features][sensor.kind].rate) for sensor in sensors]
        planned = tuple(replace(sensor, rate=rate) for sensor, rate in zip(sensors, rates, strict=True))
        return cls(planned, window, step, features)

    @cached_property
    def columns(self) -> dict[str, dict[str, np.ndarray]]:
        """For each sensor, the columns of each of its groups of features."""
        columns: dict[str, dict[str, np.ndarray]] = {}
        used = 0
        for sensor in self.sensors:
            probe = np.random.default_rng(0).random(
                (1, self.samples(sensor), len(sensor.channels)), np.float32
            )
            for name, group in self.groups(probe, sensor).items():
                columns.setdefault(sensor.name, {})[name] = np.arange(used, used + len(group))
                used += len(group)
        return columns

    @property
    def width(self) -> int:
        return sum(len(group) for groups in self.columns.values() for group in groups.values())

    def describe(self, signals: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Finite features (windows, width) and each window's Condition, from (windows, samples, channels)."""
        if self.features == ANY_ORIENTATION:
            signals = {name: s for device in self.devices for name, s in upright(signals, device).items()}
        count = len(like := signals[self.sensors[0].name])
        features = np.empty((count, self.width), np.float32, like=like)
        conditions = np.empty((len(self.sensors), count), np.uint8, like=like)
        used = 0
        for at, sensor in enumerate(self.sensors):
            signal, width = signals[sensor.name], sum(map(len, self.columns[sensor.name].values()))
            chunk = max(1, min(CHUNK_WINDOWS, CHUNK_VALUES // math.prod(signal.shape[1:])))
            for first in range(0, count, chunk):
                rows = slice(first, first + chunk)
                features[rows, used : used + width], conditions[at, rows] = self._describe(
                    signal[rows], sensor
                )
            used += width
        if self.features == ANY_ORIENTATION:
            features[:, self._horizontal_means] = 0
        return features, self._overall(conditions)

    @cached_property
    def devices(self) -> list[tuple[Sensor, ...]]:
        """Sensors that turn together: they are named for one place, and differ in their units."""
        by_place: dict[tuple[Kind, str], list[Sensor]] = {}
        for sensor in self.sensors:
            place = [word for word in sensor_name(sensor.name).split("_") if word not in QUANTITIES]
            by_place.setdefault((sensor.kind, "_".join(place)), []).append(sensor)
        devices: list[tuple[Sensor, ...]] = []
        for group in by_place.values():
            units = [sensor.unit for sensor in group if sensor.unit]
            devices += [tuple(group)] if len(set(units)) == len(units) else [(sensor,) for sensor in group]
        return devices

    def columns_of(self, group: str) -> np.ndarray:
        """The columns of a group such as "amount of movement", for every sensor that has it."""
        return np.array([at for groups in self.columns.values() for at in groups.get(group, ())], int)

    def pictures(self, features: np.ndarray) -> dict[str, np.ndarray]:
        """For each sensor that can be drawn, the typical image of these rows of features."""
        typical = features.mean(axis=0)
        return {
            sensor.name: draw({name: typical[at] for name, at in self.columns[sensor.name].items()}, sensor)
            for sensor in self.sensors
            if (draw := self.extractor(sensor).picture)
        }

    def extractor(self, sensor: Sensor) -> Extractor:
        return EXTRACTORS[self.features][sensor.kind]

    @cached_property
    def _horizontal_means(self) -> list[int]:
        """The columns that `upright` makes zero but for rounding, which standardising would blow up."""
        sensors = [s for s in map(reference, self.devices) if s.kind == Kind.AXES]
        whole = [self.columns[s.name] for s in sensors if self.samples(s) <= AXES.longest]
        return [at for groups in whole for name in ("posture", "level") for at in groups[name][:2]]

    def _describe(self, signal: np.ndarray, sensor: Sensor) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(all="ignore"):  # a missing or absurd value makes its window FAULTY
            features = np.concatenate(list(self.groups(signal, sensor).values()))
            condition = self.extractor(sensor).condition(signal, sensor)
        broken = ~np.isfinite(features).all(axis=0)
        features[:, broken], condition[broken] = 0, Condition.FAULTY
        return features.T, condition

    def groups(self, signal: np.ndarray, sensor: Sensor) -> Groups:
        """Each group as (features, windows). A long window is the mean of its pieces, which may overlap."""
        extractor = self.extractor(sensor)
        windows, samples, channels = signal.shape
        pieces = math.ceil(samples / extractor.longest)
        if pieces <= 1:
            return {name: g.reshape(-1, windows) for name, g in extractor.describe(signal, sensor).items()}
        length = math.ceil(samples / pieces)
        at = np.linspace(0, samples - length, pieces).round().astype(int)[:, None] + np.arange(length)
        groups = extractor.describe(signal[:, at].reshape(-1, length, channels), sensor)
        return {name: group.reshape(-1, windows, pieces).mean(axis=2) for name, group in groups.items()}

    def _overall(self, conditions: np.ndarray) -> np.ndarray:
        """One faulty sensor spoils a window. It is at rest only if every accelerometer is."""
        worn = conditions[[s.kind == Kind.AXES and s.unit == "g" for s in self.sensors]]
        overall = np.full(conditions.shape[1], Condition.SOUND, np.uint8, like=conditions)
        overall[(worn == Condition.AT_REST).all(axis=0) & (len(worn) > 0)] = Condition.AT_REST
        overall[(conditions == Condition.EMPTY).all(axis=0)] = Condition.EMPTY
        overall[(conditions == Condition.FAULTY).any(axis=0)] = Condition.FAULTY
        return overall


def _model_rate(found: float | None, needed: float) -> float | None:
    if found is None:
        return None
    return needed if found >= CLOCK_TOLERANCE * needed else float(f"{found:.3g}")
