"""Every option of every command is honoured or refused. A new option needs a line in `PROBES`."""

import io
import logging
import re
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest
import typer
from made_files import write
from made_study import NEW, day, table

from movekin.cli import app

COMMANDS = typer.main.get_command(app).commands
BASES = {
    "demo": "",
    "inspect": "STUDY",
    "train": "STUDY -o m",
    "predict": "MODEL RECORDING",
    "teach": "MODEL RECORDING -o m",
    "evaluate": "STUDY --json scores",
    "discover": "STUDY -o m",
    "name": "MODEL sit=rest -o m",
    "stream": "MODEL",
    "export": "MODEL --to onnx -o m",
}
# Values that either change the result or cannot apply, so that the same result as before means "ignored".
PROBES = {
    "--output": ["other"],
    "--summary": ["out"],
    "--bouts": ["out"],
    "--participants": ["out"],
    "--valid-hours": ["1"],
    "--valid-days": ["1"],
    "--count": ["--count"],
    "--json": ["out"],
    "--assignments": ["out"],
    "--report": ["out"],
    "--cache": ["out"],
    "--adapt": ["--no-adapt"],
    "--smooth": ["--no-smooth"],
    "--unknown": ["--no-unknown"],
    "--explain": ["--explain"],
    "--background": ["--no-background"],
    "--calibration": ["--calibration"],
    "--any-orientation": ["--any-orientation"],
    "--activities": ["walk", "banana"],
    "--axes": ["y,-x,z", "banana"],
    "--non-wear": ["-1"],
    "--to": ["c", "banana"],
    "--small": ["--small"],
    "--method": ["knn"],
    "--model": ["MODEL"],
    "--resample": ["10", "100"],
    "--drop-each": ["--drop-each"],
    "--shots": ["1"],
    "--folds": ["2"],
    "-k": ["7"],
    "--features": ["dct"],
    "--network": ["cnn"],
    "--preset": ["paper"],
    "--mining": ["hard"],
    "--support": ["2"],
    "--device": ["cuda"],
    "--seed": ["-1"],
    "--jobs": ["0"],
    "--scheduler": ["nonsense://127.0.0.1"],
    "--layout": ["{person}/{activity}.json"],
    "--labels": ["absent.csv"],
    "--video-start": ["3"],
    "--label-map": ["MERGING"],
    "--unlabelled": ["other"],
    "--label-column": ["banana"],
    "--person": ["bo"],
    "--person-column": ["banana"],
    "--time-column": ["banana"],
    "--time-format": ["ms", "%H:%M", "banana"],
    "--timezone": ["Asia/Tokyo"],
    "--header": ["a,b,c,d,e"],
    "--skip": ["200", "-1"],
    "--columns": ["banana"],
    "--unit": ["banana", "gyro=deg/s", "acc=g,acc=mg"],
    "--rate": ["50"],
    "--sensors": ["banana"],
    "--grid": ["2x2"],
    "--kind": ["channels"],
    "--window": ["2", "frame"],
    "--step": ["2.5"],
}
# These draw nothing at random, so any seed fixes their result.
SEEDLESS = {(name, "--seed") for name in ("inspect", "predict", "teach", "name", "stream")}
TESTED_APART = {"--verbose", "--background"}  # the second changes nothing in a study that is all bouts
# Every window here is certain either way, so a test below turns the sensor.
TOO_EASY = {("stream", "--adapt")}
OPTIONS = [
    (name, max(parameter.opts, key=len))
    for name, each in COMMANDS.items()
    for parameter in each.params
    if parameter.param_type_name == "option"
]


@pytest.fixture(scope="module")
def places(model_file, tmp_path_factory):
    home = tmp_path_factory.mktemp("inputs")
    study = table(range(3), ["lie", "walk", "run", "row"], 15)
    recording = day(NEW, ["lie", "sit", "walk", "row"], 32)
    unlabelled = {"row": None}
    return {
        "MODEL": model_file,
        "STUDY": write(home / "study.csv", study.with_columns(study["activity"].replace(unlabelled))),
        "RECORDING": write(
            home / "ann.csv", recording.with_columns(recording["activity"].replace(unlabelled))
        ),
        "MERGING": write(home / "merging.csv", "old,new\nwalk,lie\n"),
    }


