"""Start-up; `movekin stream` through a pipe, beside `predict`; and how soon it answers over a simulated day.

    python -m benchmarks.live

Live, samples come through a pipe in packets, and the clock starts when a window's last sample is written.
"""

import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import psutil

import movekin
from benchmarks.held_out import row, table
from benchmarks.measure import MOVEKIN, in_turns
from benchmarks.sweep import CLASSES, KINDS, SECONDS, recording

WINDOW, HOURS = 5 * KINDS["axes"][1], 24
LIBRARIES = "import numpy, polars"


def whole_files(model, folder):
    minute, hours, output = (folder / name for name in ("minute.csv", "hours.csv", "windows.csv"))
    recording("axes", 98, 60).write_csv(minute, float_precision=3)
    recording("axes", 98, 10 * 3600).write_csv(hours, float_precision=3)
    python, predict = [sys.executable, "-c"], [*MOVEKIN, "predict", model, "-o", output]
    piped = ["sh", "-c", f"cat {shlex.quote(str(hours))} | {shlex.join([*MOVEKIN, 'stream', str(model)])}"]
    table("Command", "Seconds", "Beside", "Seconds", "Ratio")
    for what, command, beside, peer, repeats in (
        ("`--help`", [*MOVEKIN, "--help"], "importing Typer", [*python, "import typer"], 5),
        ("`predict` on a minute", [*predict, minute], "importing NumPy and Polars", [*python, LIBRARIES], 5),
        ("`stream` on ten hours through a pipe", piped, "`predict` on the file", [*predict, hours], 3),
    ):
        (ours, _), (theirs, _) = in_turns([command, peer], repeats)
        row(what, f"{ours:.2f}", beside, f"{theirs:.2f}", ours / theirs)


def live(model):
    header, *lines = (
        recording("axes", 99, HOURS * 3600).write_csv(float_precision=3).encode().splitlines(True)
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with (
        psutil.Popen([*MOVEKIN, "stream", model], **pipes) as running,
        open(running.stdout.fileno(), "rb", closefd=False) as answers,
    ):
        running.stdin.write(header)
        waits, memory = [], []
        for first in range(0, len(lines), WINDOW):
            packet = b"".join(lines[first : first + WINDOW])
            began = time.perf_counter()
            running.stdin.write(packet)
            answers.readline()
            waits.append(1000 * (time.perf_counter() - began))
            memory.append(running.memory_info().rss / 1e6)
    table("Median wait, ms", "99th percentile", "Longest after the first", "MB after 2 h", f"After {HOURS} h")
    row(*np.quantile(waits[1:], [0.5, 0.99, 1]), memory[2 * len(memory) // HOURS], memory[-1])


def main():
    study = [recording("axes", p, CLASSES * SECONDS).with_columns(person=p) for p in range(20)]
    with TemporaryDirectory() as folder:
        movekin.train(pl.concat(study), model := Path(folder) / "model")
        whole_files(model, Path(folder))
        live(model)


if __name__ == "__main__":
    main()
