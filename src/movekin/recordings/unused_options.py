"""Refusing a reading option for which no recording has any use, since it would be ignored."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from movekin.errors import InputError
from movekin.io.table import Table
from movekin.notes import listing
from movekin.recordings.clock.clock import Clock, Scale
from movekin.recordings.columns.roles import Roles
from movekin.recordings.recording import Blocks, Recording
from movekin.vocabulary.read_options import ReadOptions, by_sensor
from movekin.vocabulary.sensor import Sensor
from movekin.vocabulary.spelling import key_of

GLANCE = 2**16  # bytes


@dataclass(frozen=True)
class Reading:
    """How one table is read."""

    table: Table
    roles: Roles
    clock: Callable[[], Clock]  # it may take reading some rows
    recording: Recording | None = None  # None in a stream

    @property
    def sensors(self) -> list[Sensor]:
        return [group.sensor for group in self.roles.groups]


# For each option: whether a reading uses it, and what it means if none does.
USES: dict[str, tuple[Callable[[ReadOptions, Reading], object], str]] = {
    "layout": (lambda _, r: r.recording and r.recording.options.layout, "no path has to be explained"),
    "person": (
        lambda given, r: not r.recording or key_of(r.recording.person) == key_of(given.person or ""),
        "the keys of the input name other people",
    ),
    "person_column": (
        lambda _, r: not (r.recording and r.recording.named),
        "the layout or the input's keys name the people",
    ),
    "video_start": (lambda _, r: r.recording and r.recording.options.labels, "there is no --labels"),
    "unlabelled": (
        lambda _, r: r.roles.label or (r.recording and (r.recording.labels or not r.recording.activity)),
        "each file is all one activity, which its path names",
    ),
    "label_column": (lambda _, r: r.roles.label, "the labels come from a labels file"),
    "header": (
        lambda given, r: (
            {n for n, count in Counter(given.header).items() if n and count == 1} <= {*r.table.columns}
        ),
        "the input has a header of its own, or another number of columns",
    ),
    "time_format": (lambda given, r: _takes_time_format(given, r), "the input has no times of that form"),
    "timezone": (lambda _, r: r.clock().dated, "the input's clock has no dates"),
    "kind": (lambda given, r: any(s.kind == given.kind for s in r.sensors), "the model has no such sensor"),
}
# The options that hold a value for each sensor: the value that is asked for, and the one that a sensor has.
BY_SENSOR: dict[str, Callable[[ReadOptions, Sensor], tuple[object, object]]] = {
    "unit": lambda given, sensor: (given.unit_of(sensor.name), sensor.unit),
    "grid": lambda given, sensor: (given.grid_of(sensor.name), sensor.grid),
}


def readings_of(recordings: Iterable[Recording], expected: Sequence[Sensor]) -> Iterator[Reading]:
    """Each table in turn. Those that cannot be read are left to the reading itself, which says why."""
    for recording in recordings:
        with suppress(InputError):
            blocks = recording.blocks(expected, GLANCE)
            for _, table, roles in blocks.tables:
                yield Reading(table, roles, partial(_clock, blocks), recording)


def refuse_unused(given: ReadOptions, readings: Iterable[Reading], narrowed: bool) -> None:
    """Looks no further than it must. `narrowed` says that a model has chosen among the input's sensors."""
    asked = {
        o: value for o in (*USES, *BY_SENSOR) if (value := getattr(given, o)) and o not in given.inherited
    }
    unused = [option for option in USES if option in asked]
    items = [(o, ReadOptions.of(**{o: item})) for o in BY_SENSOR for item in _items(asked.get(o))]
    sensors: list[Sensor] = []
    for reading in readings if asked else ():
        with suppress(InputError):
            unused = [option for option in unused if not USES[option][0](given, reading)]
            sensors += [sensor for sensor in reading.sensors if sensor not in sensors]
        if not unused and all(any(_fits(*item, sensors)) for item in items):
            return
    if not sensors:
        return
    for option in unused:
        raise InputError(
            f"--{option.replace('_', '-')} would do nothing, since {USES[option][1]}. Leave it out."
        )
    chosen = narrowed or given.sensors or given.columns
    used = {option for option, item in items if any(_fits(option, item, sensors))}
    for option, item in items:
        fits = _fits(option, item, sensors)
        # Beside a value that is used, another may be about a sensor that was not chosen.
        if not any(fits) and (fits or not chosen or option not in used):
            raise InputError(
                f"--{option} {getattr(item, option)} suits none of the sensors that are read: "
                f"{listing(dict.fromkeys(map(_described, sensors)))}. Correct it, or leave it out."
            )


def _items(value: str | None) -> list[str]:
    return [f"{sensor}={own}".removeprefix("=") for sensor, own in by_sensor(value).items()]


def _fits(option: str, item: ReadOptions, sensors: list[Sensor]) -> list[bool]:
    """For each sensor that the item is about, whether it has that value."""
    return [asked == own for asked, own in (BY_SENSOR[option](item, s) for s in sensors) if asked]


def _described(sensor: Sensor) -> str:
    return f"{sensor.name} ({'x'.join(map(str, sensor.grid)) if sensor.grid else sensor.kind})"


def _clock(blocks: Blocks) -> Clock:
    return next((block.clock for block in blocks), Clock(Scale.ROWS))


def _takes_time_format(given: ReadOptions, reading: Reading) -> bool:
    if reading.recording and reading.recording.labels:  # it serves their times too
        return True
    times = reading.roles.time and reading.table.peek(reading.roles.time).dtype
    return bool(times and (not times.is_temporal() if "%" in str(given.time_format) else times.is_numeric()))
