"""The options that say how to read recordings."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from datetime import date, time
from numbers import Integral
from pathlib import Path
from typing import Any, Self
from zoneinfo import ZoneInfo, available_timezones

from movekin import limits
from movekin.errors import InputError
from movekin.vocabulary.names import implied_words, sensor_key
from movekin.vocabulary.sensor import Kind
from movekin.vocabulary.units import unit_named

FRAME = "frame"
DEFAULT_WINDOW = 5.0


@dataclass(frozen=True)
class ReadOptions:
    """Reading options. None means not given: study.toml, a named layout or a model may then fill it."""

    layout: str | None = None
    person: str | None = None
    labels: str | None = None
    video_start: str | None = None  # the time that the labels count from, or a file of such times
    label_map: str | None = None
    unlabelled: str | None = None  # "other" makes a class of the time between labels
    person_column: str | None = None
    label_column: str | None = None
    time_column: str | None = None
    time_format: str | None = None  # s, ms, us, ns, or a pattern such as "%d/%m/%Y %H:%M:%S%.f"
    timezone: str | None = None
    header: tuple[str, ...] | None = None  # column names for files that have none
    skip: int | None = None  # rows of data to drop at the start of each file
    columns: tuple[str, ...] | None = None
    sensors: tuple[str, ...] | None = None
    kind: str | None = None  # "channels" or "features", where the guess is wrong
    grid: str | None = None  # "32x16" or "mat=32x16,depth=12x16"
    unit: str | None = None  # "g" or "acc=g,gyro=deg/s"
    rate: float | None = None
    window: float | str | None = None  # seconds, or "frame"
    step: float | None = None
    inherited: tuple[str, ...] = ()  # the options that came from a model; they give way to the file

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Options as a user gives them: paths, lists or comma-separated text, numbers or their text."""
        known = [field.name for field in fields(cls) if field.name != "inherited"]
        if unknown := given.keys() - known:
            raise InputError(
                f"There is no option {min(unknown)!r}. Use one that the function's help() shows, or one of "
                f"the reading options: {', '.join(known)}."
            )
        options = cls(**{name: _coerce(name, v) for name, v in given.items() if v is not None})
        options.check()
        if options.window == FRAME and options.step is not None:
            raise InputError(
                "--step does not apply to --window frame, where each row is a case. Leave it out."
            )
        return options

    @classmethod
    def from_toml(cls, path: Path) -> Self:
        try:
            given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            options = cls.of(**{name.replace("-", "_"): value for name, value in given.items()})
        except ValueError as error:
            raise InputError(f"{path}: {str(error).rstrip('.')}. Correct this file.") from None
        start = options.video_start
        return replace(
            options,
            labels=options.labels and str(path.parent / options.labels),
            video_start=str(path.parent / start) if start and names_a_file(start) else start,
            label_map=options.label_map and str(path.parent / options.label_map),
        )

    def over(self, other: Self) -> Self:
        """These options, with those not given taken from `other`."""
        return replace(other, **self._given())

    def remembered(self) -> "ReadOptions":
        """What a model must keep, beside its recipe, to read more files of the same kind."""
        return ReadOptions(
            layout=self.layout,
            time_column=self.time_column,
            time_format=self.time_format,
            label_column=self.label_column,
            person_column=self.person_column,
            header=self.header,
            rate=self.rate,
        )

    def inheriting(self, remembered: Self) -> Self:
        """These options, completed by a model's."""
        inherited = remembered._given().keys() - self._given().keys()
        return replace(self.over(remembered), inherited=tuple(sorted(inherited)))

    def unit_of(self, sensor: str) -> str | None:
        unit = _for_sensor(self.unit, sensor)
        return unit and unit_named(unit)

    def grid_of(self, sensor: str) -> tuple[int, int] | None:
        grid = _for_sensor(self.grid, sensor)
        return _shape(grid) if grid else None

    def check(self) -> None:
        seconds = self.window if isinstance(self.window, float | int) else DEFAULT_WINDOW
        if not limits.SHORTEST_WINDOW <= seconds <= limits.LONGEST_WINDOW:
            raise InputError(
                f"--window {seconds:g} is out of range. Give {limits.SHORTEST_WINDOW:g} to "
                f"{limits.LONGEST_WINDOW:g} seconds, or 'frame'."
            )
        if self.step is not None and not seconds / limits.MOST_OVERLAP <= self.step <= 86_400:
            raise InputError(
                f"--step {self.step:g} is out of range. Give from {seconds / limits.MOST_OVERLAP:g} "
                f"seconds (1/{limits.MOST_OVERLAP} of the window) to a day."
            )
        if self.rate is not None and not 0 < self.rate <= limits.HIGHEST_RATE:
            raise InputError(f"--rate {self.rate:g} is out of range. Give up to {limits.HIGHEST_RATE:g} Hz.")
        if self.skip is not None and self.skip < 0:
            raise InputError(f"--skip {self.skip} is negative. Give the number of rows to drop.")
        if self.unlabelled not in (None, "other", "skip"):
            raise InputError(f"--unlabelled {self.unlabelled} is not known. Give 'other' or 'skip'.")
        if self.kind not in (None, Kind.CHANNELS, Kind.FEATURES):
            raise InputError(f"--kind {self.kind} is not known. Give 'channels' or 'features'.")
        by_sensor(self.unit)
        for grid in by_sensor(self.grid).values():
            _shape(grid)

    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, ())}


