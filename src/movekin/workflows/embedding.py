"""Embedding a recording's windows as they are read."""

from typing import Self

import numpy as np

from movekin.features.cases import Cases, WindowTable
from movekin.model.personal.person import Embedded, Personal
from movekin.windowing.signals import Signals
from movekin.windowing.windower import MOST_VALUES

BATCH = 512  # windows; a call costs as much as 50 of them do
KEPT = 4  # batches of a job whose features are kept, since the search for orientations needs most of so few


class Embedder:
    """Windows wait, with their signal in `signals`, until there is a batch of them.

    How a matrix product rounds depends on its size, and a hash sample depends on that rounding. So batches
    are counted from the recording's start, and not from the blocks in which it was read.
    """

    def __init__(self, personal: Personal, signals: Signals) -> None:
        self.personal, self.signals = personal, signals
        self.batch = max(1, min(BATCH, MOST_VALUES // signals.windowing.values))
        self.waiting: list[WindowTable] = []
        self.blocks: list[Embedded] = []
        self.features: list[np.ndarray] = []  # of the first blocks, or of none

    def add(self, windows: WindowTable) -> None:
        self.waiting.append(windows)
        if (count := sum(map(len, self.waiting))) >= self.batch:
            self._embed(count - count % self.batch)

    def finish(self) -> Self:
        self._embed(sum(map(len, self.waiting)))
        return self

    def _embed(self, count: int) -> None:
        """The first so many of those that wait."""
        windows = WindowTable.join(self.waiting)
        for first in range(0, count, self.batch):
            batch = windows.part(slice(first, first + self.batch))
            features, condition = self.personal.model.recipe.describe(self.signals[batch.number])
            self.blocks.append(self.personal.embed(Cases.of(batch, features, condition)))
            if self.signals.count <= KEPT * self.batch:
                self.features.append(features)
        self.waiting = [windows.part(slice(count, None))]
