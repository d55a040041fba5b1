"""Tasks: a recogniser learned from part of a study, with people whom it has not seen.

A few studies give many tasks, through subsets of their people, sensors, features and classes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from movekin.learners.discriminant import Variation
from movekin.learners.embedding import Rescale
from movekin.learners.statistics import Statistics
from movekin.model.personal.adaptation import sharpness_for
from movekin.model.personal.random_effects import RandomEffects
from movekin.model.personal.space import fit_space

HELD_OUT = 5  # people in a task
TRAINING_WINDOWS, PERSON_WINDOWS, FEATURES = 4000, 700, 420  # at most, for speed


class Source(NamedTuple):
    """A study's labelled windows, each person's in the order of time."""

    features: np.ndarray  # (windows, features)
    labels: np.ndarray  # (windows,) codes
    people: np.ndarray  # (windows,) codes
    groups: list[list[np.ndarray]]  # for each sensor, the columns of each group of features


class Person(NamedTuple):
    points: np.ndarray  # (windows, dimensions)
    cold: np.ndarray  # (windows, subclasses)
    labels: np.ndarray  # (windows,), the class; negative for each activity that the recogniser lacks


@dataclass(frozen=True, eq=False)
class Task:
    population: RandomEffects
    classes: np.ndarray  # (subclasses,), the class of each
    people: list[Person]
    error: float  # of the cold scores


def draw_task(source: Source, rng: np.random.Generator) -> Task:
    labels = _relabelled(source.labels, rng)
    people = rng.permutation(source.people.max() + 1)
    held_out, others = np.split(people, [min(HELD_OUT, len(people) // 3)])
    others = others[: rng.integers(3, len(others) + 1)] if rng.random() < 0.25 else others
    trained = np.flatnonzero(np.isin(source.people, others) & (labels >= 0))
    trained = np.sort(rng.permutation(trained)[:TRAINING_WINDOWS])
    known = np.unique(labels[trained])
    labels = np.where(np.isin(labels, known), np.searchsorted(known, labels), -1 - source.labels)
    columns = _columns(source.groups, rng)
    features = source.features[np.ix_(trained, columns)]
    subclasses, classes = _subclasses(features, labels[trained], rng)
    whose = np.unique_inverse(source.people[trained])[1]
    statistics = Statistics.of(features, subclasses, whose)
    variation = Variation.of(statistics)
    projection, population = fit_space(statistics, variation)
    score = variation.metric().scores
    if rng.random() < 0.25:
        score = _blended(score, projection, features, subclasses, whose, rng)
    scores = score(features)
    sharpness = sharpness_for(scores, 0.99 * np.mean(scores.argmax(axis=1) == subclasses))
    new_people = []
    for person in held_out:
        rows = np.flatnonzero(source.people == person)
        rows = np.sort(rng.permutation(rows)[:PERSON_WINDOWS])
        if np.any(labels[rows] >= 0):
            own = source.features[np.ix_(rows, columns)]
            new_people.append(Person(projection(own), np.float32(sharpness) * score(own), labels[rows]))
    wrong = [(classes[p.cold.argmax(axis=1)] != p.labels)[p.labels >= 0].mean() for p in new_people]
    return Task(population, classes, new_people, float(np.mean(wrong)))


def simulate_source(rng: np.random.Generator) -> Source:
    """A made-up study, in which families of classes differ by degree, as speeds of walking do."""
    width, people, windows = int(rng.choice([12, 40, 80])), 20, int(np.exp(rng.uniform(2.5, 4)))

    def factors(count: int, size: float) -> np.ndarray:
        return size * rng.normal(size=(count, width)) / np.sqrt(width)

    def draws(basis: np.ndarray, *shape: int) -> np.ndarray:
        heavy = np.exp(rng.normal(0, 0.3, (*shape, 1)))
        return heavy * rng.normal(size=(*shape, len(basis))) @ basis

    unlike = np.exp(rng.uniform(0, 1.3))  # how much people differ
    noise = np.exp(min(rng.uniform(-2.5, 1.5), 0.2))  # postures repeat far more exactly than movements
    shift, cells = draws(factors(6, unlike * np.exp(rng.uniform(-0.7, 1))), people), []
    habits = factors(3, np.exp(rng.uniform(-1, 2)))  # in which people vary from one class to the next
    for members in rng.choice([1, 1, 1, 2, 2, 3, 3, 4], rng.integers(3, 8)):
        centre, degree = factors(1, rng.uniform(5, 16)), factors(1, rng.uniform(2.5, 7))
        family = shift + draws(factors(6, unlike), people) + draws(degree * rng.uniform(0.2, 0.9), people)
        scatter, drift = noise * np.exp(rng.normal(0, 0.5)), factors(3, rng.uniform(0.3, 2))
        for member in range(members):
            means = centre + member * degree + factors(1, rng.uniform(0, 3)) + family
            means += draws(factors(10, unlike * rng.uniform(0.2, 0.7)), people) + draws(degree / 6, people)
            wandering = draws(drift, people, windows).cumsum(axis=1) * 2 / np.sqrt(windows)
            means = (means + draws(habits, people))[:, None]
            if rng.random() < 0.2:  # two takes, which differ
                means = means + (np.arange(windows) > windows // 2)[:, None] * draws(
                    factors(10, 0.6), people, 1
                )
            cells.append(means + scatter * (draws(np.eye(width), people, windows) + wandering))
    labels, whose, _ = np.indices((len(cells), people, windows)).reshape(3, -1)
    return Source(np.reshape(cells, (-1, width)).astype(np.float32), labels, whose, [[np.arange(width)]])


def _relabelled(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Some classes left out (-1), and sometimes several merged into one that is as broad as rest."""
    count = labels.max() + 1
    codes = rng.permutation(count)
    kept = count if rng.random() < 0.4 else rng.integers(max(2, count // 3), count + 1)
    merged = rng.integers(1, kept // 2 + 1) if kept > 4 and rng.random() < 0.25 else 0
    return np.where(codes < kept, np.maximum(codes - merged, 0), -1)[labels]


def _columns(groups: list[list[np.ndarray]], rng: np.random.Generator) -> np.ndarray:
    sensors = rng.permutation(len(groups))[: rng.integers(1, len(groups) + 1)]
    chosen = [group for sensor in sensors for group in groups[sensor]]
    count = len(chosen) if rng.random() < 0.5 else rng.integers(len(chosen) // 4, len(chosen)) + 1
    columns = np.concatenate([chosen[group] for group in rng.permutation(len(chosen))[:count]])
    return rng.permutation(columns)[:FEATURES]


def _subclasses(features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Each window's subclass and each subclass's class. Sometimes K-Means splits the first class."""
    classes, first = np.arange(labels.max() + 1), labels == 0
    if rng.random() > 0.2 or first.sum() < 200:
        return labels, classes
    rows = Rescale.standardising(features[first])(features[first])
    found = KMeans(min(rng.integers(2, 13), len(rows) // 60), random_state=0).fit_predict(rows)
    subclasses = labels.copy()
    subclasses[first] = np.where(found > 0, len(classes) + found - 1, 0)
    return subclasses, np.append(classes, np.zeros(found.max(), int))


def _blended(score, projection, features, subclasses, people, rng):
    """The linear scores beside those of a hidden layer of random features, which stands in for a network."""
    standardise = Rescale.standardising(projection(features))
    width = projection(features[:1]).shape[1]
    weight = rng.normal(size=(width, 200)).astype(np.float32) / np.float32(np.sqrt(width))

    def hidden(rows: np.ndarray) -> np.ndarray:
        return np.maximum(standardise(projection(rows)) @ weight, 0)

    second = Variation.of(Statistics.of(hidden(features), subclasses, people)).metric().scores
    return lambda rows: score(rows) + second(hidden(rows))
