"""Which sensors are cut into windows, at what rate, and how long the windows are."""

from dataclasses import dataclass

from movekin.vocabulary.sensor import RATE_TOLERANCE, Sensor

CLOCK_TOLERANCE = 0.95  # a nominal 25 Hz may be 24.2 Hz
PASSBAND = (0.65, 0.8)  # shares of the Nyquist frequency; what lies above depends on the resampler


@dataclass(frozen=True)
class Windowing:
    sensors: tuple[Sensor, ...]  # at the model's rates, and in its units
    window: float | None  # seconds; None makes each row a case
    step: float | None

    @property
    def seamless(self) -> bool:
        """Whether the windows leave no signal out, so that others can be cut between them."""
        return bool(self.window and self.step and self.step <= self.window)

    @property
    def values(self) -> int:
        """In one window, of all sensors."""
        return sum(self.samples(sensor) * len(sensor.channels) for sensor in self.sensors)

    def samples(self, sensor: Sensor) -> int:
        return max(1, round(self.window * sensor.rate)) if self.window and sensor.rate else 1

    def lowest_rate(self, sensor: Sensor) -> float:
        """Slower input lacks frequencies that the features use."""
        return (1 - RATE_TOLERANCE) * PASSBAND[1] * sensor.rate if self.window and sensor.rate else 0.0
