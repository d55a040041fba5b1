"""The report of `discover`."""

from typing import TYPE_CHECKING

import numpy as np

from movekin.notes import counted
from movekin.report.amount_charts import stacked_charts
from movekin.report.cluster_charts import MOST_WORTH, portraits, side_by_side, worth_chart
from movekin.report.colours import class_colours
from movekin.report.document import Card, Naming, Report, Section
from movekin.report.tables import Table, percent

if TYPE_CHECKING:
    from movekin.workflows.discovered import Cluster, Discovery

LEAST_SHARE = 0.05  # of a cluster, for a label to be named beside it


def discovery_page(found: "Discovery") -> Report:
    colours = class_colours(found.model.recogniser.names)
    colours = {cluster.name: colours[cluster.name] for cluster in found.clusters}
    sections = [_naming(found, colours)]
    if charts := side_by_side(found, colours):
        sections.append(Section("Side by side", _legend(found), charts))
    sections.append(_people(found, colours))
    if found.worth:
        text = (
            f"{len(found.clusters)} were chosen, as further clusters are worth little. "
            f"-k sets another number. Bars are cut off at {MOST_WORTH}."
        )
        sections.append(
            Section("How many clusters", text, [("", worth_chart(found.worth, len(found.clusters)))])
        )
    if found.scores:
        ari, nmi, accuracy = found.scores.means()
        text = (
            "The labels played no part. These are means over people. ARI and NMI ask whether a person's "
            "clusters part their activities; accuracy, also whether a cluster means the same for everyone."
        )
        table = Table(
            ["ARI", "NMI", "accuracy (%)"], [[f"{ari:.3f}", f"{nmi:.3f}", percent(accuracy)]], left=0
        )
        sections.append(Section("Against the study's labels", text, tables=[table]))
    windows = len(found.assignments) - sum(found.declined.values())
    summary = (
        f"{len(found.clusters)} clusters in {counted(windows, 'window')} of "
        f"{counted(len(found.people), 'person', 'people')} (method: {found.model.method})."
    )
    if found.declined:
        summary += (
            f" In no cluster: {', '.join(f'{count:,} {why}' for why, count in found.declined.items())}."
        )
    return Report("Discovered clusters", summary, sections, found.inputs, found.warnings)


def _naming(found: "Discovery", colours: dict[str, str]) -> Section:
    cards = [
        Card(cluster.name, colours[cluster.name], _facts(found, cluster), portraits(found, cluster))
        for cluster in found.clusters
    ]
    return Section(
        "The clusters",
        _legend(found) if cards[0].charts else "Features have no picture.",
        naming=Naming(cards, found.name_command, " ".join(f"{name}=NAME" for name in colours)),
        hint="Type the names, then click the command under them to select it. Clusters that get one name "
        "become one class.",
    )


def _legend(found: "Discovery") -> str:
    text = "Each cluster's most typical windows, each of another person."
    if any(sensor.grid for sensor in found.model.recipe.sensors):
        text += " The mean map is centred and smoothed. Darker is more, on each map's own compressed scale."
    return text


def _facts(found: "Discovery", cluster: "Cluster") -> list[str]:
    facts = [f"{percent(cluster.share)}% of windows, in {counted(cluster.people, 'person', 'people')}."]
    facts += [f"Typical: {each.person}, {each.recording}, at {each.time}." for each in cluster.examples[:1]]
    if found.scores and (shares := found.scores.composition.get(int(cluster.name))):
        named = {label: share for label, share in shares.items() if share >= LEAST_SHARE}
        parts = [f"{share:.0%} {label}" for label, share in named.items()]
        if (rest := 1 - sum(named.values())) >= 0.005:
            parts.append(f"{rest:.0%} {'others' if named else 'of many classes'}")
        facts.append(f"Labelled: {', '.join(parts)}.")
    return facts


def _people(found: "Discovery", colours: dict[str, str]) -> Section:
    counts = np.array(
        [[cluster.windows.get(person, 0) for person in found.people] for cluster in found.clusters]
    )
    shares = dict(zip(colours, 100 * counts / counts.sum(axis=0).clip(1), strict=True))
    folded = {}
    if found.coordinates is not None:
        rows = [[person, *(f"{weight:.2f}" for weight in own)] for person, *own in found.coordinates.rows()]
        folded["Each person's barycentric coordinates"] = Table(found.coordinates.columns, rows)
    return Section(
        "Who shows each cluster",
        "A cluster that only a few people show may be their own way of doing something that others do too.",
        stacked_charts("each person", found.people, shares, colours, "percent of windows"),
        folded=folded,
    )
