"""Stretches of signal that stand under the names of two people.

Every short run of rows is hashed, and a sketch keeps the smallest hashes. As these depend on the values
alone, a copy keeps the same ones whatever its name, its clock, or the point at which it was cut.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from movekin.notes import Note, counted, listing, warning
from movekin.recordings.block import Block, Segment
from movekin.vocabulary.sensor import Kind, Sensor

MOST_HASHES = 8192  # for one sensor of one recording
HASHES_A_SECOND = 2.0
RUN_VALUES = 96  # a run has about so many values, unless one row has WIDE
WIDE = 32
FEWEST_CHANGES = 24  # in a run; two still sensors can agree by chance on fewer
FEWEST_SHARED = 2  # hashes; one may be the frame that a mat shows whenever somebody gets off


@dataclass(frozen=True)
class Sketch:
    """The runs of one sensor whose hashes lie in the lowest `share` of all hashes."""

    person: str
    recording: str
    sensor: str
    first: float
    last: float
    tick: float  # how long one row lasts
    share: float
    hashes: np.ndarray  # uint64
    starts: np.ndarray  # the time of each run's first row
    ends: np.ndarray  # and of its last


class Duplicate(NamedTuple):
    person: str
    recording: str
    sensor: str
    start: float
    end: float
    other_person: str
    other_recording: str


class Sketcher:
    """Push a recording's blocks in; the sketches do not depend on their size."""

    def __init__(self) -> None:
        self._growing: dict[tuple[Segment, str], _Growing] = {}

    def push(self, block: Block) -> None:
        for sensor, values in zip(block.sensors, block.values, strict=True):
            key = block.segment, sensor.name
            if key not in self._growing:
                self._growing[key] = _Growing(sensor, 1 / sensor.rate if sensor.rate else 1.0)
            self._growing[key].add(block.time, values)

    @property
    def sketches(self) -> list[Sketch]:
        return [
            Sketch(segment.person, segment.recording, name, g.first, g.last, g.tick, g.share, *g.runs)
            for (segment, name), g in self._growing.items()
        ]


class _Growing:
    def __init__(self, sensor: Sensor, tick: float) -> None:
        channels = len(sensor.channels)
        self.rounded, self.tick = sensor.kind == Kind.AXES, tick
        self.doublings = 0 if channels >= WIDE else int(np.ceil(np.log2(RUN_VALUES / channels)))
        self.share = min(1.0, HASHES_A_SECOND * tick) if self.doublings else 1.0
        self.first, self.last = np.inf, -np.inf
        self.runs = np.zeros(0, np.uint64), np.zeros(0), np.zeros(0)
        self.time, self.bits = np.zeros(0), np.zeros((channels, 0), np.uint32)  # rows of unfinished runs

    def add(self, time: np.ndarray, values: np.ndarray) -> None:
        self.first, self.last = time.min(initial=self.first), time.max(initial=self.last)
        if self.rounded:  # so that a change of unit hides no copy; no converter's step ends in .49
            values = np.floor(values * np.float32(1000) + np.float32(0.51))
        bits, length = values.T.view(np.uint32), 2**self.doublings
        if len(self.time):
            time, bits = np.concatenate([self.time, time]), np.concatenate([self.bits, bits], axis=1)
        self.time, self.bits = time[-length:].copy(), bits[:, -length:].copy()

        factors = _factors(len(bits) + self.doublings)
        hashes = np.einsum("cr,c->r", bits[:, 1:], factors[: len(bits)], dtype=np.uint64)
        changes = (bits[:, 1:] != bits[:, :-1]).sum(axis=0, dtype=np.uint16)
        for doubling, factor in enumerate(factors[len(bits) :]):
            half = 2**doubling
            hashes, changes = hashes[:-half] * factor + hashes[half:], changes[:-half] + changes[half:]
        kept = np.flatnonzero(_within(hashes, self.share) & (changes >= FEWEST_CHANGES))
        new = hashes[kept], time[kept + 1], time[kept + length]
        hashes, starts, ends = (np.concatenate(pair) for pair in zip(self.runs, new, strict=True))
        while np.count_nonzero(small := _within(hashes, self.share)) > MOST_HASHES:
            self.share /= 2
        self.runs = hashes[small], starts[small], ends[small]


