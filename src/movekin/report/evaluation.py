"""The report of `evaluate`."""

from typing import TYPE_CHECKING

from movekin.report.agreement_chart import MOST_PANELS, agreement_chart
from movekin.report.charts import pages
from movekin.report.colours import class_colours
from movekin.report.document import Report, Section
from movekin.report.methods import first_windows, methods_paragraph, who_was_scored
from movekin.report.score_charts import accuracy_chart, confusion_chart, map_chart, people_chart
from movekin.report.tables import (
    AGREEMENT,
    class_table,
    class_time_table,
    count_table,
    naturally,
    score_table,
    time_table,
    unit_of,
)

if TYPE_CHECKING:
    from movekin.evaluation.over_time import TimeScores
    from movekin.evaluation.repetitions import CountScores
    from movekin.evaluation.scores import Result
    from movekin.workflows.evaluating.result import Evaluation, Protocol


def evaluation_page(evaluation: "Evaluation") -> Report:
    results, protocol = evaluation.results, evaluation.protocol
    labels = sorted(score.name for score in results[0].classes)
    colours = class_colours(
        [*evaluation.classes, *(name for name in labels if name not in evaluation.classes)]
    )
    by_method = {r.name: [each for each in results if each.name == r.name] for r in results}
    sections = [
        _scores("Accuracy" if protocol.seen else "Accuracy in new people", _legend(protocol), results),
        Section(
            "Each person",
            "People are in the order of their cold accuracy.",
            [(name, people_chart(own)) for name, own in by_method.items()],
        ),
        Section(
            "Confusion",
            "Percent of each label's windows, as a mean over the people who did it. The diagonal is recall.",
            [(f"{result.name}, {result.setting}", confusion_chart(result)) for result in results],
            folded={
                f"Each class: {name}": class_table(
                    [*own, *(r for r in evaluation.defaults if r.name == name)]
                )
                for name, own in by_method.items()
            },
        ),
        _agreement(evaluation),
        Section(
            "The embedding",
            "A sample of these people's windows, coloured by label, in a plane that separates the "
            "classes. Classes that overlap here may lie apart in other directions. After adaptation, "
            "each window is moved by as much as its person was found to differ from the others.",
            [
                (name, map_chart(embedding, colours))
                for name, embedding in evaluation.maps.items()
                if any(embedding.label)
            ],
        ),
    ]
    sections = [section for section in sections if section.charts]  # there may be no embedding to draw
    text = (
        "Some classes: a third of each person's classes, drawn at random, are left out of their day. Stream: "
        "each window is judged from the past only, in the order of the recordings."
    )
    sections.insert(1, Section("Label shift and streaming", text, tables=[score_table(evaluation.realistic)]))
    if evaluation.continuous:
        text = (
            "Continuous recordings against the labels on the clock, in percent, with their people pooled. "
            "'All defaults' is what predict gives. A bout is found if one of its class overlaps it by more "
            "than half of their union. Where there is a class for rest, unknown counts as rest, whose bouts "
            "do not count."
        )
        sections.insert(0, Section("Over time", text, tables=[time_table(evaluation.continuous)]))
    if evaluation.repetitions:
        sections.insert(1, _repetitions(evaluation.repetitions))
    if evaluation.over_time:
        text = "On continuous recordings alone: smoothing within a file of one activity would leak its label."
        sections.append(_scores("Smoothing", text, evaluation.over_time))
    if evaluation.defaults:
        text = "As predict answers by default. A window that is declined counts as wrong."
        sections.append(Section("With unknown on", text, tables=[score_table(evaluation.defaults)]))
    methods = Section(
        "Methods", "", quotation=methods_paragraph(evaluation), hint="Click the paragraph to select it."
    )
    summary = f"{who_was_scored(protocol)}; {len(labels)} classes; {results[0].windows:,} windows scored."
    return Report("Evaluation", summary, [*sections, methods], evaluation.inputs, evaluation.warnings)


def _agreement(evaluation: "Evaluation") -> Section:
    """What comes nearest to `predict` is first."""
    on_the_clock = {
        f"{scores.name}, {scores.setting}, on the clock": scores
        for scores in {each.name: each for each in evaluation.continuous}.values()
    }
    by_window = {f"{each.name}, {each.setting}": each for each in evaluation.defaults + evaluation.results}
    every: dict[str, Result | TimeScores] = {**on_the_clock, **by_window}
    charts = []
    for name, scores in every.items():
        agreements = {score.name: score.agreement for score in scores.classes}
        classes = sorted(agreements, key=naturally)
        for page in (parts := pages(len(classes), MOST_PANELS)):
            chart = agreement_chart(
                {c: agreements[c] for c in classes[page]}, list(scores.people), unit_of(scores)
            )
            charts.append((f"{name}, from {classes[page][0]}" if parts[1:] else name, chart))
    return Section(
        "Agreement",
        "Bland-Altman plots of the time in each class. Each dot is a person, the solid line is the bias, and "
        f"the dashed lines are its limits. {' '.join(AGREEMENT.split())}",
        charts,
        folded={f"Each class: {name}": class_time_table(scores) for name, scores in on_the_clock.items()},
        hint="The scores by window are in the tables under Confusion.",
    )


def _repetitions(scores: list["CountScores"]) -> Section:
    return Section(
        "Repetitions",
        "The labelled sets of all people, against what predict --count gives. A set is found as a bout is. "
        "Error and agreement are over the sets that were found, and each dot is one of those.",
        [
            (each.name, agreement_chart({"": each.agreement}, each.matched, "repetitions"))
            for each in scores
            if each.agreement
        ],
        [count_table(scores)],
    )


def _scores(title: str, text: str, results: list["Result"]) -> Section:
    return Section(title, text, [("", accuracy_chart(results))], [score_table(results)])


def _legend(protocol: "Protocol") -> str:
    text = (
        "Each dot is a person, and the diamond is their mean, with its 95% interval. Cold: each window is "
        "judged alone. Adapted: the model also has the person's unlabelled windows."
    )
    if protocol.shots:
        text += f" Taught: it also has {first_windows(protocol)}."
    compared = len(protocol.learners) > 1 or bool(protocol.variants)
    return text + " p is from a paired, one-tailed t-test over people, of whether it does better." * compared
