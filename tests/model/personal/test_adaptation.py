import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from movekin.learners.numerics import softmax, squared_distances
from movekin.model.personal.adaptation import WEIGHTS, Adaptation, sharpness_for
from movekin.model.personal.random_effects import RandomEffects
from movekin.model.personal.update_rule.inputs import Problem, describe_windows
from movekin.model.personal.update_rule.network import Network, load_network
from movekin.model.personal.update_rule.rounds import rounds

CLASSES, DIMENSIONS = 5, 12
MEANS = 4.5 * np.eye(CLASSES, DIMENSIONS)
POPULATION = RandomEffects(
    MEANS, np.full(DIMENSIONS, 1.5), np.full(DIMENSIONS, 1.0), np.full(CLASSES, 1 / CLASSES)
)
UNTAUGHT = Adaptation(POPULATION, np.zeros((0, DIMENSIONS)), np.zeros(0, int))
EVERY = np.repeat(range(CLASSES), 30)


def cold_of(points):
    return -squared_distances(points, MEANS) / (2 * 3.5)


def person(seed, labels):
    rng = np.random.default_rng(seed)
    means = MEANS + rng.normal(0, 1.5**0.5, DIMENSIONS) + rng.normal(0, 1, MEANS.shape)
    points = (means[labels] + rng.normal(size=(len(labels), DIMENSIONS))).astype(np.float32)
    return points, cold_of(points)


def accuracies(labels):
    """Cold and adapted, over 30 people."""
    people = [person(seed, labels) for seed in range(30)]
    answers = [(cold, UNTAUGHT.to(points, cold)(points, cold)) for points, cold in people]
    return np.mean(np.argmax(answers, axis=-1) == labels, axis=(0, 2))


def test_the_posterior_of_one_window_is_known_by_hand():
    population = RandomEffects(np.zeros((2, 1)), np.array([2.0]), np.array([1.0]), np.array([0.5, 0.5]))
    means, variances = population.posterior(np.array([[13.0]]), np.array([[1.0, 0.0]]))
    # A window weighs 3/4, so its noise is 4/3, and its variance 2 + 1 + 4/3 = 13/3.
    np.testing.assert_allclose(means[:, 0], [9, 6], rtol=1e-6)
    np.testing.assert_allclose(variances[:, 0], [3 - 27 / 13, 3 - 12 / 13], rtol=1e-6)


@pytest.mark.parametrize("counts", [[30] * 5, [30] * 4, [30] * 3, [64, 32, 16, 8, 4]])
def test_adapting_removes_a_third_of_the_errors_in_any_mix(counts):
    cold, adapted = accuracies(np.repeat(range(len(counts)), counts))
    assert cold < 0.92
    assert 1 - adapted < (1 - cold) * 2 / 3


@pytest.mark.parametrize("counts", [[60], [2, 1, 1, 1, 1], [1]])
def test_adapting_to_one_class_or_a_few_windows_does_no_harm(counts):
    cold, adapted = accuracies(np.repeat(range(len(counts)), counts))
    assert adapted > cold - 0.02


def test_a_class_that_comes_only_after_adapting_is_still_recognised():
    right = []
    for seed in range(30):
        points, cold = person(seed, EVERY)
        later = UNTAUGHT.to(points[:60], cold[:60]).of_later(points[60:], cold[60:])
        right.append(np.argmax([cold[60:], later], axis=-1) == EVERY[60:])
    cold, adapted = np.mean(right, axis=(0, 2))
    assert adapted >= cold


@given(st.integers(0, 1000), st.sampled_from([3, 40, 700]))
def test_the_order_of_windows_is_no_evidence(seed, count):
    rng = np.random.default_rng(seed)
    points, cold = person(seed, rng.integers(CLASSES, size=count))
    order = rng.permutation(count)
    shuffled = UNTAUGHT.to(points[order], cold[order])(points, cold)
    np.testing.assert_allclose(shuffled, UNTAUGHT.to(points, cold)(points, cold), atol=1e-5)


def test_a_window_is_judged_alike_whatever_is_judged_with_it():
    points, cold = person(0, np.tile(EVERY, 4))
    adapted = UNTAUGHT.to(points, cold)
    alone = [adapted(points[[row]], cold[[row]])[0] for row in range(0, len(points), 20)]
    np.testing.assert_allclose(alone, adapted(points, cold)[::20], atol=1e-4)


