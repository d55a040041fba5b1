"""One pass over a study, to see what it holds and what is wrong with it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import polars as pl

from movekin.errors import InputError
from movekin.notes import Note, counted, warning
from movekin.output_types import Output
from movekin.recordings.clock.clock import Clock
from movekin.recordings.quality.checks import Quality, in_usual_unit
from movekin.recordings.quality.duplicates import (
    Sketch,
    Sketcher,
    duplicates_note,
    find_duplicates,
)
from movekin.recordings.recording import Recording
from movekin.recordings.study.files import FlatFolderError
from movekin.recordings.study.study import Study, open_study
from movekin.vocabulary.read_options import DEFAULT_WINDOW, FRAME, ReadOptions
from movekin.workflows.inspecting.tables import (
    TableSegment,
    activity_table,
    duplicate_table,
    file_table,
    sensor_table,
)
from movekin.workflows.log import keeping_warnings, log, log_notes
from movekin.workflows.outputs import Place, check_outputs, inputs_of, write_table
from movekin.workflows.runner import Runner


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """The first five are Polars frames."""

    files: pl.DataFrame  # a row for each file, or for each recording of a table that holds several
    columns: pl.DataFrame  # column, role, files
    sensors: pl.DataFrame  # sensor, kind, channels, unit, gravity, files, lowest_hz, highest_hz
    activities: pl.DataFrame  # person, activity (null where there is no label), rows, seconds
    copies: pl.DataFrame  # person, recording, sensor, start, end, other_person, other_recording
    failures: list[str]  # a message for each recording that could not be read
    recordings: tuple[Recording, ...]
    inputs: tuple[Path, ...]
    warnings: tuple[str, ...] = ()  # as they were logged

    def __repr__(self) -> str:
        return repr(self.files)

    def _repr_html_(self) -> str:
        return self.files._repr_html_()


@dataclass
class _Survey:
    """What one recording showed."""

    segments: dict[TableSegment, Quality] = field(default_factory=partial(defaultdict, Quality))
    clocks: dict[tuple[str, str], Clock] = field(default_factory=dict)
    roles: list[tuple[str, str]] = field(default_factory=list)
    sketches: list[Sketch] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    failure: tuple[str, str] | None = None  # the files, and the message


@keeping_warnings
def inspect_study(study: Any, given: ReadOptions, output: Place | None, runner: Runner) -> Inspection:
    """`output` gets the table of files."""
    opened = _open(study, given)
    check_outputs({Output.FILES: output}, inputs_of(opened))
    with runner:
        seen = list(runner.map(_survey, runner.placed(opened.recordings), "Reading", opened.recordings))
    failures = [each.failure[1] for each in seen if each.failure]
    if len(failures) == len(seen):
        raise InputError(failures[0])
    segments = {key: quality for each in seen for key, quality in each.segments.items()}
    clocks = {key: clock for each in seen for key, clock in each.clocks.items()}
    copies = find_duplicates([sketch for each in seen for sketch in each.sketches])
    log_notes(
        [
            *opened.notes,
            *(note for each in seen for note in each.notes),
            *([duplicates_note(copies)] if copies else []),
        ]
    )
    for failure in failures:
        log.error("%s", failure)

    roles = Counter(pair for each in seen for pair in each.roles)
    inspection = Inspection(
        file_table(segments, clocks, copies, [each.failure for each in seen if each.failure]),
        pl.DataFrame([(*pair, n) for pair, n in roles.items()], ["column", "role", "files"], orient="row"),
        sensor_table(segments),
        activity_table(segments),
        duplicate_table(copies, clocks),
        failures,
        opened.recordings,
        inputs_of(opened),
    )
    _count_windows(inspection.files, given)
    if output:
        write_table(inspection.files, output, opened.options.timezone)
    return inspection


def _open(study: Any, options: ReadOptions) -> Study:
    """A plain folder of files is a study once it has a labels file, and the report is where that is made."""
    try:
        return open_study(study, options)
    except FlatFolderError:
        opened = open_study(study, options, loose=True)
    log.warning("To train on this folder, give --labels, or a --layout that names the people.")
    return opened


def _survey(recording: Recording) -> _Survey:
    seen, sketcher = _Survey(), Sketcher()
    try:
        blocks = recording.blocks()
        files = {group.sensor.name: file for file, _, roles in blocks.tables for group in roles.groups}
        for block in (block for block in blocks if len(block.time)):
            usual = replace(block, values=tuple(map(in_usual_unit, block.sensors, block.values)))
            sensor = block.sensors[0].name
            seen.segments[TableSegment(block.segment, files[sensor], sensor)].add(usual)
            sketcher.push(usual)
    except InputError as error:
        return _Survey(failure=(str(recording), str(error)))
    seen.clocks = {segment[:2]: account.clock for segment, account in blocks.accounts.items()}
    seen.roles = [pair for _, table, roles in blocks.tables for pair in _brief(roles.of(table.columns))]
    seen.sketches, seen.notes = sketcher.sketches, [*blocks.notes, *map(warning, blocks.missed)]
    return seen


def _brief(roles: dict[str, str]) -> list[tuple[str, str]]:
    """Each column with its role; a long run of one role, such as a grid's cells, as its first and last."""
    pairs = []
    for role, run in groupby(roles, roles.get):
        columns = list(run)
        shown = columns if len(columns) <= 16 else [f"{columns[0]} to {columns[-1]} ({len(columns):,})"]
        pairs += [(column, str(role)) for column in shown]
    return pairs


def _count_windows(files: pl.DataFrame, given: ReadOptions) -> None:
    """Say what the --window and --step that were given would make of the study."""
    if given.window == FRAME or not (given.window or given.step):
        return
    window = float(given.window or DEFAULT_WINDOW)
    step, read = given.step or window, files.filter(pl.col("problem").is_null())
    seconds = read.group_by("person", "recording").agg(pl.col("seconds").min())["seconds"].fill_null(0)
    counts = ((seconds - window) // step + 1).clip(0)
    log.info("Windows of %g s, every %g s: about %s in all.", window, step, f"{counts.sum():,.0f}")
    if without := int((counts == 0).sum()):
        log.warning(
            "%s would give no window, being too short or having no clock.", counted(without, "recording")
        )
