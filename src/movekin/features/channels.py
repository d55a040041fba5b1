"""Features of loose channels, such as the load cells of a seat."""

import numpy as np

from movekin.features import series
from movekin.features.extractor import Extractor, Groups
from movekin.features.series import mean, rms
from movekin.vocabulary.sensor import Sensor
from movekin.windowing.condition import Condition

FEW = 10  # more channels than this get no features in pairs, and fewer in time
STEPS = np.array([0.0, 0.55, 1.1, 2.1], np.float32)  # in equal shares of the total


def describe(signal: np.ndarray, sensor: Sensor) -> Groups:
    values = series.by_channel(signal)
    sizes = rms(values) + 1e-12
    groups = {"load": np.log(rms(sizes.T))} | _describe_levels(mean(values), sizes)
    if signal.shape[1] < series.FEWEST_SAMPLES:
        return groups
    assert sensor.rate
    centred = series.smoothed((values - mean(values)[..., None]) / sizes[..., None])
    spread = rms(centred)
    groups |= {
        "amount of movement": np.log(rms(spread.T) + series.NOISE),
        "sizes": np.log(sizes + 1e-3 * sizes.max(axis=0)),
        "sway": np.log(np.stack([spread, rms(np.diff(centred))]) + series.NOISE),
    }
    if len(values) > FEW:
        centred = centred.mean(axis=0, keepdims=True)
    return groups | {
        **series.describe_values(centred),
        **series.describe_pairs(centred),
        **series.describe_rhythm(centred),
        **series.describe_shape(centred, sensor.rate),
    }


def _describe_levels(levels: np.ndarray, sizes: np.ndarray) -> Groups:
    """How the load is shared. Shares are bounded, so a spike in one channel cannot swamp the scorer."""
    shares = levels / sizes.sum(axis=0)
    direction = levels / np.sqrt(np.square(sizes).sum(axis=0))
    borne = np.maximum(shares, 0)
    roots = np.sqrt(borne / (borne.sum(axis=0) + 1e-3))
    forms = np.stack([shares, direction, roots])
    groups = {
        "levels": np.sign(levels) * np.sqrt(np.abs(levels)),
        "shares": shares,
        "other shares": forms[1:],
        "ranked shares": np.sort(shares, axis=0),
        "steps": np.tanh(2 * (len(levels) * shares - STEPS[:, None, None])),
    }
    if len(levels) <= FEW:
        first, second = np.triu_indices(len(levels))
        groups["products"] = forms[:, first] * forms[:, second]
    return groups


def empty_if_blank(signal: np.ndarray, sensor: Sensor) -> np.ndarray:
    return np.where(signal.any(axis=(1, 2)), Condition.SOUND, Condition.EMPTY)


CHANNELS = Extractor(
    rate=25.0,
    describe=describe,
    condition=empty_if_blank,
    longest=series.LONGEST,
)
