"""What was recognised in one recording, window by window and bout by bout."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from movekin.outcomes.repetitions import Repetitions
from movekin.recordings.block import Timetable
from movekin.recordings.clock.clock import Clock
from movekin.windowing.bouts import Bouts
from movekin.windowing.trace import Trace


@dataclass(frozen=True, eq=False)
class Timeline:
    """Times are in seconds on the `clock`, or are row numbers."""

    person: str
    recording: str
    clock: Clock
    first: float  # the recording's own span, which may reach past its windows
    last: float
    start: np.ndarray
    end: np.ndarray
    follows: np.ndarray
    activity: np.ndarray
    confidence: np.ndarray
    spans: Bouts  # with exact edges, which need not be those of windows
    labels: Timetable  # from the input; they played no part
    traces: list[Trace]
    explanation: dict[str, np.ndarray]
    repetitions: Repetitions | None = None  # of the spans, if they were counted

    def windows(self) -> pl.DataFrame:
        columns = {"activity": self.activity, "confidence": self.confidence.round(4), **self.explanation}
        return self._table(self.start, self.end, columns)

    def bouts(self) -> pl.DataFrame:
        spans = self.spans
        columns = {
            "activity": spans.activity,
            "minutes": (spans.seconds / 60).round(4),
            "windows": np.diff(
                np.searchsorted(self.start + self.end, 2 * spans.start[1:]), prepend=0, append=len(self.start)
            ),
            "confidence": spans.confidence.round(4),
        }
        table = self._table(spans.start.round(3), spans.end.round(3), columns)
        if counted := self.repetitions:
            table = table.with_columns(
                repetitions=pl.Series(counted.count, dtype=pl.Int64).replace(0, None),
                seconds_per_repetition=pl.Series(counted.seconds.round(2), nan_to_null=True),
            )
        return table if self.clock.timed else table.with_columns(minutes=pl.lit(None, pl.Float64))

    def _table(self, start: np.ndarray, end: np.ndarray, columns: dict[str, np.ndarray]) -> pl.DataFrame:
        lists = {
            name: values.tolist() if values.dtype == object else values for name, values in columns.items()
        }
        table = pl.DataFrame({"start": self.clock.show(start), "end": self.clock.show(end), **lists})
        return table.select(
            pl.lit(self.person).alias("person"), pl.lit(self.recording).alias("recording"), pl.all()
        )
