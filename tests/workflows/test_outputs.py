"""No output costs the user a file."""

import os
import subprocess
import sys
from datetime import date, datetime
from threading import Thread

import numpy as np
import polars as pl
import pytest
import safetensors.numpy
from made_files import dated, write
from made_study import day, folder

import movekin
from movekin.output_types import COLUMNS, Output, output_type
from movekin.workflows.outputs import check_outputs, write_table
from movekin.workflows.runner import Runner

WRITERS = {
    "inspect STUDY -o": Output.FILES,
    "train STUDY -o": Output.MODEL,
    "teach MODEL RECORDING -o": Output.MODEL,
    "name MODEL sit=rest -o": Output.MODEL,
    "predict MODEL RECORDING -o": Output.WINDOWS,
    "predict MODEL RECORDING --bouts": Output.BOUTS,
    "predict MODEL RECORDING --summary": Output.SUMMARY,
    "predict MODEL RECORDING --report": Output.REPORT,
    "evaluate STUDY --json": Output.SCORES,
    "evaluate STUDY --report": Output.REPORT,
    "discover STUDY -k 4 -o": Output.MODEL,
    "discover STUDY -k 4 -o /dev/null --assignments": Output.ASSIGNMENTS,
    "discover STUDY -k 4 -o /dev/null --report": Output.REPORT,
}
USERS_OWN = [
    b"time,x,y,z\n0,0,0,1\n",
    b"person,recording,start,end,activity\nann,a,0,5,sit\n",  # labels
    b"time,x,person,recording,start,end,activity,confidence\n",  # a recording, joined with its answers
    b'{"results": [], "protocol": {"versions": 3}}',
    b"<!doctype html><title>My thesis</title>",
    b"PAR1 cut short",
    b"\n",
    safetensors.numpy.save({"weights": np.zeros(3)}),
]


@pytest.fixture(scope="module")
def places(model_file, tmp_path_factory):
    home = tmp_path_factory.mktemp("inputs")
    recording = write(home / "ann.csv", day())
    return {"MODEL": model_file, "STUDY": folder(home / "study", range(3)), "RECORDING": recording}


def in_a_shell(line, model_file, home):
    write(home / "ann.csv", day())
    script = f'movekin() {{ "$0" -m movekin "$@"; }}; {line}'
    arguments = ["bash", "-c", script, sys.executable, model_file]
    return subprocess.run(arguments, cwd=home, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("line", WRITERS)
def test_an_output_replaces_only_an_empty_file_or_its_like(command, places, tmp_path, monkeypatch, line):
    arguments, target = [places.get(word, word) for word in line.split()], tmp_path / "out"
    target.touch()
    assert [command(*arguments, target)[0] for _ in range(2)] == [0, 0]
    assert output_type(target) == WRITERS[line]
    monkeypatch.setattr(Runner, "__enter__", lambda self: pytest.fail("The work began."))
    others = [",".join(names).encode() for output, names in COLUMNS.items() if output != WRITERS[line]]
    for content in [*USERS_OWN, *others]:
        target.write_bytes(content)
        status, _, notes = command(*arguments, target)
        assert (status, "would be lost" in notes, target.read_bytes()) == (2, True, content)
    assert list(tmp_path.iterdir()) == [target]


def test_save_and_a_report_keep_a_recording_too(model, tmp_path):
    before = (path := write(tmp_path / "ann.csv", day())).read_bytes()
    (link := tmp_path / "link").symlink_to(path)
    for save in (lambda place: movekin.save(model, place), movekin.draw(movekin.predict(model, day())).save):
        for place in (path, link):
            with pytest.raises(movekin.InputError, match="would be lost"):
                save(place)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["shoulder.movekin", "windows.csv", "prediction.html", "LICENSE.txt"])
def test_the_demo_writes_nothing_in_a_folder_where_a_file_would_be_lost(tmp_path, name):
    path = write(tmp_path / name, "mine")
    with pytest.raises(movekin.InputError, match="would be lost"):
        movekin.demo(tmp_path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "mine")


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
@pytest.mark.parametrize("output", COLUMNS)
def test_a_table_is_known_in_each_format_and_with_more_columns(tmp_path, output, suffix):
    first, *rest = COLUMNS[output]
    write_table(
        pl.DataFrame(dict.fromkeys([first, "new", *rest, "newer"], 1)), path := tmp_path / f"t.{suffix}"
    )
    assert output_type(path) == output


