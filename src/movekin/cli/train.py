"""`train` and `teach`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import movekin
from movekin.cli.options import (
    AXES,
    LEARNING,
    READING,
    RUNNING,
    SEED,
    AnyOrientation,
    ModelFile,
    ModelOutput,
    Shared,
    Study,
    taking,
)
from movekin.cli.shell import say

METHODS = "default, knn, siamese, triplet, matching or prototypical."
RESAMPLE = Shared("resample", float, "HZ", "Make the model for a device that samples this slowly.")


@taking(RESAMPLE, *READING, *LEARNING, *SEED, *RUNNING)
def train(
    study: Study,
    output: ModelOutput,
    method: Annotated[str, typer.Option(metavar="NAME", help=METHODS)] = "default",
    any_orientation: AnyOrientation = False,
    **options: Any,
) -> None:
    """Learn a recogniser from labelled recordings of several people."""
    model = movekin.train(study, output, method=method, any_orientation=any_orientation, **options)
    sensors = ", ".join(sensor.name for sensor in model.recipe.sensors)
    say(f"Wrote {output}: {method}, from {model.people} people, for {sensors}.")
    say(f"It knows: {', '.join(model.classes)}.")


@taking(*AXES, *READING, needless=SEED)
def teach(
    model: ModelFile,
    study: Annotated[
        list[Path], typer.Argument(metavar="STUDY...", help="Labelled recordings, or a folder.")
    ],
    output: ModelOutput,
    **options: Any,
) -> None:
    """Add labelled examples to a model. They may be of known or new activities."""
    taught = movekin.teach(model, study, output, **options)
    say(f"Wrote {output}. It knows: {', '.join(taught.classes)}.")
