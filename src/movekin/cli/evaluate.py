"""`evaluate`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import movekin
from movekin.cli.options import (
    CACHE,
    COMPARING,
    LEARNING,
    RUNNING,
    SEED,
    AnyOrientation,
    Report,
    Study,
    taking,
)
from movekin.cli.reporting import reported
from movekin.cli.shell import say, say_table
from movekin.cli.train import METHODS
from movekin.report.methods import who_was_scored
from movekin.report.tables import (
    AGREEMENT,
    class_table,
    class_time_table,
    count_table,
    score_table,
    time_table,
)

if TYPE_CHECKING:
    from movekin.workflows.evaluating.result import Evaluation


@taking(*COMPARING, *LEARNING, *SEED, *RUNNING, *CACHE)
def evaluate(
    study: Study,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"{METHODS} Repeat to compare.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Score this model, and train nothing.")
    ] = None,
    resample: Annotated[
        list[float] | None,
        typer.Option(metavar="HZ", help="As if the sensors were this slow. Repeat to compare."),
    ] = None,
    drop_each: Annotated[
        bool,
        typer.Option("--drop-each", help="Compare leaving out each sensor, or each channel of the only one."),
    ] = False,
    shots: Annotated[
        int, typer.Option(metavar="N", help="Also teach the first N windows of each activity.")
    ] = 0,
    folds: Annotated[
        int | None, typer.Option(metavar="K", help="Hold out K groups, not each person.")
    ] = None,
    calibration: Annotated[
        bool, typer.Option("--calibration", help="Also score confidence and unknown.")
    ] = False,
    any_orientation: AnyOrientation = False,
    json: Annotated[Path | None, typer.Option(metavar="F", help="Write the scores as JSON.")] = None,
    report: Report = None,
    **options: Any,
) -> None:
    """Score a method, or a model, on people whom it has never seen."""
    for name in options.keys() & {"sensors", "columns"}:
        options[name] = [names.split(",") for names in options[name]]
    options |= {
        "model": model,
        "resample": resample,
        "drop_each": drop_each,
        "shots": shots,
        "folds": folds,
        "calibration": calibration,
        "json": json,
        "any_orientation": any_orientation,
    }
    show_evaluation(reported(partial(movekin.evaluate, study, method or [], **options), report, json))


def show_evaluation(evaluation: "Evaluation") -> None:
    protocol = evaluation.protocol
    say(f"{who_was_scored(protocol)}; {protocol.windows:,} windows.")
    if protocol.unlabelled:
        say(f"Not scored: {protocol.unlabelled:,} with no label.")
    if protocol.copied:
        say(f"Not scored: {protocol.copied:,} whose signal is also in another person's recording.")
    if protocol.seen:
        say(f"Not new to the model, which was trained on or taught them: {', '.join(protocol.seen)}.")
    if evaluation.continuous:
        say("\nContinuous recordings over time, pooled, in percent. 'all defaults' is what predict gives:")
        say_table(*time_table(evaluation.continuous))
    if evaluation.repetitions:
        say("\nRepetitions. Error and agreement are over the sets that were found:")
        say_table(*count_table(evaluation.repetitions))
    sections = {
        "Percent of windows, as a mean over people:": evaluation.results,
        "With a third of each person's classes left out, and as a stream:": evaluation.realistic,
        "Smoothing, on the continuous recordings:": evaluation.over_time,
        "With unknown on:": evaluation.defaults,
    }
    for title, results in sections.items():
        if results:
            say(f"\n{title}")
            say_table(*score_table(results))
    if protocol.variants:
        say("\nThe scores of each class are in --json and --report.")
    else:
        _show_classes(evaluation)


def _show_classes(evaluation: "Evaluation") -> None:
    say(f"\n{AGREEMENT}")
    for method in evaluation.protocol.learners:
        say(f"\nEach class by window ({method}):")
        say_table(*class_table([r for r in evaluation.results + evaluation.defaults if r.method == method]))
        for scores in [each for each in evaluation.continuous if each.method == method][-1:]:
            say(f"\nEach class over time ({method}, {scores.setting}):")
            say_table(*class_time_table(scores))
