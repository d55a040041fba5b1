import pickle
import re

import numpy as np
import polars as pl
import pytest
from made_files import assert_same_signal, dated, read, walk, write

import movekin
from movekin.errors import InputError
from movekin.features.reader import CaseReader
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions

BY_SENSOR = "{person}/{activity}_{sensor}_*.csv"


def folder(root, *names):
    for name in names:
        write(root / name, walk(10))
    return root


def keys(study):
    return [(recording.person, recording.name, recording.activity) for recording in study.recordings]


def test_the_default_layout_says_what_it_found_and_passed_over(tmp_path):
    folder(tmp_path, "p1/walk.csv", "p1/sit.CSV", "p2/Walk.tsv", "notes.txt", "p2/._sit.csv", ".git/a.csv")
    study = open_study(tmp_path)
    assert keys(study) == [("p1", "sit", "sit"), ("p1", "walk", "walk"), ("p2", "Walk", "Walk")]
    assert [note.text for note in study.notes] == [
        "Found 2 people, 2 activities, 3 files.",
        "Passed over 1 other file: notes.txt.",
    ]


def test_each_key_matches_as_little_as_it_can_and_namesakes_are_takes(tmp_path):
    folder(tmp_path, "A-bench-heavy-1.csv", "A-bench-light.csv", "deep/B-row-x.csv")
    study = open_study(tmp_path, ReadOptions(layout="{person}-{activity}-*.csv"))
    assert keys(study) == [("A", "A-bench-heavy-1", "bench"), ("A", "A-bench-light", "bench")]


def test_when_nothing_fits_some_paths_are_shown(tmp_path):
    folder(tmp_path, "walk/day1/p1.csv", "sit/day1/p1.csv")
    with pytest.raises(InputError, match=r"walk/day1/p1\.csv.*--layout"):
        open_study(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        open_study(tmp_path / "absent")


def test_study_toml_holds_options_and_given_ones_win(tmp_path):
    write(tmp_path / "sit/p1.csv", walk(10).drop("time"))
    write(tmp_path / "map.csv", "sit,rest\n")
    write(
        tmp_path / "study.toml",
        'layout = "{activity}/{person}.csv"\nrate = 50\nwindow = 2\nlabel-map = "map.csv"',
    )
    assert read(tmp_path).blind.label.tolist() == ["rest"] * 5
    assert len(read(tmp_path, window=5).blind) == 2
    write(tmp_path / "study.toml", "windows = 2")
    with pytest.raises(InputError, match=r"study\.toml: There is no option 'windows'"):
        open_study(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"window": 601},
        {"window": "long"},
        {"window": float("nan")},
        {"step": 0},
        {"step": 0.001},
        {"rate": -1},
        {"grid": "32"},
        {"grid": "999x999"},
        {"timezone": "Mars/Olympus"},
        {"unlabelled": "yes"},
        {"layout": "{subject}.csv"},
    ],
)
def test_an_option_out_of_range_is_refused_by_name(tmp_path, options):
    with pytest.raises(InputError, match=f"--{next(iter(options))} "):
        open_study(folder(tmp_path, "p1/walk.csv"), ReadOptions.of(**options))


def test_sensors_are_paired_and_aligned_by_time(tmp_path):
    write(tmp_path / "p1/walk_wrist_a.csv", dated(walk(12, 97, start=100)))
    write(tmp_path / "p1/walk_wrist_b.csv", dated(walk(12, 97)))
    write(tmp_path / "p1/walk_thigh_a.csv", dated(walk(12, 103, start=1.3)))
    write(tmp_path / "p1/walk_thigh_b.csv", dated(walk(12, 103, start=99)))
    write(tmp_path / "p1/walk_thigh_c.csv", dated(walk(12, 103, start=500)))
    found = read(tmp_path, layout=BY_SENSOR, size=2000)
    assert [start[-9:] for start in found.starts] == ["00:01.300", "00:06.300", "01:40.000", "01:45.000"]
    assert len(set(found.blind.recording)) == 2
    np.testing.assert_allclose(found.signals["wrist"], found.signals["thigh"], atol=0.04)
    assert re.search("Passed over 1 file with no file of each other sensor.*thigh_c", found.notes)
    assert len(read(tmp_path, layout=BY_SENSOR, sensors="thigh").blind) == 6


def test_sensors_that_never_ran_together_are_refused(tmp_path):
    write(tmp_path / "p1/walk_wrist_a.csv", walk(12))
    write(tmp_path / "p1/walk_thigh_a.csv", walk(12, start=3600))
    with pytest.raises(InputError, match="not recording at the same time"):
        read(tmp_path, layout=BY_SENSOR)


