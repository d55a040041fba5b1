"""The columns of a table that may be signal, and a sensor made of some of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from movekin.errors import InputError
from movekin.io.table import Table
from movekin.notes import listing
from movekin.vocabulary.names import implied_words, parse_name, sensor_key
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.vocabulary.units import quantity

GRAVITY_REMOVED = frozenset(["free", "linear", "lin", "user"])


class Group(NamedTuple):
    sensor: Sensor  # with the unit that the file or an option states
    columns: tuple[str, ...]

    @property
    def rows(self) -> int:
        """The rows that make one sample: more than one where a grid is written as a matrix."""
        return len(self.sensor.channels) // len(self.columns)


@dataclass(frozen=True)
class Candidates:
    """The numeric columns of one table that have no other role."""

    table: Table
    columns: Sequence[str]
    options: ReadOptions
    sensor: str | None  # the name that the file's path or format gives
    time: str | None  # the table's time column

    def group(self, sensor: Sensor, columns: Sequence[str]) -> Group:
        """Gives the sensor the first stated unit that suits it."""
        units = {parse_name(column).unit for column in columns} if self.table.named else set()
        measures = sensor_key(sensor.name) & {"gyro", "mag"}
        if sensor.kind == Kind.AXES and len(units - {None}) > 1:
            raise InputError(f"gives {listing(columns)} in different units. Put them in one.")
        stated = [self.options.unit_of(sensor.name), units.pop() if len(units) == 1 else None]
        stated.append(self.table.says.unit_of(sensor.name))
        if sensor.kind == Kind.AXES:
            suiting = (u for u in stated if quantity(u) in (measures or ("acc", "gyro", "mag")))
        else:
            suiting = (u for u in stated if u and (sensor.kind != Kind.GRID or quantity(u) != "acc"))
        unit = next(suiting, None)
        return Group(replace(sensor, unit=unit, rate=None, gravity=False), tuple(columns))

    def grid_shape(self, name: str = "") -> tuple[int, int] | None:
        return self.options.grid_of(self.sensor or name) or self.table.says.grid_of(name)


def covers(name: str, sensor: str) -> bool:
    """`wrist` and `gyro` both cover `wrist_gyro`, and `acc` covers `wrist`."""
    words = sensor_key(name)
    return name == sensor or (bool(words) and words <= implied_words(sensor))
