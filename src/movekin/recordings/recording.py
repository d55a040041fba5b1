"""A recording, and one pass over its samples."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from movekin.errors import InputError
from movekin.io.formats import files_of, name_of, naming, open_tables, split_suffix
from movekin.io.prefetch import prefetch
from movekin.io.table import BLOCK_BYTES, Table, in_memory
from movekin.notes import Note, counted, legible, warning
from movekin.recordings.block import Account, Block, Segment, Timetable
from movekin.recordings.columns.gravity import Evidence
from movekin.recordings.columns.roles import Roles, check_sensors, find_roles
from movekin.recordings.decoder import Decoder
from movekin.recordings.labels.file import LabelFile
from movekin.recordings.labels.label_map import Renaming
from movekin.recordings.labels.labeller import Labeller
from movekin.recordings.labels.sets import LabelledSet
from movekin.vocabulary.read_options import FRAME, ReadOptions
from movekin.vocabulary.sensor import RATE_TOLERANCE, Sensor


@dataclass(frozen=True)
class Source:
    """A file, an unpacked archive's folder, or a frame or array in memory."""

    path: Path | None = None
    sensor: str | None = None  # as the path names it
    data: Any = field(default=None, repr=False, compare=False)

    def tables(self, options: ReadOptions) -> list[Table]:
        return open_tables(self.path, options) if self.path else [in_memory(self.data, options.header)]


@dataclass(frozen=True)
class Recording:
    """What is read in one go: a file, or the files of several sensors worn together.

    Unless `named`, `person` is only the file's stem, and a person column takes its place.
    """

    person: str
    name: str
    sources: tuple[Source, ...]
    options: ReadOptions = field(default_factory=ReadOptions)
    named: bool = True
    take: str = ""
    activity: str | None = None  # from the path
    labels: LabelFile | None = None
    rename: Renaming = field(default_factory=Renaming)
    alone: bool = True  # the person has no other recording
    evidence: tuple[Evidence, ...] = field(default=(), repr=False, compare=False)  # the person's, the study's

    def __str__(self) -> str:
        return " + ".join(dict.fromkeys(legible(source.path or self.name) for source in self.sources))

    def fingerprint(self) -> str | None:
        """Changes whenever the content, or anything else that shapes the cases, does. Only files have one."""
        shaping, sources = replace(self.options, labels=None, label_map=None), []
        for source in self.sources:
            if not source.path:
                return None
            for path in files_of(source.path):
                with naming(path), path.open("rb") as file:
                    sources.append((source.sensor, hashlib.file_digest(file, "sha1").digest()))
        labels = self.labels and replace(self.labels, path=Path())
        whole = replace(self, sources=(), options=shaping, labels=labels)
        return hashlib.sha256(repr((whole, sources)).encode()).hexdigest()

    def blocks(self, expected: Sequence[Sensor] = (), size: int = BLOCK_BYTES) -> "Blocks":
        """The samples: of every sensor as they are, or of the `expected` ones in their units."""
        return Blocks(self, expected, size)


