"""What a model knows, and the sensors that it needs."""

from dataclasses import dataclass

import polars as pl

from movekin.model.model import Model
from movekin.notes import counted


@dataclass(frozen=True, eq=False, repr=False)
class ModelDescription:
    method: str
    people: int
    classes: tuple[str, ...]
    window: float | None  # seconds; None if each row is a case
    step: float | None
    sensors: pl.DataFrame  # sensor, kind, unit, gravity, hz, channels

    def __str__(self) -> str:
        cases = (
            f"Windows of {self.window:g} s, every {self.step:g} s." if self.window else "Each row is a case."
        )
        return (
            f"A model by the method {self.method}, from {counted(self.people, 'person', 'people')}. {cases}\n"
            f"It knows: {', '.join(self.classes)}."
        )

    def __repr__(self) -> str:
        return f"{self}\n{self.sensors!r}"


def inspect_model(model: Model) -> ModelDescription:
    recipe = model.recipe
    rows = [(s.name, str(s.kind), s.unit, s.gravity, s.rate, list(s.channels)) for s in recipe.sensors]
    sensors = pl.DataFrame(rows, ["sensor", "kind", "unit", "gravity", "hz", "channels"], orient="row")
    return ModelDescription(model.method, model.people, model.classes, recipe.window, recipe.step, sensors)
