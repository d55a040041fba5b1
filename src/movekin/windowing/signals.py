"""The resampled signal of every window, kept for a second look at chosen stretches.

Exact edges, orientation and augmentation all need signal after the recording has been read. A week of it
would not stay in flat memory, and reading the file again would double the time.
"""

import io
import tempfile
from collections.abc import Mapping
from mmap import ACCESS_READ, mmap
from typing import IO, Any

import numpy as np

from movekin.errors import InputError
from movekin.windowing.windowing import Windowing

IN_MEMORY = 2**24  # bytes of each sensor: 15 hours of three axes

Signal = dict[str, np.ndarray]
"""For each sensor, float32 (windows, samples, channels)."""


class Signals:
    """Windows are numbered as they are added. Many go to nameless files, which go when this does."""

    def __init__(self, windowing: Windowing, signal: Signal | None = None) -> None:
        self.windowing, self.count = windowing, 0
        self._files: dict[str, IO[bytes]] = {sensor.name: io.BytesIO() for sensor in windowing.sensors}
        if signal:
            self.add(signal)

    def add(self, signal: Mapping[str, np.ndarray]) -> int:
        """Keep these windows, and give the number of the first."""
        try:
            for name, file in self._files.items():
                if isinstance(file, io.BytesIO) and file.tell() + signal[name].nbytes > IN_MEMORY:
                    self._files[name] = tempfile.TemporaryFile()  # noqa: SIM115
                    self._files[name].write(file.getbuffer())
                self._files[name].write(np.ascontiguousarray(signal[name], np.float32).ravel().data)
                self._files[name].flush()
        except OSError as error:
            raise InputError(
                f"The signal could not be kept in {tempfile.gettempdir()}: {error.strerror}. Make room "
                "there, or name another folder in TMPDIR."
            ) from None
        first, self.count = self.count, self.count + len(signal[name])
        return first

    def __getitem__(self, numbers: np.ndarray) -> Signal:
        signal = {}
        for sensor in self.windowing.sensors:
            file, shape = (
                self._files[sensor.name],
                (self.count, self.windowing.samples(sensor), len(sensor.channels)),
            )
            # A file is mapped anew each time, so that what has been looked at does not stay in memory.
            held = (
                file.getbuffer()
                if isinstance(file, io.BytesIO)
                else mmap(file.fileno(), 0, access=ACCESS_READ)
            )
            signal[sensor.name] = np.ndarray(shape, np.float32, held).take(numbers, axis=0)
        return signal

    def shifted(self, first: np.ndarray, following: np.ndarray, shifts: np.ndarray) -> Signal:
        """The windows that start `shifts` seconds after the `first` ones, to the nearest sample.

        What they lack is taken from the `following` ones or, where that is -1, by reflection.
        """
        early, late, signal = self[first], self[np.where(following < 0, first, following)], {}
        for sensor in self.windowing.sensors:
            samples, rate = self.windowing.samples(sensor), sensor.rate or 0
            step = min(round((self.windowing.step or 0) * rate), samples)
            both = np.concatenate([early[sensor.name], late[sensor.name][:, samples - step :]], axis=1)
            last = (samples - 1 + step * (following >= 0))[:, None]
            places = np.abs(np.rint(shifts * rate).astype(int)[:, None] + np.arange(samples))
            places = (
                np.maximum(last - np.abs(last - places), 0) + both.shape[1] * np.arange(len(both))[:, None]
            )
            signal[sensor.name] = both.reshape(-1, both.shape[2]).take(places, axis=0)
        return signal

    def __del__(self) -> None:
        for file in self._files.values():
            file.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker on another machine gets a copy."""
        return type(self), (self.windowing, self[np.arange(self.count)] if self.count else None)