class Blocks:
    """One pass over a recording. Its files are read side by side, so that none runs far ahead."""

    def __init__(self, recording: Recording, expected: Sequence[Sensor], size: int) -> None:
        self.recording, self.size = recording, size
        self.accounts: dict[Segment, Account] = {}
        self.notes: list[Note] = []
        self.missed: list[str] = []  # messages about labels that lie outside their recording
        self.tables: list[tuple[str, Table, Roles]] = []
        for source in recording.sources:
            name = legible(source.path or recording.name)
            with naming(name):
                for table in source.tables(recording.options):
                    self.tables.append((name, table, self._roles(table, source.sensor, expected)))
        with naming(recording):
            check_sensors([roles for _, _, roles in self.tables], expected)

        used = [entry for entry in self.tables if entry[2].groups]
        whose = Segment(recording.person, recording.name, recording.named)
        self._decoders: list[tuple[str, Decoder]] = []
        for name, table, roles in used:
            options, alone = self._options_for(table), len(used) == 1
            if roles.time and not all(other.time for _, _, other in used):  # --rate is for the other table
                options = replace(options, rate=table.says.rate)
            with naming(name):
                decoder = Decoder(
                    table, roles, options, whose, expected, rename=recording.rename, alone=alone
                )
            evidence = [partial(pool, expected=expected) for pool in recording.evidence]
            decoder.setting = replace(decoder.setting, evidence=evidence)
            self._decoders.append((name, decoder))
        files = [name_of(source.path) for source in recording.sources if source.path]
        aliases = [recording.take, *files, *(split_suffix(file)[0] for file in files)]
        self._labeller = recording.labels and Labeller(
            recording.labels, recording.rename, recording.options, aliases, recording.alone
        )

    @property
    def labelled(self) -> bool:
        """Whether anything gives labels: the path, a labels file or a column."""
        return self._by_column or bool(self.recording.activity or self.recording.labels)

    @property
    def sets(self) -> dict[tuple[str, str], list[LabelledSet]]:
        """By person and recording, once all is read: the labels that give repetitions."""
        if not (labeller := self._labeller):
            return {}
        return {s[:2]: own for s in labeller.segments if (own := labeller.sets(s, self.accounts[s]))}

    @property
    def _by_column(self) -> bool:
        return any(roles.label for _, _, roles in self.tables)

    def __iter__(self) -> Iterator[Block]:
        reached = {self._read(*entry): -np.inf for entry in self._decoders}
        while reached:
            reader = min(reached, key=lambda reader: reached[reader])
            block = next(reader, None)
            if block is None:
                del reached[reader]
                continue
            if len(block.time):
                reached[reader] = block.time[-1]
                self._account(block).include(block)
            if block.segment in self.accounts:
                yield block if self._by_column else replace(block, labels=self._timetable(block))
        self._conclude()

    def _options_for(self, table: Table) -> ReadOptions:
        """What a file states outranks what a model remembers, and a given rate must agree with its own."""
        says, options = replace(table.says, unit=None, grid=None), self.recording.options
        given = None if "rate" in options.inherited else options.rate
        if given and says.rate and abs(says.rate / given - 1) > RATE_TOLERANCE:
            raise InputError(f"states a rate of {says.rate:g} Hz, but --rate is {given:g}. Leave out --rate.")
        overruled = {
            name: getattr(says, name) for name in ("rate", *options.inherited) if getattr(says, name)
        }
        return replace(options.over(says), **overruled)

    def _roles(self, table: Table, sensor: str | None, expected: Sequence[Sensor]) -> Roles:
        recording, options = self.recording, self._options_for(table)
        roles = find_roles(table, options, "_".join(filter(None, [sensor, table.sensor])) or None, expected)
        by_path = recording.activity and options.layout  # the default layout gives way to a column
        asked = options.label_column and "label_column" not in options.inherited
        overruled = recording.labels or (by_path and not asked) or self._by_column or not roles.groups
        return replace(roles, label=None) if overruled else roles

    def _read(self, name: str, decoder: Decoder) -> Iterator[Block]:
        table, roles = decoder.table, decoder.roles
        bad = samples = 0
        with naming(name):
            for rows in prefetch(table.read(roles.signal, roles.others, self.size)):
                blocks = decoder.push(rows)
                bad += len(decoder.bad)
                samples += len(rows.values) - (0 if rows.blank is None else rows.blank.sum())
                yield from blocks
            if samples <= (decoder.setting.options.skip or 0):
                raise InputError("holds no samples. Remove it, or export it again.")
            if bad > max(5, samples / 5) or bad == samples:
                raise InputError(
                    f"has {counted(bad, 'row')} of {samples:,} whose time, person or values cannot be read, "
                    f"the first in {decoder.first_bad}. Mend them, or check --time-format and --columns."
                )
            yield from decoder.finish()
        if bad:
            text = f"{name}: passed over {counted(bad, 'unreadable row')}, the first in {decoder.first_bad}."
            self.notes.append(warning(text))
        self.notes += [Note(level, f"{name}: {text}") for level, text in dict.fromkeys(decoder.setting.notes)]
        self.notes += [warning(f"{name}: passed over {what}.") for what in table.damage]

    def _account(self, block: Block) -> Account:
        segment = block.segment
        if segment not in self.accounts:
            self.accounts[segment] = Account(segment.person, segment.recording, segment.named, block.clock)
        if (scale := self.accounts[segment].clock.scale) != block.clock.scale:
            raise InputError(
                f"{self.recording} are on different clocks ({scale} and {block.clock.scale}). "
                "Give them the same form of time, or say with --timezone where they were recorded."
            )
        return self.accounts[segment]

    def _timetable(self, block: Block) -> Timetable:
        if self._labeller:
            times = self._decoders[0][1].times
            return self._labeller.timetable(
                block, (times and times.tick) or 1.0, bool(times and times.of_day)
            )
        activity = self.recording.activity
        return Timetable.constant(self.recording.rename(activity) if activity else "")

    def _conclude(self) -> None:
        for grave, text in self._labeller.misses(self.accounts) if self._labeller else ():
            if grave:
                self.missed.append(text)
            else:
                self.notes.append(warning(text))
        if restarts := [account for segment, account in self.accounts.items() if segment.restart]:
            text = (
                f"{self.recording}: the clock starts again {counted(len(restarts), 'time')}, first at "
                f"{restarts[0].clock.say(restarts[0].first)}. What follows is read as another recording"
            )
            twice = ", so time that both cover counts twice." if restarts[0].clock.dated else "."
            self.notes.append(warning(text + twice))
        jumped = next((account for account in self.accounts.values() if account.jump), None)
        if jumped and jumped.jump and self.recording.options.window != FRAME:
            before, after = map(jumped.clock.say, jumped.jump)
            text = f"{self.recording}: the clock jumps from {before} to {after}. Check that both are right."
            self.notes.append(warning(text))
