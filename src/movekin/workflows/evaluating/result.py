"""What `evaluate` returns, and writes as JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import polars as pl

from movekin import __version__
from movekin.atomic import Place, replacing
from movekin.evaluation.answering import ADAPTED, COLD, DEFAULTS, SMOOTHED, SOME, STREAM, TAUGHT
from movekin.evaluation.maps import Map
from movekin.evaluation.over_time import TimeScores
from movekin.evaluation.repetitions import CountScores
from movekin.evaluation.scores import Result, Run
from movekin.evaluation.tally import Reference, Tally, compared
from movekin.features.feature_set import FeatureSet

IN_JSON = ("results", "realistic", "continuous", "over_time", "defaults", "repetitions", "protocol")


@dataclass(frozen=True)
class Protocol:
    """What a methods section needs to say. Where variants are compared, the counts are of the first."""

    people: int
    folds: int  # 0 for a fixed model
    shots: int
    seed: int
    window: float | None
    step: float | None
    sensors: list[str]
    learners: dict[str, str]  # each method's settings
    windows: int
    unlabelled: int  # windows that were adapted to, and could not be scored
    copied: int  # windows left unscored, since another person has the same signal
    training_only: int  # labelled windows of people who were never held out
    versions: dict[str, str]
    held_out: list[tuple[str, ...]] = field(default_factory=list)  # the people of each fold
    variants: list[str] = field(default_factory=list)  # what differs in each, if several are compared
    builtin: dict[str, str] = field(default_factory=dict)  # which of movekin's methods each name stands for
    estimators: dict[str, str] = field(default_factory=dict)  # what each method of the user's was given
    model: str | None = None  # a fixed model's file, or "in memory"
    seen: list[str] = field(default_factory=list)  # people whom that model was trained on or taught

    @classmethod
    def of(cls, recipe: FeatureSet, reference: Reference, libraries: Iterable[str] = (), **rest: Any) -> Self:
        labelled = reference.windows.label != ""
        return cls(
            people=len(reference.people),
            window=recipe.window,
            step=recipe.step,
            sensors=[sensor.name for sensor in recipe.sensors],
            windows=len(labelled),
            unlabelled=int(np.sum(~labelled)),
            copied=int(reference.copied.sum()),
            training_only=int(np.sum(labelled & ~reference.copied & ~reference.scored)),
            versions={"movekin": __version__}
            | {name: version(name) for name in ("numpy", "scipy", "polars", *libraries)},
            **rest,
        )


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    results: list[Result]  # cold, adapted and taught: per window, unsmoothed, and with `unknown` off
    realistic: list[Result]  # for a person who did only some of the classes, and from the past only
    continuous: list[TimeScores]  # on the clock, of the recordings in which one activity follows another
    over_time: list[Result]  # on continuous recordings, with and without smoothing
    defaults: list[Result]  # with `unknown` on: for a fixed model, or if calibration was asked for
    repetitions: list[CountScores]  # where the labels give counts
    protocol: Protocol
    windows: pl.DataFrame  # every window, with its label and a column of answers for each "method setting"
    maps: dict[str, Map]  # by `Result.name`
    recipe: FeatureSet  # of the first variant
    classes: tuple[str, ...]  # as `train` would learn them
    inputs: tuple[Path, ...]
    warnings: tuple[str, ...] = ()  # as they were logged

    @classmethod
    def of(
        cls,
        tallies: Sequence[Tally],
        protocol: Protocol,
        recipe: FeatureSet,
        classes: tuple[str, ...],
        inputs: tuple[Path, ...],
    ) -> Self:
        def scores(results: Callable[[Tally], list[Result]]) -> list[Result]:
            return compared([result for tally in tallies for result in results(tally)])

        names = list(protocol.learners)
        smoothing = [name + suffix for name in (COLD, ADAPTED) for suffix in ("", SMOOTHED)]
        return cls(
            results=scores(
                lambda tally: sorted(
                    tally.results([COLD, ADAPTED]) + tally.results([TAUGHT], ~tally.reference.shown),
                    key=lambda result: names.index(result.method),
                )
            ),
            realistic=scores(lambda tally: tally.results([COLD + SOME, ADAPTED + SOME, STREAM])),
            continuous=[each for tally in tallies for each in tally.over_time()],
            over_time=scores(lambda tally: tally.results(smoothing, tally.reference.continuous)),
            defaults=scores(lambda tally: tally.results([DEFAULTS], tally.calibrated)),
            repetitions=[each for tally in tallies for each in tally.repetitions()],
            protocol=protocol,
            windows=pl.concat([tally.table() for tally in tallies], how="diagonal"),
            maps={
                Run(method, ADAPTED, variant=tally.variant).name: Map.flat(answers.maps)
                for tally in tallies
                for method, answers in tally.answers.items()
                if answers.maps
            },
            recipe=recipe,
            classes=classes,
            inputs=inputs,
        )

    @property
    def table(self) -> pl.DataFrame:
        names = ["method", *["variant"] * bool(self.protocol.variants), "setting"]
        names += ["accuracy", "macro_f1", "kappa", "worst_person"]
        return pl.DataFrame([{name: getattr(result, name) for name in names} for result in self.results])

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def write_json(evaluation: Evaluation, path: Place) -> None:
    parts = {name: getattr(evaluation, name) for name in IN_JSON}
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(parts)) + b"\n")
