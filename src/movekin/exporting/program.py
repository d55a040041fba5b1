"""What is exported: the path of `predict --no-adapt --no-smooth` for one window, traced into a graph."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from movekin import __version__
from movekin.exporting.graph import Node, ancestors, merge_repeats
from movekin.exporting.resampling import resampled, rows_in
from movekin.exporting.tracing.array import Array, Table
from movekin.exporting.tracing.functions import stand_in
from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.model.confidence import confidence_of, strangeness_of
from movekin.model.model import DECLINED, EMPTY, UNKNOWN, Model
from movekin.model.personal.person import Embedded, Personal
from movekin.model.screening import NAMED, screen
from movekin.vocabulary.sensor import Kind
from movekin.windowing.condition import Condition


class Outputs(NamedTuple):
    activity: Node  # its place among the answers
    confidence: Node
    probabilities: Node  # of the classes, given that it is one of them

    @classmethod
    def of(cls, *arrays: Array) -> "Outputs":
        """Adding 0 gives each a node of its own, with its elements in order."""
        return cls(*((array + 0).view.node for array in arrays))


@dataclass(frozen=True, eq=False)
class Program:
    samples: Node  # (1, rows, channels)
    features: Node
    outputs: Outputs
    description: dict[str, Any]  # for model.json, and for the metadata of ONNX

    @property
    def nodes(self) -> list[Node]:
        return ancestors([self.samples, *self.outputs])


def trace(personal: Personal, rate: float | None) -> Program:
    """`rate` is that of the rows, which hold every sensor. It is None where each row is a case."""
    model, recipe = personal.model, personal.model.recipe
    rejection = model.rejection and _with_tables(model.rejection)
    personal = replace(personal, model=replace(model, rejection=rejection, assigner=None))
    rows = rows_in(recipe.window, rate) if recipe.window and rate else 1
    samples = stand_in((1, rows, sum(len(sensor.channels) for sensor in recipe.sensors)))
    features, condition = recipe.describe(_signals(samples, recipe, rate))
    condition = np.where(np.isfinite(samples).all(axis=(1, 2)), condition, Condition.FAULTY)
    blank: Any = np.zeros(1)
    windows = personal.embed(Cases(*[blank] * 5, condition, *[blank] * 3, features))  # type: ignore[call-arg]
    outputs = Outputs.of(*_answers(personal, windows))
    merge_repeats(outputs)
    described: Array = features
    return Program(samples.view.node, described.view.node, outputs, _description(model, rate, rows))


def _answers(personal: Personal, windows: Embedded) -> tuple[Array, Array, Array]:
    """`Classifier.answers` for a window with no neighbours, with a number in place of the activity's name."""
    model = personal.model
    adaptation = replace(personal.unadapted, population=_with_tables(personal.unadapted.population))
    probabilities = adaptation(windows.points, windows.cold) @ personal.membership
    declined = screen(windows.condition, np.zeros(1, bool))
    declined[(declined == NAMED) & (windows.unknown > 0)] = DECLINED.index(UNKNOWN)
    activity = np.where(
        declined == NAMED,
        probabilities.argmax(axis=1),
        len(model.classes) + (declined == DECLINED.index(EMPTY)),
    )
    confidence = confidence_of(
        model.confidence, adaptation.route, probabilities.max(axis=1), strangeness_of(windows.unknown)
    )
    return activity, np.where(declined == NAMED, confidence, 0), probabilities


def _signals(samples: Array, recipe: FeatureSet, rate: float | None) -> dict[str, Array]:
    signals, used = {}, 0
    for sensor in recipe.sensors:
        own = samples[:, :, used : (used := used + len(sensor.channels))]
        if recipe.window and rate:
            own = resampled(own, rate, recipe.window, recipe.samples(sensor), sensor.kind == Kind.AXES)
        signals[sensor.name] = own
    return signals


def _with_tables(part: Any) -> Any:
    """The dataclass with arrays in which a window's own subclass can choose a row."""
    arrays = {name: value for name, value in vars(part).items() if isinstance(value, np.ndarray)}
    return replace(part, **{name: array.view(Table) for name, array in arrays.items()})


def _description(model: Model, rate: float | None, rows: int) -> dict[str, Any]:
    recipe = model.recipe
    columns = [(sensor, channel) for sensor in recipe.sensors for channel in sensor.channels]
    uses, several = Counter(channel for _, channel in columns), len(recipe.sensors) > 1
    names = [f"{s.name}_{c}" if uses[c] > 1 or (several and s.kind == Kind.AXES) else c for s, c in columns]
    return {
        "exported_by": f"movekin {__version__}",
        "classes": list(model.classes),
        "answers": [*model.classes, UNKNOWN, EMPTY],
        "channels": names,
        "units": [sensor.unit for sensor, _ in columns],
        "rate": rate,
        "window": recipe.window,
        "step": recipe.step,
        "rows": rows,
        "sensors": [
            {
                "name": s.name,
                "kind": s.kind,
                "channels": len(s.channels),
                "grid": s.grid,
                "gravity": s.gravity,
            }
            for s in recipe.sensors
        ],
    }
