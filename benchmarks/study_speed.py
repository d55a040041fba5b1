"""Commands on a study's files, beside a bare Polars read of each, with its timestamps parsed.

python -m benchmarks.study_speed DATA_DIR
"""

import tempfile
from pathlib import Path

import polars as pl

import movekin
from benchmarks.held_out import parser, row, table
from benchmarks.measure import MOVEKIN, best_of, process
from benchmarks.studies import study


def bare_read(folder):
    parsed = pl.col(pl.String).exclude("class", "activity").str.to_datetime("%Y-%m-%d %H:%M:%S%.3f")
    return best_of(lambda: [pl.read_csv(file).with_columns(parsed) for file in folder.glob("*/**/*.csv")], 2)


def main():
    data = parser(__doc__).parse_args().data
    table("Command", "Seconds", "Peak, MB", "Bare read, s", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        model, output = Path(folder, "model"), Path(folder, "windows.csv")
        reads = {name: bare_read(study(data, name)[0]) for name in ("uLift", "SelfBACK")}
        for command, name, before, after in (
            ("train", "uLift", [], ["-o", model]),
            ("evaluate", "SelfBACK", [], []),
            ("train", "SelfBACK", [], ["-o", model]),
            ("predict", "SelfBACK", [model], ["-o", output]),
        ):
            path, options = study(data, name)
            seconds, peak = process([*MOVEKIN, command, *before, path, "--layout", options["layout"], *after])
            row(f"`{command}` on {name}", seconds, f"{peak:.0f}", reads[name], f"{seconds / reads[name]:.2f}")
        seconds = best_of(lambda: movekin.predict(model, path, **options), 2)
        row("The same from Python", seconds, "", reads[name], f"{seconds / reads[name]:.2f}")


if __name__ == "__main__":
    main()
