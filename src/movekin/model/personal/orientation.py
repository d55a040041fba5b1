"""Finding how each device was worn in each spell of wear, from the person's own windows.

The windows that are most like each class, whichever way the device lay, give a posterior over its
orientations, from how near each brings them to a class. A spell's evidence sums these with one vote for each
activity, however long it went on, since one posture turned is often just another. A person has a habit, found
from all their spells, and a spell needs evidence of its own to depart from it.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from movekin.features.orientations import Device
from movekin.learners.numerics import log_of, softmax
from movekin.learners.sampling import ranks_within
from movekin.model.recogniser import LinearSpace, Recogniser

SAMPLED = 10  # windows of a spell for each subclass
BATCH = 300  # windows whose points are held under every orientation at once
# A window's likelihood falls with this power of its squared distance. Higher ones turn more devices wrongly.
POWER = 8
HALF_VOTE = 1  # windows of an activity


class Leads(NamedTuple):
    """The votes by which a habit must lead the study's orientation, and a spell's must lead the habit."""

    habit: float
    spell: float


PROPOSING = Leads(0.0, 1.0)
DECIDING = Leads(1.5, 1.5)  # more than the one vote that a class can give


class Choice(NamedTuple):
    orientations: np.ndarray  # (spells,)
    rival: int  # the likeliest habit but for the chosen one
    doubt: float  # how far it got towards being chosen, times the share of answers that it would change


def sampled(resembles: np.ndarray, unlikeness: np.ndarray, spells: np.ndarray) -> np.ndarray:
    """The rows that vote: in each spell, those that are most like each subclass.

    A random sample of a day would hold hardly any of the few minutes that are of the classes.
    """
    order = np.argsort(unlikeness, kind="stable")
    cells = spells * (int(resembles.max(initial=0)) + 1) + resembles
    return np.sort(order[ranks_within(cells[order]) < SAMPLED])


def find_orientations(
    recogniser: Recogniser,
    device: Device,
    features: np.ndarray,
    spells: np.ndarray,
    count: int,
    weights: np.ndarray,
    leads: Leads,
) -> Choice:
    """For each of `count` spells, given the features of some windows, and the spell and weight of each."""
    assert recogniser.linear_space
    blocks = [
        _distances(recogniser.linear_space, device, block)
        for block in np.array_split(features, len(features) // BATCH + 1)
    ]
    distances, nearest = map(np.concatenate, zip(*blocks, strict=True))
    choice = choose(distances, nearest, spells, count, weights, HALF_VOTE, leads)
    if not choice.doubt:
        return choice
    ways = choice.orientations[0], choice.rival
    chosen, rival = (recogniser(device.turned(features, way))[1].argmax(axis=1) for way in ways)
    return choice._replace(doubt=choice.doubt * float(np.mean(chosen != rival)))


def choose(
    distances: np.ndarray,
    activities: np.ndarray,
    spells: np.ndarray,
    count: int,
    weights: np.ndarray,
    half: float,
    leads: Leads = DECIDING,
) -> Choice:
    """From squared distances (rows, orientations), which are about 1 for a row that fits."""
    ways = distances.shape[1]
    votes = weights[:, None] * np.log1p(ways * softmax(-POWER * log_of(distances))) / np.log1p(ways)
    cells = np.unique_inverse(spells * (activities.max() + 1) + activities)[1]
    masses, evidence = np.bincount(cells, weights)[cells], np.zeros((count, ways))
    votes /= masses[:, None] + half
    np.add.at(evidence, spells, votes)
    # An activity's mean over spells. In a sum, the look-alikes of many ordinary days would add up to a turn.
    pooled = masses / np.bincount(activities, weights)[activities].clip(1e-9) @ votes
    habit = int(np.argmax(pooled - leads.habit * (np.arange(ways) > 0)))
    rival = int(np.argmax(np.where(np.arange(ways) == habit, -np.inf, pooled)))
    chosen = np.argmax(evidence - leads.spell * (np.arange(ways) != habit), axis=1)
    doubt = np.clip((pooled[rival] - pooled[habit]) / DECIDING.habit, 0, 1) * (chosen == habit).all()
    return Choice(chosen, rival, float(doubt))


def _distances(space: LinearSpace, device: Device, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """To the nearest subclass under each orientation (windows, orientations), and the nearest of all."""
    population, ways = space.population, len(device.orientations)
    scale = (1 / population.spread).astype(np.float32)
    points = (_changes(space, device) @ features[:, device.columns].T).reshape(ways, len(scale), -1)
    points += space.projection(features).T
    points *= scale[:, None]  # (orientations, dimensions, windows): NumPy is quickest along the longest axis
    means = (population.means * scale).astype(np.float32)
    distances = -2 * means @ points + np.vecdot(means, means)[:, None]
    distances += np.einsum("odw,odw->ow", points, points)[:, None]
    return np.maximum(distances.min(axis=1).T, 0) / len(scale), distances.min(axis=0).argmin(axis=0)


@lru_cache(8)
def _changes(space: LinearSpace, device: Device) -> np.ndarray:
    """What each orientation adds to the projection: (orientations * dimensions, the device's columns).

    Turning the projection, and not the features, makes all orientations one product.
    """
    weight, ways = space.projection.weight[device.columns], len(device.orientations)
    turned = np.zeros((ways, *weight.shape), np.float32)
    places = np.searchsorted(device.columns, device.sources)
    turned[np.arange(ways)[:, None], places] = device.signs[..., None] * weight
    return (turned - weight).mT.reshape(-1, len(weight))
