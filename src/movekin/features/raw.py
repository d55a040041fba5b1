"""Windows as plain signal, for methods that find their own features."""

from dataclasses import dataclass

import numpy as np

from movekin.features.extractor import Extractor
from movekin.features.feature_set import FeatureSet
from movekin.features.plain import PLAIN
from movekin.vocabulary.sensor import Sensor
from movekin.windowing.signals import Signal


@dataclass(frozen=True)
class RawSet(FeatureSet):
    """Cuts windows at any rate, and spends no time on describing them."""

    def extractor(self, sensor: Sensor) -> Extractor:
        return PLAIN


def stacked(signal: Signal) -> np.ndarray:
    """All sensors as (windows, channels, samples). A slower one holds each value until its next."""
    samples = max(own.shape[1] for own in signal.values())
    held = [own[:, np.arange(samples) * own.shape[1] // samples] for own in signal.values()]
    return np.ascontiguousarray(np.concatenate(held, axis=2).transpose(0, 2, 1))
