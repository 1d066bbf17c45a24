"""Models that give their own gradient."""

from typing import Any

import flatrate
import jax
import numpy as np
import pytest
import torch
from flatrate._instance import Instance


@flatrate.model
class Regression:
    dim: int = 3
    homogeneity = (0, 0)
    criterion = "least_squares"

    def truth(self, rng: Any) -> Any:
        return {"slope": rng.normal(size=self.dim)}

    def sample(self, truth: Any, n: int, rng: Any) -> Any:
        x = rng.normal(size=(n, self.dim))
        return x, x @ truth["slope"] + rng.normal(size=n)

    def value_and_grad(self, theta: Any, x: Any, y: Any) -> Any:
        residual = x @ theta["slope"] - y
        return np.mean(residual**2) / 2, {"slope": x.T @ residual / len(y)}


def with_jax(self: Any, theta: Any, x: Any, y: Any) -> Any:
    return jax.value_and_grad(lambda theta: ((x @ theta["slope"] - y) ** 2).mean() / 2)(theta)


def with_torch(self: Any, theta: Any, x: Any, y: Any) -> Any:
    slope = torch.tensor(theta["slope"], requires_grad=True)
    value = ((torch.tensor(x) @ slope - torch.tensor(y)) ** 2).mean() / 2
    return value, {"slope": torch.autograd.grad(value, slope)[0]}


def variant(**hooks: Any) -> type:
    return flatrate.model(type("Regression", (Regression,), hooks))


def run(model: type, threads: int = 1, trials: int = 2) -> Any:
    experiment = {"n": [200, 800], "trials": trials, "model": model, "optimizer": ["bfgs"]}
    return flatrate.run(experiment | {"protocol": {"steps": 8}}, threads=threads).trials


@pytest.mark.parametrize("function", [with_jax, with_torch])
def test_every_library_gives_the_same_runs(function: Any) -> None:
    found, expected = run(variant(value_and_grad=function)), run(Regression)
    assert np.allclose(found["error_last"], expected["error_last"], rtol=1e-6)
    assert (expected["error_last"] < 0.3).all()


def test_processes_change_nothing() -> None:
    assert run(Regression, 2, 100).equals(run(Regression, 1, 100))


def test_a_fit_is_least_squares() -> None:
    x, y = Regression().sample({"slope": np.ones(3)}, 100, np.random.default_rng(0))
    found = flatrate.fit(x, Regression, response=y)
    assert np.allclose(found.theta["slope"], np.linalg.lstsq(x, y, rcond=None)[0])
    assert found.standard_errors["slope"].shape == (3,)
    assert flatrate.fit(x, variant(criterion=None), response=y).standard_errors is None


@pytest.mark.parametrize("dim", [3, 200])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda v, g, n: (v, 2 * g), "is not that of its value"),
        (lambda v, g, n: (v, g * np.where(np.arange(len(g)) == 2, 1.01, 1)), r"in slope\[2\]"),
        (lambda v, g, n: (v + 1e9, 2 * g), "Leave out of the value any constant|is not that of"),
        (lambda v, g, n: (v + 1e12, 2 * g), "Leave out of the value any constant"),
        (lambda v, g, n: (v + 1e9, g), "Leave out of the value any constant"),
        (lambda v, g, n: (v, g * np.nan), "not finite"),
        (lambda v, g, n: (n * v, n * g), "their mean"),
        (lambda v, g, n: (v, g.astype(np.float32)), "32 bits"),
        (lambda v, g, n: (float(np.float32(v)), g), "32 bits"),
        (lambda v, g, n: (v, g[1:]), "must have the shape"),
    ],
)
def test_a_wrong_gradient_is_refused(spoil: Any, cause: str, dim: int) -> None:
    def spoiled(self: Any, theta: Any, x: Any, y: Any) -> Any:
        value, gradient = Regression.value_and_grad(self, theta, x, y)
        value, slope = spoil(value, gradient["slope"], len(y))
        return value, {"slope": slope}

    with pytest.raises(flatrate.Error, match=cause):
        Instance(lambda: variant(value_and_grad=spoiled)(dim=dim))


@pytest.mark.parametrize("dim", [1, 4, 60])
@pytest.mark.parametrize(("scale", "constant"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e3)])
@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_a_right_one_with_kinks_is_not(
    dim: int, scale: float, constant: float, unit: float
) -> None:
    def kinked(self: Any, theta: Any, x: Any, y: Any) -> Any:
        slope = theta["slope"] / unit
        residual = np.maximum(x @ slope, 0) - y
        gradient = x.T @ (np.sign(residual) * (x @ slope > 0)) / len(y) + np.sign(slope)
        value = np.abs(residual).mean() + np.abs(slope).sum()
        return scale * value + constant, {"slope": scale * gradient / unit}

    model = variant(value_and_grad=kinked, truth=lambda *_: {"slope": np.zeros(dim)})
    assert Instance(lambda: model(dim=dim)).dim == dim
