"""Inferring a sensor's unit, and bringing its values to the model's unit or refusing them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from movekin.errors import InputError
from movekin.recordings.columns.gravity import Evidence, Seconds, by_second, with_gravity
from movekin.recordings.columns.sensors import GRAVITY_REMOVED, Group
from movekin.vocabulary.names import measured_by, parse_name
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.vocabulary.units import factor, quantity

FASTEST_TURN = 35.0  # rad/s: the range of a body-worn gyroscope, 2000 deg/s


def inferred(
    group: Group,
    wanted: Sensor | None,
    head: np.ndarray,
    acc: np.ndarray | None,
    evidence: Iterable[Evidence],
) -> Sensor:
    """The group's sensor, with the unit and the gravity that its first rows show.

    `acc` is an accelerometer in the same rows, if there is one. `evidence` is asked where these leave doubt.
    """
    sensor, live = group.sensor, shows_signal(head)
    if measures(sensor) == "acc":
        wider = (seconds for pool in evidence if (seconds := pool(sensor)))
        presumed = not _header_denies_gravity(group) and (wanted is None or wanted.gravity)
        return with_gravity(sensor, Seconds.of(head[live], sensor.rate), wider, presumed)
    if measures(sensor) == "gyro" and not sensor.unit:
        beside = None if acc is None else np.nan_to_num(acc[live])
        return replace(sensor, unit=_gyro_unit(head[live], beside, sensor.rate))
    return sensor


class UnitConverter:
    """Converts a sensor's values to the unit of the `wanted` one.

    It is `asleep` if the sensor has shown no signal yet, and its unit is still to be inferred.
    """

    def __init__(self, sensor: Sensor, wanted: Sensor | None, asleep: bool) -> None:
        self.sensor, self.wanted, self.asleep = sensor, wanted, asleep
        self.too_fast = 0
        self.scale = _scale(sensor, wanted) if wanted else 1.0

    def convert(self, values: np.ndarray) -> np.ndarray:
        # A gyroscope that began at rest showed no unit, and was taken to have the model's.
        if not self.sensor.unit and self.wanted and self.wanted.unit == "rad/s":
            self.too_fast += int(np.count_nonzero(np.abs(values) > 1.5 * FASTEST_TURN))
            if self.too_fast > 50:
                raise InputError(
                    f"turns too fast for rad/s. Give --unit {self.sensor.name}=deg/s if that is right."
                )
        return values if self.scale == 1 else values * np.float32(self.scale)


def measures(sensor: Sensor) -> str | None:
    """acc, gyro or mag for a three-axis sensor; one that says nothing is taken for an accelerometer."""
    if sensor.kind != Kind.AXES:
        return None
    return quantity(sensor.unit) or measured_by(sensor.name)


def shows_signal(values: np.ndarray) -> np.ndarray:
    """The rows that are neither incomplete nor the zeros of a device asleep."""
    return np.isfinite(values).all(axis=1) & values.any(axis=1)


def is_asleep(sensor: Sensor, head: np.ndarray) -> bool:
    return measures(sensor) in ("acc", "gyro") and not shows_signal(head).any()


def check_gravity(found: Sensor, wanted: Sensor, head: np.ndarray) -> None:
    """Refuses acceleration with gravity for a model without, and the reverse."""
    if wanted.gravity and not found.gravity:
        size = f"{np.median(np.linalg.norm(head[shows_signal(head)], axis=1)):.3g} {found.unit or ''}".strip()
        raise InputError(
            f"shows no gravity in {found.name} (its magnitude is about {size}), but the model needs raw "
            "acceleration. If gravity was removed or these are epoch counts, export the raw signal"
            + ("." if found.unit else f"; if gravity measures N in them, give --unit {found.name}=g/N.")
        )
    if found.gravity and not wanted.gravity and quantity(wanted.unit) == "acc":
        raise InputError(
            f"has gravity in {found.name}, but the model is for acceleration with gravity removed. "
            "Export all recordings the same way."
        )


def _header_denies_gravity(group: Group) -> bool:
    """The columns are called linear or free acceleration, or bear another unit than the one given."""
    name = parse_name(group.columns[0])
    overruled = quantity(name.unit) == "acc" and name.unit != group.sensor.unit
    return overruled or not GRAVITY_REMOVED.isdisjoint(name.words)


def _gyro_unit(gyro: np.ndarray, acc: np.ndarray | None, rate: float | None) -> str | None:
    """A gyroscope's unit, where its size or the turning of gravity beside it leaves no doubt."""
    speed = np.linalg.norm(gyro, axis=1)
    if np.percentile(speed, 95) > FASTEST_TURN:
        return "deg/s" if speed.max() < 4000 else None
    if acc is None or not rate:
        return None
    down = by_second(acc, rate).mean(axis=2)
    down /= np.linalg.norm(down, axis=0) + 1e-9
    tilt = np.arccos(np.clip((down[:, 1:] * down[:, :-1]).sum(axis=0), -1, 1))
    turned = by_second(speed[:, None], rate)[0].mean(axis=1)
    clear = tilt > 0.3
    if clear.sum() < 3:
        return None
    return "rad/s" if 0.5 < np.median((turned[1:] + turned[:-1])[clear] / 2 / tilt[clear]) < 8 else None


def _scale(found: Sensor, wanted: Sensor) -> float:
    scale = factor(found.unit, wanted.unit) if found.unit and wanted.unit else 1.0
    if scale is None:
        raise InputError(
            f"gives {found.name} in {found.unit}, which cannot be turned into the model's {wanted.unit}. "
            "Convert the values, or correct the unit with --unit."
        )
    return scale
