"""Train the model `everyday-wrist` on WISDM's watch and the timed up-and-go study, and put it in the package.

    python -m scripts.make_everyday_wrist DATA_DIR

Run it again whenever training or the model format changes. Its settings were chosen on held-out people of
these studies, on USC-HAD and on uLift. SelfBACK is kept for the benchmark, and must play no part.
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.signal import resample

import movekin
from benchmarks.studies import study
from movekin.learners.embedding import Dense, Embedding
from movekin.model.hmm import BoutCounts
from movekin.model.storage.ready import FOLDER

RATE = 12.5  # Hz; a model takes input from about 0.7 of its rate up, so this one takes 10 Hz
GRAVITY = 9.80665
CLASSES = {
    **dict.fromkeys(("walking", "stairs", "turning"), "walking"),  # a turn joins two walks too brief alone
    **dict.fromkeys(("sitting", "standing", "seated"), "still"),
    "jogging": "running",
}
PIECE = 30.0  # seconds; each piece of a recording is varied in its own way
OTHER_PIECES = 2  # of each of the thirteen other activities
PACES = {"walking": (0.65, 1.15), "running": (0.9, 1.15)}  # WISDM's people are young, and kept one pace
LIFTS, LIFTING = 0.5, (0.15, 0.45)  # the share of pieces that also give a stand-in for exercise, and its pace
HELD = 0.1  # of still pieces have no noise at all, as from an ActiGraph in idle sleep or a coarse sensor


def recordings(data):
    """Each recording's person, acceleration in g at RATE, and class for each sample."""
    for name in ("WISDM watch", "tug"):
        for path in sorted(study(data, name)[0].glob("*/*.csv")):
            table = pl.read_csv(path, columns=["time", "wrist_x", "wrist_y", "wrist_z", "activity"])
            table = table.drop_nulls().sort("time")
            time, values = table["time"].to_numpy(), table[:, 1:4].to_numpy() / GRAVITY
            classes = table["activity"].replace_strict(CLASSES, default="other").to_numpy()
            for run in np.split(np.arange(len(time)), np.flatnonzero(np.diff(time) > 0.5) + 1):
                even = np.arange(time[run[0]], time[run[-1]], 1 / (8 * RATE))
                if len(even) > 5 * 8 * RATE:
                    fine = np.column_stack([np.interp(even, time, axis) for axis in values.T])
                    labels = classes[np.searchsorted(time, even[::8])]
                    yield path.parent.name, resampled(fine, len(labels)), labels


def resampled(values, count):
    """Mirrored first, so that the two ends do not ring."""
    return resample(np.concatenate([values, values[::-1]]), 2 * count)[:count]


def at_pace(values, pace, gain):
    level = values.mean(axis=0)
    return resampled(level + gain * (values - level), round(len(values) / pace))


def varied(values, labels, rng):
    """A piece on either wrist and, half of the time, at another pace; sometimes also a stand-in for exercise.

    Neither study has a slow, even movement such as lifting, which would then pass for walking. A gait at far
    below any walking pace stands in for it, as `other`.
    """
    values, only = values * [rng.choice([-1, 1]), 1, 1], labels[0] if len(set(labels)) == 1 else None
    if only in PACES and rng.random() < LIFTS:
        pace = rng.uniform(*LIFTING) * (1 if only == "walking" else 0.7)
        lifting = at_pace(values[: round(len(values) * pace)], pace, rng.uniform(0.3, 1.0))
        yield lifting, ["other"] * len(lifting)
    if only in PACES and rng.random() < 0.5:
        pace = rng.uniform(*PACES[only])
        values = at_pace(values, pace, pace**2)  # acceleration goes with the square of pace
        labels = [only] * len(values)
    if only == "still" and rng.random() < HELD:
        values = np.broadcast_to(values.mean(axis=0), values.shape)
    yield values, list(labels)


def training_table(recorded):
    """All the pieces as one table, with a gap after each."""
    rng, tables, start = np.random.default_rng(0), [], 0.0
    for person, values, labels in recorded:
        pieces = np.array_split(np.arange(len(values)), max(round(len(values) / RATE / PIECE), 1))
        for rows in pieces[1 :: len(pieces) // OTHER_PIECES or 1] if set(labels) == {"other"} else pieces:
            for signal, activity in varied(values[rows], labels[rows], rng):
                columns = {f"wrist_{axis}": line for axis, line in zip("xyz", signal.T, strict=True)}
                time = start + np.arange(len(signal)) / RATE
                tables.append(pl.DataFrame({"person": person, "time": time, **columns, "activity": activity}))
                start = round(time[-1] + 10)
    return pl.concat(tables)


def trained(table):
    """It keeps no case and no name, and takes no durations from a laboratory's protocol.

    Nor does it adapt: that drew the many kinds of `other` towards walking in people who were held out.
    """
    model = movekin.train(table, any_orientation=True, window=5)
    model = replace(model, cases=model.cases[:0], trained_on=(), bout_counts=BoutCounts.of([]), adapts=False)
    return replace(
        model, recogniser=replace(model.recogniser, perceptron=halved(model.recogniser.perceptron))
    )


def halved(network):
    """With weights of half precision, since they are most of the file. Sums are still of single precision."""
    layers = [
        Dense(layer.weight.astype(np.float16), layer.bias) if isinstance(layer, Dense) else layer
        for layer in network.layers
    ]
    return Embedding(tuple(layers))


if __name__ == "__main__":
    path = FOLDER / "everyday-wrist.movekin"
    movekin.save(trained(training_table(recordings(sys.argv[1]))), path)
    print(f"Wrote {path}, {path.stat().st_size / 1000:.0f} kB.")
