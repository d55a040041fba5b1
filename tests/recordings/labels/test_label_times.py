"""Diaries, video times, and the exports of annotation tools."""

from datetime import date, datetime, time

import numpy as np
import polars as pl
import pytest
from made_files import EPOCH, dated, read, walk, write, write_sheet

from movekin.errors import InputError

HEADER = "person,start,end,activity\n"
EXPECTED = [(2, "walk"), (7, "walk"), (21, "sit")]
DAY = 86_400
TWO_DAYS = dated(pl.concat([walk(30), walk(30, start=DAY)]))
MIDNIGHT = dated(walk(30), since=np.datetime64("2024-03-15T23:59:55", "us"))
MARCH_5 = dated(walk(30), since=np.datetime64("2024-03-05T12:00:00", "us"))


def timeline(tmp_path, labels, frame=None, **options):
    recording = write(tmp_path / "p1.csv", walk(30) if frame is None else frame)
    path = (
        write(tmp_path / "labels.txt", labels)
        if isinstance(labels, str)
        else write_sheet(tmp_path / "labels.xlsx", labels)
    )
    found = read(recording, labels=path, **options)
    cases = found.aligned[found.aligned.label != ""]
    return list(zip((cases.start - found.accounts[0].first).round(3), cases.label, strict=True))


def tabs(text):
    return text.replace("|", "\t")


def diary(day, again=None):
    again = day if again is None else again
    return f"date,start,end,activity\n{day},12:00:02,12:00:12,walk\n{again},12:00:21,12:00:26,sit\n"


