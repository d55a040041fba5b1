"""More windows to learn from: cut anywhere and labelled by their centre, tilted, or none of the classes.

Each person's are drawn from their own signal with their own seed, so holding a person out is dropping rows.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from movekin.features.background import background, rotations
from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.vocabulary.sensor import Kind
from movekin.windowing.bouts import Bouts
from movekin.windowing.condition import Condition
from movekin.windowing.signals import Signal, Signals

BACKGROUND = ""  # the label of what is none of the classes
COPIES = 3  # for each labelled window
MOST_VALUES = 36_000_000  # of signal in all, which bounds the time that this takes
BATCH_VALUES = 2**20
TILT = np.radians(10)  # standard deviation about each axis: a strap is never put on quite the same
GAIN = 0.15  # and of the log of the size of a movement
SPLICED = 0.05, 0.3  # of the real and the background windows: files of one activity each show no edges
FADE = 0.01, 0.3  # of a window, from one to the other


class Examples(NamedTuple):
    features: np.ndarray  # float32 (examples, features)
    label: np.ndarray  # str objects
    person: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True, eq=False)
class Augmenter:
    recipe: FeatureSet
    windows: Cases  # cut without looking at labels
    signals: Signals
    labels: Mapping[tuple[str, str], Bouts]  # by person and recording; without them, the windows' own hold
    seed: int

    def __call__(self, person: str) -> Examples:
        windows, recipe = self.windows, self.recipe
        usable = (windows.label != "") & (windows.condition <= Condition.AT_REST)
        values = sum(recipe.samples(sensor) * len(sensor.channels) for sensor in recipe.sensors)
        count = min(COPIES * usable.sum(), MOST_VALUES // values) // max(len(set(windows.person[usable])), 1)
        own = windows[windows.person == person]
        rows = np.flatnonzero(usable[windows.person == person])
        if not len(rows):
            return Examples(own.features[:0], own.label[:0], own.person[:0])
        classes, sizes = np.unique(own.label[rows].astype(str), return_inverse=True, return_counts=True)[1:]
        rng, chances = np.random.default_rng([self.seed, zlib.crc32(person.encode())]), sizes[classes] ** -0.5
        drawn = rng.choice(rows, max(count, 2), p=chances / chances.sum())
        batches = np.array_split(drawn, min(len(drawn) * values // BATCH_VALUES + 1, len(drawn) // 2))
        return Examples.join([self._examples(own, batch, rng) for batch in batches])

    def _examples(self, own: Cases, rows: np.ndarray, rng: np.random.Generator) -> Examples:
        recipe, half = self.recipe, len(rows) // 2
        shifts = rng.uniform(-0.5, 0.5, len(rows)) * (recipe.window or 0) * recipe.seamless
        label = own.label[rows]
        for recording, at in own[rows].by_recording():
            if bouts := self.labels.get(recording):
                label[at] = np.append(bouts.activity, "")[bouts.holding(own.centre[rows[at]] + shifts[at])]
        real = self._tilted(own.signal(self.signals, rows, shifts), rng)
        some = {name: signal[:half] for name, signal in real.items()}
        made = background(recipe, some, rng)
        signal = {name: np.concatenate([real[name], made[name]]) for name in real}
        labelled, label = np.append(label != "", np.ones(half, bool)), np.append(label, [BACKGROUND] * half)
        centres = self._splice(signal, len(rows), rng)
        labelled, label = labelled[centres], label[centres]
        features, condition = recipe.describe(signal)
        kept = labelled & (condition != Condition.FAULTY)
        return Examples(features[kept], label[kept], own.person[:1].repeat(kept.sum()))

    def _tilted(self, signal: Signal, rng: np.random.Generator) -> Signal:
        count = len(signal[self.recipe.sensors[0].name])
        gain = np.exp(rng.normal(0, GAIN, (count, 1, 1))).astype(np.float32)
        for device in self.recipe.devices:
            tilt = rotations(rng.normal(0, TILT, (count, 3)))
            for sensor in device if device[0].kind == Kind.AXES else ():
                level = np.einsum("wtc->wc", signal[sensor.name])[:, None] / signal[sensor.name].shape[1]
                signal[sensor.name] = (level + gain * (signal[sensor.name] - level)) @ tilt
        return signal

    def _splice(self, signal: Signal, real: int, rng: np.random.Generator) -> np.ndarray:
        """Fade some windows from or into one of the first, `real` ones. Gives the window at each centre."""
        centres = np.arange(len(signal[self.recipe.sensors[0].name]))
        rows = np.flatnonzero(
            rng.random(len(centres)) < np.where(centres < real, *SPLICED) * bool(self.recipe.window)
        )
        others, sense = rng.integers(real, size=len(rows)), rng.choice([-1, 1], (len(rows), 1))
        edge, fade = rng.uniform(0.1, 0.9, sense.shape), rng.uniform(*FADE, sense.shape)
        for values in signal.values():
            time = (np.arange(values.shape[1]) + 0.5) / values.shape[1]
            share = np.clip(0.5 + sense * (time - edge) / fade, 0, 1).astype(np.float32)[..., None]
            values[rows] += share * (values[others] - values[rows])
        centres[rows] = np.where((sense * (0.5 - edge)).ravel() > 0, others, rows)
        return centres
