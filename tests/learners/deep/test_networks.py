import numpy as np
import pytest

from movekin.errors import InputError
from movekin.learners.embedding import Embedding
from movekin.learners.scorers import Neighbours

torch = pytest.importorskip("torch")

from movekin.learners.deep.networks import Architecture, Convolution  # noqa: E402
from movekin.learners.deep.sparse_backward import sparse_backward_linear  # noqa: E402


@pytest.mark.parametrize("inputs", [4, 11])
@pytest.mark.parametrize("kind", ["mlp", "cnn"])
@pytest.mark.parametrize("ending", [{}, {"last_batch_norm": True}, {"outputs": 5, "noise": 1}])
def test_the_numpy_embedding_equals_the_network(kind, inputs, ending):
    rng = np.random.default_rng(0)
    network = Architecture(kind, hidden=16, **ending).build(inputs, rng)
    rows = rng.normal(size=(20, inputs)).astype(np.float32)
    with torch.no_grad():
        for weight in network.parameters():
            weight.copy_(torch.from_numpy(rng.normal(size=weight.shape)))
        for _ in range(30):  # to move the batch norms' running statistics
            network(torch.from_numpy(rows))
        expected = network.eval()(torch.from_numpy(rows))
    np.testing.assert_allclose(Embedding(network.export())(rows), expected, rtol=1e-4, atol=1e-4)


def test_the_convolution_is_conv1d_relu_max_pool_and_batch_norm():
    rng, functional = np.random.default_rng(0), torch.nn.functional
    layer, rows = Convolution(4, rng), torch.from_numpy(rng.normal(size=(6, 11))).float()
    filtered = functional.conv1d(rows[:, None], layer.weight.T[:, None], layer.bias)
    expected = layer.norm(functional.max_pool1d(filtered.relu(), 2))
    torch.testing.assert_close(layer(rows), expected.mT.flatten(1))


def test_too_few_features_for_a_convolution_are_refused():
    with pytest.raises(InputError, match="--network mlp"):
        Architecture("cnn", hidden=8).build(3, np.random.default_rng(0))


@pytest.mark.parametrize(("cases", "units"), [(6, 9), (2, 9), (6, 2), (1, 1), (0, 0)])
def test_sparse_backward_zeros_leaves_the_gradients_as_they_are(cases, units):
    def gradients(linear):
        rng = np.random.default_rng(0)
        arguments = [
            torch.tensor(rng.normal(size=shape), requires_grad=True) for shape in [(6, 4), (9, 4), 9]
        ]
        live = np.outer(rng.permutation(6) < cases, rng.permutation(9) < units)
        for _ in range(2):  # gradients add up
            linear(*arguments).backward(torch.tensor(live * rng.normal(size=(6, 9))))
        return [argument.grad for argument in arguments]

    torch.testing.assert_close(gradients(sparse_backward_linear), gradients(torch.nn.functional.linear))


def test_a_class_on_which_every_unit_is_silent_is_still_recognised():
    network = Architecture("mlp", hidden=16).build(2, np.random.default_rng(0))
    with torch.no_grad():
        network[0].weight.abs_()
    rows, labels = np.repeat(np.float32([[9, 1], [-1, -1]]), 3, axis=0), np.repeat([0, 1], 3)
    embedded = Embedding(network.export())(rows)
    assert Neighbours.of(embedded, labels)(embedded).argmax(axis=1).tolist() == labels.tolist()