def test_the_adapted_means_are_nearer_to_the_persons_own():
    points, cold = person(0, EVERY)
    own = points.reshape(CLASSES, -1, DIMENSIONS).mean(axis=1)
    assert UNTAUGHT.means is None
    assert np.linalg.norm(UNTAUGHT.to(points, cold).means - own) < np.linalg.norm(MEANS - own) / 2


def test_the_route_says_what_the_answers_rest_on():
    points, cold = person(0, EVERY)
    taught = Adaptation(POPULATION, points[:1], EVERY[:1])
    routes = [each.route for start in (UNTAUGHT, taught) for each in (start, start.to(points, cold))]
    assert routes == ["cold", "adapted", "cold, taught", "adapted, taught"]
    assert UNTAUGHT.to(points[:0], cold[:0]).route == "cold"


@pytest.mark.parametrize("adapt", [False, True])
def test_ruling_classes_out_is_having_a_model_without_them(adapt):
    allowed = np.array([True, False, True, True, False])
    points, cold = person(0, EVERY[allowed[EVERY]])
    fewer = RandomEffects(MEANS[allowed], POPULATION.shift, POPULATION.ways, np.full(3, 1 / 3))

    def answers(adaptation, cold):
        return (adaptation.to(points, cold) if adapt else adaptation)(points, cold)

    expected = np.zeros_like(cold)
    expected[:, allowed] = answers(Adaptation(fewer, points[:0], EVERY[:0]), cold[:, allowed])
    np.testing.assert_allclose(answers(UNTAUGHT.among(allowed), cold), expected, atol=1e-4)
    np.testing.assert_allclose(answers(UNTAUGHT, np.where(allowed, cold, -np.inf)), expected, atol=1e-4)


def test_evidence_from_neighbours_in_time_helps():
    right = []
    for seed in range(20):
        points, cold = person(seed, EVERY)
        cold = cold + np.random.default_rng(seed).normal(0, 3, CLASSES)  # a bias that this person suffers
        for evidence in (None, 3.0 * np.eye(CLASSES)[EVERY]):
            right.append(UNTAUGHT.to(points, cold, evidence)(points, cold).argmax(axis=1) == EVERY)
    assert np.mean(right[1::2]) > np.mean(right[::2])


@pytest.mark.parametrize(
    "change", [lambda p: 0 * p, lambda p: 1e6 * p, lambda p: p + 1e5, lambda p: p * 1e-9]
)
def test_absurd_windows_still_get_probabilities(change):
    points = change(person(0, EVERY)[0])
    for start in (UNTAUGHT, Adaptation(POPULATION, points[:3], EVERY[:3])):
        probabilities = start.to(points, cold_of(points))(points, cold_of(points))
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("adapt", [False, True])
def test_a_correction_takes_probability_from_an_untaught_class_and_spares_the_rest(adapt):
    mended, spared = [], []
    for seed in range(10):
        points, _ = person(seed, EVERY)
        points[:30] += 0.8 * (MEANS[1] - MEANS[0]) + 8 * np.eye(DIMENSIONS)[-1]  # their own way of doing it
        cold = cold_of(points)
        before, after = (
            (each.to(points, cold) if adapt else each)(points, cold).argmax(axis=1) == EVERY
            for each in (UNTAUGHT, Adaptation(POPULATION, points[:8], EVERY[:8]))
        )
        assert after[:8].all()
        mended.append(after[8:30].mean())
        spared.append(after[30:].mean() - before[30:].mean())
    assert np.mean(mended) > 0.9
    assert np.mean(spared) > -0.02


def test_pytorch_and_numpy_run_the_same_rule():
    torch = pytest.importorskip("torch")
    points, cold = person(0, EVERY)
    taught = Adaptation(POPULATION, points[:3], EVERY[:3])
    problem = Problem(*map(torch.from_numpy, taught.problem(points)))

    net = Network({name: torch.from_numpy(w) for name, w in load_network(WEIGHTS).weights.items()}, torch)
    unadapted = torch.from_numpy(taught.scores(points, cold))[None]
    *_, (_, scores) = rounds(net, problem, describe_windows(net, problem, problem.anchors, unadapted), 0)
    np.testing.assert_allclose(softmax(scores[0].numpy().T), taught.to(points, cold)(points, cold), atol=1e-3)


def test_sharpness_gives_the_sureness_asked_for():
    scores = np.random.default_rng(0).normal(size=(200, 4)) * 1e3
    assert softmax(sharpness_for(scores, 0.8) * scores).max(axis=1).mean() == pytest.approx(0.8, abs=0.01)
