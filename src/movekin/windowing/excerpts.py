"""The signal between any two times of a recording, put together again from its windows."""

from dataclasses import dataclass

import numpy as np

from movekin.windowing.signals import Signals


@dataclass(frozen=True, eq=False)
class Excerpts:
    signals: Signals
    start: np.ndarray  # of each of the recording's windows, in order
    number: np.ndarray  # in `signals`

    def between(self, first: float, last: float, rate: float) -> dict[str, np.ndarray]:
        """For each sensor, (samples, channels) at this `rate`. The nearest sample fills any gap."""
        windowing = self.signals.windowing
        low, high = self.start.searchsorted([first - (windowing.window or 0), last], side="right").tolist()
        rows = slice(min(low, len(self.start) - 1), max(high, low + 1))
        start, kept = self.start[rows] - first, self.signals[self.number[rows]]
        times = np.arange(round((last - first) * rate)) / rate
        window = start[1:].searchsorted(times, side="right")
        into, excerpt = times - start[window], {}
        for sensor in windowing.sensors:
            _, samples, channels = kept[sensor.name].shape
            sample = np.minimum(np.maximum(into * (sensor.rate or 0) + 0.499, 0), samples - 1).astype(int)
            excerpt[sensor.name] = kept[sensor.name].reshape(-1, channels).take(window * samples + sample, 0)
        return excerpt
