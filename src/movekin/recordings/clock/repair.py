"""Repair of timestamps: changes of summer time, wrapping, outliers and coarse stamps; and the true rate."""

from itertools import pairwise

import numpy as np

from movekin.errors import InputError
from movekin.limits import HIGHEST_RATE, LATEST_SAMPLE
from movekin.recordings.clock.clock import Clock, Scale
from movekin.vocabulary.sensor import Kind, longest_dropout
from movekin.vocabulary.zones import to_utc

HOUR, DAY = 3600, 86_400
JITTER = 1.0  # seconds by which a stamp may lie before the last without the clock having stepped back
DISORDER = "is not in order of time. Sort its rows by time, earliest first, or give it a take column."


class Unwrapper:
    """Turns times on a wall clock, which can repeat and wrap, into times that run on."""

    def __init__(
        self, on_wall: bool, zone: str | None, offset: float | None, wraps: float | None, in_order: bool
    ) -> None:
        self.on_wall, self.zone, self.offset = on_wall, zone, offset
        self.wraps, self.in_order = wraps, in_order
        self.last = np.nan
        self.rounds = 0
        self.set_back = -np.inf  # when the clocks last went back

    def __call__(self, time: np.ndarray) -> np.ndarray:
        if not (self.wraps or self.on_wall):
            return time
        if self.on_wall and self.offset is not None:
            return time - self.offset
        steps = np.diff(time, prepend=self.last)
        self.last = time[-1]
        if self.wraps and self.in_order:
            rounds = self.rounds + np.cumsum(np.rint(np.nan_to_num(-steps / self.wraps) * 0.6))
            self.rounds = rounds[-1]
            return time + self.wraps * rounds
        if self.on_wall and self.zone:
            return self._in_zone(time, steps)
        if self.in_order:
            _refuse_clock_change(time, steps)
        return time

    def _in_zone(self, time: np.ndarray, steps: np.ndarray) -> np.ndarray:
        early, late = (to_utc(time, self.zone or "UTC", choice) for choice in ("earliest", "latest"))
        twice = late > early
        set_back = np.maximum.accumulate(np.where(twice & (steps < -60), late, self.set_back))
        self.set_back = set_back[-1]
        return np.where(twice & (late - set_back < 2 * HOUR), late, early)


def _refuse_clock_change(time: np.ndarray, steps: np.ndarray) -> None:
    """Clocks change by an hour, on the hour, in the night."""
    for row in np.flatnonzero(np.abs(np.abs(steps) - HOUR) < 5):
        on_the_hour = abs((time[row] + 5) % HOUR) < 10 and (time[row] + 5) % DAY < 5 * HOUR
        if steps[row] < 0 or on_the_hour:
            when = Clock(Scale.WALL).say(time[row])
            raise InputError(
                f"jumps {'back' if steps[row] < 0 else 'ahead'} an hour to {when}, as clocks do for summer "
                "time. Say where it was recorded, as in --timezone Europe/London, or give --timezone UTC "
                "if the clocks did not change."
            )


def jumps(steps: np.ndarray) -> np.ndarray:
    return (steps > LATEST_SAMPLE) | (steps < -JITTER)


def outliers(time: np.ndarray, before: float) -> np.ndarray:
    """Lone stamps far from both neighbours, which are near each other. The last cannot be judged yet."""
    padded = np.concatenate([[before], time, [np.nan]])
    far = np.abs(np.diff(padded)) > LATEST_SAMPLE
    if not far.any():
        return far[1:]
    return far[:-1] & far[1:] & (np.abs(padded[2:] - padded[:-2]) < LATEST_SAMPLE)


def longest_run(time: np.ndarray) -> slice:
    """The most rows in which the clock does not step back. Refuses rows that are reversed or shuffled."""
    steps = np.diff(time)
    backward = (steps < 0).mean()
    if backward > 0.6 or (backward > 0.3 and np.median(np.abs(steps)) > 0.1 * np.ptp(time)):
        raise InputError(DISORDER)
    runs = pairwise([0, *np.flatnonzero(steps < -JITTER) + 1, len(time)])
    return slice(*max(runs, key=lambda run: run[1] - run[0]))


def true_rate(time: np.ndarray) -> float | None:
    """Samples a second, leaving out gaps and repeats."""
    steps = np.diff(time)
    if (steps <= 0).any():
        steps = np.diff(np.unique(time))
    if not len(steps):
        return None
    usual = np.partition(steps, (len(steps) - 1) // 2)[(len(steps) - 1) // 2]
    regular = (steps > 0.45 * usual) & (steps < 1.55 * usual)
    step = steps[regular].mean()
    unbroken = steps[steps <= longest_dropout(Kind.AXES, 1 / usual)]
    # Samples stamped on arrival come in bursts, whose inner spacing is not the rate.
    rate = 1 / (step if step > 0.7 * unbroken.mean() else unbroken.mean())
    return float(f"{rate:.4g}")


def coarse_rate(time: np.ndarray, values: np.ndarray, stated: float | None) -> float | None:
    """The rate, if stamps are coarser than samples so that runs of different samples share one."""
    steps = np.diff(time)
    shared = steps == 0
    if (
        len(steps) < 3
        or shared.mean() < 0.3
        or (np.diff(values, axis=0)[shared] != 0).any(axis=1).mean() < 0.1
    ):
        return None
    ticks = np.flatnonzero(steps > 0)
    if len(ticks) > 1:
        lasts = steps[ticks[1:]]
        unbroken = lasts < 2.5 * np.median(lasts)
        return min(HIGHEST_RATE, float(f"{np.diff(ticks)[unbroken].sum() / lasts[unbroken].sum():.4g}"))
    if not stated:
        raise InputError(
            "has times too coarse to tell its samples apart. Give the sampling rate with --rate."
        )
    return stated


class Spreader:
    """Spaces out the samples that share a stamp."""

    def __init__(self, rate: float) -> None:
        self.rate, self.stamp, self.count = rate, np.nan, 0

    def __call__(self, time: np.ndarray) -> np.ndarray:
        rows = np.arange(len(time))
        first = np.maximum.accumulate(np.where(np.diff(time, prepend=self.stamp) != 0, rows, -self.count))
        self.stamp, self.count = time[-1], len(time) - first[-1]
        return time + (rows - first) / self.rate