def test_a_file_that_names_nobody_is_a_person_of_its_own(tmp_path):
    folder(tmp_path, "a/day.csv", "b/day.csv", "b/night.csv")
    for sources in tmp_path, sorted(tmp_path.rglob("*.csv")):
        recordings = open_study(sources, loose=True).recordings
        assert [(r.person, r.named) for r in recordings] == [
            ("a/day", False),
            ("b/day", False),
            ("night", False),
        ]
    one = open_study(tmp_path, ReadOptions(person="p7"), loose=True)
    assert keys(one) == [("p7", "a/day", None), ("p7", "b/day", None), ("p7", "night", None)]
    by_path = open_study(tmp_path / "b/night.csv", ReadOptions(layout="{person}/*.csv"), loose=True)
    assert keys(by_path) == [("b", "night", None)]


@pytest.mark.parametrize("size", [2**22, 2000])
def test_one_table_holds_many_people_and_takes_even_interleaved(tmp_path, size):
    parts = [walk(10).with_columns(subject=pl.lit(p), take=t, posture=t) for p in "ab" for t in (1, 2)]
    found = read(write(tmp_path / "all.csv", pl.concat(parts).sort("time", maintain_order=True)), size=size)
    cases = found.blind
    assert sorted(zip(cases.person, cases.recording, cases.start, cases.label, strict=True)) == [
        (person, f"all/{take}", start, take) for person in "ab" for take in "12" for start in (0, 5)
    ]
    assert all(account.named for account in found.accounts)


def test_arrays_and_frames_can_be_given_by_person_and_activity():
    samples = walk(5).drop("time").to_numpy()
    cases = read({"p1": {"walk": samples, "sit": samples}, "p2": {"walk": walk(5)}}, rate=50).blind
    assert list(zip(cases.person, cases.label, strict=True)) == [
        ("p1", "walk"),
        ("p1", "sit"),
        ("p2", "walk"),
    ]
    assert len(set(read([samples, samples], rate=50).blind.person)) == 2


def test_what_a_model_remembers_gives_way_to_the_file_and_the_user():
    clockless = walk(10).drop("time")
    trained = open_study(clockless.with_columns(was=1), ReadOptions(rate=50, label_column="was", person="p1"))
    recipe = read(clockless, rate=50).recipe

    def windows(source, **options):
        study = open_study(
            source, ReadOptions(**options), remembered=trained.options.remembered(), loose=True
        )
        return [len(cuts.blind) for cuts in CaseReader(study.recordings[0], recipe)]

    assert (windows(clockless), windows(clockless, rate=25), windows(walk(15, 100))) == ([2], [4], [3])


def test_a_model_finds_its_sensors_in_the_files_of_one_person(tmp_path):
    paths = [write(tmp_path / f"p1/walk_{sensor}_a.csv", walk(10)) for sensor in ("wrist", "thigh")]
    model = read(tmp_path, layout=BY_SENSOR)
    assert_same_signal(read(paths, model.recipe, person="p9"), model)
    study = open_study(
        tmp_path, remembered=ReadOptions(layout=BY_SENSOR), sensors=model.recipe.sensors, loose=True
    )
    assert [len(recording.sources) for recording in study.recordings] == [2]


def test_the_fingerprint_follows_content_labels_and_options_and_survives_pickling(tmp_path):
    def fingerprint(frame, labels="p1,0,5,walk", **options):
        book = write(tmp_path / "labels.csv", "person,start,end,activity\n" + labels)
        (recording,) = open_study(
            write(tmp_path / "p1.csv", frame), ReadOptions.of(labels=book, **options)
        ).recordings
        assert pickle.loads(pickle.dumps(recording)).fingerprint() == recording.fingerprint()
        return recording.fingerprint()

    changed = [fingerprint(walk(11)), fingerprint(walk(), "p1,0,5,sit"), fingerprint(walk(), unit="g")]
    assert fingerprint(walk()) == fingerprint(walk())
    assert len({fingerprint(walk()), *changed}) == 4
    assert open_study(walk()).recordings[0].fingerprint() is None


def test_people_in_a_column_are_never_merged_under_a_folders_name(tmp_path):
    write(tmp_path / "site/all.csv", pl.concat([walk(5).with_columns(person=pl.lit(p)) for p in "ab"]))
    with pytest.raises(InputError, match="its column 'person' names a, b"):
        read(tmp_path)
    assert read(tmp_path, layout="*/*.csv").blind.person.tolist() == ["a", "b"]


