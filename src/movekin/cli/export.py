"""`export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import movekin
from movekin.cli.options import ModelFile, Shared, taking
from movekin.cli.shell import say

DEVICE = (
    Shared("rate", float, "HZ", "The rate at which the device samples.  [default: the model's]"),
    Shared("person", str, "ID", "Include this person's taught examples."),
)
LEFT_OUT = (
    "Each window is judged alone, as by `predict --no-adapt --no-smooth`. The export leaves out adaptation, "
    "smoothing, the search for the device's orientation, non-wear, calibration, and the handling of "
    "units and gaps."
)


@taking(*DEVICE)
def export(
    model: ModelFile,
    to: Annotated[str, typer.Option("--to", metavar="onnx|c", help="One ONNX file, or a folder of C99.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="PATH", help="Where to write it.")],
    small: Annotated[bool, typer.Option("--small", help="Store most weights in 5 or 8 bits.")] = False,
    **options: Any,
) -> None:
    """Write a model as ONNX or C, for a device. It goes from raw samples to answers."""
    from movekin.notes import listing

    done = movekin.export(model, output, to=to, small=small, **options)
    if done.memory is None:
        say(f"Wrote {output}: {done.size / 1000:,.0f} kB.")
    else:
        say(f"Wrote model.c, model.h, example.c and model.json in {output}.")
        flash, ram = done.size / 1000, done.memory / 1000
        say(f"It needs {flash:,.0f} kB of flash besides its code, and {ram:,.1f} kB of RAM.")
    about = done.description
    channels = [f"{c} ({u})" if u else c for c, u in zip(about["channels"], about["units"], strict=True)]
    rows = f"{about['rows']} rows at {about['rate']:g} Hz" if about["rate"] else "one row"
    say(f"It takes {rows} of {listing(channels, 12)}.")
    say(LEFT_OUT)
