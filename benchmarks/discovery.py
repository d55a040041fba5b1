"""How well `discover` finds the classes of the public studies, beside K-Means on the same features.

python -m benchmarks.discovery DATA_DIR [known chosen day unseen speed growth]

Each figure is a mean over seeds. Labels only score.
"""

import json
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

from benchmarks.measure import MOVEKIN, process
from benchmarks.studies import study
from movekin.discovery.methods import find_clusters
from movekin.evaluation.clusters import ClusterScores
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.workflows.discover import lag_of, screened
from movekin.workflows.loading import load, plan
from movekin.workflows.runner import Runner

TUNED_ON = "seat", "SelfBACK", "MEx accelerometers", "PmatData", "HAPT", "SmartSeat", "WISDM watch"
STUDIES = *TUNED_ON, "USC-HAD", "MEx mat"
SEEDS = range(3)
FRAMES = {"grid": "16x16", "window": "frame"}
READ = """import sys, pathlib, polars as pl
[pl.read_csv(path, try_parse_dates={}) for path in pathlib.Path(sys.argv[1]).rglob("*.csv")]"""


def shuffled_seat(data):
    """The frames with no clock and in no order."""
    tables = []
    for path in sorted(data.glob("seat/Subject_*/Posture_data/*.json")):
        frames = np.array([each["pressureMatrix"] for each in json.loads(path.read_bytes())["pressureData"]])
        who = {"person": pl.lit(path.parts[-3][-2:].replace("_", "0")), "label": pl.lit(path.stem)}
        tables.append(pl.from_numpy(frames.reshape(-1, 256).astype(float)).with_columns(**who))
    return pl.concat(tables).sample(fraction=1, shuffle=True, seed=0)


@cache
def cases_of(data, name, whole=False):
    """The cases, and how many rows apart two of them no longer overlap."""
    source, options = (shuffled_seat(data), FRAMES) if name == "seat" else study(data, name)
    opened = open_study(source, ReadOptions.of(**options))
    with Runner() as runner:
        loaded = load(opened, plan(opened), runner)
    usable = screened(loaded)[0] == ""
    # Without its brief transitions and unlabelled time, HAPT's number of classes is known.
    if name == "HAPT" and not whole:
        usable &= basic(loaded.blind)
    return loaded.blind[usable], lag_of(loaded.recipe)


def basic(cases):
    return np.array([label != "" and "_to_" not in label for label in cases.label])


def clustering(cases, lag, k, method, seed, background=True):
    people = np.unique_inverse(cases.person.astype(str))[1]
    return find_clusters(cases.features, people, cases.follows, k, method, seed, lag, background)


def scores(cases, clusters):
    """ARI, and accuracy in percent."""
    ari, _, accuracy = ClusterScores.of(np.unique_inverse(clusters)[1], cases.label, cases.person).means()
    return ari, 100 * accuracy


def macro_f1(cases, clusters):
    """In percent, with each cluster named by its commonest label."""
    labelled = basic(cases)
    truth, clusters = np.unique_inverse(cases.label[labelled].astype(str))[1], clusters[labelled] + 1
    counts = np.zeros((clusters.max() + 1, truth.max() + 1))
    np.add.at(counts, (clusters, truth), 1)
    return 100 * f1_score(truth, counts.argmax(1)[clusters], average="macro")


def less_a_third(cases, seed):
    rng, keep = np.random.default_rng(seed), np.ones(len(cases), bool)
    classes = sorted(set(cases.label[basic(cases)]) - {"rest"})
    for person in sorted(set(cases.person)):
        removed = rng.choice(classes, round(len(classes) / 3), replace=False)
        keep &= (cases.person != person) | ~np.isin(cases.label.astype(str), removed)
    return cases[keep]


def both(results):
    return "{:.3f} / {:.1f}".format(*np.mean(results, axis=0))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def known(data):
    header("ARI / accuracy, k given", "`kmeans`", "`default`", "`default`, a third of classes removed")
    for name in STUDIES:
        cases, lag = cases_of(data, name)
        k, whole = len(set(cases.label)), [cases for _ in SEEDS]
        columns = ("kmeans", whole), ("default", whole), ("default", [less_a_third(cases, s) for s in SEEDS])
        results = [
            [scores(own, clustering(own, lag, k, method, seed).clusters) for seed, own in enumerate(studies)]
            for method, studies in columns
        ]
        row(name, *map(both, results))