def test_teach_and_name_may_replace_their_model(model, tmp_path):
    movekin.save(model, path := tmp_path / "m.movekin")
    movekin.teach(path, day(activities=["row"]), path)
    movekin.name(path, {"sit": "rest"}, path)
    assert set(movekin.load(path).classes) == {"lie", "run", "rest", "walk", "row"}


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "-"])
def test_standard_output_is_added_to_and_holds_only_the_table(model_file, tmp_path, name):
    in_a_shell(
        f"echo kept > all.csv; movekin predict $1 ann.csv --bouts {name} >> all.csv", model_file, tmp_path
    )
    kept, header, *rows = (tmp_path / "all.csv").read_text().splitlines()
    assert (kept, tuple(header.split(",")), len(rows)) == ("kept", COLUMNS[Output.BOUTS], 4)


def test_a_named_pipe_is_written_to_and_stays_a_pipe(model, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    prediction = movekin.predict(model, day(), pipe)
    reader.join()
    assert (received, pipe.is_fifo()) == ([prediction.windows.write_csv()], True)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_disk_that_fills_leaves_the_earlier_output(model, model_file, tmp_path, name):
    movekin.predict(model, day(activities=["sit"]), tmp_path / name)
    before = (tmp_path / name).read_bytes()
    run = in_a_shell(f"ulimit -f 1; movekin predict $1 ann.csv --explain -o {name}", model_file, tmp_path)
    assert (run.returncode, f"Error: {name} cannot be written" in run.stderr) == (2, True)
    assert (tmp_path / name).read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_standard_output_gets_one_message(model_file, tmp_path):
    run = in_a_shell("movekin inspect $1 > /dev/full", model_file, tmp_path)
    assert (run.returncode, run.stderr.count("\n"), "No space left" in run.stderr) == (2, 1, True)


def test_a_closed_standard_output_does_no_harm(model_file, tmp_path):
    assert in_a_shell("movekin predict $1 ann.csv -o out.csv >&-", model_file, tmp_path).returncode == 0


def test_a_console_that_lacks_an_alphabet_shows_the_rest(model_file, tmp_path):
    run = in_a_shell("PYTHONIOENCODING=ascii movekin predict $1 ann.csv --person Zoë", model_file, tmp_path)
    assert (run.returncode, "Zo?" in run.stdout, run.stderr.count("lacks some letters")) == (0, True, 1)


@pytest.mark.parametrize(
    ("ending", "first"), [("", "2024-03-15T10:00:00"), ("+05:30", "2024-03-15T10:00:00+05:30")]
)
def test_parquet_holds_dates_as_timestamps(model, tmp_path, ending, first):
    recording = dated(day(), f"%Y-%m-%dT%H:%M:%S%.3f{ending}", np.datetime64("2024-03-15T10:00:00", "us"))
    paths = {name: tmp_path / f"{name}.parquet" for name in ("output", "bouts", "summary")}
    movekin.predict(model, recording, **paths)
    windows, bouts, summary = map(pl.read_parquet, paths.values())
    assert windows["start"][0] == bouts["start"][0] == datetime.fromisoformat(first)
    assert (windows["end"] - windows["start"]).dt.total_seconds().unique().to_list() == [5]
    assert summary["day"].unique().to_list() == [date(2024, 3, 15)]


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv.GZ"])
def test_a_table_is_not_written_under_the_name_of_another_format(model, tmp_path, name):
    with pytest.raises(movekin.InputError, match=r"End it in \.csv"):
        movekin.predict(model, day(), tmp_path / name)


@pytest.mark.parametrize(
    ("output", "name", "ending"), [(Output.REPORT, "out.PDF", "html"), (Output.SCORES, "out.csv", "json")]
)
def test_nor_is_a_report_or_a_file_of_scores(tmp_path, output, name, ending):
    with pytest.raises(movekin.InputError, match=rf"End it in \.{ending}"):
        check_outputs({output: tmp_path / name})
