"""JAX on the models of the case `traced`: the quickest form of each loss."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import draws
import jax
import jax.numpy as jnp
import numpy as np
import traced_models
from common import Array, Timing, best_time

# Beyond this, an unrolled gradient takes minutes to compile.
MOST_UNROLLED = 200
SLICES = (1024, 8192)
FORMS = {
    "rows": traced_models.Arrays(),
    "columns": traced_models.Arrays(),
    "mixed": traced_models.Mixed(),
    "unrolled": traced_models.Unrolled(),
}


class Variant(NamedTuple):
    model: str
    form: str
    slice_rows: int


# The variants of each model, from the quickest on the rows that it was first given.
ranked: dict[str, list[Variant]] = {}


def arrange(variant: Variant, rows: Array) -> Any:
    """The whole slices, stacked, and the rows that are left; each in the form's layout."""

    def lay_out(part: Array) -> Any:
        x, y = part[..., :-1], part[..., -1]
        if variant.form == "unrolled":
            return tuple(np.moveaxis(x, -1, 0)), y
        return (x if variant.form == "rows" else x.swapaxes(-1, -2)), y

    count = len(rows) // variant.slice_rows if variant.slice_rows < len(rows) else 0
    whole, rest = np.split(rows, [count * variant.slice_rows])
    parts = whole.reshape(count, variant.slice_rows, rows.shape[1]), rest
    return jax.block_until_ready(jax.device_put([lay_out(part) for part in parts]))


def mean(variant: Variant, transform: Callable[..., Any], data: Any, theta: Any) -> Any:
    """The mean over the rows of `transform(loss)`, which must be linear in the loss."""
    loss = partial(getattr(traced_models, variant.model), FORMS[variant.form])

    def term(x: Any, y: Any) -> Any:
        def total(theta: Any) -> Any:
            if variant.form == "rows":
                return jax.vmap(lambda x, y: loss(theta, x[:, None], y[None]))(x, y).sum()
            return loss(theta, x, y).sum()

        return transform(total)(theta)

    slices, rest = data
    sums = term(*rest)
    if slices[1].size:
        add = partial(jax.tree.map, jnp.add)
        sums = jax.lax.scan(lambda sums, part: (add(sums, term(*part)), None), sums, slices)[0]
    return jax.tree.map(lambda total: total / (slices[1].size + rest[1].size), sums)


@partial(jax.jit, static_argnums=0)
def at_each(variant: Variant, data: Any, points: Any) -> Any:
    return jax.lax.map(partial(mean, variant, jax.value_and_grad, data), points)


def load(path: str, width: int) -> Array:
    return np.fromfile(path).reshape(-1, width)


def derivatives(
    model: str, path: str, width: int, theta: list[float], vector: list[float], dense: bool
) -> dict[str, Any]:
    rows, point = load(path, width), jnp.array(theta)
    forms = [form for form in FORMS if form != "unrolled" or len(theta) <= MOST_UNROLLED]
    sizes = [size for size in SLICES if size < len(rows)] + [len(rows)]
    points = jnp.tile(point, (max(1, (1 << 17) // len(rows)), 1))

    def run(variant: Variant) -> tuple[float, Variant, Any, Any]:
        work = partial(at_each, variant, arrange(variant, rows), points)
        values, gradients = work()
        seconds = best_time(lambda: jax.block_until_ready(work())) / len(points)
        print(f"  {variant}: {1e9 * seconds / len(rows):.1f} ns a row", file=sys.stderr)
        return seconds, variant, values[0], gradients[0]

    runs = sorted(run(Variant(model, form, size)) for form in forms for size in sizes)
    seconds, _, value, gradient = runs[0]
    ranked.setdefault(model, [variant for _, variant, _, _ in runs])

    def product(loss: Callable[[Any], Any]) -> Any:
        return lambda theta: jax.jvp(jax.grad(loss), (theta,), (jnp.array(vector),))[1]

    plain = Variant(model, "columns", SLICES[0])
    second = jax.jit(mean, static_argnums=(0, 1))
    transforms = [product, jax.hessian] if dense else [product]
    others = [value, *(second(plain, t, arrange(plain, rows), point) for t in transforms)]
    return {
        "timing": Timing(who="JAX", seconds=seconds, answer=gradient.tolist()),
        "others": [np.ravel(answer).tolist() for answer in others],
    }


@partial(jax.jit, static_argnums=(0, 1))
def select(variant: Variant, steps: int, eta: float, parts: Any, start: Any) -> Any:
    """The iterate of gradient descent that scores best on the held-out rows."""

    def step(theta: Any, _: None) -> Any:
        theta = theta - eta * mean(variant, jax.grad, parts[0], theta)
        return theta, theta

    path = jnp.concatenate([start[None], jax.lax.scan(step, start, length=steps)[1]])
    return path[jax.lax.map(partial(mean, variant, lambda loss: loss, parts[1]), path).argmin()]


def sweep(
    model: str, width: int, variates: int, eta: float, steps: int, trials: list[dict[str, Any]]
) -> Timing:
    """Each trial has the quicker of the two best variants."""
    batch = 1 << 15
    per_number = min(timing["seconds"] for timing in draws.normals(batch, fresh=False)) / batch

    def solve(variant: Variant, parts: list[Array], trial: dict[str, Any]) -> tuple[float, float]:
        data = [arrange(variant, part) for part in parts]
        work = partial(select, variant, steps, eta, data, jnp.array(trial["start"]))
        error = float(np.linalg.norm(np.asarray(work()) - trial["truth"]))
        return best_time(lambda: jax.block_until_ready(work())), error

    seconds, errors = 0.0, []
    for trial in trials:
        parts = [load(path, width) for path in trial["parts"]]
        solving, error = min(solve(variant, parts, trial) for variant in ranked[model][:2])
        seconds += solving + per_number * variates * sum(map(len, parts))
        errors.append(error)
    return Timing(who="JAX", seconds=seconds, answer=errors)
