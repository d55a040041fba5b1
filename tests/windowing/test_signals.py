import pickle
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from movekin.features.cases import WindowTable
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.signals import Signals
from movekin.windowing.windowing import Windowing


def ramp(step, count=8, gap_at=None):
    """Windows of 4 s at 10 Hz, in which each sample's value is its time."""
    start = step * np.arange(count) + 100.0 * (np.arange(count) >= (gap_at or count))
    signals = Signals(Windowing((Sensor("s", Kind.CHANNELS, ("a",), 10.0),), 4.0, step))
    for first in start[::-1]:
        signals.add({"s": (first + np.arange(40) / 10)[None, :, None]})
    follows, nothing = np.isclose(np.diff(start, prepend=-99), step), np.zeros(count)
    return signals, WindowTable(
        nothing, nothing, start, start + 4, follows, *[nothing] * 3, np.arange(count)[::-1]
    )


@given(st.sampled_from([1.0, 2.5, 4.0]), st.integers(0, 7), st.integers(0, 70))
def test_a_second_look_gives_the_signal_from_any_moment(step, row, tenths):
    signals, windows = ramp(step)
    found = windows.signal(signals, np.array([row]), np.array([tenths / 10 - windows.start[row]]))["s"]
    np.testing.assert_allclose(found.ravel(), (tenths + np.arange(40)) / 10, atol=1e-4)


def test_past_a_gap_or_an_end_it_is_reflected():
    signals, windows = ramp(4.0, gap_at=2)
    found = windows.signal(signals, np.array([0, 1, 2]), np.array([-1.0, 1.0, -1.0]))["s"][..., 0]
    np.testing.assert_allclose(
        found[:, [0, 10, -1]], [[1, 0, 2.9], [5, 6, 6.9], [109, 108, 110.9]], atol=1e-4
    )


def test_what_outgrows_memory_is_kept_on_disk(monkeypatch):
    monkeypatch.setattr(sys.modules[Signals.__module__], "IN_MEMORY", 500)
    signals, windows = ramp(4.0)
    np.testing.assert_allclose(signals[windows.number]["s"].ravel(), np.arange(320) / 10, atol=1e-4)


def test_a_worker_gets_a_copy():
    signals, windows = ramp(4.0)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(signals))[windows.number]["s"], signals[windows.number]["s"]
    )
