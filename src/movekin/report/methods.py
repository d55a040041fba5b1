"""The paragraph that a paper's methods section needs: what was evaluated, how, and with what."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from movekin.notes import counted
from movekin.report.tables import percent
from movekin.vocabulary.sensor import Kind, Sensor

if TYPE_CHECKING:
    from movekin.workflows.evaluating.result import Evaluation, Protocol

DESCRIPTIONS = {
    "default": "shrinkage linear discriminant analysis, combined with a multilayer perceptron where that "
    "improved accuracy on held-out training people",
    "knn": "k-nearest neighbours",
    "siamese": "a Siamese network",
    "triplet": "a triplet network",
    "matching": "a matching network",
    "prototypical": "a prototypical network",
}


def held_out(protocol: "Protocol") -> str:
    return "one at a time" if protocol.folds == protocol.people else f"in {counted(protocol.folds, 'group')}"


def who_was_scored(protocol: "Protocol") -> str:
    people = counted(protocol.people, "person", "people")
    return f"{people}, by a fixed model" if protocol.model else f"{people}, held out {held_out(protocol)}"


def first_windows(protocol: "Protocol") -> str:
    windows = "labelled window" if protocol.shots == 1 else f"{protocol.shots} labelled windows"
    return f"the person's first {windows} of each activity"


def methods_paragraph(evaluation: "Evaluation") -> str:
    protocol, results = evaluation.protocol, evaluation.results
    program, *libraries = (f"{name} {version}" for name, version in protocol.versions.items())
    settings = ["cold (subject-independent: each window judged alone)"]
    if any(result.setting == "adapted" for result in results):
        settings.append("adapted (unsupervised adaptation to the person's unlabelled windows, in no order)")
    if protocol.shots:
        settings.append(
            f"taught (few-shot: also given {first_windows(protocol)}; windows that overlapped those were "
            "not scored)"
        )
    cutting = (
        f"Recordings were cut, without regard to labels, into {protocol.window:g} s windows every "
        f"{protocol.step:g} s, and each window took the label that covered most of it"
        if protocol.window
        else "Each row was one window"
    )
    unscored = {
        "had no label": protocol.unlabelled,
        "were duplicated in another person's data": protocol.copied,
    }
    unscored["were of people who were only trained on"] = protocol.training_only
    left_out = [f"{count:,} that {reason}" for reason, count in unscored.items() if count]
    sentences = [
        f"Activities were recognised with {program} ({', '.join(libraries)}; seed {protocol.seed}) from "
        f"{_joined([_sensor(sensor) for sensor in evaluation.recipe.sensors])}.",
        f"{cutting}.",
        f"Of {protocol.windows:,} windows, {_joined(left_out)} were not scored."
        if left_out
        else f"All {protocol.windows:,} windows had a label.",
        *(_fixed_model(protocol) if protocol.model else _cross_validation(protocol)),
        f"The {'settings were' if settings[1:] else 'setting was'} {_joined(settings)}.",
        "Accuracy was scored per window, with no smoothing and no rejection of unknown movement, and is "
        "given as the mean over people with a 95% Student's t interval.",
        "Each person's recognised and labelled time in each class were compared by Bland-Altman bias and 95% "
        "limits of agreement, and by ICC(2,1): two-way random effects, absolute agreement, single measure.",
    ]
    if baselines := {result.comparison.against for result in results if result.comparison}:
        sentences.append(
            f"{'Variants' if protocol.variants else 'Methods'} were compared with “{baselines.pop()}” by "
            "paired, one-tailed t-tests over people, "
            "without correction for multiple comparisons."
        )
    for name in dict.fromkeys(result.name for result in results):
        scores = [
            f"{percent(result.accuracy)}% {result.setting} ({' to '.join(map(percent, result.interval))})"
            for result in results
            if result.name == name
        ]
        sentences.append(f"The accuracy of “{name}” was {_joined(scores)}.")
    return " ".join([*sentences, *_with_defaults(evaluation)])


def _with_defaults(evaluation: "Evaluation") -> list[str]:
    """What `predict` gives: by window, over time, and in repetitions."""
    sentences = [
        f"With rejection of unknown movement, counted as wrong, the accuracy of “{each.name}” was "
        f"{percent(each.accuracy)}% ({' to '.join(map(percent, each.interval))})."
        for each in evaluation.defaults
    ]
    if over_time := [each for each in evaluation.continuous if each.setting == "all defaults"]:
        people = counted(len(over_time[0].people), "person", "people")
        sentences.append(
            f"The continuous recordings of {people} ({over_time[0].minutes:,.0f} labelled minutes) were also "
            "pooled and scored over time, after any adaptation, rejection, and smoothing by a hidden Markov "
            "model. A bout counted as found at an intersection over union above 0.5."
        )
    for each in over_time:
        scores = [f"a macro F1 of {percent(each.macro_f1)}%", f"a bout F1 of {percent(each.bout_f1)}%"]
        scores += [] if each.edge_error is None else [f"a median edge error of {each.edge_error:.2f} s"]
        sentences.append(
            f"“{each.name}” was right for {percent(each.time_right)}% of the time, with {_joined(scores)}."
        )
    for counts in evaluation.repetitions:
        error = (
            ""
            if counts.mean_error is None
            else f", and counted those with a mean absolute error of {counts.mean_error:.2f} repetitions"
        )
        sentences.append(
            f"“{counts.name}” found {percent(counts.found)}% of {counts.sets:,} labelled sets{error}."
        )
    return sentences


def _cross_validation(protocol: "Protocol") -> list[str]:
    methods = [f"“{name}”, {_method(protocol, name)}" for name in protocol.learners]
    sentences = [
        f"The {'methods were' if methods[1:] else 'method was'} {_joined(methods)}.",
        f"The {protocol.people:,} people were held out {held_out(protocol)}, and played no part in training "
        "the model that judged them.",
    ]
    if variants := [f"“{name}”" for name in protocol.variants]:
        sentences.append(
            f"That describes the first of {len(variants)} variants, which were scored on the same people and "
            f"folds: {_joined(variants)}."
        )
    return sentences


def _method(protocol: "Protocol", name: str) -> str:
    settings = protocol.learners[name]
    if name in protocol.estimators:
        return f"{settings} on {protocol.estimators[name]}"
    if description := DESCRIPTIONS.get(protocol.builtin[name]):
        return f"{description} ({settings.partition('(')[2][:-1]})"
    return f"movekin's {settings}"


def _fixed_model(protocol: "Protocol") -> list[str]:
    name = PurePath(protocol.model or "").name
    seen = f"{len(protocol.seen):,} of them" if protocol.seen else "None of them"
    return [
        f"A fixed model ({name}) was validated on {counted(protocol.people, 'person', 'people')}.",
        f"{seen} had an id that the model lists among those whom it was trained on or taught.",
    ]


def _sensor(sensor: Sensor) -> str:
    if sensor.kind == Kind.FEATURES:
        return f"{len(sensor.channels):,} ready-made features"
    if sensor.grid:
        form = "a grid of {} by {}".format(*sensor.grid)
    else:
        form = "three axes" if sensor.kind == Kind.AXES else counted(len(sensor.channels), "channel")
    rate = f", resampled to {sensor.rate:g} Hz" if sensor.rate else ""
    return f"the sensor “{sensor.name}” ({form}{rate})"


def _joined(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else items[0]
