"""Options that several commands share. They reach the Python function under the same names."""

import inspect
import logging
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from movekin.atomic import descriptor_of
from movekin.cli.shell import log

Study = Annotated[Path, typer.Argument(metavar="STUDY", help="A folder of recordings, or one table.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file, or everyday-wrist.")]
ModelOutput = Annotated[
    Path, typer.Option("-o", "--output", metavar="MODEL", help="Where to write the model.")
]
AnyOrientation = Annotated[
    bool, typer.Option("--any-orientation", help="For a device that may lie any way, as in a pocket.")
]
Report = Annotated[Path | None, typer.Option(metavar="F.html", help="Write a report with pictures.")]


class Shared(NamedTuple):
    name: str
    kind: Any
    metavar: str
    help: str


FINDING = (
    Shared("layout", str, "PATTERN", "Paths, as in '{person}/{activity}.csv', or a public data set's name."),
    Shared("labels", Path, "F.csv", "Labels of continuous recordings: person, start, end, activity."),
    Shared("video_start", str, "TIME", "The time that the labels count from; or F.csv: video, start."),
    Shared("label_map", Path, "F.csv", "Two columns that merge or drop classes."),
    Shared("unlabelled", str, "other", "Learn the time between labels as the class 'other'."),
    Shared("label_column", str, "NAME", "The column of activities."),
)
COLUMNS = (
    Shared("person", str, "ID", "The person in all of the input."),
    Shared("person_column", str, "NAME", "The column of people."),
    Shared("time_column", str, "NAME", "The column of times."),
    Shared("time_format", str, "FORMAT", "s, ms, us, ns, days, or a pattern as in '%d/%m/%Y %H:%M:%S%.f'."),
    Shared("timezone", str, "ZONE", "Where it was recorded, as in Europe/London. It says what a day is."),
    Shared("header", str, "A,B,...", "Column names for files that have none."),
    Shared("skip", int, "ROWS", "Rows of data to drop at the start of each file."),
    Shared("columns", str, "A,B,...", "The columns to use."),
    Shared("unit", str, "UNITS", "As in g, or acc=m/s2,gyro=deg/s."),
    Shared("rate", float, "HZ", "The sampling rate, where there is no clock."),
)
CUTTING = (
    Shared("sensors", str, "A,B,...", "The sensors to use."),
    Shared("grid", str, "ROWSxCOLUMNS", "The shape of a pressure or depth grid, as in 32x16."),
    Shared("kind", str, "KIND", "'channels' or 'features', for columns that are neither axes nor a grid."),
    Shared(
        "window",
        str,
        "SECONDS",
        "The length of a window, or 'frame' for each row.  [default: 5, or less for brief labels]",
    ),
    Shared("step", float, "SECONDS", "From one window to the next.  [default: the window]"),
)
READING = (*FINDING, *COLUMNS, *CUTTING)
COMPARING = tuple(
    o._replace(kind=list[str], help=o.help.replace(".", ". Repeat to compare.", 1))
    if o.name in ("sensors", "columns", "window")
    else o
    for o in READING
)
LEARNING = (
    Shared("features", str, "NAME", "'default', or the paper's 'dct'.  [default: the method's own]"),
    Shared("network", str, "NAME", "'mlp' or 'cnn'.  [default: mlp]"),
    Shared("preset", str, "paper", "Train networks with the paper's settings."),
    Shared("mining", str, "NAME", "For siamese and triplet: random, semi-hard, hard or other-person."),
    Shared("support", int, "K", "For matching and prototypical: examples of each class in an episode."),
    Shared("device", str, "NAME", "Where networks train: auto, cpu or cuda.  [default: auto]"),
)
AXES = (Shared("axes", str, "y,-x,z", "How a device was worn: its axes that are the model's x, y and z."),)
SEED = (Shared("seed", int, "N", "Fixes every result.  [default: 0]"),)
RUNNING = (
    Shared("jobs", int, "N", "Cores to use.  [default: all]"),
    Shared("scheduler", str, "ADDRESS", "Run on the workers of this Dask scheduler."),
)
CACHE = (Shared("cache", Path, "DIR", "Keep finished jobs here, also after the run has ended."),)


def taking(
    *shared: Shared, needless: tuple[Shared, ...] = ()
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these options, and `--verbose`. Those that the user gave arrive in its `**options`.

    Those in `needless` hold without the command's doing anything, as a seed does where nothing is random.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def shell(verbose: bool, **given: Any) -> None:
            if verbose:
                log.setLevel(logging.DEBUG)
            dropped = {o.name for o in shared if given[o.name] is None} | {o.name for o in needless}
            paths = [value for value in given.values() if isinstance(value, Path)]
            # A file that is sent to standard output has it to itself.
            with redirect_stdout(sys.stderr if 1 in map(descriptor_of, paths) else sys.stdout):
                command(**{name: value for name, value in given.items() if name not in dropped})

        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [
            _parameter(o.name, o.kind | None, None, metavar=o.metavar, help=o.help)
            for o in (*shared, *needless)
        ]
        verbose = _parameter("verbose", bool, False, help="Show every note, however many are alike.")
        shell.__signature__ = inspect.Signature([*own, *added, verbose])  # type: ignore[attr-defined]
        shell.__annotations__ = {
            parameter.name: parameter.annotation for parameter in (*own, *added, verbose)
        }
        return shell

    return decorate


def _parameter(name: str, kind: Any, default: object, **described: Any) -> inspect.Parameter:
    option = typer.Option(f"--{name.replace('_', '-')}", **described)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )
