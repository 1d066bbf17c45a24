"""The gradient transformations of optax."""

import inspect
from typing import Any

import numpy as np

from .._fingerprint import fingerprint
from .inversion import Channel, invert
from .protocol import Ending, Loss, Method, Run, Vector
from .settings import as_method, defaults_of
from .trail import Point, Trail

_compiled: dict[tuple[str, int], Any] = {}


def from_optax(optimizer: Any, /, **fixed: Any) -> Method:
    """An optax optimizer, such as `from_optax(optax.adam)`, run in float64.

    Given a function that makes a transformation, the settings are its arguments, and `fixed`
    changes their defaults. A ready transformation, such as `optax.chain(...)`, has no settings.
    One that reads `value` without a line search, as `polyak_sgd` does, gets the loss with its
    constant. Only a line search has a stopping rule: it ends when rounding stops it.
    """
    if hasattr(optimizer, "init") and hasattr(optimizer, "update"):
        name, defaults = "optax", {}

        def build() -> Any:
            return optimizer

    elif callable(optimizer):
        build = optimizer
        name = "optax-" + getattr(optimizer, "__name__", "").strip("<>")
        defaults = defaults_of(inspect.signature(optimizer).parameters.values())
    else:
        raise TypeError(
            "from_optax takes a transformation, or a function that makes one such as optax.adam, "
            f"but got a {type(optimizer).__name__}."
        )

    def run(loss: Loss, theta: Vector, settings: dict[str, Any]) -> Run:
        start = np.array(theta, dtype=np.float64)
        step = _compile(build, settings, start)
        if step.searches:
            return invert(lambda channel: _search(step, loss, start, channel))
        return _descend(step, loss, start)

    return as_method(name.removesuffix("-"), run, defaults, fixed)


def _compile(build: Any, settings: dict[str, Any], start: Vector) -> Any:
    """Stands outside the method, with which cloudpickle would send a copy of the cache."""
    from .optax_step import CompiledStep

    # Keyed by content: a worker may unpickle many copies, and a notebook may edit a global.
    key = fingerprint((build, settings)), len(start)
    if key not in _compiled:
        _compiled[key] = CompiledStep(lambda: build(**settings), start)
    return _compiled[key]


def _descend(step: Any, loss: Loss, theta: Vector) -> Run:
    state = step.init(theta)
    constant = loss.constant if step.reads_value else 0.0
    while True:
        value, gradient = loss.value_and_grad(theta) if step.reads_value else (0, loss.grad(theta))
        theta, state = step(theta, state, value + constant, gradient)
        yield theta.copy()


def _search(step: Any, loss: Loss, theta: Vector, channel: Channel) -> Ending:
    """Runs on a helper thread, since JAX may call back for the loss from any of its own."""
    trail = Trail(loss, theta)
    moved_off = False

    def evaluate(trial: Vector, with_gradient: bool) -> tuple[float, Vector | None]:
        nonlocal moved_off
        moved_off |= not np.array_equal(trial, theta)
        if with_gradient:
            return channel.call(trail.evaluate, trial)[1:]
        return channel.call(loss.value, trial), None

    state = step.init(theta)
    point = channel.call(trail.evaluate, theta)
    trail.accept(point)
    while point.gradient.any():
        moved_off = False
        before = theta
        theta, state = step.search(theta, state, point.value, point.gradient, evaluate)
        if moved_off and np.array_equal(theta, before):
            break
        channel.emit(theta.copy())
        previous = point
        point = _same_point(trail, theta, before) or channel.call(trail.evaluate, theta)
        trail.accept(point)
        if point.value >= previous.value and trail.ending() is None:
            break
    return trail.ending()


def _same_point(trail: Trail, theta: Vector, before: Vector) -> Point | None:
    """The trial that the search accepted. XLA may round the same step differently twice."""
    with np.errstate(all="ignore"):
        nearest = min(trail.trials.values(), key=lambda trial: np.abs(trial.theta - theta).max())
        rounding = 2 * np.finfo(np.float64).eps * (np.abs(theta) + np.abs(before))
        return nearest if (np.abs(nearest.theta - theta) <= rounding).all() else None
