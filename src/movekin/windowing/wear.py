"""Non-wear: a device that lies on a table.

The rule is GGIR's (van Hees et al. 2013, doi:10.1371/journal.pone.0061691): an hour at rest is non-wear,
and so is a short island of wear between two periods of non-wear. It departs from GGIR in three ways:

- The hour may start at any window, not only on the quarter hour, and a window is at rest only if all its
  axes are (`Condition.AT_REST`), not two of three.
- A thirtieth of the hour is allowed for a nudge at its ends, or one nudge an hour would hide all non-wear.
- At the start and end of a recording, only a rest that a nudge parts from non-wear is added to it.

Every function takes one recording's windows in order of time, as arrays of shape (windows,).
"""

import numpy as np

from movekin.windowing.condition import Condition

NON_WEAR_MINUTES = 60.0
NUDGE = 1 / 30  # of those minutes: two in the hour, the spike tolerance of Choi et al. 2011
ISLANDS = (
    (6 * 3600.0, 0.3),
    (3 * 3600.0, 0.8),
)  # GGIR's: under so many seconds, and this share of its borders
ISLAND_PASSES = 3  # as in GGIR


def not_worn(
    start: np.ndarray,
    end: np.ndarray,
    follows: np.ndarray,
    condition: np.ndarray,
    minutes: float = NON_WEAR_MINUTES,
) -> np.ndarray:
    """Which windows lie in a rest of `minutes`, or in an island between two. With 0 minutes, none do."""
    enough, nudge = _limits(minutes)
    since, until = _rests(start, end, follows, condition, nudge)
    long = until - since >= enough
    if not long.any():
        return np.zeros(len(start), bool)
    if len(long) > 1:  # the recording cuts its first and last rest short
        nudged = since[1:] - until[:-1] <= nudge
        first = long[1] and nudged[0] and since[0] - start[0] <= nudge
        last = long[-2] and nudged[-1] and end[-1] - until[-1] <= nudge
        long[[0, -1]] |= first, last
    since, until = since[long], until[long]
    for _ in range(ISLAND_PASSES):
        since, until = _without_islands(since, until)
    period = np.searchsorted(since, start, side="right") - 1
    return (period >= 0) & (end <= until[period])


class WearWatch:
    """Non-wear from the past only, for a stream.

    A rest counts from the moment that it has lasted `minutes`, or at once if only a nudge parts it from such
    a rest. A window that moves is always worn, since an island is known only when it is over.
    """

    def __init__(self, minutes: float = NON_WEAR_MINUTES) -> None:
        self._enough, self._nudge = _limits(minutes)
        self._since = self._until = (
            self._last_long
        ) = -np.inf  # the latest rest; the end of the latest long one
        self._moved = True
        self._after_nudge = False

    def push(
        self, start: np.ndarray, end: np.ndarray, follows: np.ndarray, condition: np.ndarray
    ) -> np.ndarray:
        """Which of the next windows are not worn."""
        return np.array(
            [self._next(*window) for window in zip(start, end, follows, condition, strict=True)], bool
        )

    def _next(self, start: float, end: float, follows: bool, condition: int) -> bool:
        if condition != Condition.AT_REST:
            self._moved |= condition != Condition.FAULTY
            return False
        if self._moved or not (follows or abs(start - self._until) <= self._nudge):
            self._since, self._after_nudge = start, abs(start - self._last_long) <= self._nudge
        self._until, self._moved = end, False
        if long := end - self._since >= self._enough:
            self._last_long = end
        return long or self._after_nudge


def _limits(minutes: float) -> tuple[float, float]:
    """The seconds of rest that make non-wear, and the most seconds of a nudge or of a gap within a rest."""
    return 60 * minutes * (1 - NUDGE) or np.inf, 60 * minutes * NUDGE


def _rests(
    start: np.ndarray, end: np.ndarray, follows: np.ndarray, condition: np.ndarray, longest_gap: float
) -> tuple[np.ndarray, np.ndarray]:
    """The start and end of each run of windows at rest. A faulty window neither ends a run nor starts one."""
    resting = condition == Condition.AT_REST
    rows = np.flatnonzero(resting)
    moves = np.cumsum(~resting & (condition != Condition.FAULTY))[rows]
    near = follows[rows[1:]] | (np.abs(start[rows[1:]] - end[rows[:-1]]) <= longest_gap)
    return _merged(start[rows], end[rows], near & (np.diff(moves) == 0))


def _without_islands(since: np.ndarray, until: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    island, lengths = since[1:] - until[:-1], until - since
    borders = lengths[1:] + lengths[:-1]
    short = np.any([(island < seconds) & (island < share * borders) for seconds, share in ISLANDS], axis=0)
    return _merged(since, until, short)


def _merged(since: np.ndarray, until: np.ndarray, joined: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Periods, with each run into the next where `joined`."""
    return np.append(since[:1], since[1:][~joined]), np.append(until[:-1][~joined], until[-1:])
