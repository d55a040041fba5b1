import numpy as np
import pytest
from made_signals import axes, group, plan, resting, swinging

from movekin.windowing.condition import Condition


def conditions(signal, unit="g"):
    return set(plan(axes(unit=unit)).describe({"wrist": signal})[1])


def test_the_unit_changes_only_the_size():
    recipe = plan(axes(unit=None))
    small, large = (recipe.describe({"wrist": swinging() * np.float32(k)})[0][0] for k in (0.01, 57.3))
    sized = [recipe.columns["wrist"][name][0] for name in ("size", "amount of movement")]
    assert np.flatnonzero(np.abs(large - small) > 1e-2).tolist() == sized


def test_a_tone_just_under_the_nyquist_frequency_changes_little():
    recipe = plan(axes())
    movement = swinging(1.3) + resting(1, sd=0.05) - resting(1, sd=0)
    tone = swinging(11.5, size=0.05, gravity=0.0) * np.hanning(125).astype(np.float32)[:, None]
    plain, with_tone = recipe.describe({"wrist": np.concatenate([movement, movement + tone])})[0]
    assert np.abs(plain - with_tone).max() < 0.01


def test_leads_tell_which_way_round_a_circle_goes():
    forwards, backwards = (group(plan(axes()), swinging(hertz), "leads")[0, 0] for hertz in (1, -1))
    assert forwards == pytest.approx(-np.sin(1), abs=0.03)
    assert backwards == pytest.approx(np.sin(1), abs=0.03)


@pytest.mark.parametrize("value", [0.0, 0.37, 8.0])
def test_an_axis_stuck_while_the_others_move_is_faulty(value):
    signal = swinging()
    signal[..., 1] = value
    assert conditions(signal) == {Condition.FAULTY}


@pytest.mark.parametrize("unit", ["g", "rad/s", None])
def test_a_sensor_that_gives_only_zeros_is_faulty(unit):
    assert conditions(np.zeros((1, 125, 3), np.float32), unit) == {Condition.FAULTY}


def test_a_still_accelerometer_that_lost_the_axis_with_gravity_is_faulty():
    assert conditions(resting(5) * np.float32([1, 1, 0])) == {Condition.FAULTY}


def test_a_quiet_quantised_axis_is_no_fault_but_is_told():
    signal = resting(20, sd=0.004, step=1 / 64)
    signal[..., 2] = 1
    assert conditions(signal) == {Condition.AT_REST}
    assert group(plan(axes()), signal, "constant axis").all()
    assert conditions(signal * np.float32([1, 1, 0]), "rad/s") == {Condition.SOUND}


def test_a_device_that_repeats_its_last_sample_is_at_rest():
    assert conditions(resting(1, sd=0)) == {Condition.AT_REST}
