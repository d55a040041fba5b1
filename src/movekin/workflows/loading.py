"""A whole study as cases, for the workflows that learn from one."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from movekin import limits
from movekin.errors import InputError
from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.features.plan import plan_features
from movekin.features.reader import CaseReader, NoWindowsError
from movekin.notes import Note, warning
from movekin.recordings.block import Account
from movekin.recordings.labels.sets import LabelledSet
from movekin.recordings.quality.duplicates import Duplicate, Sketch, duplicates_note, find_duplicates
from movekin.recordings.recording import Recording
from movekin.recordings.study.study import Study
from movekin.vocabulary.spelling import unify_labels
from movekin.windowing.bouts import Bouts
from movekin.windowing.fitting import shorter_window
from movekin.windowing.signals import Signal, Signals
from movekin.workflows.log import log, log_notes
from movekin.workflows.runner import Runner

SHORT_STEPS = 5  # to a window that was shortened: brief bouts need fine edges, right to a recording's end


@dataclass(frozen=True, eq=False)
class Loaded:
    recipe: FeatureSet
    labelled: Cases  # cut to fit the labels: to learn from
    blind: Cases  # all windows, cut without looking at labels: to adapt to, score and cluster
    accounts: dict[tuple[str, str], Account]  # by person and recording
    copies: list[Duplicate]
    labels: dict[tuple[str, str], Bouts]  # exact, by person and recording
    signals: Signals  # of all these windows
    sets: dict[tuple[str, str], list[LabelledSet]]  # the labels that give repetitions
    tails: dict[tuple[str, str], dict[float, int]]  # of those recordings, as `count_repetitions` takes them

    def times(self, cases: Cases) -> np.ndarray:
        """When each case begins, as text on its recording's clock."""
        times = np.empty(len(cases), object)
        for part, rows in cases.by_recording():
            times[rows] = self.accounts[part].clock.show(cases.start[rows]).cast(str).to_list()
        return times


@dataclass
class _Read:
    labelled: list[Cases] = field(default_factory=list)
    blind: list[Cases] = field(default_factory=list)
    labels: dict[tuple[str, str], Bouts] = field(default_factory=dict)
    sets: dict[tuple[str, str], list[LabelledSet]] = field(default_factory=dict)
    tails: dict[tuple[str, str], dict[float, int]] = field(default_factory=dict)
    signals: list[Signal] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    sketches: list[Sketch] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)


def plan(study: Study, features: str = "default") -> FeatureSet:
    recipe = plan_features(study, features)
    if recipe.width > limits.MOST_FEATURES:
        raise InputError(
            f"{study.recordings[0]} gives {recipe.width:,} features, and the limit is "
            f"{limits.MOST_FEATURES:,}. Choose fewer with --sensors or --columns, or give a grid's --grid."
        )
    return recipe


def load(
    study: Study,
    recipe: FeatureSet,
    runner: Runner,
    *,
    blind: bool = True,
    known: tuple[str, ...] = (),
    quiet: bool = False,
    shorten: bool = False,
) -> Loaded:
    """Read it all, spelling labels as they are `known`. Without `blind`, unlabelled time is not kept.

    With `shorten`, labelled stretches that are too short for the window get a shorter one.
    """
    signals, reads = Signals(recipe), []
    for read in runner.map(
        partial(_read, recipe, blind), runner.placed(study.recordings), "Reading", study.recordings
    ):
        for table in (read.labelled, read.blind):
            table[:] = [replace(cases, number=cases.number + signals.count) for cases in table]
        for tails in read.tails.values():
            tails.update({start: number + signals.count for start, number in tails.items()})
        while read.signals:
            signals.add(read.signals.pop(0))
        reads.append(read)
    labels = {recording: bouts for read in reads for recording, bouts in read.labels.items()}
    if shorten and (window := shorter_window(recipe, labels.values())):
        if not quiet:
            text = (
                "Most labelled stretches are too short for windows of %g s, so they are %g s (see --window)."
            )
            log.warning(text, recipe.window, window)
        recipe = replace(recipe, window=window, step=study.options.step or window / SHORT_STEPS)
        return load(study, recipe, runner, blind=blind, known=known, quiet=quiet)
    notes = [note for read in reads for note in read.notes]
    if not any(read.labelled for read in reads):
        raise InputError(notes[0].text)
    if copies := find_duplicates([sketch for read in reads for sketch in read.sketches]):
        notes.append(duplicates_note(copies))
    if not quiet:
        log_notes([*study.notes, *notes])
    labelled = Cases.join([cases for read in reads for cases in read.labelled])
    labelled = replace(labelled, label=unify_labels(labelled.label, known))
    every = Cases.join([cases for read in reads for cases in read.blind])
    every = replace(every, label=unify_labels(every.label, set(labelled.label)))
    seen = np.array(sorted({label for bouts in labels.values() for label in bouts.activity}), object)
    spelled = dict(zip(seen, unify_labels(seen, set(labelled.label)), strict=True))
    labels = {
        name: replace(b, activity=np.array([spelled[a] for a in b.activity], object))
        for name, b in labels.items()
    }
    accounts = {(account.person, account.recording): account for read in reads for account in read.accounts}
    sets = {recording: own for read in reads for recording, own in read.sets.items()}
    ends = {recording: own for read in reads for recording, own in read.tails.items()}
    return Loaded(recipe, labelled, every, accounts, copies, labels, signals, sets, ends)


def _read(recipe: FeatureSet, blind: bool, recording: Recording) -> _Read:
    counted = blind and bool(recording.labels and any(row.repetitions for row in recording.labels.intervals))
    reader, read, count = CaseReader(recording, recipe, aligned=True, tails=counted), _Read(), 0
    parts: dict[tuple[str, str], list[tuple[Cases, Cases]]] = {}  # a table may interleave them
    try:
        for segment, windows in reader.windows():
            cuts = reader.cutter.describe(segment, windows)
            labelled = _labelled(cuts.aligned)
            every = cuts.blind if blind else _labelled(cuts.blind)
            tails = np.delete(
                np.arange(len(windows.start)), np.append(windows.blind.rows, windows.aligned.rows)
            )
            rows = np.unique(np.concatenate([labelled.number, every.number, tails]))
            for start, at in zip(
                windows.start[tails].tolist(), np.searchsorted(rows, tails).tolist(), strict=True
            ):
                read.tails.setdefault(segment[:2], {})[start] = count + at
            read.signals.append({name: signal[rows] for name, signal in windows.signals.items()})
            labelled, every = (
                replace(c, number=count + np.searchsorted(rows, c.number)) for c in (labelled, every)
            )
            parts.setdefault(segment[:2], []).append((labelled, every))
            count += len(rows)
    except NoWindowsError as error:
        read = _Read(notes=[warning(str(error))])
    else:
        read = replace(read, accounts=reader.accounts, sketches=reader.sketches, notes=reader.notes)
        read.sets = reader.blocks.sets
    for labelled, every in (block for part in parts.values() for block in part):
        read.labelled.append(labelled)
        read.blind.append(every)
    timetables = reader.labels
    for account in reader.accounts:
        if (name := (account.person, account.recording)) in timetables:
            read.labels[name] = Bouts.labelled(timetables[name], account.first, account.last)
    return read


def _labelled(cases: Cases) -> Cases:
    return cases if (kept := cases.label != "").all() else cases[kept]
