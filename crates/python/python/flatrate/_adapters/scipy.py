"""The methods of `scipy.optimize.minimize`."""

import contextlib
import math
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .inversion import Channel, invert
from .protocol import Ending, Loss, Method, Run, Vector
from .settings import as_method
from .trail import Trail


class _Solver(NamedTuple):
    uses: str
    """The highest derivative that it is given: "value", "jac", "hessp" or "hess"."""
    tolerances: dict[str, float]
    """Ours, since SciPy's are absolute and stop far from the minimum of a flat loss."""
    caps: tuple[str, ...]
    cap_statuses: tuple[int, ...]
    options: dict[str, Any]
    """The other options, with SciPy's defaults."""


_NO_CAP = 2**31 - 1
_SHORTEST_STEP = 1e-12
# A trust region goes on while the gradient is at least gtol, and divides by it.
_ABOVE_ZERO = {"gtol": sys.float_info.min}
_REGION = {"initial_trust_radius": 1.0, "max_trust_radius": 1000.0, "eta": 0.15}
_ITER = ("maxiter",)
_ITER_FEV = ("maxiter", "maxfev")
# fmt: off
_SOLVERS = {
    "BFGS": _Solver("jac", {"gtol": 0.0, "xrtol": 0.0}, _ITER, (1,),
        {"c1": 1e-4, "c2": 0.9, "norm": None, "hess_inv0": None}),
    "CG": _Solver("jac", {"gtol": 0.0}, _ITER, (1,), {"c1": 1e-4, "c2": 0.4, "norm": None}),
    "L-BFGS-B": _Solver("jac", {"gtol": 0.0, "ftol": 0.0}, ("maxiter", "maxfun"), (1,),
        {"maxcor": 10, "maxls": 20}),
    "TNC": _Solver("jac", {"gtol": 0.0, "ftol": 0.0, "xtol": 0.0}, ("maxfun",), (3,),
        {"maxCGit": -1, "eta": -1.0, "stepmx": 0.0, "accuracy": 0.0, "rescale": -1.0}),
    "SLSQP": _Solver("jac", {"ftol": sys.float_info.min}, _ITER, (9,), {}),
    "Newton-CG": _Solver("hessp", {"xtol": 0.0}, _ITER, (1,), {"c1": 1e-4, "c2": 0.9}),
    "trust-ncg": _Solver("hessp", _ABOVE_ZERO, _ITER, (1,), _REGION),
    "trust-krylov": _Solver("hessp", _ABOVE_ZERO, _ITER, (1,), {**_REGION, "inexact": True}),
    "trust-constr": _Solver("hessp", {**_ABOVE_ZERO, "xtol": _SHORTEST_STEP}, _ITER, (0,),
        {"initial_tr_radius": 1.0}),
    "trust-exact": _Solver("hess", _ABOVE_ZERO, _ITER, (1,), _REGION),
    "dogleg": _Solver("hess", _ABOVE_ZERO, _ITER, (1,), _REGION),
    "Nelder-Mead": _Solver("value", {"xatol": _SHORTEST_STEP}, _ITER_FEV, (1, 2),
        {"fatol": 1e-4, "adaptive": False, "initial_simplex": None}),
    "Powell": _Solver("value", {"ftol": 0.0}, _ITER_FEV, (1, 2), {"xtol": 1e-4, "direc": None}),
    "COBYLA": _Solver("value", {"tol": _SHORTEST_STEP}, _ITER, (3, 20), {"rhobeg": 1.0}),
    "COBYQA": _Solver("value", {"final_tr_radius": _SHORTEST_STEP}, _ITER_FEV, (5, 6),
        {"initial_tr_radius": 1.0}),
}
# fmt: on
_threads_in_cobyqa: set[int] = set()


def from_scipy(method: str, /, **fixed: Any) -> Method:
    """A method of `scipy.optimize.minimize`, such as `from_scipy("BFGS")`.

    Its settings are that method's `options`, and `fixed` changes their defaults. A step is one of
    SciPy's iterations. Unless they are set, there are no caps, and the tolerances let the run go on
    until rounding stops it. Derivatives are exact: dogleg and trust-exact get Hessians, and the
    other Newton methods get Hessian-vector products.
    """
    from scipy.optimize import minimize

    name = next((name for name in _SOLVERS if name.lower() == str(method).lower()), None)
    if name is None:
        raise ValueError(f"SciPy has no method {method!r}. Its methods: {', '.join(_SOLVERS)}.")
    solver = _SOLVERS[name]
    defaults = {**solver.tolerances, **dict.fromkeys(solver.caps, _NO_CAP), **solver.options}

    def run(loss: Loss, theta: Vector, settings: dict[str, Any]) -> Run:
        options = {key: value for key, value in (defaults | settings).items() if value is not None}
        start = np.array(theta, dtype=np.float64)
        with _alone_in_cobyqa() if name == "COBYQA" else contextlib.nullcontext():
            return (yield from invert(lambda to: _solve(minimize, name, options, loss, start, to)))

    return as_method(f"scipy-{name}", run, defaults, fixed)


@contextlib.contextmanager
def _alone_in_cobyqa() -> Iterator[None]:
    """SciPy holds a lock through a run of COBYQA, which a second run here would await for ever."""
    thread = threading.get_ident()
    if thread in _threads_in_cobyqa:
        raise RuntimeError("SciPy allows one run of COBYQA at a time. Close the earlier one first.")
    _threads_in_cobyqa.add(thread)
    try:
        yield
    finally:
        _threads_in_cobyqa.remove(thread)


def _solve(
    minimize: Callable[..., Any],
    name: str,
    options: dict[str, Any],
    loss: Loss,
    start: Vector,
    channel: Channel,
) -> Ending:
    solver = _SOLVERS[name]
    trail = Trail(loss, start)
    latest = start

    def value_and_grad(theta: Vector) -> tuple[float, Vector]:
        point = channel.call(trail.evaluate, theta)
        return point.value, point.gradient.copy()

    def emit(theta: Vector) -> None:
        nonlocal latest
        latest = theta.copy()
        if point := trail.trials.get(latest.tobytes()):
            trail.accept(point)
        channel.emit(latest.copy())

    functions: dict[str, Any] = {"fun": lambda theta: channel.call(loss.value, theta)}
    if solver.uses != "value":
        functions = {"fun": value_and_grad, "jac": True}
        trail.accept(channel.call(trail.evaluate, start))
    if solver.uses == "hess":
        functions["hess"] = lambda theta: channel.call(loss.hessian, theta)
    if solver.uses == "hessp":
        functions["hessp"] = lambda theta, v: channel.call(loss.hvp, theta, v)

    try:
        with np.errstate(all="ignore"):
            result = minimize(
                x0=start.copy(),
                method=name,
                callback=lambda theta, *_: emit(theta),
                options=options,
                **functions,
            )
    except ValueError:
        # SciPy's linear algebra refuses numbers that are not finite.
        if all(math.isfinite(point.value) for point in trail.trials.values()):
            raise
        return "diverged"
    if not np.array_equal(result.x, latest):
        emit(result.x)
    if result.status in solver.cap_statuses:
        return "step-cap"
    if solver.uses == "value":
        return None if result.success and math.isfinite(result.fun) else "stalled"
    # With our tolerances, SciPy's success or failure only says that it could go no further.
    own_rule = any(options.get(key) != value for key, value in solver.tolerances.items())
    return None if result.success and own_rule else trail.ending()
