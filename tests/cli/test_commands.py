import json
import subprocess
import sys

import polars as pl
import pytest
from made_files import write
from made_study import NEW, day, folder, truth

import movekin
from movekin.cli import COMMANDS


def imported_by(*arguments):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "movekin", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}


@pytest.mark.parametrize("name", [each.__name__ for each in COMMANDS])
def test_each_command_has_help_and_a_function_of_its_name(command, name):
    status, output, _ = command(name, "--help")
    assert status == 0
    assert f"movekin {name}" in output
    assert getattr(movekin, name).__doc__


def test_train_teach_and_predict_from_files(command, tmp_path):
    model, recording = tmp_path / "m", write(tmp_path / "ann.csv", day(NEW, ["sit", "row"]))
    status, output, notes = command("train", folder(tmp_path / "study"), "-o", model, "--seed", 1)
    assert (status, "lie, run, sit, walk" in output) == (0, True)
    assert "Found 6 people, 4 activities, 24 files." in notes
    assert (
        command("teach", model, write(tmp_path / "shown.csv", day(NEW, ["row"], 15, take=5)), "-o", model)[0]
        == 0
    )
    status, output, _ = command("predict", model, recording)
    (bout,) = [line.split()[3:5] for line in output.splitlines() if line.split()[:3] == ["ann", "ann", "row"]]
    assert list(map(float, bout)) == pytest.approx([60, 120], abs=1.5)
    assert command("predict", model, recording, "-o", tmp_path / "out.csv", "--no-adapt")[:2] == (0, "")
    assert pl.read_csv(tmp_path / "out.csv")["activity"].to_list() == truth(["sit", "row"])


def test_evaluate_prints_every_score(command, tmp_path):
    output = command("evaluate", folder(tmp_path, range(3)), "--method", "knn", "--method", "default")[1]
    for words in (
        "cold",
        "adapted",
        "95% interval",
        "macro F1",
        "kappa",
        "worst person",
        "recall",
        "bias",
        "effect",
    ):
        assert words in output


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("time,x,y\n0,1,1\n0.04,1,1\n", "z"), (day()[:50], "less than a window")],
    ids=["empty", "missing column", "short"],
)
def test_a_mistake_exits_with_2_and_one_message(command, model_file, tmp_path, content, cause):
    status, output, notes = command("predict", model_file, write(tmp_path / "ann.csv", content))
    assert (status, output, notes.count("\n")) == (2, "", 1)
    assert "ann.csv" in notes
    assert cause in notes


def test_a_cohort_with_a_bad_file_writes_the_rest_and_fails(command, model_file, tmp_path):
    inputs = write(tmp_path / "ann.csv", day()), write(tmp_path / "bo.csv", b"\x00\xff" * 99)
    status, _, notes = command("predict", model_file, *inputs, "-o", tmp_path / "out.csv")
    assert (status, "bo.csv" in notes) == (2, True)
    assert pl.read_csv(tmp_path / "out.csv")["activity"].to_list() == truth()


def test_a_name_cannot_steer_the_terminal(command, model_file, tmp_path):
    output = command("predict", model_file, write(tmp_path / "a.csv", day()), "--person", "a\x1b[2Jb")[1]
    assert "a?[2Jb" in output


def test_stream_answers_before_its_input_ends(model_file):
    lines = day().drop("activity").write_csv().encode().splitlines(keepends=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "movekin", "stream", model_file], **pipes) as process:
        process.stdin.write(b"".join(lines[:126]))
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["activity"] == "lie"
        rest = process.communicate(b"".join(lines[126:]))[0]
    assert [json.loads(line)["activity"] for line in rest.splitlines()] == truth()[1:]
    assert process.returncode == 0


def test_help_and_predict_load_no_library_that_they_can_do_without(model_file, tmp_path):
    assert not imported_by("--help") & {"numpy", "polars", "rich"}
    heavy = {"scipy", "sklearn", "torch", "ot", "pandas", "plotly", "distributed"}
    assert not imported_by("predict", model_file, write(tmp_path / "ann.csv", day())) & heavy


def test_predict_gives_one_result_for_every_seed(command, model_file, tmp_path):
    line = "predict", model_file, write(tmp_path / "ann.csv", day())
    results = [command(*line, *seed)[:2] for seed in ([], ["--seed", 1])]
    assert results[0] == results[1]
    assert results[0][0] == 0
