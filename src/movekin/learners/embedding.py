"""The map from features to the learned space, as layers that run in NumPy alone.

Every layer takes and gives rows of shape (windows, columns).
"""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

BLOCK_ROWS = 512  # bounds the memory of the widest layer, however many windows there are


class _Tagged(msgspec.Struct, frozen=True, tag=True, eq=False):
    """The tag tells the kinds of layer apart when they are unpacked."""


class Dense(_Tagged, frozen=True):
    weight: np.ndarray  # (inputs, outputs)
    bias: np.ndarray  # (outputs,)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows @ self.weight + self.bias


class Relu(_Tagged, frozen=True):
    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.maximum(rows, 0)


class Clip(_Tagged, frozen=True):
    limit: float

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.clip(rows, -self.limit, self.limit)


class Convolution(_Tagged, frozen=True):
    """Filters slid along a row, unpadded. The output holds every filter at one position, then at the next."""

    weight: np.ndarray  # (width, filters)
    bias: np.ndarray  # (filters,)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        patches = sliding_window_view(rows, len(self.weight), axis=1).reshape(-1, len(self.weight))
        positions = rows.shape[1] - len(self.weight) + 1
        return (patches @ self.weight + self.bias).reshape(len(rows), positions * len(self.bias))


class Pool(_Tagged, frozen=True):
    """Each filter's maximum over runs of `size` positions. A shorter remainder is left out."""

    size: int
    filters: int

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        runs = rows.shape[1] // (self.size * self.filters)
        grouped = rows[:, : runs * self.size * self.filters].reshape(len(rows), runs, self.size, self.filters)
        # NumPy reduces over so short an axis many times more slowly.
        pooled = reduce(np.maximum, (grouped[:, :, at] for at in range(self.size)))
        return pooled.reshape(len(rows), runs * self.filters)


class Rescale(_Tagged, frozen=True):
    """A scale and a shift for each column: standardisation, or a trained batch norm."""

    scale: np.ndarray
    shift: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows * self.scale + self.shift

    @classmethod
    def standardising(cls, features: np.ndarray) -> Self:
        """To mean 0 and variance 1. A column that varies only by rounding is dropped to 0."""
        mean, spread = features.mean(axis=0, dtype=np.float64), features.std(axis=0, dtype=np.float64)
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6 * np.abs(mean) + 1e-30)
        return cls(scale.astype(np.float32), (-mean * scale).astype(np.float32))


class UnitLength(_Tagged, frozen=True):
    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return unit_length(rows)


Layer = Dense | Relu | Clip | Convolution | Pool | Rescale | UnitLength


@dataclass(frozen=True, eq=False)
class Embedding:
    """Layers applied in order. With none, it is the identity.

    >>> Embedding((Relu(), UnitLength()))(np.array([[-1, 0, 2]]))
    array([[0., 0., 1.]], dtype=float32)
    """

    layers: tuple[Layer, ...] = ()

    def __call__(self, features: np.ndarray, dtype: type[np.floating] = np.float32) -> np.ndarray:
        """(windows, features) to (windows, dimensions), worked out in `dtype`."""
        embedded = np.empty((len(features), self._forward(features[:0]).shape[1]), dtype, like=features)
        for start in range(0, len(features), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            embedded[block] = self._forward(features[block].astype(dtype, copy=False))
        return embedded

    def _forward(self, rows: np.ndarray) -> np.ndarray:
        for layer in self.layers:
            rows = layer(rows)
        return rows


def unit_length(rows: np.ndarray) -> np.ndarray:
    """Each row over its length. A row of zeros stays as it is."""
    length = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))[:, None]
    return rows / np.where(length > 0, length, 1).astype(rows.dtype)
