"""`predict` and `stream`."""

import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import movekin
from movekin.cli.options import (
    AXES,
    CACHE,
    COLUMNS,
    CUTTING,
    READING,
    RUNNING,
    SEED,
    ModelFile,
    Report,
    Shared,
    taking,
)
from movekin.cli.reporting import reported
from movekin.cli.shell import log, say, say_table
from movekin.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from movekin.workflows.predict import Prediction

Adapt = Annotated[bool, typer.Option(help="Adapt to each person, and correct a turned sensor.")]
Smooth = Annotated[bool, typer.Option(help="Let neighbouring windows have a say.")]
Unknown = Annotated[bool, typer.Option(help="Say 'unknown', 'empty' or 'not worn' rather than guess.")]
PERSONAL = (
    Shared(
        "activities", str, "A,B,...", "The classes that this person may have done. Rest and 'other' stay."
    ),
    *AXES,
    Shared("non_wear", float, "MINUTES", "A rest this long is 'not worn'; 0 for never.  [default: 60]"),
)
VALIDITY = (
    Shared(
        "valid_hours", float, "HOURS", "For --participants: the wear that makes a day valid.  [default: 16]"
    ),
    Shared("valid_days", int, "N", "For --participants: the valid days that each needs.  [default: 3]"),
)
FORMATS = {"minutes": ".1f", "confidence": ".2f", "seconds_per_repetition": ".1f"}
MOST_BOUTS = 30
CHUNK = 2**20  # bytes; the most that Linux lets a pipe hold


@taking(*VALIDITY, *PERSONAL, *READING, *RUNNING, *CACHE, needless=SEED)
def predict(
    model: ModelFile,
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Recordings, or folders of them.")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT", help="A row for each window: CSV or Parquet."),
    ] = None,
    summary: Annotated[Path | None, typer.Option(metavar="F.csv", help="Totals by person and day.")] = None,
    bouts: Annotated[Path | None, typer.Option(metavar="F.csv", help="A row for each bout.")] = None,
    participants: Annotated[
        Path | None, typer.Option(metavar="F.csv", help="A row for each person: valid days and daily means.")
    ] = None,
    report: Report = None,
    count: Annotated[bool, typer.Option("--count", help="Count the repetitions in each bout.")] = False,
    adapt: Adapt = True,
    smooth: Smooth = True,
    unknown: Unknown = True,
    explain: Annotated[bool, typer.Option("--explain", help="Add the runner-up and nearest cases.")] = False,
    **options: Any,
) -> None:
    """Recognise the activities in new people's recordings."""
    for option in () if report else ("label_map", "unlabelled"):
        if option in options:
            raise InputError(
                f"--{option.replace('_', '-')} acts on the input's labels, which only --report shows. "
                "Leave it out. To rename or merge a model's classes, use `movekin name`."
            )
    for option in () if participants else sorted(options.keys() & {"valid_hours", "valid_days"}):
        raise InputError(f"--{option.replace('_', '-')} is a rule for --participants. Give that too.")
    if count and output and not (summary or bouts or participants or report):
        raise InputError(
            "--count adds nothing to the windows of -o. Give --bouts, --summary or --report too."
        )
    if not report and options.keys() & {"labels", "label_column"}:
        log.info("Labels play no part in the answers. --report shows them side by side.")
    options |= {"adapt": adapt, "smooth": smooth, "unknown": unknown, "explain": explain}
    tables: dict[str, Any] = {
        "output": output,
        "summary": summary,
        "bouts": bouts,
        "participants": participants,
    }
    work = partial(movekin.predict, model, inputs, **tables, count=count, trace=bool(report), **options)
    prediction = reported(work, report, *tables.values())
    for path in filter(None, tables.values()):
        log.info("Wrote %s.", path)
    if not output:
        show_prediction(prediction, explain)
    if prediction.failures:
        log.error(
            "%d of the recordings could not be read, and are not in the results.", len(prediction.failures)
        )
        raise typer.Exit(2)


def show_prediction(prediction: "Prediction", explain: bool = False) -> None:
    if explain:
        say_table(prediction.windows.columns, prediction.windows.iter_rows(), left=5)
        say()
    elif len(prediction.bouts) <= MOST_BOUTS:
        shown = "person", "recording", "activity", "start", "end", "confidence", "^repetitions$"
        say_frame(prediction.bouts.select(shown), left=3)
        say()
    say_frame(prediction.totals, left=2)


def say_frame(table: "pl.DataFrame", left: int) -> None:
    rows = [
        ["" if cell is None else format(cell, FORMATS.get(name, "")) for name, cell in row.items()]
        for row in table.iter_rows(named=True)
    ]
    say_table(table.columns, rows, left=left)


@taking(*PERSONAL, *COLUMNS, *CUTTING, needless=SEED)
def stream(
    model: ModelFile, adapt: Adapt = True, smooth: Smooth = True, unknown: Unknown = True, **options: Any
) -> None:
    """Recognise CSV rows on standard input, live. It writes a JSON line as each window closes."""
    live = movekin.stream(model, adapt=adapt, smooth=smooth, unknown=unknown, **options)
    _widen_pipe()
    while True:
        chunk = sys.stdin.buffer.read1(CHUNK)  # type: ignore[union-attr]
        if answers := live.push(chunk) if chunk else live.finish():
            print("\n".join(map(json.dumps, answers)), flush=True)
        if not chunk:
            return


def _widen_pipe() -> None:
    """So that rows which come faster than they are answered are taken many at a time."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # not a pipe
            fcntl.fcntl(sys.stdin, fcntl.F_SETPIPE_SZ, CHUNK)
