"""Cases from a live stream."""

from dataclasses import replace
from typing import Any, NamedTuple

from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.features.reader import CaseCutter
from movekin.io.formats import naming
from movekin.recordings.block import Block
from movekin.recordings.clock.clock import Clock
from movekin.recordings.feed import Feed
from movekin.vocabulary.read_options import FRAME, ReadOptions
from movekin.windowing.signals import Signal


class Closed(NamedTuple):
    """Windows of one person that have just closed."""

    cases: Cases
    signal: Signal
    clock: Clock
    named: bool  # False if the stream names no person


class LiveCases:
    """Push CSV text (header first, cut anywhere), a frame, a dict, or an array in the model's order of
    channels. A window comes out of the push that holds its last sample."""

    def __init__(self, recipe: FeatureSet, options: ReadOptions) -> None:
        head_rows = max(1, min(8, *(recipe.samples(sensor) * 3 // 4 for sensor in recipe.sensors)))
        options = replace(options, window=recipe.window or FRAME)
        self.feed = Feed(options, recipe.sensors, head_rows, 0.7 * (recipe.window or 0))
        self.cutter = CaseCutter(recipe, live=True)

    def push(self, data: Any) -> list[Closed]:
        with naming("The stream"):
            return self._closed(self.feed.push(data))

    def finish(self) -> list[Closed]:
        with naming("The stream"):
            return self._closed(self.feed.finish())

    def _closed(self, blocks: list[Block]) -> list[Closed]:
        return [
            Closed(
                self.cutter.describe(block.segment, windows).blind,
                windows.signals,
                block.clock,
                block.segment.named,
            )
            for block in blocks
            for windows in self.cutter.push(block)
        ]
