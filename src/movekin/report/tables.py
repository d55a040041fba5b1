"""Scores as rows of text, for a page or a terminal."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from movekin.evaluation.agreement import Agreement
    from movekin.evaluation.over_time import ClassTime, TimeScores
    from movekin.evaluation.repetitions import CountScores
    from movekin.evaluation.scores import ClassScore, Result, Run

AGREEMENT = (
    "Bias is a person's recognised less labelled time, as a mean over people. 95% of people are expected\n"
    "within the limits of agreement. ICC(2,1) means little if everyone did a class for as long."
)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1  # how many columns hold names, which stay in view; the rest hold numbers


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def naturally(name: str) -> str:
    """A key that sorts p2 before p10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def score_table(results: Sequence["Result"]) -> Table:
    return _table([_scores(result) for result in results], len(_names(results[0])) if results else 0)


def _table(rows: list[dict[str, str]], left: int) -> Table:
    header = list(dict.fromkeys(name for row in rows for name in row))
    return Table(header, [[row.get(name, "") for name in header] for row in rows], left)


def _names(run: "Run") -> dict[str, str]:
    return {"method": run.method, **({"variant": run.variant} if run.variant else {}), "setting": run.setting}


def _scores(result: "Result") -> dict[str, str]:
    row = _names(result) | {
        "accuracy": percent(result.accuracy),
        "95% interval": " to ".join(map(percent, result.interval)),
        "macro F1": percent(result.macro_f1),
        "kappa": f"{result.kappa:.3f}",
        "worst person": f"{result.worst_person}: {percent(result.people[result.worst_person])}",
    }
    if result.calibration_error is not None:
        row["calibration error"] = percent(result.calibration_error)
    if result.declined is not None:
        row["declined"] = percent(result.declined)
    if test := result.comparison:
        row[f"gain over {test.against}"] = f"{100 * test.difference:+.1f}"
        row["its 95% interval"] = _span([100 * end for end in test.interval], "+.1f")
        row["p, one-tailed"] = f"{test.p_value:.2g}"
        row["effect size d"] = "" if test.effect_size is None else f"{test.effect_size:.2f}"
    return row


def time_table(scores: Sequence["TimeScores"]) -> Table:
    rows = [
        _names(each)
        | {
            "people": f"{len(each.people):,}",
            "time right": percent(each.time_right),
            "macro F1": percent(each.macro_f1),
            "bout F1": percent(each.bout_f1),
            "edge error, s": _number(each.edge_error, ".2f"),
        }
        for each in scores
    ]
    return _table(rows, len(_names(scores[0])))


def count_table(scores: Sequence["CountScores"]) -> Table:
    rows = [
        _names(each)
        | {
            "sets": f"{each.sets:,}",
            "found": percent(each.found),
            "and within one": percent(each.within_one),
            "mean error": _number(each.mean_error, ".2f"),
            **(_agreement(each.agreement) if each.agreement else {}),
        }
        for each in scores
    ]
    return _table(rows, len(_names(scores[0])))


def class_table(results: Sequence["Result"]) -> Table:
    rows = [
        {
            "class": score.name,
            "setting": result.setting,
            "most confused with": f"{score.confused_with} ({score.confused_share:.1%})"
            if score.confused_with
            else "",
            **_class_scores(score, unit_of(result)),
        }
        for result in results
        for score in result.classes
    ]
    return _table(sorted(rows, key=lambda row: naturally(row["class"])), left=3)


def class_time_table(scores: "TimeScores") -> Table:
    classes = sorted(scores.classes, key=lambda score: naturally(score.name))
    return _table([{"class": score.name, **_class_scores(score, "min")} for score in classes], left=1)


def unit_of(scores: "Result | TimeScores") -> str:
    """Of its amounts. Without a clock, they are rows."""
    return "rows" if getattr(scores.classes[0], "bias_minutes", 0) is None else "min"


def _class_scores(score: "ClassScore | ClassTime", unit: str) -> dict[str, str]:
    shares = {"recall": score.recall, "precision": score.precision, "specificity": score.specificity}
    shown = {name: "" if share is None else percent(share) for name, share in shares.items()}
    return shown | _agreement(score.agreement, f", {unit}")


def _agreement(agreement: "Agreement", unit: str = "") -> dict[str, str]:
    interval = f" ({_span(agreement.icc_interval, '.2f')})" if agreement.icc_interval else ""
    return {
        f"bias{unit}": _number(agreement.bias, "+.2f"),
        "limits of agreement": _span(agreement.limits or (), "+.2f"),
        "ICC(2,1)": _number(agreement.icc, ".2f") + interval,
    }


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form.replace(".", "z."))  # z: never -0.00


def _span(ends: Sequence[float], form: str) -> str:
    return " to ".join(_number(end, form) for end in ends)
