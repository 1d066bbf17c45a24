from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
import torch
from flatrate._adapters import from_torch
from runs import START, drain


def directly(optimizer: Any, loss: Any, steps: int, **settings: Any) -> Iterator[Any]:
    torch.set_default_dtype(torch.float64)
    try:
        theta = torch.tensor(START, requires_grad=True)
        instance = optimizer([theta], **settings)

        def closure() -> float:
            value, gradient = loss.value_and_grad(theta.detach().numpy())
            theta.grad = torch.tensor(gradient)
            return value

        for _ in range(steps):
            instance.step(closure)
            yield theta.detach().numpy().copy()
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize(
    "name",
    [
        "SGD",
        "Adam",
        "AdamW",
        "NAdam",
        "RAdam",
        "ASGD",
        "Adagrad",
        "Adadelta",
        "Adamax",
        "RMSprop",
        "Rprop",
    ],
)
def test_matches_torch_in_float64(name: str, make_loss: Any) -> None:
    optimizer, loss = getattr(torch.optim, name), make_loss()
    iterates, _ = drain(from_torch(optimizer)(loss, START, lr=0.03), 20)
    np.testing.assert_array_equal(iterates, list(directly(optimizer, make_loss(), 20, lr=0.03)))
    assert loss.calls == {"grad": 20}


def test_a_list_stands_for_a_tuple(make_loss: Any) -> None:
    iterates, _ = drain(from_torch(torch.optim.Adam)(make_loss(), START, betas=[0.5, 0.6]), 5)
    expected = list(directly(torch.optim.Adam, make_loss(), 5, betas=(0.5, 0.6)))
    np.testing.assert_array_equal(iterates, expected)


@pytest.mark.parametrize("search", [None, "strong_wolfe"])
@pytest.mark.parametrize("steps", [1, 2, 7, 25])
def test_a_step_of_lbfgs_is_one_iteration(search: str | None, steps: int, make_loss: Any) -> None:
    ours, theirs = make_loss(optimum=1e-3), make_loss(optimum=1e-3)
    iterates, _ = drain(from_torch(torch.optim.LBFGS)(ours, START, line_search_fn=search), steps)
    settings = {"tolerance_grad": 0, "tolerance_change": 0, "max_iter": steps, "max_eval": 1000}
    [expected] = directly(torch.optim.LBFGS, theirs, 1, line_search_fn=search, **settings)
    np.testing.assert_array_equal(iterates[-1], expected)
    assert ours.calls == theirs.calls


@pytest.mark.parametrize("search", [None, "strong_wolfe"])
@pytest.mark.parametrize(("grad", "change"), [(1e-7, 1e-9), (1e-4, 0.0), (0.0, 1e-6)])
def test_lbfgs_stops_where_torch_does(
    search: str | None, grad: float, change: float, make_loss: Any
) -> None:
    settings = {"tolerance_grad": grad, "tolerance_change": change, "line_search_fn": search}
    ours, theirs = make_loss(), make_loss()
    iterates, ending = drain(from_torch(torch.optim.LBFGS)(ours, START, **settings))
    [expected] = directly(torch.optim.LBFGS, theirs, 1, max_iter=1000, **settings)
    np.testing.assert_array_equal(iterates[-1], expected)
    assert ending is None and ours.calls == theirs.calls


@pytest.mark.parametrize("search", [None, "strong_wolfe"])
def test_lbfgs_reaches_the_minimum_of_a_flat_loss(search: str | None, make_loss: Any) -> None:
    method = from_torch(torch.optim.LBFGS, line_search_fn=search)
    iterates, ending = drain(method(make_loss(optimum=1e-3), START))
    assert ending is None
    np.testing.assert_allclose(iterates[-1], [1e-3, 0, 0], atol=1e-8)


def test_another_class_sees_the_whole_loss_in_one_pass(make_loss: Any) -> None:
    class Polyak(torch.optim.Optimizer):
        def __init__(self, params: Any, floor: float = 0) -> None:
            super().__init__(params, {"floor": floor})

        def step(self, closure: Any = None) -> None:
            gap, [theta] = closure() - self.defaults["floor"], self.param_groups[0]["params"]
            theta.data -= gap * theta.grad / (theta.grad @ theta.grad)

    loss = make_loss()
    iterates, _ = drain(from_torch(Polyak)(loss, START, floor=loss.constant), 3)
    assert loss.calls == {"value_and_grad": 3}
    value, gradient = loss.value_and_grad(START)
    np.testing.assert_allclose(iterates[0], START - value * gradient / (gradient @ gradient))
