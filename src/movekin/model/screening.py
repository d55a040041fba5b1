"""Which windows get no class, whatever they look like: the device was off, faulty or unused."""

import numpy as np

from movekin.features.cases import WindowTable
from movekin.model.model import DECLINED, EMPTY, NOT_WORN, UNKNOWN
from movekin.windowing import wear
from movekin.windowing.condition import Condition

NAMED = -1  # no reason to decline


def not_worn(windows: WindowTable, minutes: float = wear.NON_WEAR_MINUTES) -> np.ndarray:
    off = np.zeros(len(windows), bool)
    for _, rows in windows.by_recording():
        own = windows.start[rows], windows.end[rows], windows.follows[rows], windows.condition[rows]
        off[rows] = wear.not_worn(*own, minutes)
    return off


def screen(condition: np.ndarray, off: np.ndarray) -> np.ndarray:
    """For each window, the index of its answer in DECLINED, or NAMED."""
    reasons = {NOT_WORN: off, EMPTY: condition == Condition.EMPTY, UNKNOWN: condition == Condition.FAULTY}
    return np.select(list(reasons.values()), list(map(DECLINED.index, reasons)), NAMED)
