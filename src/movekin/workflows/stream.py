"""`stream`: activities as the samples arrive."""

from collections.abc import Sequence
from typing import Any

from movekin.errors import InputError
from movekin.features.live import Closed, LiveCases
from movekin.features.orientations import turnable
from movekin.model.answers import Switches
from movekin.model.live import OnlineInference
from movekin.model.model import Model
from movekin.model.personal.person import Personal
from movekin.threads import one_blas_thread
from movekin.vocabulary.read_options import ReadOptions
from movekin.workflows.allocator import reuse_freed_memory
from movekin.workflows.log import log
from movekin.workflows.opening import open_model, switches_for
from movekin.workflows.outputs import Place


class Stream:
    """Push samples in, and get a dict with `predict`'s fields for each window that they close."""

    def __init__(self, model: Model, switches: Switches, reading: ReadOptions) -> None:
        self._model, self._switches = model, switches
        self._cases = LiveCases(model.recipe, reading.inheriting(model.reading))
        self._person: str | None = None
        reuse_freed_memory()

    @one_blas_thread()
    def push(self, samples: Any) -> list[dict[str, Any]]:
        """Take CSV text (header first, cut anywhere), a frame, a dict of columns, or an array."""
        return [answer for closed in self._cases.push(samples) for answer in self._answers(closed)]

    def finish(self) -> list[dict[str, Any]]:
        """The input has ended."""
        return [answer for closed in self._cases.finish() for answer in self._answers(closed)]

    def _answers(self, closed: Closed) -> list[dict[str, Any]]:
        cases, person = closed.cases, closed.cases.person[0]
        if person != self._person:
            personal = Personal.of(self._model, person, closed.named, self._switches.activities)
            self._person, self._online = person, OnlineInference(personal, self._switches)
        online, before = self._online, self._online.learned.wear
        answers = online.push(cases, closed.signal)
        starts, ends = (closed.clock.show(times).to_list() for times in (cases.start, cases.end))
        for device, old, new in zip(turnable(self._model.recipe), before, online.learned.wear, strict=True):
            if new and new != old:
                log.warning(
                    "%s: %s, which is corrected from about %s on.", person, device.describe(new), ends[-1]
                )
        names = ("person", "recording", "start", "end", "activity", "confidence")
        columns = (
            cases.person,
            cases.recording,
            starts,
            ends,
            answers.activity,
            answers.confidence.round(4).tolist(),
        )
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def stream(
    model: Model | Place,
    *,
    adapt: bool = True,
    smooth: bool = True,
    unknown: bool = True,
    activities: str | Sequence[str] | None = None,
    axes: str | None = None,
    non_wear: float | None = None,
    **reading: Any,
) -> Stream:
    """A live recogniser, which adapts and smooths from the past only."""
    given = ReadOptions.of(**reading)
    for option in ("layout", "labels", "label_map", "unlabelled"):
        if getattr(given, option):
            raise InputError(
                f"{option}= does not apply to a stream, which has no paths or labels. Leave it out."
            )
    model = open_model(model, given)
    return Stream(model, switches_for(model, adapt, smooth, unknown, activities, axes, non_wear), given)
