"""`inspect`: what a study holds and what is wrong with it, or what a model knows."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from movekin.atomic import Place
from movekin.errors import InputError
from movekin.model.model import Model
from movekin.model.storage.ready import model_path
from movekin.output_types import is_model
from movekin.vocabulary.read_options import ReadOptions
from movekin.workflows.inspecting.model import ModelDescription, inspect_model
from movekin.workflows.inspecting.study import Inspection, inspect_study
from movekin.workflows.opening import open_model
from movekin.workflows.runner import Runner


def inspect(
    study: Any,
    output: Place | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
) -> Inspection | ModelDescription:
    """Describe a model, or a study as `train` would read it. `output` gets a study's table of files.

    A recording that cannot be read is an error if nothing else can. Otherwise it is listed in `failures`.
    """
    sources = study if isinstance(study, list | tuple) else [study]
    if not any(map(_is_meant_as_model, sources)):
        return inspect_study(study, ReadOptions.of(**reading), output, Runner(jobs, scheduler))
    if len(sources) > 1:
        raise InputError("A model is inspected alone. Give one model, or only recordings.")
    for option, value in {"output": output, "jobs": jobs, "scheduler": scheduler, **reading}.items():
        if value is not None:
            raise InputError(
                f"--{option.replace('_', '-')} applies to a study, not to a model. Leave it out."
            )
    return inspect_model(open_model(sources[0]))


def _is_meant_as_model(source: Any) -> bool:
    """By its name too, so that a damaged model is reported as one."""
    if isinstance(source, str | os.PathLike):
        with suppress(OSError):
            file = Path(source) if Path(source).is_dir() else model_path(source)
            return file.is_file() and (file.suffix == ".movekin" or is_model(file))
    return isinstance(source, Model)
