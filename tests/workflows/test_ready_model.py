"""`everyday-wrist`. If it no longer opens, make it again: python -m scripts.make_everyday_wrist DATA_DIR."""

import shutil

import numpy as np
import polars as pl
import pytest
from made_files import write
from scipy.spatial.transform import Rotation

import movekin
from movekin.model.storage.ready import FOLDER, READY

GAITS = {"still": (1.0, 0.0, 0.0), "walking": (0.9, 0.25, 0.25), "running": (1.4, 0.9, 1.0)}  # Hz, g and g


def recording(rate=50.0, names=("x", "y", "z"), seed=0):
    """Half a minute of each: the arm swings with each stride, and the body rises with each step."""
    rng, time, parts = np.random.default_rng(seed), np.arange(round(30 * rate)) / rate, []
    for hertz, swing, bounce in GAITS.values():
        phase = 2 * np.pi * np.cumsum(hertz + 0.05 * np.sin(time)) / rate
        vertical = 1 + bounce * (np.sin(2 * phase) + 0.3 * np.sin(4 * phase + 1))
        lines = np.column_stack([swing * np.sin(phase), 0.3 * swing * np.sin(phase + 1), vertical])
        parts.append(lines + rng.normal(0, 0.004 + 0.1 * bounce, lines.shape))
    values = Rotation.random(random_state=seed).apply(np.concatenate(parts))
    return pl.DataFrame(values, list(names)).with_columns(time=np.arange(len(values)) / rate)


@pytest.mark.parametrize(
    ("rate", "names", "scale"),
    [(10, "xyz", 1), (30, ["Accel X", "Accel Y", "Accel Z"], 9.81), (100, ["ax_mg", "ay_mg", "az_mg"], 1000)],
)
def test_it_takes_any_wrist_accelerometer_worn_any_way(rate, names, scale):
    table = recording(rate, names, seed=rate).with_columns(pl.col(list(names)) * scale)
    assert movekin.predict("everyday-wrist", table).bouts["activity"].to_list() == list(GAITS)


@pytest.mark.parametrize("seed", range(3))
def test_a_device_that_holds_its_last_sample_in_idle_sleep_is_still(seed):
    table = recording(seed=seed)
    held = table.with_columns(
        pl.when(pl.col("time") >= 30).then(pl.col(a)).otherwise(table[a][0]) for a in "xyz"
    )
    assert movekin.predict("everyday-wrist", held).bouts["activity"].to_list() == list(GAITS)


def test_it_is_small_and_holds_its_credit_but_no_cases():
    model = movekin.load("everyday-wrist")
    assert sorted(model.classes) == ["other", "running", "still", "walking"]
    assert (len(model.cases), len(model.support), model.trained_on) == (0, 0, ())
    assert READY["everyday-wrist"].stat().st_size < 500_000
    assert all(name in (FOLDER / "LICENSE.txt").read_text() for name in ("Weiss", "Matey-Sanz", "CC BY 4.0"))


def test_it_explains_and_is_taught():
    plain = movekin.predict("everyday-wrist", recording(), explain=True).windows
    assert plain.columns[6:] == ["runner_up", "strangeness"]
    shown = recording().filter(pl.col("time") >= 60).with_columns(activity=pl.lit("skipping"))
    taught = movekin.predict(
        movekin.teach("everyday-wrist", {"ann": shown}), {"ann": recording()}, explain=True
    )
    assert taught.bouts["activity"].to_list() == ["still", "walking", "skipping"]
    assert taught.windows["case_1_activity"][-1] == "skipping"


def test_a_file_of_that_name_comes_first(command, model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "ann.csv", recording())
    assert "running" in command("predict", "everyday-wrist", "ann.csv")[1]
    assert "still" in command("inspect", "everyday-wrist")[1]
    assert "or everyday-wrist" in command("predict", "everyday-wirst", "ann.csv")[2]
    shutil.copy(model_file, "everyday-wrist")
    assert movekin.load("everyday-wrist").classes == ("lie", "run", "sit", "walk")
