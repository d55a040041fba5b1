import csv
import json
import logging
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import polars as pl
import pytest
from exported import STRICT
from made_study import CLASSES, NEW, day, table
from scipy.signal import resample_poly

import movekin
from movekin import InputError

RELEASED = Path(__file__).parents[1] / "model/storage/released"
ROWS = day(NEW, [*CLASSES, "row"], 22).select("x", "y", "z").to_numpy().astype(np.float32)


def by_onnx(model, rows, folder, **options):
    movekin.export(model, folder / "model.onnx", to="onnx", **options)
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    about = {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}
    windows = rows[: len(rows) // about["rows"] * about["rows"]].reshape(
        -1, about["rows"], len(about["channels"])
    )
    activity, confidence, probabilities = session.run(None, {"samples": windows})
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-4)
    return [about["answers"][at] for at in activity], confidence


def by_c(model, rows, folder, **options):
    movekin.export(model, folder, to="c", **options)
    subprocess.run([*STRICT, "example.c", "model.c", "-lm"], cwd=folder, check=True)
    done = example(folder, pl.DataFrame(rows).write_csv(include_header=False))
    activity, confidence = zip(*csv.reader(done.stdout.splitlines(keepends=True)), strict=True)
    return list(activity), np.array(confidence, float)


def example(folder, text):
    return subprocess.run([folder / "a.out"], input=text, capture_output=True, encoding="utf-8")


def assert_as_predicted(found, model, rows, rate=25, within=2e-3, **options):
    windows = movekin.predict(model, rows, adapt=False, smooth=False, rate=rate, **options).windows
    assert found[0] == windows["activity"].to_list()
    np.testing.assert_allclose(found[1], windows["confidence"], atol=within)


@pytest.fixture(params=[by_onnx, by_c], ids=["onnx", "c"])
def exported(request, tmp_path):
    return lambda model, rows, **options: request.param(model, rows, tmp_path, **options)


@pytest.fixture(scope="module")
def taught(model):
    """Ann corrects it, since what it calls sitting is her lying, and Bo shows it a new class."""
    ann = day(NEW, ["sit"], 20, take=9).with_columns(activity=pl.lit("lie"))
    return movekin.teach(movekin.teach(model, ann, person="ann"), day(7, ["row"], 30), person="bo")


def test_it_answers_as_predict_does_at_the_devices_rate(exported, model):
    rows = resample_poly(ROWS, 52, 25, padtype="line").astype(np.float32)
    rows[260:520, 1] = 0.25  # a dead axis
    found = exported(model, rows, rate=52)
    assert set(found[0]) == {*CLASSES, "unknown"}
    assert found[0][1] == "unknown"
    assert_as_predicted(found, model, rows, rate=52)


def test_a_persons_corrections_and_new_classes_go_along(exported, taught):
    found = exported(taught, ROWS, person="ann")
    assert "row" in found[0]
    assert_as_predicted(found, taught, ROWS, person="ann")
    with pytest.raises(AssertionError):
        assert_as_predicted(found, taught, ROWS, person="cy")


def test_without_a_person_only_new_classes_go_along(taught, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "movekin"):
        found = by_onnx(taught, ROWS, tmp_path)
    assert "ann, bo" in caplog.text
    assert {"row", "sit"} <= set(found[0])
    assert_as_predicted(found, taught, ROWS)


def test_a_small_export_answers_alike(exported, model):
    assert_as_predicted(exported(model, ROWS, small=True), model, ROWS, within=0.02)


def test_sixteen_classes_leave_room_for_the_code_in_256_kb(model, tmp_path):
    done = movekin.export(model, tmp_path, to="c", rate=100, small=True)
    each_class = (4 + 4 + 1) * model.recipe.width + 256
    assert done.size + (16 - len(model.classes)) * each_class < 225_000
    assert done.memory < 40_000


@pytest.mark.parametrize("name", ["frames", "knn", "matching", "taught", "udadil"])
def test_every_method_of_the_release_can_be_exported(name, tmp_path):
    path = RELEASED / f"format-1-{name}.movekin"
    rows = ROWS[::50] if name == "frames" else ROWS
    assert_as_predicted(by_onnx(path, rows, tmp_path), path, rows)


def test_a_seat_with_nobody_on_it_is_empty(exported):
    def sitting(person, lean, seconds=40):
        rng = np.random.default_rng([person, lean + 1])
        loads = (
            50
            + 20 * lean * np.array([1, -1, 1, -1])
            + rng.normal(0, 3, 4)
            + rng.normal(0, 1, (10 * seconds, 4))
        )
        return loads.astype(np.float32)

    study = {f"p{p}": {"left": sitting(p, 1), "right": sitting(p, -1)} for p in range(3)}
    model = movekin.train(study, rate=10, window=2, kind="channels", jobs=1)
    rows = np.vstack([sitting(9, 1, 4), sitting(9, -1, 4), sitting(9, 1, 2) / 1000, 0 * sitting(9, 1, 2)])
    found = exported(model, rows)
    assert found[0] == ["left", "left", "right", "right", "empty", "empty"]
    assert_as_predicted(found, model, rows, rate=10)


def test_sensors_of_different_rates_share_the_rows(exported, worn_and_lain_on):
    model, rows = worn_and_lain_on
    assert [sensor.rate for sensor in model.recipe.sensors] == [25, 5]
    found = exported(model, rows)
    assert {"lie", "walk"} <= set(found[0])
    assert_as_predicted(found, model, rows)


