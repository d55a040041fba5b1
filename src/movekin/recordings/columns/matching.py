"""The columns of a table that supply a model's sensors."""

from collections.abc import Sequence
from dataclasses import replace

from movekin.errors import InputError
from movekin.io.table import positions
from movekin.notes import listing
from movekin.recordings.columns.grids import families, is_matrix
from movekin.recordings.columns.grouping import chooses, group_columns
from movekin.recordings.columns.sensors import GRAVITY_REMOVED, Candidates, Group, covers
from movekin.recordings.columns.triaxial import find_triaxial
from movekin.vocabulary.names import SYNONYMS, measured_by, parse_name, same_sensor, sensor_key, words_of
from movekin.vocabulary.sensor import Kind, Sensor


def match_sensors(candidates: Candidates, expected: Sequence[Sensor]) -> list[Group]:
    """Those of a model's sensors that these columns hold, under the model's names."""
    names = candidates.options.sensors
    if _names_the_same(names, expected):
        triaxial = find_triaxial(candidates) if any(s.kind == Kind.AXES for s in expected) else []
        return _matched(candidates, triaxial, expected)
    # --sensors says which of the table's sensors stand for the model's, as `thigh` may for `acc`.
    chosen = group_columns(candidates)
    candidates = replace(candidates, columns=[column for group in chosen for column in group.columns])
    groups = _matched(candidates, [group for group in chosen if group.sensor.kind == Kind.AXES], expected)
    used = {column for group in groups for column in group.columns}
    for name in names if names and used else ():
        own = [column for group in chosen if chooses(name, group) for column in group.columns]
        if own and used.isdisjoint(own):
            raise InputError(
                f"has the sensor {name!r}, but the model has just {listing(s.name for s in expected)}. "
                "Leave it out of --sensors."
            )
    return groups


def _matched(candidates: Candidates, triaxial: list[Group], expected: Sequence[Sensor]) -> list[Group]:
    mine = [s for s in expected if not candidates.sensor or _may_hold(candidates.sensor, s.name)]
    if not candidates.table.named and sum(len(s.channels) for s in mine) == len(candidates.columns):
        columns = iter(candidates.columns)
        return [candidates.group(s, [next(columns) for _ in s.channels]) for s in mine]
    found = (_axes(s, triaxial, expected) if s.kind == Kind.AXES else _cells(candidates, s) for s in mine)
    return [candidates.group(sensor, own) for sensor, own in zip(mine, found, strict=True) if own]


def _names_the_same(names: Sequence[str] | None, expected: Sequence[Sensor]) -> bool:
    """Whether --sensors, if given, asks for just what the model has."""
    return not names or (
        all(any(covers(name, sensor.name) for sensor in expected) for name in names)
        and all(any(covers(name, sensor.name) for name in names) for sensor in expected)
    )


def _may_hold(file: str, sensor: str) -> bool:
    """A file named for a place may hold a sensor that is named for no place."""
    placeless = sensor_key(sensor) <= {"acc", "gyro", "mag"} and sensor_key(file).isdisjoint(SYNONYMS)
    return placeless or covers(file, sensor)


def _axes(sensor: Sensor, triaxial: list[Group], expected: Sequence[Sensor]) -> Sequence[str]:
    named = [group for group in triaxial if same_sensor(group.sensor.name, sensor.name)]
    if not named:
        # Plain x, y, z suits a model's only accelerometer wherever that was worn, and the reverse.
        measured = measured_by(sensor.name)
        alike = [group for group in triaxial if measured_by(group.sensor.name) == measured]
        alone = sum(s.kind == Kind.AXES and measured_by(s.name) == measured for s in expected) == 1
        bare = [group for group in alike if group.sensor.name == measured]
        processed = [g for g in alike if sensor_key(g.sensor.name) - GRAVITY_REMOVED == {measured}]
        placed = alike if len(alike) == 1 and sensor.name == measured else []
        named = (bare or placed or processed) if alone else []
    return named[0].columns if named else ()


def _cells(candidates: Candidates, sensor: Sensor) -> Sequence[str]:
    channels, columns = sensor.channels, candidates.columns
    nameless = list(channels) == positions(len(channels)) or channels[0] == "column_2"
    if candidates.table.named and not nameless:
        if set(channels) <= set(columns):
            return channels
        spelled = {_spelling(column): column for column in columns}
        respelled = dict.fromkeys(spelled.get(_spelling(channel), "") for channel in channels)
        if "" not in respelled and len(respelled) == len(channels):
            return list(respelled)
        if sensor.kind != Kind.GRID:
            return ()
    if sensor.grid and is_matrix(candidates, sensor.grid):
        return columns
    found = families(columns)
    options = [found.get(sensor.name, []), *found.values(), columns]
    return next((family for family in options if len(family) == len(channels)), ())


def _spelling(column: str) -> str:
    return "".join(parse_name(column).words or words_of(column))