def chosen(data):
    header("Without k", "Classes", "Chosen by each seed", "ARI / accuracy")
    for name in STUDIES:
        cases, lag = cases_of(data, name)
        found = [clustering(cases, lag, None, "default", seed).clusters for seed in SEEDS]
        counts = ", ".join(str(clusters.max() + 1) for clusters in found)
        row(name, len(set(cases.label)), counts, both([scores(cases, clusters) for clusters in found]))


def day(data):
    everyone, lag = cases_of(data, "uLift")
    few = everyone[np.isin(everyone.person.astype(str), sorted(set(everyone.person))[2::3])]
    header("Macro F1 (k)", "`kmeans`", "`default`", "`default`, a third of classes removed")
    for name, cases in ("uLift", everyone), ("uLift", few), ("HAPT", cases_of(data, "HAPT", whole=True)[0]):
        cells = []
        for method, fewer in ("kmeans", False), ("default", False), ("default", True):
            studies = [less_a_third(cases, seed) if fewer else cases for seed in SEEDS]
            found = [clustering(own, lag, None, method, seed).clusters for seed, own in enumerate(studies)]
            counts = ", ".join(str(clusters.max() + 1) for clusters in found)
            cells.append(f"{np.mean(list(map(macro_f1, studies, found))):.1f} ({counts})")
        row(f"{name}, {len(set(cases.person))} people", *cells)


def unseen_scores(cases, who, method):
    """Clustered as `predict` does after `discover` on the others; but K-Means runs on their own cases."""
    own, k = cases[cases.person == who], len(set(cases.label))
    if method == "kmeans":
        return scores(own, clustering(own, 1, k, method, 0, background=False).clusters)
    assigner = clustering(cases[cases.person != who], 1, k, method, 0, background=False).assigner
    return scores(own, assigner.assign(assigner.space(own.features)))


def unseen(data):
    methods = "kmeans", "udadil", "default"
    seat, office = (cases_of(data, name)[0] for name in ("seat", "office31"))
    header("Left out", "`kmeans` on their own cases", "`udadil`", "`default`")
    aris = ([unseen_scores(seat, who, method)[0] for who in sorted(set(seat.person))] for method in methods)
    row("seat, mean ARI (lowest)", *(f"{np.mean(each):.3f} ({min(each):.3f})" for each in aris))
    for who in sorted(set(office.person)):
        row(f"office31 {who}, accuracy", *(f"{unseen_scores(office, who, m)[1]:.1f}" for m in methods))


def speed(data):
    path = study(data, "SelfBACK")[0]
    header("SelfBACK from its files, wall clock", "Seconds", "Peak MB")
    with TemporaryDirectory() as folder:
        discover = [*MOVEKIN, "discover", path, "--layout", "selfback", "-o", Path(folder) / "model"]
        for name, command in {
            "Polars read": [sys.executable, "-c", READ.format(False), path],
            "Polars read, timestamps parsed": [sys.executable, "-c", READ.format(True), path],
            "`discover -k 9`": [*discover, "-k", "9"],
            "`discover`": discover,
        }.items():
            seconds, peak = process(command)
            row(name, f"{seconds:.1f}", f"{peak:.0f}")


def growth(data):
    """Six people of SelfBACK, repeated with a little noise."""
    cases, rng = cases_of(data, "SelfBACK")[0], np.random.default_rng(0)
    cases = cases[np.isin(cases.person.astype(str), sorted(set(cases.person))[:6])]
    person = np.unique_inverse(cases.person.astype(str))[1]
    many = np.tile(cases.features, (10, 1))
    many += 0.05 * cases.features.std(0) * rng.standard_normal(many.shape, np.float32)
    copy, follows = np.arange(10).repeat(len(cases)), np.tile(cases.follows, 10)
    studies = [
        (cases.features, person, cases.follows),
        (many, np.tile(person, 10) + 6 * copy, follows),
        (many, np.tile(person, 10), follows),
    ]
    header("CPU seconds", f"6 people, {len(cases):,} cases", "Ten times the people", "Ten times the cases")
    for method in "default", "udadil":
        find_clusters(*(array[:200] for array in studies[0]), 2, method)  # imports its libraries
        times = []
        for arrays in studies:
            began = time.process_time()
            find_clusters(*arrays, 9, method)
            times.append(time.process_time() - began)
        row(f"`{method}`", f"{times[0]:.1f}", *(f"{t:.1f} ({t / times[0]:.1f} times)" for t in times[1:]))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (known, chosen, day, unseen, speed, growth)}
    for name in sys.argv[2:] or tables:
        tables[name](Path(sys.argv[1]))
