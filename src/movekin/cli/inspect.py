"""`inspect`."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import movekin
from movekin.cli.options import READING, RUNNING, SEED, Report, taking
from movekin.cli.reporting import reported
from movekin.cli.shell import say, say_table
from movekin.notes import listing
from movekin.report.tables import naturally

if TYPE_CHECKING:
    from polars import DataFrame

    from movekin.workflows.inspecting.model import ModelDescription

MOST_ROWS = 60


@taking(*READING, *RUNNING, needless=SEED)
def inspect(
    study: Annotated[
        list[Path], typer.Argument(metavar="STUDY...", help="A folder of recordings, files, or a model.")
    ],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="F.csv", help="Write a row for each file.")
    ] = None,
    report: Report = None,
    **options: Any,
) -> None:
    """Describe a study and its faults, or a model."""
    from movekin.workflows.inspecting.model import ModelDescription

    found = reported(partial(movekin.inspect, study, output, **options), report, output)
    if isinstance(found, ModelDescription):
        _show_model(found)
        return
    _section("Columns:", found.columns.columns, found.columns.rows(), left=2)
    _show_sensors(found.sensors)
    _show_activities(found.activities)
    _show_files(found.files)
    _show_copies(found.copies)
    if found.failures:
        raise typer.Exit(2)


def _show_model(model: "ModelDescription") -> None:
    say(str(model))
    rows = [
        (name, kind, _unit(unit, gravity), _range(hz, hz), f"{len(channels):,}: {listing(channels, 4)}")
        for name, kind, unit, gravity, hz, channels in model.sensors.rows()
    ]
    _section("\nSensors:", ["sensor", "kind", "unit", "rate", "channels"], rows, left=5)


def _unit(unit: str | None, gravity: bool) -> str:
    return (unit or "not known") + ", with gravity" * gravity


def _show_sensors(sensors: "DataFrame") -> None:
    rows = [
        (name, kind, _unit(unit, gravity), channels, files, _range(low, high))
        for name, kind, channels, unit, gravity, files, low, high in sensors.rows()
    ]
    _section("\nSensors:", ["sensor", "kind", "unit", "channels", "files", "true rate"], rows, left=3)


def _range(low: float | None, high: float | None) -> str:
    if low is None:
        return "no clock"
    return f"{low:.4g} Hz" if f"{low:.4g}" == f"{high:.4g}" else f"{low:.4g} to {high:.4g} Hz"


def _show_activities(activities: "DataFrame") -> None:
    timed = not activities["seconds"].null_count()
    amounts: dict[str, dict[str | None, float]] = defaultdict(dict)
    for person, activity, count, seconds in activities.rows():
        amounts[person][activity] = seconds / 60 if timed else count
    classes = sorted(set(activities["activity"].drop_nulls()), key=naturally)
    form = ",.2f" if timed else ",.0f"
    rows = [
        (
            person,
            *(format(own[name], form) if name in own else "-" for name in classes),
            format(total := sum(own.values()), form),
            f"{1 - own.get(None, 0) / total:.0%}",
        )
        for person, own in sorted(amounts.items(), key=lambda item: naturally(item[0]))
    ]
    title = f"\n{'Minutes' if timed else 'Rows'} of each activity:"
    _section(title, ["person", *classes, "in all", "labelled"], rows)


def _show_files(files: "DataFrame") -> None:
    several = files["file"].n_unique() < len(files)
    rows = [
        (row["file"] + f" ({row['person']}, {row['recording']})" * (several and not row["problem"]), faults)
        for row in files.iter_rows(named=True)
        if (faults := "; ".join(_faults(row)))
    ]
    if rows:
        _section("\nFiles to look at:", ["file", "faults"], rows, left=2)
    else:
        say("\nNo gaps, clipping, dead channels or missing values.")


def _faults(row: dict[str, Any]) -> list[str]:
    wording = {
        "problem": "cannot be read",
        "dead_channels": "dead channels: {dead_channels}",
        "clipped": "clipped values: {clipped:.3%}",
        "gaps": "gaps: {gaps:,} ({gap_seconds:,.1f} s)",
        "out_of_order": "repeated or backward times: {out_of_order:,}",
        "incomplete": "rows with missing values: {incomplete:,}",
    }
    return [text.format_map(row) for name, text in wording.items() if row[name]]


def _show_copies(copies: "DataFrame") -> None:
    pairs: dict[tuple[tuple[str, str], ...], dict[str, None]] = defaultdict(dict)
    for person, recording, sensor, _, _, *other in copies.rows():
        pairs[tuple(sorted([(person, recording), tuple(other)]))][sensor] = None
    rows = [
        (one[0], other[0], ", ".join(sensors), one[1], other[1])
        for (one, other), sensors in sorted(pairs.items())
    ]
    if rows:
        header = ["person", "and", "sensors", "recording", "and"]
        _section("\nSignal that is duplicated between people:", header, rows, left=5)
    else:
        say("\nNo signal is shared between people.")


def _section(title: str, header: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> None:
    say(title)
    say_table(header, rows[:MOST_ROWS], left)
    if len(rows) > MOST_ROWS:
        say(f"And {len(rows) - MOST_ROWS:,} more. -o F.csv writes a row for each file.")
