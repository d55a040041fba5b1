"""From recordings to cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from movekin.errors import InputError
from movekin.features.cases import Cases, WindowTable
from movekin.features.feature_set import FeatureSet
from movekin.io.formats import naming
from movekin.io.prefetch import prefetch
from movekin.io.table import BLOCK_BYTES
from movekin.notes import Note, counted, info, listing, warning
from movekin.recordings.block import Account, Block, Segment, Timetable
from movekin.recordings.quality.calibration import calibrated
from movekin.recordings.quality.duplicates import Sketch, Sketcher
from movekin.recordings.recording import Recording
from movekin.vocabulary.read_options import FRAME
from movekin.windowing.bouts import LabelLog
from movekin.windowing.condition import Condition
from movekin.windowing.framer import Framer
from movekin.windowing.windower import Cut, Windower, Windows


class NoWindowsError(InputError):
    """A recording that was read, but holds no whole window. A study can do without it."""


class Cuts(NamedTuple):
    """The next cases of one recording, cut in two ways."""

    blind: Cases  # without looking at labels: to predict, adapt and score
    aligned: Cases  # restarted at each label: to train and teach. `aligned is blind` where they coincide


@dataclass
class CaseCutter:
    """Push blocks of any number of recordings in; the windows that close come out."""

    recipe: FeatureSet
    aligned: bool = False
    live: bool = False
    tails: bool = False

    def __post_init__(self) -> None:
        self.windowers: dict[Segment, Windower | Framer] = {}
        self.labels: dict[Segment, LabelLog] = defaultdict(LabelLog)
        self.dropped = 0

    def push(self, block: Block) -> Iterator[Windows]:
        if block.segment not in self.windowers:
            frames = self.recipe.window is None
            self.windowers[block.segment] = (
                Framer(self.recipe) if frames else Windower(self.recipe, self.aligned, self.live, self.tails)
            )
        windower = self.windowers[block.segment]
        # A stream has no end, and no use for labels.
        gap = np.inf if isinstance(windower, Framer) else windower.gap
        labels = Timetable.constant("") if self.live else self.labels[block.segment].push(block, gap)
        yield from windower.push(block) if isinstance(windower, Framer) else windower.push(block, labels)
        if windower.ended:
            self.dropped += self.windowers.pop(block.segment).dropped

    def describe(self, segment: Segment, windows: Windows, first: int = 0) -> Cuts:
        """The windows are numbered from `first`."""
        features, condition = self.recipe.describe(windows.signals)

        def cases(cut: Cut) -> Cases:
            rows = slice(None) if len(cut.rows) == len(features) else cut.rows
            return Cases.of(window_table(segment, windows, cut, first), features[rows], condition[rows])

        blind = cases(windows.blind)
        return Cuts(blind, blind if windows.aligned is windows.blind else cases(windows.aligned))


def window_table(segment: Segment, windows: Windows, cut: Cut, first: int) -> WindowTable:
    """One cut of the windows, which are numbered from `first`. They are faulty or, until described, sound."""
    person, recording = (np.array([name], object).repeat(len(cut.rows)) for name in segment[:2])
    start, end, faulty = (column[cut.rows] for column in (windows.start, windows.end, windows.faulty))
    condition = np.where(faulty, np.uint8(Condition.FAULTY), np.uint8(Condition.SOUND))
    return WindowTable(
        person, recording, start, end, cut.follows, condition, cut.label, cut.whole, first + cut.rows
    )


class CaseReader:
    """One pass over a recording: iterate for its `Cuts`, then see its `accounts`, `notes` and `sketches`.

    Without `aligned`, as for prediction, only the label-blind cut is made and no sketch, and labels that
    miss the recording are a warning rather than an error.
    """

    def __init__(
        self,
        recording: Recording,
        recipe: FeatureSet,
        aligned: bool = False,
        size: int = BLOCK_BYTES,
        tails: bool = False,
    ) -> None:
        options = replace(recording.options, window=recipe.window or FRAME)
        self.recording, self.recipe = recording, recipe
        self.blocks = replace(recording, options=options).blocks(recipe.sensors, size)
        self.cutter = CaseCutter(recipe, aligned, tails=tails)
        self.sketcher = Sketcher()
        self.notes: list[Note] = self.blocks.notes

    @property
    def sketches(self) -> list[Sketch]:
        return self.sketcher.sketches

    @property
    def accounts(self) -> list[Account]:
        return list(self.blocks.accounts.values())

    @property
    def labels(self) -> dict[tuple[str, str], Timetable]:
        """By person and recording."""
        return {segment[:2]: log.timetable for segment, log in self.cutter.labels.items()}

    def __iter__(self) -> Iterator[Cuts]:
        return (self.cutter.describe(segment, windows) for segment, windows in self.windows())

    def windows(self) -> Iterator[tuple[Segment, Windows]]:
        """The resampled signal of each window, for those who want it without features."""
        counts: Counter[Segment] = Counter()
        labelled = gaps = faulty = 0
        for raw, block in prefetch(calibrated(self.blocks)):
            if self.cutter.aligned:
                self.sketcher.push(raw)
            with naming(self.recording):
                for windows in self.cutter.push(block):
                    cut = windows.blind
                    gaps += int((~cut.follows[0 if counts[block.segment] else 1 :]).sum())
                    counts[block.segment] += len(cut.rows)
                    labelled += int((cut.label != "").sum())
                    faulty += int((windows.faulty[cut.rows]).sum())
                    yield block.segment, windows
        if self.blocks.missed and self.cutter.aligned:
            raise InputError(self.blocks.missed[0])
        if not counts:
            raise NoWindowsError(self._why_none())
        self.notes += map(warning, self.blocks.missed)
        self._take_notes(counts, labelled, gaps if self.recipe.window else 0, faulty)

    def _why_none(self) -> str:
        longest = max((account.last - account.first for account in self.accounts), default=0)
        window = self.recipe.window or 0
        if longest < window:
            return (
                f"{self.recording} lasts {longest:.3g} s, less than a window of {window:g} s. Record for "
                "longer, or train with a shorter --window (or --window frame, for still postures)."
            )
        return (
            f"{self.recording} has no unbroken {window:g} s in which every sensor has values. Check for "
            "gaps, empty columns, and sensors that were not recording at the same time."
        )

    def _take_notes(self, counts: Counter[Segment], labelled: int, gaps: int, faulty: int) -> None:
        name, total = self.recording, counts.total()
        if short := [
            f"{segment.person} {segment.recording}" for segment in self.blocks.accounts if not counts[segment]
        ]:
            self.notes.append(warning(f"{name}: no whole window in {listing(short)}."))
        if gaps:
            self.notes.append(info(f"{name}: {counted(gaps, 'gap')}, which no window spans."))
        if faulty:
            self.notes.append(
                warning(f"{name}: {counted(faulty, 'window')} with too many values missing to judge.")
            )
        if late := self.cutter.dropped:
            self.notes.append(
                info(f"{name}: passed over {counted(late, 'sample')} with a repeated or backward time.")
            )
        if self.cutter.aligned and self.blocks.labelled and labelled < total:
            self.notes.append(info(f"{name}: labels cover {labelled:,} of {counted(total, 'window')}."))
