"""What the pages hold, without a browser."""

import logging
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_files import EPOCH, write
from made_results import ACTIVITIES, PEOPLE, prediction, still_study, swaying_study, timeline

import movekin
from movekin.errors import InputError
from movekin.recordings.clock.clock import Clock, Scale
from movekin.report.colours import GREYS, PALETTE, class_colours

DAY = 17_280  # windows
WALL, PARIS = Clock(Scale.WALL), Clock(Scale.UTC, "Europe/Paris")
A, B = sorted(ACTIVITIES)[2:0:-1]


def section(result, title):
    return next(section for section in movekin.draw(result).sections if section.title == title)


def chart(result, title):
    return section(result, title).charts[0][1]


def named(chart, name):
    return next(trace for trace in chart.data if trace["name"] == name)


def hours_by_day(days):
    return (
        sum(np.bincount(bars["y"], bars["x"], len(days.layout["yaxis"]["ticktext"])) for bars in days.data)
        / 3.6e6
    )


def test_a_class_keeps_its_colour_from_evaluation_to_prediction(evaluation, model):
    mapped = named(chart(evaluation, "The embedding"), "2024-03")["marker"]["color"]
    alone = prediction(model, timeline(["2024-03"]))
    assert ("2024-03", mapped) in section(alone, "Timeline").timelines.settings["colours"]
    assert chart(alone, "Minutes per activity").data[0]["marker"]["color"] == [mapped]


def test_colours_outlast_teaching_and_merging_and_greys_are_for_no_class():
    before = class_colours(["0", "1", "other", "2", "other"])
    after = class_colours(["sit", "sit", "other", "walk", "other", "hop"])
    assert (after["sit"], after["walk"]) == (before["0"], before["2"])
    assert after["hop"] not in before.values()
    assert len({*PALETTE, *GREYS.values()}) == 32 + len(GREYS)


def test_the_methods_paragraph_gives_versions_settings_and_scores(evaluation):
    paragraph, first = section(evaluation, "Methods").quotation, evaluation.results[0]
    facts = f"movekin {movekin.__version__}", f"numpy {np.__version__}", "seed 0", "5 s windows every 5 s"
    facts += "4 people were held out in 2 groups", "first labelled window", "compared with “knn”"
    assert [fact for fact in (*facts, f"{first.accuracy:.1%} cold") if fact not in paragraph] == []


def test_confusion_has_a_row_of_percentages_for_each_true_label(evaluation):
    result = replace(
        evaluation.results[0],
        labels=["1", "10", "2"],
        confusion=[[30, 0, 1], [0, 1, 1], [0, 0, 0]],
        confusion_shares=[[0.75, 0, 0.25], [0, 0.5, 0.5], [0, 0, 0]],
    )
    matrix = chart(replace(evaluation, results=[result, *evaluation.results[1:]]), "Confusion")
    assert matrix.data[0]["z"].tolist() == [[75, 25, 0], [0, 50, 50]]
    assert (matrix.layout["yaxis"]["ticktext"], matrix.layout["xaxis"]["ticktext"]) == (
        ["1", "10"],
        ["1", "2", "10"],
    )


def test_days_follow_the_wall_clock_through_a_change_of_clocks(model):
    midnight = 1_711_753_200  # 30 March 2024 in Paris, the day before the clocks go forward
    made = prediction(model, timeline([A] * 2 * DAY, midnight, PARIS))
    assert hours_by_day(chart(made, "Days")).tolist() == [24, 23, 1]


def test_a_persons_recordings_share_one_chart_of_days_without_the_days_between(model):
    visits = [timeline([A] * 2880, EPOCH + day * 86_400, WALL, recording=str(day)) for day in (100, 0)]
    made = prediction(model, *visits)
    days = chart(made, "Days")
    assert days.layout["yaxis"]["ticktext"] == ["Fri 2024-03-15", "Sun 2024-06-23"]
    assert hours_by_day(days).tolist() == [4, 4]
    assert [name for name, _ in section(made, "Timeline").timelines.recordings] == ["p, 100", "p, 0"]
    (table,) = section(made, "Minutes per activity").folded.values()
    assert table.rows == [["p", "2024-03-15", "240.0", "1,200.0"], ["p", "2024-06-23", "240.0", "1,200.0"]]


def test_without_dates_days_count_from_the_start_and_a_short_recording_has_none(model):
    days = chart(prediction(model, timeline([A] * (DAY + 720), 5000)), "Days")
    assert (days.layout["yaxis"]["ticktext"], hours_by_day(days).tolist()) == (["day 1", "day 2"], [24, 1])
    short = movekin.draw(prediction(model, timeline([A] * 720, EPOCH, WALL)))
    assert [section.title for section in short.sections] == ["Timeline", "Minutes per activity"]


def test_a_week_is_under_5_mb_even_if_each_window_is_a_bout(model):
    activity, label = np.random.default_rng(0).choice(ACTIVITIES, (2, 7 * DAY))
    week = prediction(model, timeline(activity, EPOCH, PARIS, label=label))
    assert len(movekin.draw(week).html()) < 5e6


