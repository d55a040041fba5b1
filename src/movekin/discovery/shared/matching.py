"""Joint labelling of everyone's microclusters, by block coordinate descent on the sum of their energies.

Each person is labelled against centres that the *other* people give. Distances are whitened by the covariance
between people within a class, as in a random-effects model. `energy` defines the objective.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from movekin.discovery.shared.energy import Person, unary_cost
from movekin.discovery.shared.slow_features import shrunk

SHRINKAGE = 0.7  # of the covariance between people, which rests on few of them
CENTRE_PRIOR = 0.3  # in classes' weight, at the grand mean: a class that nobody else shows attracts nothing


class Matching:
    """The class of every microcluster of every person, as it is improved. No class is ever empty."""

    def __init__(self, people: Sequence[Person], centres: np.ndarray) -> None:
        self.people, self.count = people, len(centres)
        self.weights = np.concatenate([person.weights for person in people])
        self.grand_mean = grand_mean_of(people)
        self.points = [person.shifted(self.grand_mean) for person in people]
        self.whitening = np.eye(centres.shape[1])
        self.labels = [
            person.classify(unary_cost(points, centres, self.whitening))[0]
            for person, points in zip(people, self.points, strict=True)
        ]
        self.energy = np.inf  # for each unit of weight, as of the last sweep
        self._fit()

    def settle(self, k: int) -> Self:
        """Merge down to k classes, with a sweep before and after each merge."""
        self.sweep()
        while self.count > k:
            self.merge()
            self.sweep()
        return self

    def sweep(self) -> None:
        """Label each person in turn against all the others."""
        energy = 0.0
        sums, mass = self.sums.sum(0) + CENTRE_PRIOR * self.grand_mean, self.mass.sum(0) + CENTRE_PRIOR
        for index, (person, points) in enumerate(zip(self.people, self.points, strict=True)):
            sums, mass = sums - self.sums[index], mass - self.mass[index]
            unary = unary_cost(points, sums / mass, self.whitening)
            self.labels[index], own_energy = person.classify(unary, self.labels[index])
            members = self._members(index)
            sums, mass = sums + members @ points, mass + members.sum(1, keepdims=True)
            energy += own_energy
        volume = -2 * np.linalg.slogdet(self.whitening)[1] / len(self.whitening)
        self.energy = energy / self.weights.sum() + volume  # so that other whitenings compare
        self._fit()

    def within(self) -> float:
        """The part of the energy that each person's own cases account for."""
        pairs = zip(self.people, self.labels, strict=True)
        return sum(person.within(np.eye(self.count)[own]) for person, own in pairs) / self.weights.sum()

    def merge(self) -> None:
        """Make one of the two classes whose merging costs least."""
        points, labels = np.concatenate(self.points), np.concatenate(self.labels)
        sums, mass = self.sums.sum(0), self.mass.sum(0)
        costs = np.empty((self.count, self.count))
        for label in range(self.count):
            own, merged = labels == label, (sums + sums[label]) / (mass + mass[label])
            costs[label] = self.weights[own] @ unary_cost(points[own], merged, self.whitening)
            costs[label] -= costs[label, label]
        costs = costs + costs.T
        for person, own in zip(self.people, self.labels, strict=True):
            costs += person.merging(np.eye(self.count)[own])
        costs[np.tril_indices(self.count)] = np.inf
        kept, joined = np.unravel_index(costs.argmin(), costs.shape)
        self.labels = [np.where(own == joined, kept, own - (own > joined)) for own in self.labels]
        self.count -= 1
        self._fit()

    def _members(self, index: int) -> np.ndarray:
        """(classes, microclusters): the weight that a person's microclusters give to each class."""
        return np.eye(self.count)[self.labels[index]].T * self.people[index].weights

    def _fit(self) -> None:
        """The classes' centres, the people's shifts and the whitening, given the labels."""
        self._fill_empty_classes()
        members = [self._members(index) for index in range(len(self.people))]
        self.mass = np.stack([own.sum(1, keepdims=True) for own in members])  # (people, classes, 1)
        self.centres = np.sum(list(map(np.matmul, members, self.points)), axis=0) / self.mass.sum(0)
        self.points = [
            person.shifted(self.centres[own]) for person, own in zip(self.people, self.labels, strict=True)
        ]
        self.sums = np.stack(list(map(np.matmul, members, self.points)))  # (people, classes, dimensions)
        residuals = np.concatenate(self.points) - self.centres[np.concatenate(self.labels)]
        between = (residuals.T * self.weights) @ residuals / self.weights.sum()
        self.whitening = np.linalg.inv(np.linalg.cholesky(shrunk(between, SHRINKAGE))).T

    def _fill_empty_classes(self) -> None:
        """An empty class takes the microcluster that its own class repels most."""
        if self.count >= len(self.weights):  # there is no choice: every microcluster is a class
            ends = np.cumsum([len(own) for own in self.labels])
            self.labels, self.count = np.split(np.arange(ends[-1]), ends[:-1]), int(ends[-1])
        while (sizes := np.bincount(np.concatenate(self.labels), minlength=self.count)).min() == 0:
            repulsion = [
                np.where(sizes[own] > 1, (person.pairwise * (own[:, None] == own)).sum(1), -np.inf)
                for person, own in zip(self.people, self.labels, strict=True)
            ]
            index = int(np.argmax([own.max() for own in repulsion]))
            self.labels[index][repulsion[index].argmax()] = sizes.argmin()


def grand_mean_of(people: Sequence[Person]) -> np.ndarray:
    weights = np.concatenate([person.weights for person in people])
    return weights @ np.concatenate([person.means for person in people]) / weights.sum()
