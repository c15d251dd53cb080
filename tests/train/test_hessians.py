import json

import numpy as np
import pytest

from nnviz.errors import NnvizError
from nnviz.network import layered
from nnviz.train import fit, hessians
from nnviz.train.engine import Engine

X = np.random.default_rng(0).normal(size=(30, 2))


def test_a_linear_model_has_hessian_twice_the_second_moments():
    network, ones = layered([2, 1]), np.column_stack([np.ones(30), X])
    assert hessians.by_differences(network, X, X[:, :1] ** 2) == pytest.approx(2 * ones.T @ ones / 30, abs=1e-6)


@pytest.mark.parametrize(
    ("output", "loss"),
    [
        ("tanh", "squared"),
        ("identity", "half-squared"),
        ("softmax", "squared"),
        ("sigmoid", "cross-entropy"),
        ("softmax", "log-likelihood"),
    ],
)
def test_the_two_hessians_agree_at_a_perfect_fit(output, loss):
    network = layered([2, 3, 3], output=output, loss=loss)
    y = Engine(network).predict(network.weights, X)
    assert hessians.by_outer_products(network, X) == pytest.approx(hessians.by_differences(network, X, y), abs=1e-6)


def test_the_running_inverse_is_the_inverse():
    network = layered([2, 3, 1])
    product = hessians.running_inverse(network, X, 1e-3) @ (hessians.by_outer_products(network, X) + 1e-3 * np.eye(13))
    assert product == pytest.approx(np.eye(13), abs=1e-8)


def test_work_that_cannot_finish_is_refused_with_its_limit():
    network = layered([2, 60, 60, 1])
    with pytest.raises(NnvizError, match="limit is 400"):
        hessians.by_differences(network, X, X[:, :1])
    with pytest.raises(NnvizError, match="limit is 2,500"):
        hessians.running_inverse(network, X)
    with pytest.raises(NnvizError, match="limit is 2,500"):
        fit("xor", network=network, optimizer="lm")
    with pytest.raises(NnvizError, match="multiplications"):
        hessians.check_size(layered([2, 40, 40, 1]), 100_000)


@pytest.mark.parametrize("name", ["differences", "outer-products", "inverse"])
def test_the_command_gives_a_linear_models_hessian(nnviz, tmp_path, name):
    (table := tmp_path / "line.csv").write_text("x,y\n1,0.5\n2,1.7\n4,2.1\n")
    result = nnviz("train", table, "--hidden=0", "--scale=none", "--iterations=1", "--json", f"--hessian={name}")
    hessian = 2 / 3 * np.array([[3, 7], [7, 21]])
    expected = np.linalg.inv(hessian + 1e-4 * np.eye(2)) if name == "inverse" else hessian
    np.testing.assert_allclose(json.loads(result.out)["hessian"], expected, rtol=1e-6)
