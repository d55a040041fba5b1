"""Time and peak memory of `movekin predict` on long recordings, beside a bare streaming scan in Polars.

python -m benchmarks.long_recordings DATA_DIR

The recordings are made in a temporary folder (up to 2 GB): days of SelfBACK's wrist movement at 100 Hz, and
nights of still postures, through a sensor that needs calibration.
"""

import sys
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import movekin
from benchmarks.held_out import parser, row, table
from benchmarks.measure import MOVEKIN, in_turns
from benchmarks.studies import study
from tests.made_devices import CWA_HEADER, START, cwa_sectors

RATE = 100
HOUR = 3600 * RATE
SCAN = """import sys, polars as pl
pl.scan_csv(sys.argv[1], try_parse_dates={}).select(pl.all().max()).collect(engine="streaming")"""


def hours_of_signal(data: Path, hours: int) -> Iterator[np.ndarray]:
    paths = data.glob("selfback/**/wrist34/*/*.csv")
    files = sorted(path for path in paths if path.parent.name not in ("lying", "sitting", "standing"))
    day = np.vstack([pl.read_csv(path, columns=["x", "y", "z"]).to_numpy() for path in files])
    random = np.random.default_rng(0)
    for hour in range(hours):
        if 11 <= hour % 24 < 19:  # the recording starts at noon
            postures = random.normal(size=(3, 3))
            true = (postures / np.linalg.norm(postures, axis=1, keepdims=True)).repeat(HOUR // 3, axis=0)
            true += random.normal(0, 0.004, true.shape)
        else:
            true = day[random.integers(len(day) - HOUR) :][:HOUR]
        yield (true * [1.02, 0.98, 1.01] + [0.02, -0.03, 0.01]).clip(-3.9, 3.9)


def write_csv(path: Path, data: Path, hours: int, dates: bool) -> None:
    with path.open("wb") as file:
        for hour, values in enumerate(hours_of_signal(data, hours)):
            ticks = pl.int_range(hour * HOUR, (hour + 1) * HOUR)
            stamps = START + pl.duration(milliseconds=10 * ticks) if dates else ticks / RATE
            rows = pl.from_numpy(values, ["x", "y", "z"]).select(stamps.alias("time"), pl.all())
            rows.write_csv(file, include_header=not hour, float_precision=4, datetime_format="%F %T%.3f")


def write_cwa(path: Path, data: Path, hours: int) -> None:
    with path.open("wb") as file:
        file.write(CWA_HEADER)
        for hour, values in enumerate(hours_of_signal(data, hours)):
            file.write(cwa_sectors(values, start=START + timedelta(hours=hour)))


def wrist_model(data: Path, path: Path) -> Path:
    source, options = study(data, "SelfBACK")
    movekin.train(source, path, sensors="wrist", **options)
    return path


def main(data: Path) -> None:
    table("Input", "Size", "`predict`", "Peak", "Bare scan", "Ratio", "Scan that parses dates", "Ratio")
    with TemporaryDirectory() as name:
        model, output = wrist_model(data, Path(name, "model")), Path(name, "windows.csv")
        for title, file, write in INPUTS:
            write(path := Path(name, file), data)
            scans = [[sys.executable, "-c", SCAN.format(dates), path] for dates in SCANS[file]]
            (seconds, peak), *bare = in_turns([[*MOVEKIN, "predict", model, path, "-o", output], *scans], 2)
            beside = [cell for scan, _ in bare for cell in (f"{scan:.1f} s", seconds / scan)]
            size = f"{path.stat().st_size / 1e6:,.0f} MB"
            row(title, size, f"{seconds:.1f} s", f"{peak:,.0f} MB", *beside, *[""] * (4 - len(beside)))
            path.unlink()


INPUTS = [
    ("half a day, dates as text", "dates.csv", partial(write_csv, hours=12, dates=True)),
    ("five days, dates as text", "dates.csv", partial(write_csv, hours=120, dates=True)),
    ("five days, seconds", "seconds.csv", partial(write_csv, hours=120, dates=False)),
    ("a week, `.cwa`", "week.cwa", partial(write_cwa, hours=168)),
]
SCANS = {"dates.csv": [False, True], "seconds.csv": [False], "week.cwa": []}  # whether each parses dates

if __name__ == "__main__":
    main(parser(__doc__).parse_args().data)