def test_a_cohort_is_under_5_mb_counts_everyone_and_draws_the_least_sure(model):
    timelines = [timeline([A, B] * 200, person=f"p{number}") for number in range(1000)]
    timelines[777].confidence[:] = 0.1
    report = movekin.draw(prediction(model, *timelines))
    lanes, minutes = report.sections
    assert len(report.html()) < 5e6
    assert len(lanes.timelines.recordings) == 100
    assert "p777, r" in dict(lanes.timelines.recordings)
    bars = [name for _, each in minutes.charts[:-1] for name in each.layout["yaxis"]["ticktext"]]
    assert bars == [each.person for each in timelines]


def test_the_summary_names_the_options_that_are_not_the_default(model):
    usual = prediction(model, timeline([A]))
    narrowed = replace(usual, switches=replace(usual.switches, smooth=False, activities=("a", "b")))
    assert movekin.draw(usual).summary.endswith("(method: default).")
    assert movekin.draw(narrowed).summary.endswith("It ran with --no-smooth --activities a,b.")


def test_fewer_recordings_are_shown_rather_than_fewer_bouts(model):
    weeks = [timeline([A, B] * 50_000, person=person) for person in "pqr"]
    shown = section(prediction(model, *weeks), "Timeline")
    assert [len(each.content["bouts"]["codes"]) for each in shown.timelines.recordings] == [100_000] * 2
    assert "Of the 3 recordings, these are the 2" in shown.text


def test_a_study_with_no_clock_is_shown_row_by_row_without_plotly():
    report = movekin.draw(movekin.inspect(still_study(5), jobs=1))
    (shown,) = report.sections
    assert [each["scale"] for each in shown.timelines.settings["recordings"]] == ["rows"] * 4
    assert shown.timelines.settings["classes"] == ["a0", "a1", "a2", "other"]
    assert len(report.html()) < 200_000


def test_clusters_of_loose_channels_show_a_bar_for_each():
    found = movekin.discover(still_study(5), k=3, window="frame", jobs=1)
    drawn = chart(found, "Side by side")
    assert drawn.layout["xaxis"]["ticktext"] == ["c0", "c1", "c2", "c3", "c4"]
    (typical,) = found.signals[found.clusters[0].examples[0]].values()
    assert drawn.data[0]["y"].tolist() == typical[0].tolist()


def test_a_cluster_of_two_classes_says_so():
    found = movekin.discover(still_study(5, classes=3), k=2, window="frame", jobs=1)
    mixed, pure = (card.facts[-1] for card in section(found, "The clusters").naming.cards)
    assert re.fullmatch(r"Labelled: 50% a\d, 50% a\d\.", mixed)
    assert re.fullmatch(r"Labelled: 100% a\d\.", pure)


def test_someone_with_no_clustered_window_has_empty_bars():
    found = movekin.discover(still_study(5), k=3, window="frame", jobs=1)
    bars = chart(replace(found, people=(*found.people, "absent")), "Who shows each cluster").data
    totals = np.sum([bar["x"] for bar in bars], axis=0)
    np.testing.assert_allclose(np.sort(totals), [0, 100, 100, 100, 100], atol=0.02)


def test_copies_are_pointed_out_on_the_page_even_if_the_log_is_silenced(caplog):
    caplog.set_level(logging.ERROR, "movekin")
    study = swaying_study()
    twins = pl.concat([study, study.head(4000).with_columns(person=pl.lit("<twin>"))])
    page = movekin.draw(movekin.discover(twins, k=4, jobs=1)).html()
    assert re.search("<li>Signal is duplicated[^<]*&lt;twin&gt;", page)


def test_the_same_result_gives_the_same_file_which_forbids_requests(evaluation):
    html = movekin.draw(evaluation).html()
    assert html == movekin.draw(evaluation).html()
    assert """http-equiv="Content-Security-Policy" content="default-src 'none';""" in html
    assert not any(person in html for person in PEOPLE if "<" in person)


def test_a_report_never_replaces_an_input(model, tmp_path):
    path = write(tmp_path / "study.csv", swaying_study())
    before = path.read_bytes()
    with pytest.raises(InputError, match="one of the inputs"):
        movekin.draw(movekin.predict(model, path, jobs=1)).save(path)
    assert path.read_bytes() == before


def test_what_has_no_report_is_refused(model):
    with pytest.raises(InputError, match="A Model has no report"):
        movekin.draw(model)


def test_reports_import_nothing_that_predict_would_wait_for():
    code = "import sys, movekin.report.pages; print(*{'scipy', 'sklearn', 'ot', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_inspect_reports_on_a_plain_folder_of_unlabelled_files(tmp_path):
    for number, name in enumerate(["ann", "bob"]):
        write(
            tmp_path / f"study/{name}.csv",
            swaying_study()[4000 * number :].head(500).drop("person", "activity"),
        )
    (tmp_path / "study/torn.csv").write_text("time,x,y,z\n")
    left_out, shown = movekin.draw(movekin.inspect(tmp_path / "study", jobs=1)).sections
    assert [title for title, _ in shown.timelines.recordings] == ["ann", "bob"]
    assert ["torn.csv" in reason for (reason,) in left_out.folded["Why"].rows] == [True]

    command = [sys.executable, "-m", "movekin", "inspect", "study/ann.csv", "--report", "ann.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert "<option>ann</option>" in (tmp_path / "ann.html").read_text("utf-8")
