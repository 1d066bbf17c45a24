"""The losses of `cases/traced/models.rs` in JAX, in several forms.

A loss takes `x` with the fields along its first axis and the rows along its last. In the unrolled
forms, an axis of fields or units is a NumPy array of objects, so that JAX sees only vectors of rows.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


def objects(items: Any) -> Any:
    array = np.empty(len(items), dtype=object)
    for index in range(len(items)):
        array[index] = items[index]
    return array


class Arrays:
    """Whole-array code, as people write it."""

    def parameters(self, values: Any) -> Any:
        return values[:, None]

    def linear(self, weights: Any, x: Any) -> Any:
        return weights @ x

    def each(self, function: Callable[[Any], Any], units: Any) -> Any:
        return function(units)

    def total(self, units: Any) -> Any:
        return units.sum(axis=0)

    def stack(self, units: list[Any]) -> Any:
        return jnp.stack(units)

    def logsumexp(self, units: Any) -> Any:
        return jax.nn.logsumexp(units, axis=0)

    def affine(self, layer: Any, x: Any) -> Any:
        return self.linear(layer[:, :-1], x) + self.parameters(layer[:, -1])

    def apply(self, function: Callable[[Any, Any], Any], units: Any, row: Any) -> Any:
        return self.each(lambda unit: function(unit, row), units)


class Mixed(Arrays):
    """Unrolled, but for the matrix products."""

    def parameters(self, values: Any) -> Any:
        return objects(values)

    def linear(self, weights: Any, x: Any) -> Any:
        return objects(weights @ (jnp.stack(list(x)) if isinstance(x, np.ndarray) else x))

    def each(self, function: Callable[[Any], Any], units: Any) -> Any:
        return objects([function(unit) for unit in units])

    def total(self, units: Any) -> Any:
        return reduce(jnp.add, units)

    def stack(self, units: list[Any]) -> Any:
        return objects(units)

    def logsumexp(self, units: Any) -> Any:
        shift = jax.lax.stop_gradient(reduce(jnp.maximum, units))
        return shift + jnp.log(self.total([jnp.exp(unit - shift) for unit in units]))


class Unrolled(Mixed):
    """Every sum is written out."""

    def linear(self, weights: Any, x: Any) -> Any:
        return objects([self.total(objects(row) * objects(x)) for row in weights])


def softmax_experts(form: Arrays, theta: Any, x: Any, y: Any) -> Any:
    gates, means = (form.affine(theta[i : i + 6].reshape(3, 2), x) for i in (0, 6))
    z = form.apply(jnp.subtract, means, y) * form.parameters(jnp.exp(-theta[12:]))
    return form.logsumexp(gates) - form.logsumexp(gates - z * z / 2 - form.parameters(theta[12:]))


def sigmoid_experts(form: Arrays, theta: Any, x: Any, y: Any) -> Any:
    units = form.affine(theta.reshape(18, 33), x)
    mean = form.total(form.each(jax.nn.sigmoid, units[:9]) * form.each(jax.nn.relu, units[9:]))
    return (y - mean) ** 2 / 2


def full_mixture(form: Arrays, theta: Any, x: Any, y: Any) -> Any:
    logits, lower = theta[:3], theta[27:].reshape(3, 6)
    means, log_diagonals = theta[3:27].reshape(2, 3, 4)
    joint, x = [], form.stack([*x, y])
    for k in range(3):
        gap, diagonal = x - form.parameters(means[k]), jnp.exp(log_diagonals[k])
        if isinstance(form, Unrolled):
            rows = [[*lower[k, i * (i - 1) // 2 :][:i], diagonal[i]] for i in range(4)]
            z = objects([form.total(objects(row) * gap[: len(row)]) for row in rows])
        else:
            z = form.linear(jnp.diag(diagonal).at[np.tril_indices(4, -1)].set(lower[k]), gap)
        joint.append(logits[k] + log_diagonals[k].sum() - form.total(z * z) / 2)
    return jax.nn.logsumexp(logits) - form.logsumexp(form.stack(joint))


def network(form: Arrays, theta: Any, x: Any, y: Any) -> Any:
    units = form.each(jnp.tanh, form.affine(theta[:144].reshape(16, 9), x))
    return (y - form.total(units * form.parameters(theta[144:]))) ** 2 / 2


def logistic(form: Arrays, theta: Any, x: Any, y: Any) -> Any:
    z = form.linear(theta[None], x)[0]
    return jax.nn.softplus(z) - y * z


def robust(form: Arrays, theta: Any, x: Any, y: Any) -> Any:
    residual = (y - form.affine(theta[None, :4], x)[0]) * jnp.exp(-theta[4])
    return 2.5 * jnp.log1p(residual**2 / 4) + theta[4]
