"""What `--count` adds to the time and peak memory of `movekin predict`.

python -m benchmarks.count_speed DATA_DIR

The day of gait is that of `long_recordings`, with 16 hours of steps to count. The gym is uLift's workouts end
to end, over and over, which is some 1,300 sets a day.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import movekin
from benchmarks.held_out import parser, row, table
from benchmarks.long_recordings import wrist_model, write_csv
from benchmarks.measure import MOVEKIN, in_turns
from benchmarks.studies import study

GYM_RATE = 50


def write_gym(path, source, days):
    workouts = pl.concat(
        pl.read_csv(file).drop("time", "activity") for file in sorted(source.glob("*/*.csv"))
    )
    rows = pl.int_range(days * 86_400 * GYM_RATE, eager=True)
    workouts[rows % len(workouts)].with_columns(time=rows / GYM_RATE).write_parquet(path)


def main(data):
    table("Input", "`predict`", "With `--count`", "Adds, %", "Peak", "With `--count`")
    source, options = study(data, "uLift")
    with TemporaryDirectory() as name:
        wrist, gym, gait, day, week = (
            Path(name, file) for file in ("wrist", "gym", "gait.csv", "day.parquet", "week.parquet")
        )
        wrist_model(data, wrist)
        movekin.train(source, gym, **options)
        write_csv(gait, data, 24, dates=True)
        write_gym(day, source, 1)
        write_gym(week, source, 7)
        for title, model, path, repeats in (
            ("a day of gait, CSV at 100 Hz", wrist, gait, 5),
            ("a day of gym, Parquet at 50 Hz", gym, day, 5),
            ("a week of gym, likewise", gym, week, 1),
        ):
            command = [*MOVEKIN, "predict", model, path, "--bouts", Path(name, "bouts.csv")]
            (plain, peak), (counting, counting_peak) = in_turns([command, [*command, "--count"]], repeats)
            added = f"{100 * (counting / plain - 1):.0f}"
            row(
                title,
                f"{plain:.2f} s",
                f"{counting:.2f} s",
                added,
                f"{peak:.0f} MB",
                f"{counting_peak:.0f} MB",
            )


if __name__ == "__main__":
    main(parser(__doc__).parse_args().data)
