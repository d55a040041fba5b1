"""Table 2 of Martin, Wijekoon and Wiratunga (2019) on SelfBACK and MEx, with `--preset paper`.

    python -m benchmarks.table2 DATA_DIR [--no-train]

The table takes about two core-hours. Each fold is kept as it ends, under a key of its data, settings and
training code, so a run resumes where the last one stopped.
`--no-train` prints the table from the folds that are there.
"""

import argparse
import hashlib
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.stats import ttest_rel

from movekin.features.cases import Cases
from movekin.features.plan import plan_features
from movekin.features.reader import CaseReader, NoWindowsError
from movekin.learners import deep
from movekin.learners.methods import make_learner
from movekin.learners.scorers import Attention
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.workflows.cache import code_digest

CACHE = Path(tempfile.gettempdir()) / "movekin-table2"
DRAWS = 20  # of random support, averaged
READINGS = {"selfback": {}, "mex": {"sensors": "wrist,thigh", "step": 2}}
STUDIES = tuple(READINGS)
PAPER = {  # (method, network): the accuracy on each of STUDIES
    ("knn", None): (76.70, 68.56),
    ("siamese", "mlp"): (80.41, 77.27),
    ("triplet", "mlp"): (80.60, 79.32),
    ("matching", "mlp"): (88.35, 94.19),
    ("siamese", "cnn"): (81.34, 72.31),
    ("triplet", "cnn"): (81.57, 79.27),
    ("matching", "cnn"): (87.01, 95.49),
}
SETTINGS = ("cold", "taught", "random window", "5 random windows")


def load(study, data, features):
    """A study's labelled cases, in the paper's windows."""
    opened = open_study(data / study, ReadOptions.of(layout=study, **READINGS[study]))
    recipe, blocks = plan_features(opened, features), []
    for recording in opened.recordings:
        with suppress(NoWindowsError):
            blocks += [cuts.blind for cuts in CaseReader(recording, recipe)]
    cases = Cases.join(blocks)
    return cases[cases.label != ""]


def score_fold(learner, cases, person):
    """One person's accuracy in each setting, from one training on the others."""
    known, own = cases[cases.person != person], cases[cases.person == person]
    classes, labels = np.unique_inverse(known.label)
    metric = learner.learn(known.features, labels, np.unique_inverse(known.person)[1])
    embedded = metric.embedding(own.features)
    cold = np.mean(classes[metric.scorer(embedded).argmax(axis=1)] == own.label)

    done = np.unique_inverse(own.label)[1]
    rows = [np.flatnonzero(done == label) for label in range(done.max() + 1)]
    rng = np.random.default_rng(0)

    def matched(support, unscored):
        scores = Attention.of(embedded[support], done[support])(embedded)
        return np.delete(scores.argmax(axis=1) == done, unscored).mean()

    def at_random(count):
        """The paper's protocol. Windows that overlap the support are scored, as they were there."""
        draws = (
            np.concatenate([rng.permutation(of_class)[:count] for of_class in rows]) for _ in range(DRAWS)
        )
        return np.mean([matched(support, unscored=support) for support in draws])

    first = np.array([of_class[0] for of_class in rows])
    shared = np.minimum(own.end[:, None], own.end[first]) - np.maximum(own.start[:, None], own.start[first])
    overlapping = ((shared > 1e-3) & (own.recording[:, None] == own.recording[first])).any(axis=1)
    accuracies = cold, matched(first, unscored=overlapping), at_random(1), at_random(5)
    return dict(zip(SETTINGS, accuracies, strict=True))


class Folds:
    """The leave-one-person-out folds of one study, kept on disk."""

    def __init__(self, cases):
        self.cases, self.people = cases, np.unique(cases.person).tolist()
        content = cases.features.tobytes() + "\n".join([*cases.label, *cases.person]).encode()
        self.fingerprint = hashlib.sha256(content).hexdigest(), code_digest(Path(deep.__file__).parent)

    def run(self, learner, person):
        path = self._path(learner, person)
        if not path.exists():
            CACHE.mkdir(exist_ok=True)
            path.with_suffix(".part").write_text(json.dumps(score_fold(learner, self.cases, person)))
            path.with_suffix(".part").replace(path)

    def finished(self, learner):
        """The results so far, by person."""
        paths = {person: self._path(learner, person) for person in self.people}
        return {person: json.loads(path.read_text()) for person, path in paths.items() if path.exists()}

    def _path(self, learner, person):
        return (
            CACHE / f"{hashlib.sha256(repr((self.fingerprint, learner, person)).encode()).hexdigest()}.json"
        )


def learner_of(method, network):
    return make_learner(method, network=network, preset=network and "paper", device="cpu")


def train(studies):
    """The cheap networks first, and then fold by fold, so that a part of the table is of use."""
    for networks in ((None, "mlp"), ("cnn",)):
        for turn in range(max(len(folds.people) for folds in studies)):
            for folds in studies:
                for row in PAPER:
                    if row[1] in networks and turn < len(folds.people):
                        folds.run(learner_of(*row), folds.people[turn])


def show(studies):
    print(f"| Study | Method | Folds | Paper | {' | '.join(SETTINGS)} | p, cold > knn |")
    print("|---" * (5 + len(SETTINGS)) + "|")
    for column, folds in enumerate(studies):
        knn = folds.finished(learner_of("knn", None))
        for (method, network), published in PAPER.items():
            results = folds.finished(learner_of(method, network))
            if len(results) < 2:
                continue
            found = {key: [fold[key] for fold in results.values()] for key in SETTINGS}
            papers_setting = "random window" if method == "matching" else "cold"
            cells = [
                ("**{:.1f}**" if setting == papers_setting else "{:.1f}").format(
                    100 * np.mean(found[setting])
                )
                for setting in SETTINGS
            ]
            test = ttest_rel(
                found["cold"], [knn[person]["cold"] for person in results], alternative="greater"
            )
            p_value = f"{test.pvalue:.1g}" if network else ""
            print(
                f"| {STUDIES[column]} | {method} {network or ''} | {len(results)} of {len(folds.people)} "
                f"| {published[column]:.2f} | {' | '.join(cells)} | {p_value} |"
            )
    print("\nIn bold: the setting in which the paper scored that row.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-train", action="store_true")
    arguments = parser.parse_args()
    studies = [Folds(load(study, arguments.data, "dct")) for study in STUDIES]
    if not arguments.no_train:
        train(studies)
    show(studies)


if __name__ == "__main__":
    main()
