"""movekin beside aeon's MiniRocketClassifier, warmed up, on the same cores and windows.

    python -m venv PEER && PEER/bin/pip install aeon
    python -m benchmarks.minirocket DATA_DIR PEER/bin/python speed
    python -m benchmarks.minirocket DATA_DIR PEER/bin/python accuracy

A fold takes the peer minutes, so accuracy is compared on three groups of people rather than on each person.
"""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import movekin
from benchmarks.held_out import COLD, accuracy, opened, row, table
from benchmarks.measure import best_of
from benchmarks.studies import study
from movekin.features.reader import CaseReader, NoWindowsError
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions

RATES = {"SelfBACK": 100.0, "MEx accelerometers": 100.0, "HAPT": 50.0}  # as recorded
GROUPS, TIMED, FITTED = 3, 3000, 500
ALONE = {"adapt": False, "smooth": False}  # each window by itself, as the peer answers


def raw_windows(data, name, recipe):
    """The signal (windows, channels, samples), label and person of each window wholly inside an activity."""
    path, options = study(data, name)
    recipe = replace(recipe, sensors=tuple(replace(s, rate=RATES[name] * 0.999) for s in recipe.sensors))
    signals, labels, people = [], [], []
    for recording in open_study(path, ReadOptions.of(**options)).recordings:
        with suppress(NoWindowsError):
            for part, batch in CaseReader(recording, recipe, aligned=True).windows():
                cut = batch.aligned
                kept = np.array([bool(label) and "_to_" not in label for label in cut.label], bool)
                signals.append(np.concatenate(list(batch.signals.values()), axis=2)[cut.rows[kept]])
                labels += cut.label[kept].tolist()
                people += [part.person] * kept.sum()
    return np.concatenate(signals).transpose(0, 2, 1).copy(), np.array(labels), np.array(people)


def peer(python, windows, labels, held_out, repeats=0):
    with TemporaryDirectory() as folder:
        np.savez(
            path := Path(folder) / "fold.npz",
            windows=windows,
            labels=labels,
            held_out=held_out,
            repeats=repeats,
        )
        script = Path(__file__).with_name("minirocket_peer.py")
        return json.loads(
            subprocess.run([python, "-P", script, path], check=True, capture_output=True).stdout
        )


def compare_accuracy(data, python):
    table("Study", "MiniRocket", "movekin, cold", "movekin, adapted")
    for name in RATES:
        ours = opened(data, name)
        windows, labels, people = raw_windows(data, name, ours.recipe)
        theirs, scores = [], []
        for first in range(GROUPS):
            group = np.unique(people)[first::GROUPS].tolist()
            held_out = np.isin(people, group)
            right = peer(python, windows, labels, held_out)["answers"] == labels[held_out]
            theirs += [100 * right[people[held_out] == person].mean() for person in group]
            model = ours.model_without(group)
            for cases in (ours.labelled[ours.labelled.person == person] for person in group):
                scores.append(
                    [
                        accuracy(ours.answer(model, cases, COLD), cases),
                        accuracy(ours.answer(model, cases), cases),
                    ]
                )
        row(name, np.mean(theirs), *np.mean(scores, axis=0))


def compare_speed(data, python):
    path, options = study(data, "SelfBACK")
    model = movekin.train(path, **options)
    windows, labels, people = raw_windows(data, "SelfBACK", model.recipe)
    # The peer answers no slower for having learned from more, so it is fitted to a few windows.
    some = np.random.default_rng(0).permutation(len(windows))[:TIMED]
    theirs = peer(python, windows[some], labels[some], np.arange(TIMED) >= FITTED, repeats=3)["speed"]
    arrays = {p: np.concatenate(windows[people == p].transpose(0, 2, 1)) for p in np.unique(people).tolist()}
    table("SelfBACK from arrays at 100 Hz, windows a second", "movekin", "MiniRocket", "Ratio")
    for what, switches in {"every default": {}, "`adapt=False, smooth=False`": ALONE}.items():
        ours = len(windows) / best_of(partial(movekin.predict, model, arrays, rate=100, **switches), 3)
        row(f"`predict`, {what}", f"{ours:,.0f}", f"{theirs:,.0f}", ours / theirs)


if __name__ == "__main__":
    {"speed": compare_speed, "accuracy": compare_accuracy}[sys.argv[3]](Path(sys.argv[1]), sys.argv[2])
