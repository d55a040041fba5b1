"""Charts of an evaluation: scores, people, confusions and the embedding."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from movekin.report.charts import (
    BLUE,
    FAINT,
    HEAT,
    INK,
    MUTED,
    Chart,
    Json,
    chart,
    domains,
    hovering,
    keyed_chart,
    literal,
    named_axis,
    on_axes,
    rounded,
    short,
    titled,
)
from movekin.report.tables import naturally, percent

if TYPE_CHECKING:
    from movekin.evaluation.maps import Map
    from movekin.evaluation.scores import Result

GOLDEN = 0.618034  # its multiples spread evenly, however many there are
MOST_NAMED = 60  # people along an axis
MOST_CELLS = 48  # along a side, with names and numbers
MOST_DOTS = 4000  # in a panel
SETTING_MARKS: tuple[Json, ...] = (
    {"symbol": "circle-open", "color": MUTED, "line": {"width": 1.5}},
    {"symbol": "circle", "color": BLUE},
    {"symbol": "diamond-open", "color": INK, "line": {"width": 1.5}},
)
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross")


def accuracy_chart(results: Sequence["Result"]) -> Chart:
    """A row for each method, under each setting: a dot for each person, and the mean with its interval."""
    names: list[str] = []
    dots, notes, rows = [], [], []
    for setting in dict.fromkeys(result.setting for result in results):
        notes.append(
            {"text": f"<b>{setting}</b>", "y": len(names) + 0.15, "x": 0, "xanchor": "right", "xshift": -5}
        )
        names.append("")
        for result in (result for result in results if result.setting == setting):
            rows.append((len(names), result))
            dots.append(_people_dots(result, len(names)))
            notes.append(
                {"text": _score_text(result), "y": len(names), "x": 1, "xanchor": "left", "xshift": 8}
            )
            names.append(result.name)
    mean, low, high = 100 * np.array([(result.accuracy, *result.interval) for _, result in rows]).T
    means = {
        "x": mean,
        "y": [row for row, _ in rows],
        "error_x": {"array": high - mean, "arrayminus": mean - low, "color": INK, "width": 5},
        "mode": "markers",
        "marker": {"color": INK, "size": 11, "symbol": "diamond"},
        "hoverinfo": "skip",
    }
    worst = min(low.min(), *(dot["x"].min() for dot in dots))
    left = max(90, *(8 * len(result.setting) for result in results))  # notes do not widen the margins
    right = max(10 + 6.3 * len(_score_text(result)) for result in results)
    return chart(
        [*dots, means],
        70 + 34 * len(names),
        xaxis=_accuracy_axis(worst),
        yaxis=named_axis(names, from_top=True),
        annotations=[note | {"yref": "y"} for note in notes],
        margin={"l": left, "r": right, "t": 10},
        showlegend=False,
    )


def _people_dots(result: "Result", row: int) -> Json:
    people = len(result.people)
    return {
        "x": np.round(100 * np.array(list(result.people.values())), 1),
        "y": np.round(row + 0.6 * ((np.arange(people) * GOLDEN + 0.5) % 1 - 0.5), 2),
        "text": [literal(person) for person in result.people],
        "mode": "markers",
        "marker": {"color": BLUE, "opacity": 0.4, "size": 8 if people <= MOST_NAMED else 4},
        **hovering("%{text}: %{x:.1f}%"),
    }


def _score_text(result: "Result") -> str:
    text = f"<b>{percent(result.accuracy)}</b> ({'–'.join(map(percent, result.interval))})"  # noqa: RUF001
    if test := result.comparison:
        chance = "p &lt; 0.001" if test.p_value < 0.001 else f"p = {test.p_value:.2g}"
        text += f"   {100 * test.difference:+.1f} over {short(test.against)}, {chance}"
    return text


def _accuracy_axis(worst: float) -> Json:
    least = min(worst // 5 * 5, 90)
    return titled("accuracy (%)") | {"range": [least - (100 - least) / 50, 100 + (100 - least) / 50]}


def people_chart(results: Sequence["Result"]) -> Chart:
    """One method's settings for each person, from the person with the worst first setting."""
    people = sorted(results[0].people, key=results[0].people.__getitem__)
    scores = np.round(
        [[100 * result.people.get(person, np.nan) for person in people] for result in results], 1
    )
    few = len(people) <= MOST_NAMED
    spans = np.column_stack([np.nanmin(scores, 0), np.nanmax(scores, 0), np.full(len(people), np.nan)])
    data = [
        {
            "x": np.repeat(np.arange(len(people)), 3),
            "y": spans.ravel(),
            "mode": "lines",
            "line": {"color": FAINT, "width": 1.5 if few else 0.5},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    data += [
        {
            "y": own,
            "name": result.setting,
            "text": [literal(person) for person in people],
            "mode": "markers",
            "marker": mark | {"size": 9 if few else 4},
            **hovering(f"%{{text}}, {result.setting}: %{{y:.1f}}%"),
        }
        for result, own, mark in zip(results, scores, SETTING_MARKS, strict=False)
    ]
    return chart(
        data,
        360,
        xaxis=(named_axis(people) if few else {"showticklabels": False, "showgrid": False})
        | titled("person"),
        yaxis=_accuracy_axis(np.nanmin(scores)),
    )


def confusion_chart(result: "Result") -> Chart:
    labels = sorted(result.labels, key=naturally)
    order = [result.labels.index(label) for label in labels]
    counts = np.array(result.confusion)[np.ix_(order, order)]
    true = np.flatnonzero(counts.sum(axis=1))
    shares = 100 * np.array(result.confusion_shares)[np.ix_(order, order)][true]
    cell = np.clip(560 // len(counts), 21, 52)
    legible = len(counts) <= MOST_CELLS
    square = {"constrain": "domain", "showline": True, "mirror": True, "showticklabels": legible}
    return chart(
        [
            {
                "type": "heatmap",
                "z": shares.round(1),
                "customdata": counts[true],
                "text": np.where(shares >= 0.5, np.char.mod("%.0f", shares), ""),
                "texttemplate": "%{text}" if legible else "",
                "textfont": {"size": 13 if cell > 30 else 10},
                "colorscale": HEAT,
                "zmin": 0,
                "zmax": 100,
                "showscale": not legible,
                **hovering("%{y}, recognised as %{x}<br>%{z:.1f}% (%{customdata:,} windows in all)"),
            }
        ],
        min(cell * len(true), 900) + 80 + 5 * min(max(map(len, labels)), 32),
        xaxis=named_axis(labels) | titled("recognised as") | square | {"tickangle": -45},
        yaxis=named_axis([labels[row] for row in true], from_top=True)
        | titled("labelled")
        | square
        | {"scaleanchor": "x"},
    )


def map_chart(embedding: "Map", colours: dict[str, str]) -> Chart:
    """The same windows before and after adaptation, side by side on one scale."""
    shown = np.random.default_rng(0).permutation(np.flatnonzero(embedding.label != ""))[:MOST_DOTS]
    label, person = embedding.label[shown], embedding.person[shown]
    panels = rounded(np.array([embedding.before[shown], embedding.after[shown]]))
    data = [
        {
            "x": points[rows, 0],
            "y": points[rows, 1],
            "name": short(name),
            "text": [literal(each) for each in person[rows]],
            "legendgroup": str(number),
            "showlegend": panel == 0,
            "mode": "markers",
            "marker": {"color": colour, "symbol": SYMBOLS[number // 7 % 5], "size": 5, "opacity": 0.8},
            **hovering(f"{literal(name)}<br>%{{text}}"),
            **on_axes(panel, panel),
        }
        for panel, points in enumerate(panels)
        for number, (name, colour) in enumerate(colours.items())
        if (rows := label == name).any()
    ]
    # A few wild windows must not squeeze the rest into a corner.
    low, high = np.percentile(panels, [0.2, 99.8], axis=(0, 1))
    across, up = np.column_stack([low - (high - low) / 15, high + (high - low) / 15])
    frame = {
        "showticklabels": False,
        "showgrid": False,
        "showline": True,
        "mirror": True,
        "fixedrange": False,
    }
    left, right = domains([1, 1], 0.04)
    return keyed_chart(
        data,
        440,
        zoomable=True,
        annotations=[
            {"text": title, "x": np.mean(side), "xanchor": "center", "y": 1, "yanchor": "bottom"}
            for title, side in [("before adaptation", left), ("after adaptation", right)]
        ],
        margin={"l": 4, "b": 10},
        xaxis=frame | {"domain": left, "range": across},
        yaxis=frame | {"range": up},
        xaxis2=frame | {"domain": right, "range": across, "matches": "x"},
        yaxis2=frame | {"anchor": "x2", "range": up, "matches": "y"},
    )
