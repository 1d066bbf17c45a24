"""`auto` as a `method=` of `scipy.optimize.minimize`."""

import inspect
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

if TYPE_CHECKING:
    from scipy.optimize import OptimizeResult

Vector = NDArray[np.float64]


def auto(
    fun: Callable[..., Any],
    x0: ArrayLike,
    args: tuple[Any, ...] = (),
    jac: Callable[..., Any] | None = None,
    bounds: object = None,
    constraints: object = (),
    callback: Callable[..., object] | None = None,
    maxiter: int = 10_000,
    **unused: object,
) -> "OptimizeResult":
    """Use it as `scipy.optimize.minimize(fun, x0, jac=gradient, method=flatrate.auto)`.

    It goes on to the limit of rounding, so it has no `tol`. It takes its curvature from the gradient,
    and does not call `hess` or `hessp`.
    """
    from scipy.optimize import OptimizeResult, OptimizeWarning

    if bounds is not None or constraints:
        raise _native.Error("`auto` takes no bounds and no constraints")
    if not callable(jac):
        raise _native.Error(
            "`auto` needs the gradient, since differences lose it where the loss is flat: give "
            "`jac`, or `jac=True` if `fun` returns the value and the gradient"
        )
    for option in (name for name, value in unused.items() if value is not None):
        if option not in ("hess", "hessp"):
            warnings.warn(f"`auto` has no option `{option}`", OptimizeWarning, stacklevel=3)
    calls = 0

    def evaluate(x: Vector) -> tuple[float, Vector]:
        nonlocal calls
        calls += 1
        return float(np.asarray(fun(x.copy(), *args)).item()), np.atleast_1d(jac(x, *args))

    wants_result = callback and set(inspect.signature(callback).parameters) == {
        "intermediate_result"
    }

    def wants_to_stop(x: Vector) -> bool:
        try:
            if callback and wants_result:
                callback(intermediate_result=OptimizeResult(x=x, fun=evaluate(x)[0]))
            elif callback:
                callback(x)
        except StopIteration:
            return True
        return False

    start = np.asarray(x0, dtype=np.float64).ravel()
    if start.size == 0 or not np.isfinite([*start, evaluate(start.copy())[0]]).all():
        raise _native.Error("`x0`, and the function's value there, must be finite")
    last, steps, status, message = _native.minimize(evaluate, list(start), maxiter, wants_to_stop)
    value, gradient = evaluate(np.array(last))
    return OptimizeResult(
        x=np.array(last),
        fun=value,
        jac=gradient,
        nit=steps,
        nfev=calls,
        njev=calls,
        success=status == "converged",
        status={"converged": 0, "step-cap": 1}.get(status, 2),
        message=message.partition(";")[0],
    )