def find_duplicates(sketches: Sequence[Sketch]) -> list[Duplicate]:
    """Each stretch that another person also has. Nothing tells which is the original, so both are listed."""
    if not sketches:
        return []
    sizes = [len(sketch.hashes) for sketch in sketches]
    hashes = np.concatenate([sketch.hashes for sketch in sketches])
    owner = np.repeat(np.arange(len(sketches)), sizes)
    people = np.unique([sketch.person for sketch in sketches], return_inverse=True)[1]

    # Among equal hashes in order of person, the first or the last is somebody else's if any is.
    order = np.lexsort([people[owner], hashes])
    ordered = hashes[order]
    first = owner[order[np.searchsorted(ordered, ordered)]]
    last = owner[order[np.searchsorted(ordered, ordered, side="right") - 1]]
    partner = np.empty(len(hashes), int)
    partner[order] = np.where(people[first] != people[owner[order]], first, last)
    partner[people[partner] == people[owner]] = -1
    return [
        copy
        for sketch, partners in zip(sketches, np.split(partner, np.cumsum(sizes)[:-1]), strict=True)
        if len(np.unique(sketch.hashes[partners >= 0])) >= FEWEST_SHARED
        for copy in _stretches(sketch, partners, sketches)
    ]


def copied(
    copies: Iterable[Duplicate], person: np.ndarray, recording: np.ndarray, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """Which windows touch a copy."""
    spans = defaultdict(list)
    for copy in copies:
        spans[copy.person, copy.recording].append((copy.start, copy.end))
    touched = np.zeros(len(start), bool)
    for (who, name), own in spans.items():
        rows = np.flatnonzero(person == who)
        rows = rows[recording[rows] == name]
        for begin, stop in own:
            touched[rows] |= (start[rows] < stop) & ((end[rows] > begin) | (start[rows] >= begin))
    return touched


def duplicates_note(copies: Sequence[Duplicate]) -> Note:
    names = defaultdict(set)
    for copy in copies:
        name = copy.recording if copy.recording == copy.person else f"{copy.person}'s {copy.recording}"
        names[tuple(sorted([copy.person, copy.other_person]))].add(name)
    shown = (f"{one} and {other} (as in {min(own)[:70]})" for (one, other), own in sorted(names.items()))
    count = counted(len({copy[:2] for copy in copies}), "recording")
    return warning(
        f"Signal is duplicated between people in {count}: {listing(shown, 4)}. `movekin inspect` lists them. "
        "Remove the copies; until then, `evaluate` scores neither side."
    )


def _stretches(sketch: Sketch, partners: np.ndarray, sketches: Sequence[Sketch]) -> Iterator[Duplicate]:
    """A copy may reach as far as the nearest runs that the other side would have kept, and has not."""
    share = min(sketches[index].share for index in np.unique(partners[partners >= 0]))
    informative = np.flatnonzero((partners >= 0) | _within(sketch.hashes, share))
    informative = informative[np.argsort(sketch.starts[informative], kind="stable")]
    starts, ends, partners = sketch.starts[informative], sketch.ends[informative], partners[informative]
    edges = np.flatnonzero(np.diff(partners >= 0, prepend=False, append=False))
    for low, high in edges.reshape(-1, 2):
        other = sketches[int(np.bincount(partners[low:high]).argmax())]
        start = min(starts[low], starts[low - 1] + 1.5 * sketch.tick) if low else sketch.first
        end = ends[high] if high < len(ends) else sketch.last + sketch.tick
        yield Duplicate(
            sketch.person,
            sketch.recording,
            sketch.sensor,
            float(start),
            float(end),
            other.person,
            other.recording,
        )


def _within(hashes: np.ndarray, share: float) -> np.ndarray:
    return hashes <= np.uint64(min(int(share * 2**64), 2**64 - 1))


@cache
def _factors(count: int) -> np.ndarray:
    return np.random.PCG64(0).random_raw(count) | np.uint64(1)
