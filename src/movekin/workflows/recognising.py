"""One job of `predict`: all the recordings of one person, or one table of several."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from movekin.errors import InputError
from movekin.features.reader import CaseReader, window_table
from movekin.io.prefetch import prefetch
from movekin.model.answers import Switches
from movekin.model.explanation import explain
from movekin.model.inference import infer
from movekin.model.model import Model
from movekin.model.personal.person import Embedded, Personal
from movekin.notes import Note
from movekin.outcomes.repetitions import count_repetitions
from movekin.outcomes.reserved import class_names
from movekin.outcomes.timeline import Timeline
from movekin.recordings.block import Account, Timetable
from movekin.recordings.recording import Recording
from movekin.vocabulary.spelling import unify_labels
from movekin.windowing.signals import Signals
from movekin.workflows.embedding import Embedder
from movekin.workflows.remarks import on_person, on_recording
from movekin.workflows.report_signal import traced


@dataclass
class Outcome:
    timelines: list[Timeline] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # a message for each recording that could not be read
    named: list[str] = field(default_factory=list)  # the people whom the input names
    unread: list[str] = field(default_factory=list)  # the person of each recording that gave no timeline


@dataclass
class _Read:
    """What is kept of one person's recording."""

    account: Account
    labels: Timetable
    embedder: Embedder
    allowance: int
    tails: dict[float, int]  # by start, the number of the window that ends each unbroken stretch


@dataclass(frozen=True)
class Recognise:
    model: Model
    switches: Switches
    explain: bool
    allowance: int = 0  # values of each file's signal to keep for a report
    count: bool = False

    def __call__(self, recordings: Sequence[Recording]) -> Outcome:
        outcome, signals = Outcome(), Signals(self.model.recipe)
        people: dict[str, Personal] = {}
        reads = defaultdict(list)
        for recording in recordings:
            try:
                for read in self._read(recording, people, signals, outcome):
                    reads[read.account.person].append(read)
            except InputError as error:
                outcome.failures.append(str(error))
                outcome.unread.append(recording.person)
        for person, own in reads.items():
            self._recognise(people[person], own, signals, outcome)
        return outcome

    def _read(
        self, recording: Recording, people: dict[str, Personal], signals: Signals, outcome: Outcome
    ) -> Iterator[_Read]:
        reader = CaseReader(recording, self.model.recipe, tails=self.count)
        embedders: dict[tuple[str, str], Embedder] = {}
        tails = defaultdict[tuple[str, str], dict[float, int]](dict)
        for whose, windows in prefetch(reader.windows()):
            if whose.person not in people:
                people[whose.person] = Personal.of(
                    self.model, whose.person, whose.named, self.switches.activities
                )
            first = signals.add(windows.signals)
            for row in np.delete(np.arange(len(windows.start)), windows.blind.rows).tolist():
                tails[whose[:2]][windows.start[row]] = first + row
            if len(table := window_table(whose, windows, windows.blind, first)):
                embedders.setdefault(whose[:2], Embedder(people[whose.person], signals)).add(table)
        outcome.notes += reader.notes
        labels = reader.labels
        for account in reader.accounts:
            if (name := (account.person, account.recording)) in embedders:
                allowance = -(-self.allowance // len(embedders))
                yield _Read(account, labels[name], embedders[name].finish(), allowance, tails[name])
            else:
                outcome.unread.append(account.person)

    def _recognise(self, personal: Personal, reads: list[_Read], signals: Signals, outcome: Outcome) -> None:
        embedders = [read.embedder for read in reads]
        windows = Embedded.join([block for each in embedders for block in each.blocks])
        lengths = [sum(map(len, each.blocks)) for each in embedders]
        kept = [block for each in embedders for block in each.features]
        features = np.concatenate(kept) if sum(map(len, kept)) == len(windows) else None
        # By place, since two files of one person may have the same name.
        windows.recording[:] = np.repeat(np.arange(len(reads)).astype(str).astype(object), lengths)
        for each in embedders:
            each.blocks.clear()
        inference = infer(personal, windows, signals, self.switches, features)
        answers, explanation = inference.answers, explain(inference) if self.explain else {}
        tails = {recording: read.tails for recording, read in zip(inference.bouts, reads, strict=True)}
        repetitions = count_repetitions(inference, tails) if self.count else {}
        accounts, first = [read.account for read in reads], 0
        outcome.named += [accounts[0].person] * accounts[0].named
        outcome.notes += on_person(inference, accounts)
        for read, length, (recording, bouts) in zip(reads, lengths, inference.bouts.items(), strict=True):
            account, rows = read.account, slice(first, first := first + length)
            names = unify_labels(class_names(read.labels.names), self.model.classes)
            timeline = Timeline(
                *(account.person, account.recording, account.clock, account.first, account.last),
                *(windows.start[rows], windows.end[rows], windows.follows[rows]),
                *(answers.activity[rows], answers.confidence[rows]),
                bouts.reaching(account.last, self.model.recipe.step),
                Timetable(read.labels.edges, names),
                [],
                {name: column[rows] for name, column in explanation.items()},
                repetitions.get(recording),
            )
            outcome.timelines.append(traced(timeline, signals, windows.number[rows], read.allowance))
            outcome.notes += on_recording(inference, account, rows)
