"""How well a window's length suits a study's labelled stretches."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from movekin.vocabulary.sensor import Kind
from movekin.windowing.bouts import Bouts
from movekin.windowing.windowing import Windowing

SHORTER = (4.0, 3.0, 2.0, 1.5, 1.0, 0.5)  # seconds
TOO_LITTLE, ENOUGH = 0.5, 0.75  # of the labelled time lies in stretches that hold a window
FEWEST_SAMPLES = 8  # of three axes; fewer show no movement
SLACK = 0.99  # a stretch of n samples can measure a little under n periods


def shorter_window(windowing: Windowing, labels: Collection[Bouts]) -> float | None:
    """The longest window that suits the labels and the sensors' rates, if the present one is too long."""
    seconds = np.concatenate([np.zeros(0), *(bouts.seconds for bouts in labels)])

    def usable(window: float) -> float:
        return seconds[seconds >= SLACK * window].sum() / seconds.sum()

    if not windowing.window or not seconds.sum() or usable(windowing.window) >= TOO_LITTLE:
        return None
    shortest = max((FEWEST_SAMPLES if s.kind == Kind.AXES else 1) / (s.rate or 1) for s in windowing.sensors)
    return next((window for window in SHORTER if window >= shortest and usable(window) >= ENOUGH), None)


def too_short(window: float, labels: Collection[Bouts]) -> tuple[Counter[str], Counter[str]]:
    """For each class, the seconds in stretches that hold no window, and the seconds in all."""
    lost, labelled = Counter[str](), Counter[str]()
    for bouts in labels:
        for activity, seconds in zip(bouts.activity, bouts.seconds.tolist(), strict=True):
            labelled[activity] += seconds
            lost[activity] += seconds * (seconds < SLACK * window)
    return lost, labelled
