"""`export`: a model as ONNX or as C, from raw samples to answers."""

from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from movekin.atomic import Place, is_stream, replacing, writing_to
from movekin.errors import InputError
from movekin.exporting.c.folder import DESCRIPTION, SOURCES, c_folder
from movekin.exporting.packing import pack
from movekin.exporting.program import trace
from movekin.exporting.tracing.array import UntraceableError
from movekin.features.feature_set import FeatureSet
from movekin.limits import HIGHEST_RATE
from movekin.model.model import Model
from movekin.model.personal.person import Personal
from movekin.notes import listing
from movekin.output_types import Output
from movekin.workflows.log import log
from movekin.workflows.opening import open_model
from movekin.workflows.outputs import check_outputs

MOST_ROWS, MOST_VALUES = 2**14, 2**20  # in a window; the resampler's matrix grows with the square of the rows


@dataclass(frozen=True)
class Export:
    description: dict[str, Any]  # as in model.json: classes, channels, units, rate, window and more
    size: int  # bytes: of the ONNX file, or of the constants in C
    memory: int | None  # bytes of RAM that the C needs, with one window of samples


def export(
    model: Model | Place,
    output: Place,
    *,
    to: str,
    rate: float | None = None,
    person: str | None = None,
    small: bool = False,
) -> Export:
    """Write what `predict(adapt=False, smooth=False)` does, `to` "onnx" (a file) or "c" (a folder).

    `rate` is the device's own, in Hz. `person` includes their taught examples. `small` stores most weights
    in 5 or 8 bits. Adapting, smoothing, the search for a device's orientation and non-wear are left out.
    """
    to = to.lower()
    _check_target(to, output)
    opened = open_model(model)
    try:
        program = trace(_personal(opened, person), _rate_of_rows(opened.recipe, rate))
    except UntraceableError as error:
        raise InputError(
            f"This model cannot be exported, since its method, {opened.method}, needs {error}. "
            "Train one with the default method."
        ) from None
    packing = pack(program, opened) if small else {}
    if to == "onnx":
        from movekin.exporting.onnx_file import onnx_file

        _write({output: (content := onnx_file(program, packing))})
        return Export(program.description, len(content), None)
    folder = c_folder(program, packing)
    _write({Path(output, name): content for name, content in folder.files.items()})
    return Export(program.description, folder.constants, folder.workspace + 4 * program.samples.size)


def _check_target(to: str, output: Place) -> None:
    if to not in ("onnx", "c"):
        raise InputError(f"There is no --to '{to}'. Choose onnx or c.")
    if to == "onnx":
        if find_spec("onnx") is None:
            raise InputError(
                "--to onnx needs the package onnx, which is not installed. Install movekin's extra `export`: "
                "pip install '.[export]' in movekin's folder. --to c needs no extra."
            )
        check_outputs({Output.ONNX: output})
        return
    with writing_to(output):
        if is_stream(output) or (Path(output).exists() and not Path(output).is_dir()):
            raise InputError(f"--to c writes a folder of four files, and {output} is no folder. Name one.")
    for name in (*SOURCES, DESCRIPTION):
        check_outputs({Output.C_SOURCE if name in SOURCES else Output.C_DESCRIPTION: Path(output, name)})


def _rate_of_rows(recipe: FeatureSet, rate: float | None) -> float | None:
    """By default, that at which the model takes its fastest sensor."""
    if not recipe.window:
        if rate is not None:
            raise InputError(
                "The model takes single frames, at any rate, so --rate cannot apply. Leave it out."
            )
        return None
    lowest = max(map(recipe.lowest_rate, recipe.sensors))
    channels = sum(len(sensor.channels) for sensor in recipe.sensors)
    highest = min(HIGHEST_RATE, min(MOST_ROWS, MOST_VALUES // channels) / recipe.window)
    rate = max(sensor.rate or 0 for sensor in recipe.sensors) if rate is None else float(rate)
    if highest < lowest:
        raise InputError(
            f"This model cannot be exported, since {recipe.window:g} s of {channels} channels are over "
            f"{MOST_VALUES:,} values. Train one with a shorter --window."
        )
    if not lowest <= rate <= highest:
        raise InputError(
            f"The model cannot be exported for {rate:g} Hz. Give a --rate from {lowest:.4g} to {highest:.5g}."
        )
    if not round(step := rate * (recipe.step or 0), 6).is_integer():
        log.info(
            "A step is %g rows. Windows start on the nearest, so a few answers differ from predict's.", step
        )
    return rate


def _personal(model: Model, person: str | None) -> Personal:
    """As in `predict`, naming nobody takes the examples of the only person taught."""
    personal = Personal.of(model, person or "", named=person is not None)
    taught = listing(sorted(set(model.support.person)))
    if personal.own.any():
        log.info("The export includes the taught examples of %s.", model.support.person[personal.own][0])
    elif person is not None:
        remedy = (
            f"It has examples of {taught}."
            if len(model.support)
            else "Teach it first, or leave --person out."
        )
        raise InputError(f"The model has no taught examples of '{person}'. {remedy}")
    elif len(model.support):
        log.info(
            "The export has the taught classes, but nobody's corrections. Give --person one of: %s.", taught
        )
    return personal


def _write(files: dict[Any, bytes]) -> None:
    """No file takes its place until all are written."""
    with ExitStack() as stack:
        for place, content in files.items():
            stack.enter_context(replacing(place)).write_bytes(content)
