import numpy as np
import polars as pl
import pytest
from made_files import EPOCH, dated, read, walk, write

from movekin.errors import InputError
from movekin.features.reader import CaseReader
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.spelling import unify_labels

HEADER = "person,start,end,activity\n"
TWO = HEADER + "p1,2,12,walk\np1,21,26,sit\n"
EXPECTED = [(2, "walk"), (7, "walk"), (21, "sit")]


def labelled(tmp_path, labels, frame=None, **options):
    path = write(tmp_path / "p1.csv", walk(30) if frame is None else frame)
    return read(path, labels=write(tmp_path / "labels.csv", labels), **options)


def timeline(found):
    cases = found.aligned[found.aligned.label != ""]
    return list(zip((cases.start - found.accounts[0].first).round(3), cases.label, strict=True))


def test_training_windows_restart_at_each_label_and_blind_ones_take_the_most_of_it(tmp_path):
    found = labelled(tmp_path, TWO)
    assert timeline(found) == EXPECTED
    assert found.aligned.follows.tolist() == [False, True, False]
    assert found.blind.label.tolist() == ["walk", "walk", "", "", "sit", ""]
    assert found.blind.whole.tolist() == [False, True, False, False, False, False]
    assert "labels cover 3 of 6 windows" in found.notes


@pytest.mark.parametrize("rate", [50, 96.6, 102.9])
def test_exactly_five_labelled_seconds_give_one_window(tmp_path, rate):
    found = labelled(tmp_path, HEADER + "p1,3.303,8.303,walk\np1,8.303,13.2,sit\n", walk(30, rate))
    assert timeline(found) == [(3.303, "walk")]


def test_an_activity_column_gives_the_same_cuts_as_a_labels_file(tmp_path):
    time = pl.col("time")
    column = pl.when(time.is_between(2, 12, "left")).then(pl.lit("walk"))
    column = column.when(time.is_between(21, 26, "left")).then(pl.lit("sit"))
    by_column, by_file = read(walk(30).with_columns(activity=column), size=999), labelled(tmp_path, TWO)
    assert timeline(by_column) == EXPECTED
    assert by_column.blind.label.tolist() == by_file.blind.label.tolist()
    np.testing.assert_allclose(by_column.signal, read(walk(30)).signal, atol=1e-6)


def stamps(pattern):
    return HEADER + f"p1,{pattern % 2},{pattern % 12},walk\np1,{pattern % 21},{pattern % 26},sit\n"


BERLIN = dated(walk(30), "%Y-%m-%dT%H:%M:%S%.3f+01:00")
MILLISECONDS = walk(30).with_columns(pl.col("time") * 1000)
FORMS = {
    "typed by hand": (
        "Study log\n\nActivity; Start (s); End (s); Subject\nwalk ;2,0;12;P1\n;;;\nsit;21;26;p1",
        None,
    ),
    "touching and repeated": (HEADER + "p1,21,26,sit\np1,2,5,walk\np1,5,12,Walk\np1,21,26,sit\n", None),
    "no person": ("start,end,label\n2,12,walk\n21,26,sit\n", None),
    "dates": (stamps("2024-03-15 12:00:%02d"), dated(walk(30))),
    "times of day": (stamps("12:00:%02d"), dated(walk(30))),
    "the recording's offset": (stamps("15/03/2024 12:00:%02d"), BERLIN),
    "another offset": (stamps("2024-03-15T11:00:%02dZ"), BERLIN),
    "epoch ms": (stamps(f"{EPOCH // 100}%02d000"), walk(30).with_columns(pl.col("time") + EPOCH)),
    "the clock's ms": (stamps("%d000"), MILLISECONDS),
    "seconds on a clock in ms": (TWO, MILLISECONDS),
}


@pytest.mark.parametrize("form", FORMS)
def test_labels_are_put_on_the_recordings_clock(tmp_path, form):
    assert timeline(labelled(tmp_path, *FORMS[form])) == EXPECTED


