"""Traced NumPy code gives NumPy's values, in ONNX Runtime and in C."""

import numpy as np
import pytest
from exported import RUNNERS, program_of
from made_signals import axes, channels, grid, noise, plan, resting

from movekin.exporting.packing import coded
from movekin.exporting.resampling import resampled, rows_in
from movekin.exporting.tracing.array import Table, UntraceableError
from movekin.exporting.tracing.functions import stand_in
from movekin.learners.embedding import Convolution, Embedding, Pool, Relu, UnitLength
from movekin.vocabulary.sensor import Kind
from movekin.windowing.condition import Condition
from movekin.windowing.resample import resample
from movekin.windowing.track import Track

RECIPES = {
    "axes": plan(axes()),
    "a long window in pieces": plan(axes(unit="rad/s"), window=9.0),
    "any orientation": plan(axes(), window=2.0, features="any-orientation"),
    "dct": plan(axes(), window=2.0, features="dct"),
    "grid": plan(grid(6, 4)),
    "frames of a strip": plan(grid(1, 9), window=None),
    "few channels": plan(channels(3), window=2.0),
    "many channels": plan(channels(12), window=2.0),
    "ready-made": plan(channels(5, kind=Kind.FEATURES), window=None),
}


@pytest.fixture(params=RUNNERS)
def run(request, tmp_path):
    """A function of a batch of windows, traced and then run on each."""
    return lambda function, windows: RUNNERS[request.param](
        program_of(function, windows), {}, windows, tmp_path
    )[2]


@pytest.mark.parametrize("name", RECIPES)
def test_features_and_conditions(run, name):
    recipe = RECIPES[name]
    ((sensor, windows),) = noise(recipe, 6).items()
    windows[0] = 0
    if name == "axes":
        windows[1], windows[2, :, 1] = resting(1)[0], 0.5

    def describe(signal):
        features, condition = recipe.describe({sensor: signal})
        return np.hstack([features, condition[:, None]])

    expected = describe(windows)
    if name == "axes":
        assert expected[:4, -1].tolist() == [
            Condition.FAULTY,
            Condition.AT_REST,
            Condition.FAULTY,
            Condition.SOUND,
        ]
    found = run(describe, windows)
    assert found[:, -1].tolist() == expected[:, -1].tolist()
    np.testing.assert_allclose(found[1:], expected[1:], atol=5e-3)


@pytest.mark.parametrize(("rate", "smooth"), [(25, True), (100, True), (52, True), (18.5, True), (60, False)])
def test_resampling_is_the_windowers(rate, smooth):
    rows = rows_in(5, rate)
    track = Track(1 / rate, np.inf)
    track.add(
        np.arange(2 * rows) / rate, np.random.default_rng(0).normal(1, 1, (3, 2 * rows)).astype(np.float32)
    )
    expected = resample(track, np.zeros(1), 5, 125, smooth)[0]
    np.testing.assert_allclose(
        resampled(track.values.T[None, :rows], rate, 5, 125, smooth), expected, atol=1e-4
    )


def test_the_layers_of_a_convolutional_network(run):
    rng = np.random.default_rng(0)
    layers = Convolution(rng.normal(size=(3, 4)), rng.normal(size=4)), Relu(), Pool(2, 4), UnitLength()
    rows = rng.normal(size=(4, 11)).astype(np.float32)
    np.testing.assert_allclose(run(Embedding(layers), rows), Embedding(layers)(rows), atol=1e-5)


def test_indexing_by_a_windows_own_values(run):
    table = np.array([[1, -np.inf], [3, 4], [5, 6]], np.float32).view(Table)

    def function(rows):
        rows, best = rows.copy(), rows.argmax(axis=1)
        rows[np.arange(len(rows)), best] += 10
        rows[rows[:, 0] < 0] = 7
        rows[:, [2, 0]] = rows[:, :2] * 2
        return np.hstack([rows, table[best]])

    rows = np.array([[1, 1, 0], [-1, 2, 0], [0, 1, 3]], np.float32)
    np.testing.assert_array_equal(run(function, rows), function(rows))


@pytest.mark.parametrize(
    "function", [np.fft.rfft, np.floor, np.array, bool, lambda x: x**0.5, lambda x: x[x > 0]]
)
def test_what_cannot_be_traced_is_never_passed_over(function):
    with pytest.raises(UntraceableError):
        function(stand_in((1, 4)))


def test_codes_lose_little_and_can_keep_each_rows_sum():
    values = np.random.default_rng(0).laplace(size=(50, 100)).astype(np.float32)
    plain, kept = (
        levels[codes] - values for codes, levels, _ in (coded(values, 6, k) for k in (False, True))
    )
    assert plain.std() < 0.04 * values.std()
    assert kept.sum(axis=1).std() < plain.sum(axis=1).std() / 10
    codes, levels, _ = coded(values.round(), 6)
    np.testing.assert_array_equal(levels[codes], values.round())
