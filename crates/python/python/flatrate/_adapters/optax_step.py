"""One step of an optax transformation, compiled once. Importing this imports JAX."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .._whole_arrays import in_64_bits
from .inversion import Closed
from .protocol import Vector

Evaluate = Callable[[Vector, bool], tuple[float, Vector | None]]

# Compiled code serves every run, so it is told by a number whose loss to call.
_searches: dict[int, Evaluate] = {}
_tickets = itertools.count()


class CompiledStep:
    def __init__(self, build: Callable[[], Any], theta: Vector) -> None:
        self.searches = False
        """Whether the transformation calls `value_fn`."""
        with in_64_bits():
            transformation = build()
            if not hasattr(transformation, "update"):
                raise TypeError(f"Expected an optax transformation, but got {transformation!r}.")
            self._transformation = optax.with_extra_args_support(transformation)
            # A new function, since JAX would reuse its trace of an old one whose globals changed.
            self._init = jax.jit(lambda start: transformation.init(start))
            self._step = jax.jit(self._update)
            traced = jax.make_jaxpr(self._update)(0.0, theta, theta, self._init(theta), 0).jaxpr
        used = itertools.chain(traced.outvars, *(equation.invars for equation in traced.eqns))
        self.reads_value = any(variable is traced.invars[0] for variable in used)

    def init(self, theta: Vector) -> Any:
        with in_64_bits():
            return self._init(theta)

    def __call__(
        self, theta: Vector, state: Any, value: float, gradient: Vector, ticket: int = 0
    ) -> tuple[Vector, Any]:
        with in_64_bits():
            theta, state = self._step(float(value), gradient, theta, state, ticket)
        return np.asarray(theta), state

    def search(
        self, theta: Vector, state: Any, value: float, gradient: Vector, evaluate: Evaluate
    ) -> tuple[Vector, Any]:
        """A step whose `value_fn` calls `evaluate(theta, with_gradient)`."""
        ticket = next(_tickets) % 2**31
        _searches[ticket] = evaluate
        try:
            result: tuple[Vector, Any] = jax.block_until_ready(  # type: ignore[no-untyped-call]
                self(theta, state, value, gradient, ticket)
            )
        finally:
            del _searches[ticket]
        return result

    def _update(self, value: Any, gradient: Any, theta: Any, state: Any, ticket: Any) -> Any:
        def value_fn(trial: Any) -> Any:
            self.searches = True
            return _value(trial, jnp.asarray(ticket, jnp.int32))

        updates, state = self._transformation.update(
            gradient, state, theta, value=value, grad=gradient, value_fn=value_fn
        )
        return optax.apply_updates(theta, updates), state


@jax.custom_jvp
def _value(theta: Any, ticket: Any) -> Any:
    return _call_back(theta, ticket, with_gradient=False)[0]


@_value.defjvp
def _value_and_slope(primals: Any, tangents: Any) -> tuple[Any, Any]:
    answer = _call_back(primals[0], primals[1], with_gradient=True)
    return answer[0], answer[1:] @ tangents[0]


def _call_back(theta: Any, ticket: Any, with_gradient: bool) -> Any:
    """The value, then the gradient. They travel as bits: JAX's threads would round to float32."""
    shape = jax.ShapeDtypeStruct((1 + len(theta), 2), jnp.uint32)  # type: ignore[no-untyped-call]
    bits = jax.lax.bitcast_convert_type(theta, jnp.uint32)
    answer = jax.pure_callback(functools.partial(_answer, with_gradient), shape, bits, ticket)
    return jax.lax.bitcast_convert_type(answer, jnp.float64)


def _answer(with_gradient: bool, bits: Any, ticket: Any) -> Any:
    theta = np.array(bits).view(np.float64).ravel()
    answer = np.full(1 + len(theta), np.nan)
    try:
        answer[0], gradient = _searches[int(ticket)](theta, with_gradient)
        answer[1:] = 0.0 if gradient is None else gradient
    except Closed:
        pass  # JAX would log it. The search runs out on NaN, and its caller's next request fails.
    return answer.view(np.uint32).reshape(-1, 2)
