"""Scores over time on continuous recordings, beside the field's usual tool: a random forest with an HMM.

    python -m benchmarks.continuous DATA_DIR [STUDY...] [--no-peer]

The peer has movekin's features and window. It trains on windows every 0.3 of a window, each labelled by its
centre, and answers every 0.2. Its HMM counts transitions from the training labels, and is decoded by Viterbi
with the log-scores halved.
"""

import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.held_out import ADAPTED, COLD, DEFAULTS, opened, parser, row, table
from movekin.evaluation.over_time import TimeScores
from movekin.model.segmentation import Grid
from movekin.windowing.bouts import Bouts

RUNS = {"every default": DEFAULTS, "cold windows": COLD, "adapted windows": ADAPTED}


def dense(study, cases, share):
    """Features, centres and labels of one recording's windows, every such `share` of a window."""
    recipe, parts = study.recipe, []
    for stretch in np.split(np.arange(len(cases)), np.flatnonzero(~cases.follows)[1:]):
        shifts = np.arange(0, (len(stretch) - 1) * recipe.step + 1e-6, share * recipe.window)
        signal = cases.signal(study.data.signals, np.full(len(shifts), stretch[0]), shifts)
        parts.append((recipe.describe(signal)[0], cases.centre[stretch[0]] + shifts, shifts > 0))
    features, centres, follows = map(np.concatenate, zip(*parts, strict=True))
    true = study.data.labels[cases.person[0], cases.recording[0]]
    return features, centres, follows, np.append(true.activity, "")[true.holding(centres)].astype(str)


def viterbi(scores, transitions):
    best, back = scores[0], np.zeros(scores.shape, int)
    for at in range(1, len(scores)):
        paths = best[:, None] + transitions
        back[at], best = paths.argmax(axis=0), paths.max(axis=0) + scores[at]
    path = [best.argmax()]
    for pointers in back[:0:-1]:
        path.append(pointers[path[-1]])
    return np.array(path[::-1])


def peer(study, groups):
    """Its bouts for each recording, and the mean seconds of a fit."""
    recordings = {name: study.windows[rows] for name, rows in study.windows.by_recording()}
    training, answering = ({n: dense(study, c, share) for n, c in recordings.items()} for share in (0.3, 0.2))
    bouts, seconds = {}, []
    for group in groups:
        known = [name for name in recordings if name[0] not in group]
        features, labels = (np.concatenate([training[name][at] for name in known]) for at in (0, 3))
        began = time.process_time()
        forest = RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(
            features[labels != ""], labels[labels != ""]
        )
        seconds.append(time.process_time() - began)
        counts = np.full((len(forest.classes_),) * 2, 0.1)
        for labels in (answering[name][3] for name in known):
            codes = np.searchsorted(forest.classes_, labels[labels != ""])
            np.add.at(counts, (codes[:-1], codes[1:]), 1)
        transitions = np.log(counts / counts.sum(axis=1, keepdims=True))
        for name in set(recordings) - set(known):
            features, centres, follows, _ = answering[name]
            path = viterbi(np.log(forest.predict_proba(features) + 1e-4) / 2, transitions)
            grid = Grid.of(
                centres, follows, centres - study.recipe.window / 2, centres + study.recipe.window / 2
            )
            firsts = grid.firsts(path)
            bouts[name] = Bouts(
                *grid.edges(firsts, None), forest.classes_[path[firsts]], np.ones(len(firsts))
            )
    return bouts, np.mean(seconds)


def scored(study, bouts):
    """Time right, macro F1, bout F1 and edge error, of bouts by person and recording."""
    true = {name: each for name, each in study.data.labels.items() if len(each) and name in bouts}
    pairs = {n: (each, bouts[n].reaching(each.end[-1], study.recipe.step)) for n, each in true.items()}
    scores = TimeScores.of("", "", pairs)
    return 100 * scores.time_right, 100 * scores.macro_f1, 100 * scores.bout_f1, f"{scores.edge_error:.2f}"


def recognised(study, folds, switches=DEFAULTS):
    people = dict(study.windows.by_person())
    found = {
        cases.person[0]: study.infer(model, people[cases.person[0]], switches).bouts for model, cases in folds
    }
    return {(person, recording): bouts for person, own in found.items() for recording, bouts in own.items()}


def main():
    options = parser(__doc__, ["uLift", "tug", "HAPT"])
    options.add_argument("--no-peer", action="store_true")
    given = options.parse_args()
    table("Study", "Method", "Time right", "Macro F1", "Bout F1", "Edge error, s", "CPU seconds to fit")
    for name in given.studies:
        study, count = opened(given.data, name, whole_only=False), given.folds or 5
        began = time.process_time()
        assert study.trainer
        augmenting = time.process_time() - began
        folds = study.held_out(count)
        fitting = augmenting + (time.process_time() - began - augmenting) / count
        for run, switches in RUNS.items():
            row(name, f"movekin, {run}", *scored(study, recognised(study, folds, switches)), fitting)
        if not given.no_peer:
            bouts, seconds = peer(study, study.groups(count))
            row(name, "random forest and HMM", *scored(study, bouts), seconds)


if __name__ == "__main__":
    main()