@pytest.fixture
def run(command, places, tmp_path_factory, monkeypatch):
    """Runs a line in an empty folder, and gives its status, its notes, and all that it printed and wrote."""

    def in_a_folder(line):
        monkeypatch.chdir(tmp_path_factory.mktemp("run"))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(places["RECORDING"].read_bytes())))
        status, output, notes = command(*(places.get(word, word) for word in shlex.split(line)))
        return status, notes, (output, {p: p.read_bytes() for p in Path().rglob("*") if p.is_file()})

    return in_a_folder


@pytest.fixture(scope="module")
def plain():
    """The result of each command with no option, once it has been run."""
    return {}


@pytest.mark.parametrize(
    ("name", "option"), [o for o in OPTIONS if o not in SEEDLESS | TOO_EASY and o[1] not in TESTED_APART]
)
def test_an_option_is_honoured_or_refused(run, plain, name, option):
    assert option in PROBES, "Give this option a probe."
    base = f"{name} {BASES[name]}"
    if name not in plain:
        plain[name] = run(base)
    assert plain[name][0] == 0
    for probe in PROBES[option]:
        line = re.sub(rf" {'-o' if option == '--output' else option} \S+", "", base)
        status, notes, result = run(
            f"{line} {probe}" if probe.startswith("--") else f"{line} {option} {probe}"
        )
        assert "Usage:" not in notes
        if status:
            assert (status, notes.count("Error: ")) == (2, 1), probe
        elif name == "inspect" and option in ("--window", "--step") and probe != "frame":
            assert f"{probe} s" in notes
        elif (name, probe) != ("inspect", "frame"):  # which shows only in files whose rows are out of order
            assert result != plain[name][2], f"{option} {probe} was ignored."


def test_a_stream_adapts_unless_told_not_to(command, model_file, monkeypatch):
    turned = day(NEW, ["lie", "run", "sit", "walk"] * 2, 30).with_columns(-pl.col("x", "y")).write_csv()

    def answers(*options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(turned.encode())))
        return command("stream", model_file, *options)[1].count('"activity": "walk"')

    assert answers() > answers("--no-adapt")


def test_no_probe_outlives_its_option():
    assert set(PROBES) <= {option for _, option in OPTIONS}


@pytest.mark.parametrize("name", sorted(set(BASES) - {"demo"}))
def test_verbose_shows_every_note(run, name):
    assert run(f"{name} {BASES[name]} --verbose")[0] == 0
    assert logging.getLogger("movekin").level == logging.DEBUG


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("train --window 2 --window=3", "--window is given 2 times"),
        ("train --output other", "-o or --output is given 2 times"),
        ("predict --adapt --no-adapt", "--adapt or --no-adapt is given 2 times"),
        ("train --window frame --step 1", "--step does not apply"),
        ("predict --person ann --person-column activity", "Give one of them"),
        ("predict --jobs 1 --scheduler nonsense://127.0.0.1", "Give only one"),
        ("predict --person ''", "--person is empty"),
        ("predict --count -o windows.csv", "adds nothing to the windows"),
        ("predict --participants p.csv --no-unknown", "needs the time that is 'not worn'"),
        ("predict --participants p.csv --valid-hours 25", "from 0 to 24"),
        ("predict --participants p.csv --valid-days 0", "1 or more"),
        ("predict --label-map MERGING", "only --report shows"),
    ],
)
def test_options_that_would_overrule_each_other_are_refused(run, options, cause):
    name, rest = options.split(" ", 1)
    status, notes, _ = run(f"{name} {BASES[name]} {rest}")
    assert (status, cause in notes) == (2, True)
