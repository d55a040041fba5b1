"""A track: the recent samples of one sensor, kept in order of time."""

import numpy as np

from movekin.limits import LATEST_SAMPLE


class Track:
    """`period` is the input's spacing, and `gap` the longest dropout that is bridged."""

    def __init__(self, period: float, gap: float) -> None:
        self.period, self.gap = period, gap
        self.time = np.zeros(0)
        self.values = np.zeros((0, 0), np.float32)  # (channels, samples)
        self.forgotten = 0  # samples before the oldest here
        self.since = np.nan  # the start of the run that the oldest sample here is in
        self.seen = -np.inf
        self.ended = False
        self.dropped = 0  # samples that repeat a time, or come too late

    def add(self, time: np.ndarray, values: np.ndarray, usable: np.ndarray | None = None) -> None:
        if not len(time):
            return
        steps = np.diff(time, prepend=self.seen)
        in_order = steps.min() > 0
        reach = None if in_order else np.maximum.accumulate(np.concatenate([[self.seen], time]))[:-1]
        self.seen = max(self.seen, time[-1] if in_order else time.max())
        if usable is not None:
            time, values = time[usable], values[:, usable]
        kept = len(self.time)
        self.time = np.concatenate([self.time, time]) if kept else time
        self.values = np.concatenate([self.values, values], axis=1) if kept else np.ascontiguousarray(values)
        if reach is not None:
            self._put_in_order(
                np.concatenate([np.full(kept, -1.0), (reach if usable is None else reach[usable]) - time])
            )

    def _put_in_order(self, lateness: np.ndarray) -> None:
        """A late sample is kept only if it fills a hole: any other repeats time that is already covered."""
        late = np.flatnonzero(lateness >= 0)
        timely = np.concatenate([[-np.inf], self.time[lateness < 0], [np.inf]])
        after = np.searchsorted(timely, self.time[late])
        room = np.minimum(timely[after] - self.time[late], self.time[late] - timely[after - 1])
        fills = (room > 0.25 * self.period) & (timely[after] - timely[after - 1] > 1.5 * self.period)
        kept = lateness < 0
        kept[late] = fills & (lateness[late] <= LATEST_SAMPLE)
        rows = np.flatnonzero(kept)[np.unique(self.time[kept], return_index=True)[1]]
        self.dropped += len(self.time) - len(rows)
        self.time, self.values = self.time[rows], self.values.take(rows, axis=1)

    def reach(self) -> float:
        """The latest end that a window may have without waiting for more samples."""
        if self.ended:
            return np.inf
        return max(self.time[-1] + 1.5 * self.period if len(self.time) else -np.inf, self.seen - self.gap)

    def stretches(self) -> np.ndarray:
        """Shape (stretches, 2). n samples last n periods, and half a period is allowed for jitter."""
        firsts, starts = self._runs()
        lasts = np.append(firsts[1:], len(self.time))[: len(firsts)] - 1
        return np.column_stack([starts, self.time[lasts] + 1.5 * self.period])

    def forget(self, before: float) -> None:
        row = int(np.searchsorted(self.time, before)) - 1
        if row > 0:
            firsts, starts = self._runs()
            self.since = starts[np.searchsorted(firsts, row, side="right") - 1]
            self.forgotten += row
            self.time, self.values = self.time[row:].copy(), self.values[:, row:].copy()

    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        firsts = np.concatenate([[0], np.flatnonzero(np.diff(self.time) > self.gap) + 1])[: len(self.time)]
        starts = self.time[firsts]
        starts[:1] = np.fmin(starts[:1], self.since)
        return firsts, starts