@pytest.mark.parametrize("layout", ["{person}-{activity}-*.csv", "{person}-{activity}-*_{sensor}_*.csv"])
def test_accelerometer_and_gyroscope_files_are_paired_where_the_layout_does_not_tell_them_apart(
    layout, tmp_path
):
    for name in ("A-bench-heavy_MetaWear_Accelerometer_12Hz", "A-bench-heavy_MetaWear_Gyroscope_25Hz"):
        write(tmp_path / f"{name}.csv", walk())
    found = read(tmp_path, layout=layout)
    assert [sensor.name for sensor in found.recipe.sensors] == ["acc", "gyro"]
    assert found.blind.label.tolist() == ["bench"] * 4


def test_labels_may_call_people_as_the_layout_does_or_as_predict_did(tmp_path):
    study, labels = folder(tmp_path / "study", "p1/monday.csv", "p2/monday.csv"), tmp_path / "labels.csv"
    as_predicted = [recording.person for recording in open_study(study, loose=True).recordings]
    for people in ["p1", "p2"], as_predicted:
        labels.write_text("person,start,end,activity\n" + "".join(f"{name},0,5,walk\n" for name in people))
        assert [
            each.person for each in open_study(study, ReadOptions(labels=str(labels))).recordings
        ] == people
    assert as_predicted == ["p1/monday", "p2/monday"]


def test_the_summary_says_when_files_stand_for_people(tmp_path):
    folder(tmp_path, "ann/monday.csv", "ann/tuesday.csv")
    assert "Each is taken for a person" in open_study(tmp_path, loose=True).notes[0].text
    named = open_study(tmp_path, ReadOptions.of(person="ann"), loose=True)
    assert named.notes[0].text == "Found 1 person, 2 files."


def test_the_summary_counts_no_file_name_as_an_activity_beside_a_column_of_labels(tmp_path):
    for person in "p1", "p2":
        write(tmp_path / person / "visit.csv", walk().with_columns(activity=pl.lit("walk")))
    assert open_study(tmp_path).notes[0].text == "Found 2 people, 2 files."


def test_a_flat_folder_is_told_the_layout_that_it_needs(tmp_path):
    with pytest.raises(InputError, match=r"that is '\{person\}\.csv'"):
        open_study(folder(tmp_path, "ann.csv", "bob.csv"))


def sessions(root, people):
    for path, person in people.items():
        write(root / path, walk().with_columns(subject=pl.lit(person), activity=pl.lit("walk")))
    return root


@pytest.mark.parametrize(
    "people",
    [
        {"monday/a.csv": "ann", "monday/b.csv": "bob", "friday/a.csv": "ann", "friday/b.csv": "bob"},
        {"visit1/a.csv": "ann", "visit2/a.csv": "ann", "visit3/a.csv": "bob", "visit4/a.csv": "bob"},
    ],
)
def test_folders_of_sessions_are_not_taken_for_people(tmp_path, people):
    with pytest.raises(InputError, match="--person-column 'subject'"):
        open_study(sessions(tmp_path, people))
    accounts = read(tmp_path, person_column="subject").accounts
    assert sorted((each.person, f"{each.recording}.csv") for each in accounts) == sorted(
        (person, path) for path, person in people.items()
    )
    by_folder = {"layout": "{person}/{take}.csv"}
    assert {each.person for each in read(tmp_path, **by_folder).accounts} == {p[:6] for p in people}
    with pytest.raises(InputError, match="--person-column would do nothing"):
        read(tmp_path, person_column="subject", **by_folder)


@pytest.mark.parametrize("ids", [(1, 1, 2), (0, 0, 0)], ids=["spelled otherwise", "a placeholder"])
def test_a_column_that_does_not_contradict_the_folders_leaves_them_as_people(tmp_path, ids):
    study = open_study(sessions(tmp_path, dict(zip(["p1/a.csv", "p1/b.csv", "p2/a.csv"], ids, strict=True))))
    assert [each.person for each in study.recordings] == ["p1", "p1", "p2"]


def test_a_readme_and_earlier_results_in_a_cohorts_folder_are_nobodys_recordings(model, tmp_path):
    folder(tmp_path, "ann.csv", "bob.csv", "README.txt")
    for _ in range(2):
        found = movekin.predict(model, tmp_path, tmp_path / "windows.csv", participants=tmp_path / "all.csv")
        assert (found.participants["person"].to_list(), found.failures) == (["ann", "bob"], [])
