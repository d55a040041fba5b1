"""Every command and its Python function on a tiny input, a usual one and ten times that.

    python -m benchmarks.sweep [KIND...]

The data is made up. A study is 3, 34 or 340 people who do six activities; a recording is a minute, an hour
or ten hours.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import movekin
from benchmarks.held_out import row, table
from benchmarks.measure import MOVEKIN, best_of, process

CLASSES, SECONDS = 6, 60  # of each activity in a study
SIZES = {"tiny": (3, 60), "usual": (34, 3600), "ten times": (340, 36_000)}  # people, seconds
KINDS = {  # columns, rate, reading options
    "axes": (["x", "y", "z"], 50, {}),
    "grid": ([f"c{n}" for n in range(256)], 2, {"grid": "16x16"}),
    "channels": ([f"cell{n}" for n in range(7)], 10, {}),
}


def recording(kind, person, seconds):
    columns, rate, _ = KINDS[kind]
    rng, time = np.random.default_rng(person), np.arange(seconds * rate) / rate
    activity = (time // SECONDS % CLASSES).astype(int)
    levels = np.random.default_rng(10**6).random((CLASSES, len(columns))) - 0.5 * (kind == "axes")
    levels = levels + rng.normal(0, 0.05, levels.shape)
    levels /= np.linalg.norm(levels, axis=1, keepdims=True)
    swing = 0.05 * (1 + activity) * np.sin(time * (2 + activity) * rng.uniform(0.9, 1.1))
    values = levels[activity] * (1 + swing[:, None]) + rng.normal(0, 0.02, (len(time), len(columns)))
    values = values if kind == "axes" else (1000 * values).clip(0).astype(int)
    return pl.DataFrame(values, columns).with_columns(time=time, activity=activity)


def streamed(model, path):
    live = movekin.stream(model)
    with path.open("rb") as file:
        return sum(len(live.push(chunk)) for chunk in iter(partial(file.read, 2**16), b"")) + len(
            live.finish()
        )


def timings(kind, size, folder):
    """For each command: its seconds, those of its function, and its peak memory."""
    people, seconds = SIZES[size]
    study, new, model, found, out = (folder / name for name in ("study", "new.csv", "model", "found", "out"))
    windows = folder / "windows.csv"
    study.mkdir()
    for person in range(people):
        recording(kind, person, CLASSES * SECONDS).write_csv(study / f"{person}.csv", float_precision=3)
    recording(kind, people, seconds).write_csv(new, float_precision=3)
    options = {"layout": "{person}.csv", **KINDS[kind][2]}
    reading = [word for name, value in options.items() for word in (f"--{name}", value)]
    folds = min(people, 34)
    jobs = {
        "inspect": ([study, *reading], partial(movekin.inspect, study, **options)),
        "train": ([study, "-o", model, *reading], partial(movekin.train, study, model, **options)),
        "evaluate": (
            [study, "--folds", folds, *reading],
            partial(movekin.evaluate, study, folds=folds, **options),
        ),
        "discover": (
            [study, "-k", CLASSES, "-o", found, *reading],
            partial(movekin.discover, study, k=CLASSES, **options),
        ),
        "name": ([found, "0=first", "-o", out], partial(movekin.name, found, {0: "first"}, out)),
        "teach": ([model, new, "-o", out], partial(movekin.teach, model, new, out)),
        "predict": ([model, new, "-o", windows], partial(movekin.predict, model, new, windows)),
        "stream": ([model], partial(streamed, model, new)),
    }
    for name, (arguments, function) in jobs.items():
        with new.open("rb") as rows:
            command, peak = process([*MOVEKIN, name, *arguments], stdin=rows)
        yield name, f"{command:.2f} / {best_of(function, 1 + (size == 'tiny')):.2f}", f"{peak:.0f}"


def main(kinds):
    print(f"`movekin --help`: {min(process([*MOVEKIN, '--help'])[0] for _ in range(5)):.2f} s\n")
    table("Sensor", "Seconds: command / function", *SIZES, "Peak MB: usual", "ten times")
    for kind in kinds:
        by_size = []
        for size in SIZES:
            with TemporaryDirectory() as folder:
                by_size.append(list(timings(kind, size, Path(folder))))
        for tiny, usual, large in zip(*by_size, strict=True):
            row(kind, f"`{tiny[0]}`", tiny[1], usual[1], large[1], usual[2], large[2])


if __name__ == "__main__":
    main(sys.argv[1:] or KINDS)