def names_a_file(text: str) -> bool:
    """As `starts.csv` does, and `12:00:03.5` does not."""
    return Path(text).suffix[1:].isalpha()


def by_sensor(option: str | None) -> dict[str, str]:
    """Split "acc=g,gyro=deg/s". A value that names no sensor is kept under ""."""
    pairs = [item.rpartition("=") for item in (option or "").split(",") if item.strip()]
    values = {name.strip(): value.strip() for name, _, value in pairs}
    if len(values) < len(pairs):
        raise InputError(
            f"{option} gives a sensor two values. Name each sensor once, as in acc=g,gyro=deg/s."
        )
    return values


def _for_sensor(option: str | None, sensor: str) -> str | None:
    """The value under the most exact name: `wrist_acc` falls under `acc`, and under `wrist`."""
    values = {sensor_key(name): value for name, value in by_sensor(option).items()}
    fitting = [key for key in values if key <= implied_words(sensor)]
    return values[max(fitting, key=len)] if fitting else None


def _shape(grid: str) -> tuple[int, int]:
    shape = re.fullmatch(r"([1-9]\d{0,5})\s*[xX\u00d7*]\s*([1-9]\d{0,5})", grid)
    if not shape or int(shape[1]) * int(shape[2]) > limits.MOST_CHANNELS:
        raise InputError(
            f"--grid {grid} is not a grid of up to {limits.MOST_CHANNELS:,} cells. "
            "Give rows and columns, as in 32x16."
        )
    return int(shape[1]), int(shape[2])


def _coerce(name: str, value: Any) -> Any:
    if name in ("header", "columns", "sensors"):
        listed = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        items = value if listed else _text(name, value).split(",")
        return tuple(str(item).strip() for item in items) or None
    if name == "window" and str(value).lower() == FRAME:
        return FRAME
    if name in ("window", "step", "rate", "skip"):
        return _number(name, value)
    if name in ("unit", "grid") and isinstance(value, Mapping):
        return ",".join(f"{sensor}={_coerce(name, item)}" for sensor, item in value.items())
    if name == "video_start" and isinstance(value, date | time | float):
        return str(value)
    if name == "timezone":
        return _zone(_text(name, value))
    if name == "grid" and isinstance(value, list | tuple):
        return "x".join(map(str, value))
    return _text(name, value)


def _zone(text: str) -> str:
    """The IANA name of a time zone, which may be given in any letter case."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text).key
    if zone := {name.lower(): name for name in available_timezones()}.get(text.lower().replace(" ", "_")):
        return zone
    raise InputError(
        f"--timezone {text} is not known. Give a name such as Europe/London or, for a clock that kept one "
        "offset, Etc/GMT-1 for UTC+1."
    )


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | Integral | os.PathLike):
        raise InputError(f"{name} cannot be a {type(value).__name__}. Give text or a path.")
    if not (text := str(value).strip()):
        raise InputError(f"--{name.replace('_', '-')} is empty. Give it a value, or leave it out.")
    return text


def _number(name: str, value: Any) -> float:
    try:
        number = float(str(value))
    except ValueError:
        raise InputError(f"--{name} {value} is not a number. Write it as in 2.5.") from None
    if name == "skip" and not number.is_integer():
        raise InputError(f"--skip {value} is not a whole number. Give the number of rows to drop.")
    return int(number) if name == "skip" else number
