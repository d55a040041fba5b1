import numpy as np
import pytest

from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.signals import Signals
from movekin.windowing.trace import traces
from movekin.windowing.windowing import Windowing

NOWHERE = np.zeros((0, 2))


def traced(start, wanted=NOWHERE, allowance=10**7, rate=25, step=5.0):
    """Windows of 5 s, in which x is the time, y is its negative, and a mat's two cells have the mean 1."""
    sensors = Sensor("acc", Kind.AXES, tuple("xyz"), rate), Sensor("mat", Kind.GRID, tuple("ab"), 2)
    time = start[:, None] + np.arange(5 * rate) / rate
    signal = {"acc": time[:, :, None] * [1, -1, 0], "mat": np.tile([0, 2], (len(start), 10, 1))}
    signals = Signals(Windowing(sensors, 5.0, step), signal)
    return traces(signals, np.arange(len(start)), start, start + 5, wanted, allowance)


@pytest.mark.parametrize(("rate", "step"), [(25, 5), (25, 2), (100, 5)])
def test_an_hour_keeps_each_moment_once_at_its_time(rate, step):
    acc, mat = traced(np.arange(0, 3600.0, step), rate=rate, step=step)
    assert np.diff(acc.time) == pytest.approx(0.04)
    assert (acc.time[0] < 0.02, acc.time[-1] > 3599.9, len(acc.start)) == (True, True, 0)
    np.testing.assert_allclose(acc.values[:, 0], acc.time, atol=1e-3)
    assert np.unique(mat.values).tolist() == [1]


def test_a_long_recording_keeps_what_is_wanted_most_and_the_range_of_the_rest():
    start = np.append(np.arange(0, 20_000.0, 5), np.arange(50_000.0, 70_000, 5))
    acc, _ = traced(start, np.array([[60_000, 60_050], [7000, 9000], [0, 100]]), allowance=2 * 385 * 30)
    assert np.unique(acc.time // 50).tolist() == [140, 141, 1200]
    assert 1000 <= len(acc.start) <= 1500
    assert not ((acc.start < 20_000) & (acc.end > 20_000)).any()
    np.testing.assert_allclose([acc.low[:, 0], -acc.low[:, 1]], [acc.start, acc.end - 0.04], atol=0.01)
