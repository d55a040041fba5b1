import os
import sys

import numpy as np
import polars as pl
import pytest
from made_files import dated, walk, write
from typer.testing import CliRunner

import movekin
from movekin.cli import app
from movekin.recordings.quality.checks import Quality
from movekin.recordings.study.study import open_study


def moving(seed, seconds=30, rate=50):
    noise = np.random.default_rng(seed).normal(0, 0.1, (3, seconds * rate))
    return walk(seconds, rate).with_columns(
        pl.col(axis) + own for axis, own in zip("xyz", noise, strict=True)
    )


TIME, AXES = pl.col("time"), pl.col("x", "y", "z")
FAULTS = {
    "clean": moving(1),
    "gaps": moving(2).filter(~TIME.is_between(4.01, 6.99) & ~TIME.is_between(20.01, 20.99)),
    "clipped": moving(3).with_columns((pl.col("x") * 8).clip(-2, 2)),
    "dead": moving(4).with_columns(y=0.0),
    "dies": moving(5).with_columns(pl.when(TIME < 15).then("z").otherwise(0.9)),
    "repeats": pl.concat([moving(6)[:700], moving(6)[697:]]),
    "holes": moving(7).with_columns(pl.when(~TIME.is_between(0.99, 1.09)).then("x")),
    "still": walk(30).with_columns(x=(TIME % 1 > 0.5) / 64, y=(TIME % 7 > 6) / 64, z=1 + (TIME > 29) / 64),
}


@pytest.fixture
def study(tmp_path):
    write(tmp_path / "ann/walking.csv", moving(1).with_columns(battery=90))
    write(tmp_path / "ann/running.csv", moving(2, 60))
    write(tmp_path / "bob/Walking.csv", dated(moving(3, 12, 100)).with_columns(AXES * 9.81))
    write(tmp_path / "bob/running.csv", dated(moving(2, 60)).with_columns(AXES * 9.80665))
    return tmp_path


def test_it_shows_roles_rates_units_and_the_time_of_each_activity(study):
    found = movekin.inspect(study)
    assert {("time", "time", 4), ("x", "acc", 4), ("battery", "not used", 1)} <= set(found.columns.rows())
    assert found.sensors["unit", "gravity", "files", "lowest_hz", "highest_hz"].rows() == [
        ("g", True, 2, 50, 50),
        ("m/s2", True, 2, 50, 100),
    ]
    seconds = {(person, name.lower()): round(time) for person, name, _, time in found.activities.rows()}
    assert seconds == {
        ("ann", "walking"): 30,
        ("ann", "running"): 60,
        ("bob", "walking"): 12,
        ("bob", "running"): 60,
    }
    assert found.activities["activity"].n_unique() == 2


def test_it_finds_a_copy_in_another_unit_and_on_another_clock(study):
    found = movekin.inspect(study)
    assert found.copies["person", "recording", "start", "other_person"].rows() == [
        ("ann", "running", "0.0", "bob"),
        ("bob", "running", "2024-03-15T12:00:00.000", "ann"),
    ]
    assert found.files["copy_of"].drop_nulls().to_list() == ["bob: running", "ann: running"]


def test_each_fault_shows_in_its_own_column_and_no_other():
    files = movekin.inspect(FAULTS).files
    columns = ["gaps", "gap_seconds", "out_of_order", "incomplete", "clipped", "dead_channels"]
    found = {row["person"]: {c: row[c] for c in columns if row[c]} for row in files.iter_rows(named=True)}
    clipped = (FAULTS["clipped"]["x"].abs() == 2).mean() / 3
    assert found == {
        "clean": {},
        "gaps": {"gaps": 2, "gap_seconds": 4.0},
        "clipped": {"clipped": pytest.approx(clipped)},
        "dead": {"dead_channels": "acc_y"},
        "dies": {"dead_channels": "acc_z"},
        "repeats": {"out_of_order": 3},
        "holes": {"incomplete": 5},
        "still": {},
    }
    assert set(files["rate_hz"]) == {50}


@pytest.mark.parametrize("name", FAULTS)
def test_quality_does_not_depend_on_the_block_size(name):
    table = pl.concat([moving(0, 90).with_columns(TIME - 90), FAULTS[name]])

    def measured(size):
        quality = Quality()
        for block in open_study(table).recordings[0].blocks(size=size):
            if len(block.time):
                quality.add(block)
        health = quality.channels["acc"]
        return (
            quality.rows,
            quality.gaps,
            quality.disordered,
            round(quality.rate, 6),
            health.dead,
            health.clipped,
        )

    assert measured(1500) == measured(2**22)


def test_label_coverage_comes_from_a_labels_file(tmp_path):
    labels = write(tmp_path / "labels.csv", "person,start,end,activity\nann,0,6,sitting\nann,10,19,walking\n")
    found = movekin.inspect({"ann": moving(0)}, labels=labels)
    assert found.files["labelled"].to_list() == [0.5]
    assert dict(found.activities["activity", "rows"].rows()) == {"sitting": 300, "walking": 450, None: 750}


def test_a_table_without_a_clock_is_counted_in_rows_for_each_person():
    cells = np.random.default_rng(0).integers(1, 1500, (40, 4)).clip(0, 1023)
    table = pl.from_numpy(cells, list("abcd")).with_columns(
        subject=np.repeat([1, 2], 20), posture=pl.lit("up")
    )
    found = movekin.inspect(table)
    assert found.activities.rows() == [("1", "up", 20, None), ("2", "up", 20, None)]
    assert found.files["clipped"].min() > 0.1


def test_the_command_lists_a_bad_file_writes_the_table_and_fails(study, tmp_path_factory):
    write(study / "bob/sitting.csv", "time,x,y,z\n")
    output = tmp_path_factory.mktemp("out") / "files.csv"
    result = CliRunner().invoke(app, ["inspect", str(study), "-o", str(output)])
    assert result.exit_code == 2
    lines = [line.split() for line in result.stdout.splitlines()]
    assert ["ann", "0.50", "1.00", "1.50", "100%"] in lines
    assert ["ann", "bob", "acc", "running", "running"] in lines
    assert [str(study / "bob/sitting.csv"), "cannot", "be", "read"] in lines
    table = pl.read_csv(output)
    assert len(table) == 5
    assert "no rows" in table["problem"][-1]


def test_the_table_never_replaces_a_file_of_the_study(study):
    toml = write(study / "study.toml", "window = 2")
    with pytest.raises(movekin.InputError, match="one of the inputs"):
        movekin.inspect(study, toml)


@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such names")
def test_a_file_name_that_is_not_utf8_is_shown_with_escapes(study):
    write(study / os.fsdecode(b"zo\xe9/caf\xe9.csv"), moving(9))
    write(study / os.fsdecode(b"zo\xe9/th\xe9.csv"), "")
    files = movekin.inspect(study).files
    assert files["person", "recording"].row(-2) == (r"zo\udce9", r"caf\udce9")
    assert r"th\udce9.csv is empty" in files["problem"][-1]