@pytest.fixture(scope="module")
def worn_and_lain_on():
    def with_mat(rows):
        cells = np.random.default_rng(0).random((len(rows), 12)) + np.abs(np.tile(rows["x", "y", "z"], 4))
        return rows.hstack(pl.DataFrame(cells, schema=[f"mat_{n}" for n in range(12)]))

    model = movekin.train(with_mat(table(range(3), ["lie", "walk"], 30)), grid="4x3", jobs=1)
    rows = with_mat(day(NEW, ["lie", "walk"], 15)).drop("time", "activity")
    return model, rows.to_numpy().astype(np.float32)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e38])
def test_a_window_with_an_absurd_value_is_unknown(model, built, value):
    rows = ROWS[:250].copy()
    rows[7, 2] = value
    printed = example(built, pl.DataFrame(rows).write_csv(include_header=False)).stdout.split()
    assert (printed[0], printed[1][:4]) == ("unknown,0.000", "lie,")
    assert by_onnx(model, rows, built)[0] == ["unknown", "lie"]


@pytest.mark.parametrize("step", [2.0, 7.0])
def test_the_example_takes_the_models_step(model, tmp_path, step):
    model = replace(model, recipe=replace(model.recipe, step=step))
    assert_as_predicted(by_c(model, ROWS, tmp_path), model, ROWS)


def test_names_stay_text(model, tmp_path):
    names = ['a", "b\\', "*/ %s%n ??/ {{ 1 }}\n#error", "=sitzen ü 坐", "results"]
    model = model.renamed(dict(zip(CLASSES, names, strict=True)))
    assert set(by_c(model, ROWS, tmp_path)[0]) == {*names[:2], f"'{names[2]}", names[3], "unknown"}
    movekin.export(model, tmp_path, to="c")
    about = json.loads((tmp_path / "model.json").read_text())
    assert [about[key] for key in ("classes", "channels", "rate", "window")] == [
        names,
        ["x", "y", "z"],
        25,
        5,
    ]


@pytest.fixture(scope="module")
def built(model, tmp_path_factory):
    by_c(model, ROWS, folder := tmp_path_factory.mktemp("built"))
    return folder


def test_the_example_reads_rows_as_they_are_typed(built):
    lines = [",".join(map(str, row)) for row in ROWS[:250]]
    plain = example(built, "\n".join(lines)).stdout
    assert len(plain.splitlines()) == 2
    for separator, ending in [(" ", "\r\n"), ("\t", "\n\n"), ("; ", ";\n")]:
        assert example(built, ending.join(lines).replace(",", separator) + ending).stdout == plain


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,z\n", "Line 1 has a value that is not a number"),
        ("0,0,1\n0.04,0,0,1\n", "Line 2 has too many"),
        ("0,,1\n", "Line 1 has too few"),
        ("1" * 99, "too long"),
        ("0,0,1\n", "a window needs 125"),
    ],
)
def test_the_example_refuses_other_rows(built, text, cause):
    done = example(built, text)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)


def test_it_replaces_only_its_own_unedited_files(model, tmp_path):
    (tmp_path / "main.c").write_text("mine")
    for rate in (25, 50):
        movekin.export(model, tmp_path, to="c", rate=rate)
        movekin.export(model, tmp_path / "model.onnx", to="onnx", rate=rate)
    assert json.loads((tmp_path / "model.json").read_text())["rows"] == 250
    with (tmp_path / "example.c").open("a") as file:
        file.write("/* mine */\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, to, cause in [
        ("", "c", "would be lost"),
        ("main.c", "onnx", "would be lost"),
        ("main.c", "c", "no folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            movekin.export(model, tmp_path / name, to=to)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert len(before) == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "tflite"}, "Choose onnx or c"),
        *(({"to": "c", "rate": rate}, "--rate from 18 to") for rate in (10, -1, np.nan, 1e9)),
        ({"to": "c", "person": "cy"}, "examples of ann, bo"),
    ],
)
def test_refusals_write_nothing(taught, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        movekin.export(taught, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_a_model_of_frames_has_no_rate(tmp_path):
    with pytest.raises(InputError, match="single frames"):
        movekin.export(RELEASED / "format-1-frames.movekin", tmp_path, to="c", rate=50)


def test_a_scorer_that_cannot_be_traced_is_refused(model, tmp_path):
    metric = replace(model.recogniser.metric, scorer=np.fft.rfft)
    with pytest.raises(InputError, match=r"cannot be exported.*numpy\.rfft"):
        movekin.export(replace(model, recogniser=replace(model.recogniser, metric=metric)), tmp_path, to="c")


def test_only_onnx_needs_the_extra(model, tmp_path, monkeypatch):
    monkeypatch.setattr("movekin.workflows.export.find_spec", lambda name: None)
    with pytest.raises(InputError, match="extra `export`"):
        movekin.export(model, tmp_path / "m.onnx", to="onnx")
    assert movekin.export(model, tmp_path, to="c").size


def test_the_command_says_the_size_and_what_stays_behind(command, model_file, tmp_path):
    status, output, _ = command("export", model_file, "--to", "c", "-o", tmp_path / "out", "--rate", 50)
    assert status == 0
    assert all(text in output for text in ("kB of RAM", "250 rows at 50 Hz of x (g)", "adaptation"))
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "model.c",
        "model.h",
        "example.c",
        "model.json",
    }
