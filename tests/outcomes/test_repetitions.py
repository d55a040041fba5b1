from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_signals import axes, body, channels, grid, plan
from made_study import NEW, day, frame

import movekin
from movekin.errors import InputError
from movekin.model.periods import usual_periods
from movekin.outcomes.repetitions import Repetitions, check_countable
from movekin.windowing.bouts import Bouts
from movekin.windowing.excerpts import Excerpts
from movekin.windowing.signals import Signals

WRIST = replace(axes(), gravity=True)
LEAD = 10.0  # seconds of rest before and after


def lifting(periods, rate=25.0, pause=0.0):
    """How far a limb is raised, from 0 to 1, and the middle of each lift."""
    edges = LEAD + np.append(0, np.cumsum(np.add(periods, pause)))
    time = np.arange(round((edges[-1] + LEAD) * rate)) / rate
    lift = np.clip(np.searchsorted(edges, time) - 1, 0, len(periods) - 1)
    phase = np.clip((time - edges[lift]) / np.array(periods)[lift], 0, 1)
    return np.sin(np.pi * phase) ** 2, edges[:-1] + np.array(periods) / 2


def arm(raised, angle=1.0, seed=0):
    gravity = np.column_stack([np.sin(angle * raised), 0 * raised, np.cos(angle * raised)])
    return gravity + np.random.default_rng(seed).normal(0, 0.02, gravity.shape)


def counted(sensors, values, activity="lift", step=5.0, usual=None):
    recipe = replace(plan(*sensors), step=step)
    seconds = len(values[0]) / recipe.sensors[0].rate
    start = np.arange(0, seconds - 5, step)
    signal = {
        s.name: own[(start * s.rate).astype(int)[:, None] + np.arange(recipe.samples(s))]
        for s, own in zip(recipe.sensors, values, strict=True)
    }
    bouts = Bouts(np.array([LEAD]), np.array([seconds - LEAD]), np.array([activity], object), np.ones(1))
    return Repetitions.of(
        SimpleNamespace(periods={activity: usual}),
        bouts,
        Excerpts(Signals(recipe, signal), start, np.arange(len(start))),
    )


@given(st.integers(3, 25), st.floats(0.8, 12), st.integers(0, 99), st.sampled_from([5.0, 2.0, 1.3]))
def test_any_number_at_any_uneven_pace_is_counted(count, period, seed, step):
    raised, middles = lifting(period * np.random.default_rng(seed).uniform(0.9, 1.1, count))
    found = counted([WRIST], [arm(raised, seed=seed)], step=step)
    assert found.count.tolist() == [count]
    assert np.abs(found.time - middles).max() < 0.4 * period
    assert found.seconds[0] == pytest.approx(period, rel=0.15)


def test_pauses_and_a_slowing_pace_add_no_repetitions():
    assert counted([WRIST], [arm(lifting([2.0] * 8, pause=3)[0])]).count == 8
    assert counted([WRIST], [arm(lifting(np.linspace(2, 3, 12))[0])]).count == 12
    two_sets = np.tile(lifting([2.0] * 10)[0], 2)
    assert counted([WRIST], [arm(two_sets)]).count == 20


def test_a_long_bout_is_counted_across_its_pieces():
    found = counted([WRIST], [arm(lifting(np.linspace(1, 2, 500))[0])])
    assert found.count[0] == pytest.approx(500, abs=2)


def test_whichever_sensor_shows_the_rhythm_is_used():
    rng, raised = np.random.default_rng(0), lifting([3.0] * 9)[0]
    cells = 100 + 30 * raised[:, None] * [1, -1, 0, 0, 1, 0, 0] + rng.normal(0, 2, (len(raised), 7))
    assert counted([channels(rate=25.0)], [cells]).count == 9
    mat = np.concatenate([body(row=6 + 3 * height)[0] for height in raised[::5]])
    fidgeting = arm(np.cumsum(rng.normal(0, 0.05, len(raised))))
    for wrist in arm(0 * raised), fidgeting:
        assert counted([WRIST, grid()], [wrist, mat]).count == 9


def test_what_does_not_repeat_has_no_count():
    raised = lifting([4.0] * 10)[0]
    breathing, twice = arm(raised, angle=0.03), arm(lifting([4.0] * 2)[0])
    for signal in breathing, twice, np.zeros((1000, 3)):
        found = counted([WRIST], [signal])
        assert (found.count.tolist(), len(found.time), np.isnan(found.seconds[0])) == ([0], 0, True)
    wandering = [np.cumsum(np.random.default_rng(s).normal(0, 0.03, (1250, 3)), axis=0) for s in range(40)]
    assert sum(counted([WRIST], [signal]).count[0] > 0 for signal in wandering) <= 2  # by chance
    for name in "Rest", "other", "unknown", "not worn":
        assert counted([WRIST], [arm(raised)], name).count == 0


def test_the_prior_settles_whether_a_repetition_is_one_side_or_both():
    raised = lifting([2.0] * 12)[0]
    signal = arm(raised)
    signal[:, 1] += 0.45 * raised * np.where((np.arange(len(raised)) / 25 - LEAD) // 2 % 2, 1, -1)
    counts = [counted([WRIST], [signal], usual=usual).count for usual in (2, 4)]
    assert counts == [12, 6]


def test_training_learns_each_period_from_the_signal_and_renaming_keeps_it(model):
    assert model.periods["walk"] == pytest.approx(1, rel=0.1)
    assert model.periods["run"] == pytest.approx(1 / 1.5, rel=0.1)
    renamed = model.renamed({"walk": "stroll"}).periods
    assert (renamed["stroll"], "walk" in renamed) == (model.periods["walk"], False)


def test_a_held_out_person_has_no_say_in_the_prior():
    observed = {("ann", "lift"): [2.0], ("bo", "lift"): [9.0, 9.0], ("bo", "row"): [1.0]}
    assert usual_periods(observed, {"ann"}) == {"lift": 2.0}


@pytest.mark.parametrize(
    ("window", "step", "cause"), [(None, None, "single frames"), (5, 10, "leaves signal")]
)
def test_a_model_that_keeps_no_unbroken_signal_is_refused(model, window, step, cause):
    with pytest.raises(InputError, match=cause):
        check_countable(replace(model, recipe=replace(model.recipe, window=window, step=step)))


def rowing(count, start=0.0):
    phase = np.pi * np.arange(50 * count)[:, None] / 25 + [0, 1, 2]
    return frame([-0.8, 0.1, 0.6] + 0.4 * np.sin(phase) * [1, 0.6, 0.4], start)


def test_a_taught_class_is_counted_to_the_end_of_each_stretch(model):
    taught = movekin.teach(model, {"ann": rowing(30).with_columns(activity=pl.lit("row"))})
    sets = pl.concat([rowing(12), rowing(7, start=60)])  # each ends 4 s after its last whole window
    prediction = movekin.predict(taught, {"ann": sets}, count=True)
    counts = prediction.bouts.select("activity", "repetitions", "seconds_per_repetition")
    assert counts.rows() == [("row", 12, 2), ("row", 7, 2)]
    for table in prediction.summary, prediction.totals:
        assert table.drop_nulls("repetitions").select("activity", "repetitions").rows() == [("row", 19)]


def test_counting_changes_no_answer(model):
    recording = day(NEW, seconds=33)
    plain, counting = (movekin.predict(model, recording, count=count) for count in (False, True))
    assert counting.windows.equals(plain.windows)
    assert counting.bouts.drop("repetitions", "seconds_per_repetition").equals(plain.bouts)
    assert counting.summary.drop("repetitions").equals(plain.summary)
