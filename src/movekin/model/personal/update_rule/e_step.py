"""The E step: a log-score for each window and subclass, from the present estimate of the person.

It sees a window's earlier belief only through that estimate. So the last E step is inductive: it scores any
window of the person, whether or not it was an anchor, and whatever is scored with it.
"""

from typing import NamedTuple

from movekin.model.personal.update_rule.inputs import Windows
from movekin.model.personal.update_rule.network import TINY, Array, Network


class Estimate(NamedTuple):
    means: Array  # (b, k, s, d), the person's class means
    expected: Array  # (b, k, s, d), the same as predicted from their other classes
    precisions: Array  # (b, 2, d), for the distances to each
    votes: tuple[Array, Array]  # (b, k * s, a), the beliefs that anchors pass on through each kernel
    state: Array  # (b, k, state), recurrent

    @property
    def beliefs(self) -> Array:
        """(b, k, a), of the anchors under the first hypothesis."""
        return self.votes[1][:, :: self.means.shape[2]]


def score_windows(net: Network, estimate: Estimate, windows: Windows) -> Array:
    """Log-scores (b, k, n) under the first hypothesis, which is the answer."""
    return read_out(net, estimate.state, windows, compare(net, estimate, windows))[0][:, :, 0]


def compare(net: Network, estimate: Estimate, windows: Windows) -> Array:
    """Features (b, k, features, n): how near each window is to each mean, and how its neighbours vote."""
    xp, (people, subclasses, hypotheses, width) = net.xp, estimate.means.shape
    shape = people, subclasses, hypotheses, -1

    def log_distance(means: Array, precision: Array) -> Array:
        distances = net.distances(means.reshape(people, -1, width), windows.points, precision)
        return xp.log(distances + 0.2).reshape(shape)

    own = log_distance(estimate.means, estimate.precisions[:, :1])
    expected = log_distance(estimate.expected, estimate.precisions[:, 1:])
    columns = [own, net.softmax(-8 * own, 1), net.softmax(-8 * expected, 1), expected]
    for votes, kernel in zip(estimate.votes, windows.kernels, strict=True):
        columns.append(xp.log(votes @ kernel + 0.02).reshape(shape) / 2 + 1)
    return xp.concatenate(columns, axis=2)


def read_out(net: Network, state: Array, windows: Windows, features: Array) -> tuple[Array, Array]:
    """Log-scores (b, k, s, n), and the hidden layer. Each subclass's state sets the biases and last layer."""
    state = net.normalised(state)
    hidden = net.weights["varying"][None, None] @ features + windows.hidden
    hidden = net.relu(hidden + net.dense("bias", state)[..., None])
    logits = windows.scores + net.dense("offset", state)[..., None]
    for name, inputs in (("by_hidden", hidden), ("by_varying", features), ("by_fixed", windows.features)):
        logits = logits + net.dense(name, state).reshape(*logits.shape[:3], -1) @ inputs
    return logits, hidden


def transport(net: Network, logits: Array, shares: Array, target: Array, pull: Array) -> tuple[Array, Array]:
    """Beliefs (b, k, s, a), and potentials (b, k, s, 1), by unbalanced Sinkhorn scaling (arXiv:1607.05816).

    Anchors have the mass `shares`. At a `pull` of 1 a subclass gets the mass exp(`target`); at 0, any.
    """
    beliefs = kernel = net.softmax(logits, 1) + TINY
    potential = 0
    for _ in range(3):
        mass = (beliefs * shares).sum(axis=3, keepdims=True)
        potential = pull * (potential + target - net.xp.log(mass + 1e-4))
        beliefs = kernel * net.xp.exp(potential)
        beliefs = beliefs / beliefs.sum(axis=1, keepdims=True)
    return beliefs, potential
