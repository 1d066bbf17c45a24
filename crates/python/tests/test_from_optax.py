import pickle
from typing import Any

import cloudpickle
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flatrate._adapters import from_optax
from runs import START, drain


def directly(transformation: Any, loss: Any, steps: int, constant: float = 0.0) -> Any:
    """As optax's manual has it, with callbacks so that each evaluation is counted."""
    scalar, vector = (jax.ShapeDtypeStruct(shape, np.float64) for shape in ((), START.shape))

    @jax.custom_jvp
    def value_fn(theta: Any) -> Any:
        return jax.pure_callback(loss.value, scalar, theta) + constant

    @value_fn.defjvp
    def _(primals: Any, tangents: Any) -> Any:
        value, gradient = jax.pure_callback(loss.value_and_grad, (scalar, vector), primals[0])
        return value + constant, gradient @ tangents[0]

    @jax.jit
    def step(theta: Any, state: Any) -> Any:
        if optax.tree.get(state, "grad") is not None:
            value, grad = optax.value_and_grad_from_state(value_fn)(theta, state=state)
        else:
            value, grad = jax.value_and_grad(value_fn)(theta)
        updates, state = transformation.update(
            grad, state, theta, value=value, grad=grad, value_fn=value_fn
        )
        return optax.apply_updates(theta, updates), state

    iterates = []
    with jax.enable_x64(True):
        theta, state = START, transformation.init(jnp.asarray(START))
        for _ in range(steps):
            theta, state = step(theta, state)
            iterates.append(np.asarray(theta))
    return np.array(iterates)


def backtracking(store_grad: bool) -> Any:
    search = optax.scale_by_backtracking_linesearch(15, store_grad=store_grad)
    return optax.chain(optax.sgd(5.0), search)


@pytest.mark.parametrize(
    ("make", "settings", "calls"),
    [
        (optax.adam, {"learning_rate": 0.1, "b1": 0.8}, {"grad"}),
        (optax.adamw, {"learning_rate": 0.1}, {"grad"}),
        (optax.sgd, {"learning_rate": 0.1, "momentum": 0.5, "nesterov": True}, {"grad"}),
        (optax.polyak_sgd, {"f_min": 0.49, "max_learning_rate": 2.0}, {"value_and_grad"}),
        (optax.lbfgs, {"memory_size": 3}, {"value_and_grad"}),
        (backtracking, {"store_grad": True}, {"value_and_grad"}),
        (backtracking, {"store_grad": False}, {"value", "value_and_grad"}),
    ],
)
def test_matches_optax(make: Any, settings: Any, calls: set[str], make_loss: Any) -> None:
    ours, theirs = make_loss(), make_loss()
    iterates, _ = drain(from_optax(make)(ours, START, **settings), 12)
    constant = theirs.constant if make is optax.polyak_sgd else 0.0
    # Compiled code may fuse a product with a sum, so the last bits can differ.
    np.testing.assert_allclose(iterates, directly(make(**settings), theirs, 12, constant), 1e-10)
    assert set(ours.calls) == calls and ours.calls.total() == theirs.calls.total()


def test_lbfgs_reaches_the_minimum_of_a_flat_loss(make_loss: Any) -> None:
    iterates, ending = drain(from_optax(optax.lbfgs)(make_loss(optimum=1e-3), START))
    assert ending is None
    np.testing.assert_allclose(iterates[-1], [1e-3, 0, 0], atol=1e-8)


def test_a_warm_up_from_zero_is_not_the_end(make_loss: Any) -> None:
    method = from_optax(optax.lbfgs, learning_rate=optax.linear_schedule(0.0, 1.0, 3))
    iterates, _ = drain(method(make_loss(), START))
    np.testing.assert_allclose(iterates[-1], [0.1, 0, 0], atol=1e-6)


def test_searches_that_take_turns_keep_their_own_loss(make_loss: Any) -> None:
    method = from_optax(optax.lbfgs)
    together = list(zip(*(method(make_loss(power), START) for power in (4, 6)), strict=False))
    for index, power in enumerate((4, 6)):
        alone, _ = drain(method(make_loss(power), START), len(together))
        np.testing.assert_array_equal([pair[index] for pair in together], alone)


@pytest.mark.parametrize("make", [optax.lbfgs, lambda: optax.adam(0.1)])
def test_later_runs_compile_nothing(make: Any, make_loss: Any, caplog: Any) -> None:
    method = from_optax(optax.chain(optax.scale(0.987), make()))
    # For all threads, unlike `with jax.log_compiles()`.
    jax.config.update("jax_log_compiles", True)
    try:
        drain(method(make_loss(), START), 5)
        assert "Compiling" in caplog.text
        caplog.clear()
        drain(pickle.loads(cloudpickle.dumps(method))(make_loss(6), START / 2), 5)
        assert "Compiling" not in caplog.text
    finally:
        jax.config.update("jax_log_compiles", False)


def test_an_edited_global_is_compiled_anew(make_loss: Any) -> None:
    notebook = {"optax": optax, "RATE": 0.1}
    method = from_optax(eval("lambda: optax.sgd(RATE)", notebook))
    for notebook["RATE"] in (0.1, 0.2):
        expected = START - notebook["RATE"] * make_loss().grad(START)
        np.testing.assert_allclose(next(method(make_loss(), START)), expected, 1e-14)
