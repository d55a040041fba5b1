"""`discover`: from recordings without labels to a model of the classes that people share."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from movekin.discovery.methods import check_options, find_clusters
from movekin.discovery.protocol import BACKGROUND, Clustering
from movekin.discovery.shared.centroid_assigner import CentroidAssigner
from movekin.errors import InputError
from movekin.evaluation.clusters import ClusterScores
from movekin.features import occupancy
from movekin.features.cases import Cases
from movekin.learners.discriminant import Discriminant
from movekin.model.model import DECLINED, Model
from movekin.model.screening import not_worn, screen
from movekin.model.storage.file import save
from movekin.model.training import LabelledStudy, Trainer
from movekin.notes import counted
from movekin.output_types import Output
from movekin.recordings.labels.file import OTHER
from movekin.recordings.study.study import open_study
from movekin.windowing.condition import Condition
from movekin.windowing.windowing import Windowing
from movekin.workflows.discovered import Cluster, Discovery, Example
from movekin.workflows.loading import Loaded
from movekin.workflows.log import keeping_warnings, log
from movekin.workflows.outputs import Place, check_outputs, inputs_of, write_table
from movekin.workflows.runner import Runner
from movekin.workflows.train import augmented, complete_model, load_study, split_options, study_name

EXAMPLES = 3


@keeping_warnings
def discover(
    study: Any,
    output: Place | None = None,
    *,
    k: int | None = None,
    method: str = "default",
    background: bool = True,
    assignments: Place | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Discovery:
    """Find k classes that people share, and a model that gives a new person the same ids.

    `study` is as for `train`, and `options` are those of reading. Without k, it is chosen. Labels, if the
    study has any, only score the result. With `background`, whatever belongs to no bout in continuous
    recordings is the class `other`.
    """
    check_options(method, k)
    learning, reading = split_options(options, seed, ["default"])
    if unused := learning.keys() - {"features", "seed"}:
        raise InputError(f"{min(unused)}= does not apply to discover, which trains no network. Leave it out.")
    opened = open_study(study, reading)
    inputs = inputs_of(opened)
    check_outputs({Output.MODEL: output, Output.ASSIGNMENTS: assignments}, inputs)
    with Runner(jobs, scheduler) as runner:
        loaded = load_study(opened, reading, learning.get("features", "default"), runner)
        answers, empty_loads = screened(loaded)
        usable = answers == ""
        cases = loaded.blind if usable.all() else loaded.blind[usable]
        people, person = np.unique_inverse(cases.person.astype(str))
        lag = lag_of(loaded.recipe)
        try:
            found = find_clusters(cases.features, person, cases.follows, k, method, seed, lag, background)
        except InputError as error:
            left_out = ", ".join(f"{count:,} {why}" for why, count in Counter(answers[~usable]).items())
            aside = f" ({left_out} windows take no cluster)" if left_out else ""
            raise InputError(f"{study_name(opened)}{aside}: {error}") from None
        answers[usable] = ids = np.where(
            found.clusters == BACKGROUND, OTHER, found.clusters.astype(str)
        ).astype(object)
        clustered = replace(cases, label=ids)
        labelled = augmented(
            LabelledStudy(loaded.recipe, clustered, clustered, loaded.signals, {}), seed, runner
        )
        trainer = Trainer.of(labelled, Discriminant(loaded.recipe.features), seed)
        model = complete_model(trainer, "default", loaded.times, runner)
    model = replace(
        _with_assigner(model, found),
        method=method,
        reading=opened.options.remembered(),
        empty_loads=np.maximum(model.empty_loads, empty_loads),
    )
    if len(people) == 1:
        log.warning(
            "There is only one person, %s, so nothing shows that others share these clusters.", *people
        )

    scores = _scores(found, cases)
    discovery = Discovery(
        model=model,
        clusters=tuple(
            _describe(cluster, found, cases, loaded, scores) for cluster in range(found.clusters.max() + 1)
        ),
        people=tuple(people.tolist()),
        assignments=_assignments(loaded, answers),
        declined=dict(Counter(answers[~usable | (answers == OTHER)])),
        worth=found.worth,
        coordinates=None if found.coordinates is None else _coordinates(people, found.coordinates),
        scores=scores,
        output=Path(output) if output else None,
        recordings=opened.recordings,
        inputs=inputs,
    )
    if output:
        save(model, output)
    if assignments:
        write_table(discovery.assignments, assignments, opened.options.timezone)
    return discovery


def lag_of(windowing: Windowing) -> int:
    """How many rows apart two windows must be so as not to overlap."""
    window, step = windowing.window, windowing.step
    return math.ceil(round(window / step, 6)) if window and step else 1


def screened(loaded: Loaded) -> tuple[np.ndarray, np.ndarray]:
    """Why each window takes no cluster, or "". Also the loads under which a seat or bed was found empty."""
    cases, recipe = loaded.blind, loaded.recipe
    sound = np.flatnonzero(cases.condition <= Condition.AT_REST)
    loads = occupancy.empty_loads(recipe, cases.features[sound[:: len(sound) // 5000 + 1]], occupied=False)
    declined = screen(occupancy.condition(recipe, cases, loads), not_worn(cases))
    return np.array([*DECLINED, ""], object)[declined], loads


def _with_assigner(model: Model, found: Clustering) -> Model:
    # The model's own adaptation does better on windows of movement, above all on a day of few activities.
    if found.assigner is None or (isinstance(found.assigner, CentroidAssigner) and model.recipe.window):
        return model
    subclasses = np.argsort(
        [int(cluster) for cluster in model.recogniser.names]
    )  # they are in the order of text
    return replace(model, assigner=found.assigner.renamed(subclasses))


def _scores(found: Clustering, cases: Cases) -> ClusterScores | None:
    labelled = cases.label != ""
    if len(set(cases.label[labelled])) < 2:
        return None
    if not labelled.all():
        log.info("The scores leave out %s without a label.", counted(int(np.sum(~labelled)), "window"))
    clusters = np.where(found.clusters == BACKGROUND, found.clusters.max() + 1, found.clusters)
    return ClusterScores.of(clusters[labelled], cases.label[labelled], cases.person[labelled])


def _describe(
    cluster: int, found: Clustering, cases: Cases, loaded: Loaded, scores: ClusterScores | None
) -> Cluster:
    members = found.clusters == cluster
    points = found.embedded[members]
    by_typicality = np.flatnonzero(members)[
        np.argsort(np.square(points - points.mean(0)).sum(1), kind="stable")
    ]
    _, firsts = np.unique(cases.person[by_typicality].astype(str), return_index=True)
    examples = []
    for row in by_typicality[np.sort(firsts)[:EXAMPLES]]:
        person, recording, start = cases.person[row], cases.recording[row], float(cases.start[row])
        examples.append(
            Example(person, recording, start, loaded.accounts[person, recording].clock.say(start))
        )
    return Cluster(
        name=str(cluster),
        share=float(members.sum() / np.sum(found.clusters != BACKGROUND)),
        windows=dict(Counter(cases.person[members])),
        examples=tuple(examples),
        features=cases.features.mean(0, np.float64, where=members[:, None]).astype(np.float32),
        label=scores.naming.get(cluster) if scores else None,
    )


def _assignments(loaded: Loaded, answers: np.ndarray) -> pl.DataFrame:
    cases, tables = loaded.blind, []
    for (person, recording), rows in cases.by_recording():
        clock = loaded.accounts[person, recording].clock
        times = {"start": clock.show(cases.start[rows]), "end": clock.show(cases.end[rows])}
        tables.append(
            pl.DataFrame(
                {"person": person, "recording": recording, **times, "cluster": answers[rows].tolist()}
            )
        )
    return pl.concat(tables, how="vertical_relaxed")


def _coordinates(people: np.ndarray, coordinates: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(
        {"person": people, **{f"atom {at}": column for at, column in enumerate(coordinates.T)}}
    )