@pytest.mark.parametrize(
    ("labels", "frame", "message"),
    [
        (HEADER + "p1,2,12,walk\np1,11,20,sit\n", None, "'walk' in line 2 and 'sit' in line 3"),
        (HEADER + "p1,3602,3612,walk\n", None, "outside the recording.*0 s to 30 s"),
        (HEADER + "p1,12,2,walk\n", None, "line 2, which is not an interval"),
        (TWO + "p1,soon,29,walk\n", None, "line 4, which is not an interval"),
        (HEADER + "p1,2,,walk\n", None, "no end in line 2"),
        (HEADER, None, "no labels"),
        ("person,when,what\np1,2,walk\n", None, "needs the columns"),
        (stamps("2024-03-15 12:00:%02d"), None, "gives dates, but"),
        (TWO, dated(walk(30)), "start of a video"),
        (stamps("2024-03-15T11:00:%02dZ"), dated(walk(30)), "--timezone"),
    ],
)
def test_labels_that_conflict_or_miss_are_refused(tmp_path, labels, frame, message):
    with pytest.raises(InputError, match=f"labels.csv .*{message}"):
        labelled(tmp_path, labels, frame)


def test_prediction_only_warns_of_labels_that_miss(tmp_path):
    reading = ReadOptions.of(labels=write(tmp_path / "labels.csv", HEADER + "p1,3602,3612,walk\n"))
    (recording,) = open_study(write(tmp_path / "p1.csv", walk()), reading, loose=True).recordings
    reader = CaseReader(recording, read(walk()).recipe)
    assert sum(len(cuts.blind) for cuts in reader) == 4
    assert "outside the recording" in reader.notes[0].text


def test_several_recordings_of_one_person_need_a_recording_column(tmp_path):
    for day in "monday", "friday":
        write(tmp_path / "study/007" / f"{day}.csv", walk(10))
    rows = "person,recording,start,end,activity\n7,monday,0,5,walk\n7,friday.csv,5,10,sit\n"
    found = read(tmp_path / "study", labels=write(tmp_path / "study/labels.csv", rows)).aligned
    assert list(zip(found.recording, found.label, strict=True)) == [("friday", "sit"), ("monday", "walk")]
    with pytest.raises(InputError, match="Add a recording column"):
        read(tmp_path / "study", labels=write(tmp_path / "labels.csv", HEADER + "007,0,5,walk\n"))
    with pytest.raises(InputError, match="labels for p9, but the recordings are of 007"):
        read(tmp_path / "study", labels=write(tmp_path / "labels.csv", HEADER + "p9,0,5,walk\n"))


def test_the_map_merges_and_drops_and_a_dropped_class_is_not_other(tmp_path):
    labels = HEADER + "p1,0,3,slow\np1,3,10,FAST\np1,10,20,noise\n"
    mapping = write(tmp_path / "map.csv", "from,to\nslow,walk\nfast,walk\nnoise,\n")
    found = labelled(tmp_path, labels, label_map=mapping, unlabelled="other")
    assert timeline(found) == [(0, "walk"), (5, "walk"), (20, "other"), (25, "other")]
    with pytest.raises(InputError, match="maps 'slow' to both"):
        labelled(tmp_path, labels, label_map=write(tmp_path / "map.csv", "slow,walk\nslow,run\n"))


def test_empty_cells_of_an_activity_column_can_be_other():
    frame = walk(10).with_columns(activity=pl.when(pl.col("time") < 5).then(pl.lit("walk")))
    assert read(frame, unlabelled="other").aligned.label.tolist() == ["walk", "other"]


def test_case_and_outer_spaces_make_no_new_class():
    frame = walk(5).with_columns(activity=pl.Series(["Walk", " walk ", "WALK", "walk", "Walk"] * 50))
    assert read(frame).aligned.label.tolist() == ["Walk"]
    labels = np.array(["WALK", "walk", "walk", "Sit", "", "sit"], object)
    assert unify_labels(labels).tolist() == ["walk", "walk", "walk", "Sit", "", "Sit"]
    assert unify_labels(labels[::-1], known=["SIT"]).tolist() == ["SIT", "", "SIT", "walk", "walk", "walk"]


def test_a_label_map_is_read_by_its_header_and_labels_past_a_note_of_two_lines(tmp_path):
    labels = (
        "person,start,end,activity,note\n"
        'p1,2,12,stroll,"slow,\nthen fast"\n\N{FULLWIDTH LATIN SMALL LETTER P}1,21,26,sit,\n'
    )
    mapping = write(tmp_path / "map.csv", "to,from\nwalk,stroll\n")
    assert timeline(labelled(tmp_path, labels, label_map=mapping)) == EXPECTED
