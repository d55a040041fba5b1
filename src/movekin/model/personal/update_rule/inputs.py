"""The network's inputs that no round changes. None of them says which study or class it is."""

from typing import NamedTuple

from movekin.model.personal.update_rule.network import TINY, Array, Network


class Problem(NamedTuple):
    """All that is known of a person. In a batch, padding is zero throughout."""

    means: Array  # (b, k, d), the population's
    variances: Array  # (b, 2, d), of the random effects: shift and ways
    mix: Array  # (b, k, 1)
    unit: Array  # (b, 1, d), one over the number of dimensions
    examples: Array  # (b, m, d), the support set
    known: Array  # (b, k, m), its subclasses, one-hot
    anchors: Array  # (b, a, d)
    steering: Array  # (b, 1, a), 1 for an anchor that counts


class Windows(NamedTuple):
    points: Array  # (b, n, d)
    scores: Array  # (b, k, 1, n), log-probabilities before adapting, with their tail compressed
    features: Array  # (b, k, features, n)
    hidden: Array  # (b, k, hidden, n), their share of the E step's hidden layer
    kernels: tuple[Array, Array]  # (b, a, n): the weights of near and of wider neighbours
    influence: Array  # (b, 1, s, n), each window's weight in the M step


def describe_windows(net: Network, problem: Problem, points: Array, scores: Array) -> Windows:
    """`scores` (b, k, 2, n) are log-probabilities, given the support set and not."""
    xp, compressed, probability = net.xp, -net.xp.log1p(-scores / 4), net.xp.exp(scores[:, :, 0])
    near, wide, crowding = _kernels(net, problem, points)
    precision = problem.unit / (1 + problem.variances.sum(axis=1, keepdims=True))
    distance = xp.log(net.distances(problem.means, points, precision) + 0.1)
    least = xp.amin(distance, axis=1, keepdims=True)
    own = [compressed[:, :, 0], compressed[:, :, 1], probability, xp.tanh(2 * (distance - least))]
    own += _near_examples(net, problem, points)
    shared = xp.concatenate([crowding, least, xp.amax(probability, axis=1, keepdims=True)], axis=1)
    features = xp.concatenate([xp.stack(own, axis=2), shared[:, None] + 0 * scores[:, :, :1]], axis=2)
    influence = net.sigmoid(net.dense("influence", net.relu(net.dense("window", shared.mT)))).mT
    hidden = net.weights["fixed"][None, None] @ features
    return Windows(points, 4 * compressed[:, :, :1], features, hidden, (near, wide), influence[:, None])


def describe_subclasses(net: Network, problem: Problem) -> Array:
    """(b, k, features): how common each is in the study, and how much there is to learn it from."""
    xp, subclasses = net.xp, problem.means.shape[1]
    taught, count = (each.sum(axis=2, keepdims=True) for each in (problem.known, problem.steering))
    sizes = xp.log(problem.mix * subclasses), *map(xp.log1p, (count * problem.mix, count, taught))
    shown = xp.clip(taught, 0, 1)
    columns = *(size / 2 for size in sizes), shown, shown.mean(axis=1, keepdims=True), 2 / subclasses
    return xp.concatenate([column + 0 * shown for column in columns], axis=2)


def describe_dimensions(net: Network, problem: Problem) -> tuple[Array, Array]:
    """Precisions (b, 2, d) within a person and for a new person, and how far classes move together."""
    xp, between = net.xp, problem.means - problem.means.mean(axis=1, keepdims=True)
    variances = xp.concatenate([problem.variances, (between * between).mean(axis=1, keepdims=True)], axis=1)
    total = 1 + problem.variances.sum(axis=1, keepdims=True)
    features = xp.concatenate([xp.log(variances / total + 0.01), xp.log(total)], axis=1) / 2
    learned = net.dense("metric", net.relu(net.dense("dimension", features.mT))).mT
    expected = xp.concatenate([xp.ones_like(total), total], axis=1)
    precisions = xp.exp(3 * xp.tanh(learned[:, :2])) / expected * problem.unit
    return precisions, 2 * net.sigmoid(learned[:, None, 2:])


def _kernels(net: Network, problem: Problem, points: Array) -> tuple[Array, Array, Array]:
    """Inverse-distance weights of the anchors, at two powers, and how crowded it is around each window."""
    xp, unit = net.xp, problem.unit / 2  # two windows of one person and class are then about 1 apart
    distances = net.distances(problem.anchors, points, unit)
    other = distances > 2e-5 * unit @ (points * points).mT  # beyond rounding: no window votes for itself
    closeness = other * problem.steering.mT / (distances + 0.1)
    closest = xp.amax(closeness, axis=1, keepdims=True) + 1e-3
    wide = _fourth_power(closeness / closest)
    near = _fourth_power(xp.clip(wide, 1e-4, None))  # smaller numbers would underflow, slowly
    total, count = wide.sum(axis=1, keepdims=True) + TINY, problem.steering.sum(axis=2, keepdims=True) + 1
    density = xp.log((closeness * closeness).sum(axis=1, keepdims=True) / count + 1e-4)
    neighbours = xp.log1p(total) - xp.log(count)
    crowding = xp.concatenate([xp.log(closest + 0.02), density / 2, neighbours / 2], axis=1)
    return near / (near.sum(axis=1, keepdims=True) + TINY), wide / total, crowding


def _near_examples(net: Network, problem: Problem, points: Array) -> list[Array]:
    """(b, k, n): nearness to a subclass's nearest example, to all of them, and against the best subclass."""
    xp, closeness = net.xp, 3 / (net.distances(problem.examples, points, problem.unit / 2) + 0.05)
    closeness = closeness * closeness
    nearest = xp.log1p(problem.known @ _fourth_power(closeness)) / 8
    mean = xp.log1p(problem.known @ closeness / (problem.known.sum(axis=2, keepdims=True) + TINY)) / 2
    return [nearest, mean, nearest - xp.amax(nearest, axis=1, keepdims=True)]


def _fourth_power(values: Array) -> Array:
    squares = values * values  # many times faster than `**`
    return squares * squares
