"""The windower for `--window frame`: each row is a case."""

from collections.abc import Iterator

import numpy as np

from movekin.recordings.block import Block, Timetable
from movekin.recordings.clock.clock import Scale
from movekin.vocabulary.sensor import longest_dropout
from movekin.windowing.track import Track
from movekin.windowing.windower import MOST_VALUES, Cut, Windows
from movekin.windowing.windowing import Windowing


class Framer:
    """Rows of the first sensor are the cases. A sensor in another file adds its nearest row."""

    dropped = 0

    def __init__(self, windowing: Windowing) -> None:
        self.windowing = windowing
        self.waiting: list[Block] = []
        self.others: dict[str, Track] = {}
        self.last = np.nan
        self.ended = False

    def push(self, block: Block) -> Iterator[Windows]:
        if any(sensor.name == self.windowing.sensors[0].name for sensor in block.sensors):
            self.waiting.append(block)
        else:
            for sensor, values in zip(block.sensors, block.values, strict=True):
                period = 1 / (sensor.rate or 1)
                track = self.others.setdefault(sensor.name, Track(period, 1.5 * period if sensor.rate else 0))
                track.add(block.time, values.T)
                track.ended = block.final
        while self.waiting and self._is_ready(self.waiting[0]):
            block = self.waiting.pop(0)
            size = max(1, MOST_VALUES // self.windowing.values)
            for at in range(0, len(block.time), size):
                yield self._frames(block, slice(at, at + size))
            self.ended = block.final and all(track.ended for track in self.others.values())

    def _is_ready(self, block: Block) -> bool:
        latest = block.time.max(initial=-np.inf)
        whole = len(block.sensors) + len(self.others) == len(self.windowing.sensors)
        return whole and all(track.ended or track.seen >= latest for track in self.others.values())

    def _frames(self, block: Block, rows: slice) -> Windows:
        time = block.time[rows]
        frames = {
            sensor.name: values[rows] for sensor, values in zip(block.sensors, block.values, strict=True)
        }
        frames |= {name: _nearest(track, time) for name, track in self.others.items()}
        faulty = ~np.all([np.isfinite(values).all(axis=1) for values in frames.values()], axis=0)
        if faulty.any():
            frames = {
                name: np.where(faulty[:, None], np.float32(0), values) for name, values in frames.items()
            }

        # A stream answers its first row before any rate can be measured.
        rate = (
            None
            if block.clock.scale == Scale.ROWS
            else block.sensors[0].rate or self.windowing.sensors[0].rate
        )
        steps, self.last = np.diff(time, prepend=self.last), time[-1]
        follows = (steps >= 0) & (steps < (longest_dropout(block.sensors[0].kind, rate) if rate else 0))
        lasts = 1 / rate if rate else float(block.clock.scale == Scale.ROWS)
        if isinstance(block.labels, Timetable):
            labels = block.labels.at(time + lasts / 2)
        else:
            labels = np.full(len(time), "", object) if block.labels is None else block.labels[rows]
        cut = Cut(np.arange(len(time)), follows, labels, labels != "")
        signals = {name: values[:, None] for name, values in frames.items()}
        return Windows(signals, time, time + lasts, faulty, cut, cut)


def _nearest(track: Track, time: np.ndarray) -> np.ndarray:
    rows = np.rint(np.interp(time, track.time, np.arange(len(track.time)))).astype(int)
    near = np.abs(track.time[rows] - time) <= track.gap
    values = np.where(near[:, None], track.values[:, rows].T, np.float32("nan"))
    track.forget(time.min())
    return values
