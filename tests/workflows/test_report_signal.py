import numpy as np
import polars as pl
import pytest
from made_results import swaying_study, timeline

import movekin
from movekin.workflows import report_signal


def test_the_list_has_a_few_long_unknown_bouts_then_the_least_sure_and_no_non_wear():
    made = timeline([name for length in range(1, 31) for name in ["unknown"] * length + ["a", "not worn"]])
    bouts = made.spans
    bouts.confidence[bouts.activity != "a"] = 0
    listed = bouts[report_signal.most_doubtful(made)]
    assert listed.seconds[:5].tolist() == [150, 145, 140, 135, 130]
    assert listed.confidence[5:].tolist() == sorted(bouts.confidence[bouts.activity == "a"])[:15]


def test_past_the_allowance_the_doubtful_bouts_keep_their_samples(monkeypatch):
    study = swaying_study()
    model, once = movekin.train(study, jobs=1), study.head(4000).select("x", "y", "z")
    recording = pl.concat([once] * 30).with_columns(time=np.arange(120_000) / 25)
    monkeypatch.setattr(report_signal, "ALLOWANCE", 200_000)
    (found,) = movekin.predict(model, recording, jobs=1).timelines
    (trace,), listed = found.traces, found.spans[report_signal.most_doubtful(found)]
    assert len(listed) == 20
    assert np.diff(np.searchsorted(trace.time, [listed.start, listed.end]), axis=0)[0] == pytest.approx(
        25 * listed.seconds, abs=1
    )
    assert trace.values.size + 2 * trace.low.size <= 200_000


def test_without_a_trace_the_answers_are_the_same_and_a_report_has_no_signal():
    model = movekin.train(study := swaying_study(), jobs=1)
    bare, full = (movekin.predict(model, study, trace=trace, jobs=1) for trace in (False, True))
    assert bare.bouts.equals(full.bouts)
    assert [each.content["traces"] for each in movekin.draw(bare).sections[0].timelines.recordings] == [
        []
    ] * 4
