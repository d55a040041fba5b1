"""`demo`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import movekin
from movekin.cli.options import SEED, taking
from movekin.cli.predict import say_frame
from movekin.cli.shell import log, say, say_table
from movekin.report.tables import score_table


@taking(*SEED)
def demo(
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="DIR", help="Where to leave the study, model and reports."),
    ] = Path("movekin-demo"),
    **options: Any,
) -> None:
    """Evaluate, train and predict on a real study. It needs no network."""
    if log.level == logging.INFO:  # the notes of three commands would not fit the screen
        log.setLevel(logging.WARNING)
    done = movekin.demo(output, **options)
    evaluating, training, predicting = (f"\n$ {shlex.join(command)}" for command in done.commands)
    say(done.credit)
    say(evaluating)
    say_table(*score_table(done.evaluation.results))
    say(training)
    say(predicting)
    say_frame(done.prediction.totals.select("activity", "bouts", "minutes", "repetitions"), left=1)
    say(f"\nOpen the .html files in {output} for pictures. Lay out your own study as {output / 'study'} is.")