FORMS = {
    "minutes and seconds": (HEADER + "p1,0:02,0:12,walk\np1,00:21,00:26,sit\n", None),
    "minutes, so named": ("start (min),end (min),label\n0.03333333,0.2,walk\n0.35,0.4333334,sit\n", None),
    "a date that the clock does not need": (
        "date,start,end,label\n2024-03-15,2,12,walk\n2024-03-15,21,26,sit\n",
        None,
    ),
    "a date that the recording makes clear": (diary("05/03/2024"), MARCH_5),
    "the same, month first": (diary("03/05/2024"), MARCH_5),
    "a serial day": (diary("45366"), TWO_DAYS),
    "a date in eight digits": (diary("20240315"), TWO_DAYS),
    "a date with points": (diary("15.03.2024"), TWO_DAYS),
    "a date with its midnight": (diary("2024-03-15 00:00:00"), TWO_DAYS),
    "a date on the first row only": (diary("15 Mar 2024", ""), TWO_DAYS),
    "through midnight": (HEADER + "p1,23:59:57,00:00:07,walk\np1,00:00:16,00:00:21,sit\n", MIDNIGHT),
    "a date for each end": (
        "start date,start time,end date,end time,activity\n2024-03-15,23:59:57,2024-03-16,00:00:07,walk\n"
        "2024-03-16,00:00:16,2024-03-16,00:00:21,sit\n",
        MIDNIGHT,
    ),
    "frames beside seconds": (
        "start_frame,end_frame,start,end,label\n60,360,2,12,walk\n630,780,21,26,sit\n",
        None,
    ),
    "BORIS, aggregated": (
        "Observation id,Start time,Stop time,Time offset (s),Subject,Behavior,"
        "Behavior type,Start (s),Stop (s),Comment start,Comment stop\n"
        + "".join(
            f"a,2000-01-01T00:00:00,2000-01-01T00:00:00,0,No focal subject,{row},,\n"
            for row in ["walk,STATE,2.000,12.000", "cough,POINT,44.000,44.000", "sit,STATE,21.000,26.000"]
        ),
        None,
    ),
    "BORIS, tabular": (
        tabs(
            "Observation id|a||\n|||\nTime offset (s)|0.0||\nTime|Subject|Behavior|Status\n"
            "2.000|p1|walk|START\n"
            "5.000|p1|cough|POINT\n12.000|p1|walk|STOP\n21.000|p1|sit|START\n26.000|p1|sit|STOP\n"
        ),
        None,
    ),
    "ELAN": (
        tabs(
            '"#file:///a.mp4 -- offset: 0, duration: 00:00:30.000 / 30.000 / 30000"\n\n'
            "moves||00:00:02.000|2.0|00:00:12.000|12.0|00:00:10.000|10.0|walk\n"
            "moves||00:00:21.000|21.0|00:00:26.000|26.0|00:00:05.000|5.0|sit\n"
        ),
        None,
    ),
    "ELAN, in ms with participants": (
        tabs("a|p1|2000|12000|10000|walk\na|p1|21000|26000|5000|sit\nb|p2|0|9000|9000|run\n"),
        None,
    ),
    "ELAN, of several files": (
        tabs(
            "a|00:00:02.000|00:00:12.000|walk|p1.eaf\na|00:00:21.000|00:00:26.000|sit|p1.eaf\n"
            "a|00:00:00.000|00:00:09.000|run|p2.eaf\n"
        ),
        None,
    ),
    "ELAN, a tier for each activity": (tabs("walk||2.0|12.0|10.0|\nsit||21.0|26.0|5.0|\n"), None),
    "ELAN, a column for each tier": (
        tabs(
            "Begin Time - ss.msec|Begin Time - msec|End Time - ss.msec|End Time - msec|moves\n"
            "2.0|2000|12.0|12000|walk\n21.0|21000|26.0|26000|sit\n"
        ),
        None,
    ),
    "a workbook": (
        [["Diary"], [], ["Date", "Start", "End", "Activity"]]
        + [
            [date(2024, 3, 15), time(12, 0, a), time(12, 0, b), name]
            for a, b, name in [(2, 12, "walk"), (21, 26, "sit")]
        ],
        TWO_DAYS,
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_labels(tmp_path, form):
    assert timeline(tmp_path, *FORMS[form]) == EXPECTED


def test_a_diarys_dates_put_the_same_hour_on_its_own_day(tmp_path):
    labels = diary("2024-03-16") + "2024-03-15,12:00:02,12:00:07,run\n"
    assert timeline(tmp_path, labels, TWO_DAYS) == [(2, "run"), *((DAY + at, name) for at, name in EXPECTED)]


@pytest.mark.parametrize(
    ("labels", "frame", "message"),
    [
        (HEADER + "p1,12:00:02,12:00:12,walk\n", TWO_DAYS, "more than one day. Add a date column"),
        (HEADER + "p1,0:00,0:05,walk\n", walk(400, 20), "may be minutes and seconds, or hours and minutes"),
        ([["start", "end", "label"], [time(0, 0), time(0, 20), "walk"]], None, "read as 20 minutes"),
        (HEADER + "p1,0:50,0:55,walk\n", None, "read as 50 s to 55 s"),
        (HEADER + "p1,12:00:12,12:00:02,walk\n", dated(walk(30)), "not an interval"),
        ("planned start,planned end,start,end,label\n0,10,2,12,walk\n", None, "'planned start' and 'start'"),
        (diary("Friday"), dated(walk(30)), "'Friday' as its date"),
        ("start frame,end frame,label\n60,360,walk\n", None, "counts frames"),
        ("Time,Subject,Behavior,Status\n2.0,p1,walk,START\n", None, "no STOP .* in line 2"),
        (tabs("Begin Time - msec|End Time - msec|arms|legs\n0|9000|up|walk\n"), None, "tiers arms, legs"),
    ],
)
def test_times_that_could_mean_two_things_are_refused(tmp_path, labels, frame, message):
    with pytest.raises(InputError, match=message):
        timeline(tmp_path, labels, frame)


def test_times_of_day_do_not_tell_a_persons_recordings_apart(tmp_path):
    for day in 0, 1:
        write(tmp_path / f"study/p1/{day}.csv", dated(walk(30, start=day * DAY)))
    with pytest.raises(InputError, match="Add a date column, or a recording column"):
        read(tmp_path / "study", labels=write(tmp_path / "a.csv", HEADER + "p1,12:00:02,12:00:12,walk\n"))


def test_an_observation_named_for_a_recording_labels_that_one(tmp_path):
    for day in "monday", "friday":
        write(tmp_path / f"study/p1/{day}.csv", walk(10))
    rows = "Observation id,Subject,Behavior,Start (s),Stop (s)\nmonday,p1,walk,0,5\nfriday,p1,sit,0,5\n"
    found = read(tmp_path / "study", labels=write(tmp_path / "a.csv", rows)).aligned
    assert list(zip(found.recording, found.label, strict=True)) == [("friday", "sit"), ("monday", "walk")]


def test_a_label_loses_only_the_apostrophe_that_guards_it_from_a_spreadsheet(tmp_path):
    labels = HEADER + "p1,0,5,'=hop\np1,5,10,''-x\np1,10,15,'tis\np1,15,20,NA\n"
    assert [name for _, name in timeline(tmp_path, labels)] == ["=hop", "'-x", "'tis", "NA"]


def test_a_mark_within_quotes_is_not_the_separator(tmp_path):
    labels = 'start,end,activity\n2024-03-15T12:00:00.000,2024-03-15T12:00:05.000,"hop; left"\n'
    assert timeline(tmp_path, labels, dated(walk(30))) == [(0, "hop; left")]


def test_on_a_clock_of_times_of_day_two_parts_are_hours_and_minutes(tmp_path):
    frame = dated(walk(80), "%T%.3f", np.datetime64("2024-03-15T23:59:50", "us"))
    found = timeline(tmp_path, HEADER + "p1,23:59,0:00,sit\np1,0:01,0:02,walk\n", frame)
    assert found == [(0, "sit"), (5, "sit"), (70, "walk"), (75, "walk")]


VIDEO_FORMS = [form for form in FORMS if form.startswith(("ELAN", "BORIS"))]
OF_DAY = dated(walk(30), "%T%.3f")


@pytest.mark.parametrize("frame", [MIDNIGHT, OF_DAY], ids=["dated", "times of day"])
@pytest.mark.parametrize("form", VIDEO_FORMS)
def test_time_into_a_video_is_not_taken_for_a_time_of_day(tmp_path, form, frame):
    with pytest.raises(InputError, match=r"start of a video.*:(00|59):(00|55).*--video-start"):
        timeline(tmp_path, FORMS[form][0], frame)


@pytest.mark.parametrize("form", [*VIDEO_FORMS, "minutes and seconds", "minutes, so named"])
def test_a_videos_start_puts_its_labels_on_a_dated_clock(tmp_path, form):
    starts = write(tmp_path / "starts.csv", "video,start\np1,2024-03-15 23:59:56\na,2024-03-15 23:59:56\n")
    given = starts if form == "ELAN, of several files" else "2024-03-15 23:59:56"
    found = timeline(tmp_path, FORMS[form][0], MIDNIGHT, video_start=given)
    assert found == [(at + 1, name) for at, name in EXPECTED]


@pytest.mark.parametrize(
    ("frame", "start", "options"),
    [
        (walk(30), -1.0, {}),
        (walk(30, start=500), "499", {}),
        (OF_DAY, "11:59:59", {}),
        (dated(walk(30), "%T%.3f", np.datetime64("2024-03-16T00:00:00", "us")), "23:59:59", {}),
        (MARCH_5, "05/03/2024 11:59:59", {}),
        (MARCH_5, str(45356 + (DAY / 2 - 1) / DAY), {}),
        (MARCH_5, 1_709_639_999, {"timezone": "UTC"}),
        (MARCH_5, datetime(2024, 3, 5, 11, 59, 59), {}),
        (MARCH_5, "2024-03-05 11:59:59", {"timezone": "Asia/Tokyo"}),
        (MARCH_5, "2024-03-05T02:59:59Z", {"timezone": "Asia/Tokyo"}),
    ],
)
def test_a_video_may_begin_before_the_recording_on_any_clock(tmp_path, frame, start, options):
    found = timeline(tmp_path, FORMS["ELAN"][0], frame, video_start=start, **options)
    assert found == [(at - 1, name) for at, name in EXPECTED]


TWO_VIDEOS = "Observation id,Subject,Behavior,Start (s),Stop (s)\nmon,p1,walk,0,5\ntue,p1,sit,0,5\n"


@pytest.mark.parametrize(
    "starts",
    [
        "video,start\nmon,2024-03-15 12:00:02\ntue.eaf,2024-03-16 12:00:03\n",
        "Filming log\n\nNotes;Date;Start time;Observation id;Subject\n"
        "dark;16.03.2024;12:00:03;TUE;p1\n;15.03.2024;12:00:02;Mon;p1\n;15.03.2024;08:00:00;mon;p2\n",
    ],
)
def test_a_file_gives_each_video_its_own_start(tmp_path, starts):
    found = timeline(tmp_path, TWO_VIDEOS, TWO_DAYS, video_start=write(tmp_path / "starts.csv", starts))
    assert found == [(2, "walk"), (DAY + 3, "sit")]


def test_study_toml_finds_the_file_of_starts_beside_it(tmp_path):
    write(tmp_path / "study/p1.csv", TWO_DAYS)
    write(tmp_path / "study/boris.csv", TWO_VIDEOS)
    write(tmp_path / "study/starts.csv", "video,start\nmon,2024-03-15 12:00:02\ntue,2024-03-16 12:00:03\n")
    write(tmp_path / "study/study.toml", 'labels = "boris.csv"\nvideo_start = "starts.csv"\n')
    assert list(read(tmp_path / "study").aligned.label) == ["walk", "sit"]


@pytest.mark.parametrize(
    ("labels", "start", "message"),
    [
        (TWO_VIDEOS, "2024-03-15 12:00:00", "several videos"),
        (TWO_VIDEOS, "video,start\nmon,2024-03-15 12:00:02\n", "tue of p1, whose start"),
        (TWO_VIDEOS, "video,start\nmon,2024-03-15 12:00\nmon,2024-03-15 12:01\n", "more than one start"),
        (TWO_VIDEOS, "video,start\nmon,2024-03-15 12:00\np1,2024-03-15 12:01\n", "more than one start"),
        (TWO_VIDEOS, "mon,2024-03-15 12:00:02\n", "needs a column start"),
        (FORMS["ELAN"][0], "12:00:00", "Give a date and a time"),
        (FORMS["ELAN"][0], "2024-03-17 12:00:00", "outside .* --video-start"),
        (diary("2024-03-15"), "2024-03-15 12:00:00", "Leave out --video-start"),
        (HEADER + "p1,2024-03-15 12:00:02,2024-03-15 12:00:12,a\n", "2024-03-15", "Leave out --video-start"),
        (FORMS["minutes and seconds"][0], "2024-03-15 12:00:00", "or hours and minutes"),
    ],
)
def test_a_start_that_does_not_place_every_label_is_refused(tmp_path, labels, start, message):
    given = write(tmp_path / "starts.csv", start) if "\n" in start else start
    with pytest.raises(InputError, match=message):
        timeline(tmp_path, labels, TWO_DAYS, video_start=given)


@pytest.mark.parametrize("form", ["ELAN", "BORIS, aggregated", "minutes and seconds"])
def test_times_are_not_taken_for_row_numbers(tmp_path, form):
    with pytest.raises(InputError, match="has no clock"):
        timeline(tmp_path, FORMS[form][0], walk(30).drop("time"), window="frame")


MORNING = pl.concat([walk(30), walk(30, start=3600), walk(30, start=7200)])  # from noon, an hour apart
IN_UTC = MORNING.with_columns(pl.col("time") + EPOCH)


@pytest.mark.parametrize(
    ("frame", "labels", "options", "hour"),
    [
        (IN_UTC, "p1,2024-03-15 13:00:02,2024-03-15 13:00:07", {}, 0),
        (IN_UTC, "p1,13:00:02,13:00:07", {}, 0),
        (dated(MORNING, "%FT%T%.3fZ"), "p1,2024-03-15 13:00:02,2024-03-15 13:00:07", {}, 0),
        (IN_UTC, "p1,2,7", {"video_start": "2024-03-15 13:00:00"}, 0),
        (dated(MORNING), f"p1,{EPOCH + 3602},{EPOCH + 3607}", {}, 2),
    ],
)
def test_local_time_is_not_taken_for_utc_where_both_would_fit(tmp_path, frame, labels, options, hour):
    labels = f"{HEADER}{labels},walk\n"
    with pytest.raises(InputError, match=r"one is in UTC.*--timezone"):
        timeline(tmp_path, labels, frame, **options)
    assert timeline(tmp_path, labels, frame, timezone="UTC", **options) == [(3602, "walk")]
    assert timeline(tmp_path, labels, frame, timezone="Europe/Paris", **options) == [
        (3600 * hour + 2, "walk")
    ]


@pytest.mark.parametrize(
    "times", [f"{EPOCH + 3602},{EPOCH + 3607}", "2024-03-15T13:00:02Z,2024-03-15T13:00:07Z"]
)
def test_labels_in_utc_need_no_zone_on_a_clock_in_utc(tmp_path, times):
    assert timeline(tmp_path, f"{HEADER}p1,{times},walk\n", IN_UTC) == [(3602, "walk")]
