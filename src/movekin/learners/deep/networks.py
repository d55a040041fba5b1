"""The embedding functions. Each trainable layer knows the NumPy layers that it becomes.

Weights and noise come from the caller's generator, so a seed means the same on every device and thread.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from movekin.errors import InputError
from movekin.learners import embedding
from movekin.learners.deep.sparse_backward import sparse_backward_linear

FILTERS, FILTER_WIDTH, POOL = 12, 3, 2
MANY_FEATURES = 750
WORTH_SKIPPING = 2**18  # weights; in a smaller layer, finding the zeros costs more than it saves


@dataclass(frozen=True)
class Architecture:
    """[noise], [convolution, ReLU, pool, batch norm], dense, ReLU, and what ends the embedding."""

    network: str  # "mlp", or "cnn" for the convolution
    hidden: int
    last_batch_norm: bool = False
    outputs: int | None = None  # None: the hidden layer is the embedding
    noise: float = 0.0  # the spread of what is added to each scaled feature in training

    def build(self, inputs: int, rng: np.random.Generator) -> "Network":
        # Noise averages out over many features. Over few it would blur the classes, so there is less of it.
        noise = self.noise * min(1, inputs / MANY_FEATURES) ** 0.5
        layers: list[nn.Module] = [Noise(noise, rng)] if noise else []
        if self.network == "cnn":
            if inputs < FILTER_WIDTH + POOL - 1:
                raise InputError(f"{inputs} feature(s) are too few for a convolution. Use --network mlp.")
            positions = (inputs - FILTER_WIDTH + 1) // POOL
            layers += [Convolution(positions, rng)]
            inputs = positions * FILTERS
        layers += [Dense(inputs, self.hidden, rng), Relu()]
        if self.last_batch_norm:
            layers += [BatchNorm(self.hidden)]
        if self.outputs:
            layers += [Dense(self.hidden, self.outputs, rng), UnitLength()]
        if isinstance(layers[-1], Relu):
            layers += [Offset(self.hidden)]
        return Network(*layers)


class Network(nn.Sequential):
    def export(self) -> tuple[embedding.Layer, ...]:
        return tuple(exported for layer in self for exported in layer.export())  # type: ignore[operator]


class Dense(nn.Module):
    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.weight = _glorot((outputs, inputs), inputs + outputs, rng)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, rows: Tensor) -> Tensor:
        linear = (
            sparse_backward_linear
            if rows.is_cpu and self.weight.numel() > WORTH_SKIPPING
            else functional.linear
        )
        return linear(rows, self.weight, self.bias)

    def export(self) -> list[embedding.Layer]:
        return [embedding.Dense(_array(self.weight.T), _array(self.bias))]


class Relu(nn.ReLU):
    def export(self) -> list[embedding.Layer]:
        return [embedding.Relu()]


class BatchNorm(nn.BatchNorm1d):
    def __init__(self, columns: int) -> None:
        super().__init__(columns, eps=1e-3, momentum=0.01)  # Keras's, which the authors used

    def export(self) -> list[embedding.Rescale]:
        assert self.running_mean is not None and self.running_var is not None
        scale = self.weight / (self.running_var + self.eps).sqrt()
        return [embedding.Rescale(_array(scale), _array(self.bias - self.running_mean * scale))]


class Convolution(nn.Module):
    """Filters along the features as one channel, ReLU, max-pool and a batch norm for each filter."""

    def __init__(self, positions: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.positions = positions
        self.weight = _glorot((FILTER_WIDTH, FILTERS), FILTER_WIDTH * (1 + FILTERS), rng)
        self.bias = nn.Parameter(torch.zeros(FILTERS))
        self.norm = BatchNorm(FILTERS)

    def forward(self, rows: Tensor) -> Tensor:
        # Pooling by max(a, b) = a + relu(b - a) takes under half the time of conv1d and max_pool1d.
        patches = rows.unfold(1, FILTER_WIDTH, 1)[:, : self.positions * POOL].unflatten(1, (-1, POOL))
        first, second = (patches[:, :, place].flatten(end_dim=1) for place in range(POOL))
        pooled = torch.addmm(self.bias, first, self.weight) + ((second - first) @ self.weight).relu()
        return self.norm(pooled.relu()).view(len(rows), -1)

    def export(self) -> list[embedding.Layer]:
        (norm,) = self.norm.export()
        return [
            embedding.Convolution(_array(self.weight), _array(self.bias)),
            embedding.Pool(POOL, FILTERS),
            embedding.Relu(),
            embedding.Rescale(np.tile(norm.scale, self.positions), np.tile(norm.shift, self.positions)),
        ]


class UnitLength(nn.Module):
    def forward(self, rows: Tensor) -> Tensor:
        return functional.normalize(rows)

    def export(self) -> list[embedding.Layer]:
        return [embedding.UnitLength()]


class Offset(nn.Module):
    """Moves the embedding one unit off the origin, which changes no distance and so no loss.

    A loss on distances may put a whole class where every unit is silent, and there a cosine is undefined.
    """

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.shift = np.full(columns, columns**-0.5, np.float32)

    def forward(self, rows: Tensor) -> Tensor:
        return rows + float(self.shift[0])

    def export(self) -> list[embedding.Layer]:
        return [embedding.Rescale(np.ones_like(self.shift), self.shift)]


class Noise(nn.Module):
    def __init__(self, spread: float, rng: np.random.Generator) -> None:
        super().__init__()
        self.spread, self.rng = spread, rng

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return rows
        uniform = torch.as_tensor(self.rng.random(rows.shape, np.float32), device=rows.device)
        return rows.add(uniform - 0.5, alpha=self.spread * 12**0.5)

    def export(self) -> list[embedding.Layer]:
        return []


def _glorot(shape: tuple[int, int], fan: int, rng: np.random.Generator) -> nn.Parameter:
    limit = (6 / fan) ** 0.5
    return nn.Parameter(torch.from_numpy(rng.uniform(-limit, limit, shape).astype(np.float32)))


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().copy()
