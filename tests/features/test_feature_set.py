import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_signals import axes, channels, grid, group, noise, plan, resting, swinging
from scipy.fft import dct

from movekin.errors import InputError
from movekin.vocabulary.sensor import Kind
from movekin.windowing.condition import Condition

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
windows = st.sampled_from([None, 0.1, 0.16, 0.3, 1.0, 2.56, 5.0, 12.0, 61.0])
rates = st.sampled_from([0.5, 1.0, 4.0, 12.5, 30.0, 100.0])
grids = st.builds(grid, st.integers(1, 20), st.integers(1, 12), rates)
sensors = st.builds(axes, rate=rates) | grids | st.builds(channels, st.integers(1, 30), rates)


@pytest.mark.parametrize(("found", "planned"), [(96.6, 25), (102.9, 25), (24.3, 25), (12.4999, 12.5)])
def test_the_model_rate_ignores_the_error_of_a_clock(found, planned):
    assert plan(axes(rate=found)).sensors[0].rate == planned


def test_a_model_from_100_hz_takes_20_hz_but_not_12():
    recipe = plan(axes())
    assert 12.5 < recipe.lowest_rate(recipe.sensors[0]) < 19.4


def test_unknown_features_are_refused_with_the_choices():
    with pytest.raises(InputError, match="default or dct"):
        plan(axes(), features="fft")


@quick
@given(sensors, windows, st.sampled_from(["default", "dct"]), st.sampled_from([0, 1e-6, 1, -3, 1e6]))
def test_any_sensor_window_and_scale_gives_finite_features(sensor, window, features, scale):
    recipe = plan(sensor, window=window, features=features)
    signal = noise(recipe)[sensor.name] * np.float32(scale)
    signal[1] = signal[1, :1]  # constant
    signal[2, 0, 0] = 1e6
    rows, condition = recipe.describe({sensor.name: signal})
    assert rows.shape == (3, recipe.width)
    assert rows.dtype == np.float32
    assert np.isfinite(rows).all()
    assert scale == 0 or condition[0] != Condition.FAULTY


@pytest.mark.parametrize("sensor", [axes(), grid(), channels(), channels(kind=Kind.FEATURES)])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_missing_value_spoils_only_its_own_window(sensor, value):
    recipe = plan(sensor)
    signals = noise(recipe)
    clean = recipe.describe(signals)[0]
    signals[sensor.name][1, 3, 0] = value
    rows, condition = recipe.describe(signals)
    assert condition.tolist() == [Condition.SOUND, Condition.FAULTY, Condition.SOUND]
    assert np.isfinite(rows).all()
    np.testing.assert_array_equal(rows[::2], clean[::2])


def test_features_do_not_depend_on_the_other_windows_of_a_block():
    recipe = plan(axes(), grid(), channels())
    signals = noise(recipe, windows=300)
    together = recipe.describe(signals)[0]
    for rows in (slice(0, 1), slice(250, 270), slice(0, 0)):
        apart = recipe.describe({name: signal[rows] for name, signal in signals.items()})[0]
        np.testing.assert_allclose(apart, together[rows], atol=1e-4)


def test_describing_leaves_the_signal_as_it_was():
    recipe = plan(axes(), grid(), channels(1))
    signals = noise(recipe)
    recipe.describe(signals)
    np.testing.assert_equal(signals, noise(recipe))


def test_a_long_window_is_the_mean_of_its_pieces():
    pieces = np.concatenate([swinging(1.0), swinging(2.0)])
    long = plan(axes(), window=10.0).describe({"wrist": pieces.reshape(1, 250, 3)})[0]
    np.testing.assert_allclose(long[0], plan(axes()).describe({"wrist": pieces})[0].mean(axis=0), atol=1e-4)


def test_ready_made_features_pass_through():
    recipe = plan(channels(5, None, Kind.FEATURES), window=None)
    table = np.array([[[0, 0, 0, 0, 0]], [[1, -2, 3e9, 0.5, 0]]], np.float32)
    rows, condition = recipe.describe({"cells": table})
    np.testing.assert_array_equal(rows, table[:, 0])
    assert not condition.any()


def test_dct_features_are_the_papers_at_100_hz():
    def sampled(rate):
        time = (np.arange(5 * rate)[:, None] + 0.5) / rate
        return np.array([0.1, -0.9, 0.3]) + np.cos(np.pi * time * [1.0, 3.2, 7.0])

    paper = np.abs(dct(sampled(100), axis=0, norm="ortho"))[:60].T.ravel()
    ours = plan(axes(), features="dct").describe({"wrist": sampled(25).astype(np.float32)[None]})[0]
    np.testing.assert_allclose(ours[0], paper, atol=1e-4)


@pytest.mark.parametrize(
    ("names", "unit", "together"),
    [
        (("acc", "gyro"), "rad/s", True),
        (("a", "w"), "rad/s", True),
        (("Wrist Accelerometer", "wrist_gyr"), None, True),
        (("wrist_acc", "thigh_gyro"), "rad/s", False),
        (("acc1", "gyro2"), "rad/s", False),
        (("a", "w"), "g", False),
    ],
)
def test_the_sensors_of_one_device_turn_together(names, unit, together):
    devices = plan(axes(names[0]), axes(names[1], unit=unit)).devices
    assert {tuple(sensor.name for sensor in device) for device in devices} == (
        {names} if together else {names[:1], names[1:]}
    )


def test_named_columns_hold_what_their_names_say():
    recipe = plan(axes())
    features = recipe.describe({"wrist": np.concatenate([swinging(size=0.02), swinging(size=0.5)])})[0]
    named = {name: features[:, columns] for name, columns in recipe.columns["wrist"].items()}
    np.testing.assert_allclose(named["posture"], [[0, 0.6, 0.8]] * 2, atol=0.01)
    assert np.exp(named["size"][0]) == pytest.approx(1, abs=0.01)
    assert np.exp(named["amount of movement"][1]) == pytest.approx(0.5 * 1.5**0.5, abs=0.02)


def test_a_window_is_at_rest_only_if_every_accelerometer_is():
    recipe = plan(axes("wrist"), axes("thigh"), axes("gyro", unit="rad/s"))
    signals = {"wrist": np.concatenate([resting(1), swinging()]), "thigh": resting(2), "gyro": resting(2) / 9}
    assert recipe.describe(signals)[1].tolist() == [Condition.AT_REST, Condition.SOUND]


def test_a_blank_mat_is_empty_unless_the_person_also_wears_a_sensor():
    blank = {"mat": np.zeros((1, 25, 128), np.float32)}
    assert plan(grid()).describe(blank)[1] == Condition.EMPTY
    assert plan(grid(), axes()).describe(blank | {"wrist": swinging()})[1] == Condition.SOUND


def test_loose_channels_are_described_by_their_shares_and_their_movement():
    frame = np.float32([[[10, 30, -10, 50]]])
    np.testing.assert_allclose(group(plan(channels(4), window=None), frame, "shares"), frame[0] / 100)
    slow, fast = (group(plan(channels(3, 25.0)), swinging(hertz), "bands") for hertz in (0.5, 4.0))
    assert slow.argmax() < fast.argmax()


def test_no_feature_of_any_orientation_is_mere_rounding():
    recipe = plan(axes(), features="any-orientation")
    spreads = recipe.describe(noise(recipe, 20))[0].std(axis=0)
    assert (spreads[spreads > 0] > 1e-6).all()
