"""Rows of a table to blocks, sorted out by person and take."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from movekin.errors import InputError
from movekin.io.table import Rows, Table
from movekin.notes import listing, warning
from movekin.recordings.block import Block, Samples, Segment
from movekin.recordings.clock.parsing import TimeReader, UnreadableClockError
from movekin.recordings.columns.roles import Roles
from movekin.recordings.segment import SegmentDecoder, Setting
from movekin.vocabulary.read_options import FRAME, ReadOptions
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.vocabulary.spelling import Spellings

# The rates at which sensors are likely to run. Units of time are a thousand apart, so only one fits axes.
AXES_RATES, OTHER_RATES = (2, 999.99), (0.01, 999.99)


class Decoder:
    """Push a table's rows in, and blocks come out.

    Rows belong to `whose` unless person and take columns say otherwise. A live stream differs from a file
    only in giving `head_seconds`.
    """

    def __init__(
        self,
        table: Table,
        roles: Roles,
        options: ReadOptions,
        whose: Segment,
        expected: Sequence[Sensor] = (),
        *,
        rename: Callable[[str], str] = str,
        alone: bool = True,
        head_seconds: float | None = None,
    ) -> None:
        self.table, self.roles, self.whose = table, roles, whose
        self.people, self.takes, self.labels = Spellings(), Spellings(), Spellings(rename)
        self.segments: dict[Segment, SegmentDecoder] = {}
        self.rows = self.filled = 0  # with and without the blank ones
        self.bad = np.zeros(0, int)  # the rows of the last push that could not be read
        self.first_bad = ""  # the line of the first such row, and what is wrong with it
        self.times = self._time_reader(options) if roles.time else None
        self.frame_rows = max((group.rows for group in roles.groups), default=1)
        self.begun = np.zeros((0, len(roles.signal)), np.float32)  # the first rows of a frame's matrix
        groups = [g._replace(columns=g.sensor.channels) if g.rows > 1 else g for g in roles.groups]
        wanted = {sensor.name: sensor for sensor in expected}
        self.setting = Setting(table, groups, options, self.times, wanted, alone, head_seconds)
        if roles.time and not self.times:
            text = f"the times in column {roles.time!r} cannot be read, so {options.rate:g} Hz is assumed."
            self.setting.notes.append(warning(text))

    def push(self, rows: Rows) -> list[Block]:
        roles, others, values = self.roles, rows.others, rows.values
        numbers = self.rows + (np.arange(len(values)) if rows.places is None else rows.places)
        self.rows += len(values) + rows.skipped
        if self.frame_rows > 1:
            return self._push_matrices(rows, numbers)
        if self.times:
            time = self.times.seconds(self._time_column(others))
        else:
            filled = np.ones(len(values)) if rows.blank is None else ~rows.blank
            time, self.filled = self.filled - 1.0 + np.cumsum(filled), self.filled + int(filled.sum())
        bad = lost = ~np.isfinite(time)
        keys = np.zeros(len(values), np.int64)
        if roles.person and not self.whose.named:
            keys += self.people.codes_of(others[roles.person]).astype(np.int64) << 32
            bad = lost = lost | (keys == 0)
        elif roles.person and not self.setting.options.person:
            self._check_one_person(others[roles.person])
        if roles.take:
            keys += self.takes.codes_of(others[roles.take])
        if rows.unreadable is not None:
            # Without a clock a spoilt sample still takes its turn, but a line of text takes none.
            bad = lost | rows.unreadable
            lost = bad if self.times else lost | (rows.unreadable & np.isnan(values).all(axis=1))
            values = np.where(rows.unreadable[:, None], np.float32("nan"), values)
        if rows.blank is not None:
            bad, lost = bad & ~rows.blank, lost | rows.blank
        self.bad = numbers[bad]
        if len(self.bad) and not self.first_bad:
            cause = self._cause(rows, time, int(bad.argmax()))
            self.first_bad = f"line {self.table.first_line + self.bad[0]}, where {cause}"

        samples = Samples(time, values, self.labels.names_of(others[roles.label]) if roles.label else None)
        if lost.any():
            samples, keys = samples.rows(~lost), keys[~lost]
        return [block for key, run in self._runs(keys) for block in self._push(key, samples.rows(run))]

    def finish(self) -> Iterator[Block]:
        if len(self.begun):
            raise InputError(
                f"has {self.filled * self.frame_rows + len(self.begun)} rows, which are not whole frames of "
                f"{self.frame_rows} rows each. Check --grid, or give each frame as one row."
            )
        while self.segments:
            yield from self.segments.pop(next(iter(self.segments))).finish()

    def _time_reader(self, options: ReadOptions) -> TimeReader | None:
        """None if the clock cannot be read and --rate takes its place."""
        roles = self.roles
        head = pl.DataFrame([self.table.peek(column) for column in (roles.time, roles.date) if column])
        rates = AXES_RATES if any(group.sensor.kind == Kind.AXES for group in roles.groups) else OTHER_RATES
        try:
            return TimeReader(self._time_column(head), options, None if options.window == FRAME else rates)
        except UnreadableClockError:
            given = {name for name, value in vars(options).items() if value} - set(options.inherited)
            if "rate" not in given or given & {"time_column", "time_format"}:
                raise
        return None

    def _push_matrices(self, rows: Rows, numbers: np.ndarray) -> list[Block]:
        """Joins the rows of each frame into one sample. A lost row would shift every later frame."""
        if rows.unreadable is not None and rows.unreadable.any():
            line = self.table.first_line + numbers[rows.unreadable][0]
            raise InputError(f"cannot be read in line {line}, where {rows.cause}. Mend that line.")
        values = np.concatenate([self.begun, rows.values if rows.blank is None else rows.values[~rows.blank]])
        count = len(values) // self.frame_rows
        whole, self.begun = np.split(values, [count * self.frame_rows])
        time, self.filled = self.filled + np.arange(count, dtype=float), self.filled + count
        return self._push(0, Samples(time, whole.reshape(count, -1), None)) if count else []

    def _cause(self, rows: Rows, time: np.ndarray, row: int) -> str:
        if rows.unreadable is not None and rows.unreadable[row]:
            return rows.cause
        if np.isfinite(time[row]):
            return f"column {self.roles.person!r} names no person"
        cell = str(self._time_column(rows.others)[row] or "")
        return f"{cell[:50]!r} in column {self.roles.time!r} is not a time"

    def _runs(self, keys: np.ndarray) -> list[tuple[int, np.ndarray | slice]]:
        """The rows of each segment: all of them together in a file, and run by run in a stream."""
        if not len(keys) or keys.min() == keys.max():
            return [(int(key), slice(None)) for key in keys[:1]]
        order = np.argsort(keys, kind="stable") if self.setting.head_seconds is None else np.arange(len(keys))
        return [(int(keys[run[0]]), run) for run in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)]

    def _push(self, key: int, samples: Samples) -> list[Block]:
        person, take = self.people.names[key >> 32], self.takes.names[key & 0xFFFFFFFF]
        segment = self.whose._replace(person=person, named=True) if person else self.whose
        segment = segment._replace(recording=f"{segment.recording}/{take}", take=take) if take else segment
        ended = []
        if segment not in self.segments:
            if self.setting.head_seconds is not None:  # in a stream, the next person ends the last
                ended = list(self.finish())
            self.segments[segment] = SegmentDecoder(self.setting, segment)
        return ended + self.segments[segment].push(samples)

    def _check_one_person(self, column: pl.Series) -> None:
        self.people.codes_of(column)
        if len(people := [name for name in self.people.names[1:] if name != column.name]) > 1:
            raise InputError(
                f"belongs to {self.whose.person} by its path, but its column {column.name!r} names "
                f"{listing(people, 3)}. Give a --layout without {{person}}, so that the column is used."
            )

    def _time_column(self, others: pl.DataFrame) -> pl.Series:
        time = others[self.roles.time or ""]
        if not self.roles.date:
            return time
        time = time.dt.to_string("%T%.f") if time.dtype == pl.Time else time
        return (others[self.roles.date].cast(pl.String) + " " + time).alias(time.name)
