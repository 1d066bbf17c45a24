"""The optimizers of `torch.optim`, and classes that follow its protocol."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .protocol import Loss, Method, Run, Vector
from .settings import as_method, defaults_of
from .trail import Trail

# torch's tolerances are absolute, and stop far from the minimum of a flat loss.
_LBFGS_TOLERANCES = {"tolerance_grad": 0.0, "tolerance_change": 0.0}
# One iteration in each step(), whose line search has torch's usual 25 evaluations after the first.
_LBFGS_ONE_ITERATION = {"max_iter": 1, "max_eval": 26}


def from_torch(optimizer: Callable[..., Any], /, **fixed: Any) -> Method:
    """A class of `torch.optim`, such as `from_torch(torch.optim.Adam)`, run in float64.

    Its settings are the class's keyword arguments, and `fixed` changes their defaults. A step of
    LBFGS is one iteration, so it has no `max_iter` or `max_eval`, and its tolerances are 0 unless
    set. A class from elsewhere gets a closure that returns the loss with its constant.
    """
    import torch

    if not (isinstance(optimizer, type) and issubclass(optimizer, torch.optim.Optimizer)):
        raise TypeError(
            "from_torch takes an optimizer's class and its keywords, as in "
            f"from_torch(torch.optim.Adam, lr=0.1), but got a {type(optimizer).__name__}."
        )
    defaults = defaults_of(list(inspect.signature(optimizer).parameters.values())[1:])
    steps = _closure_steps
    preset: dict[str, Any] = {}
    if issubclass(optimizer, torch.optim.LBFGS):
        steps, preset = _lbfgs_steps, _LBFGS_TOLERANCES | _LBFGS_ONE_ITERATION
        defaults |= _LBFGS_TOLERANCES
        defaults = {key: defaults[key] for key in defaults if key not in _LBFGS_ONE_ITERATION}
    elif optimizer.__module__.startswith("torch.optim."):
        steps = _gradient_steps

    def run(loss: Loss, theta: Vector, settings: dict[str, Any]) -> Run:
        return steps(loss, _Driver(optimizer, theta, preset | settings))

    return as_method(f"torch-{optimizer.__name__}", run, defaults, fixed)


class _Driver:
    """An optimizer of one float64 vector."""

    def __init__(self, build: Callable[..., Any], theta: Vector, settings: dict[str, Any]) -> None:
        import torch

        self._from_numpy = torch.from_numpy
        self._parameter = torch.from_numpy(np.array(theta, dtype=np.float64)).requires_grad_()
        self._makes_scalars = True
        with _float64_mode()():
            self.optimizer = build([self._parameter], **settings)
        # The others make theirs in the first step only, and the mode slows every operation.
        self._always_makes_scalars = isinstance(self.optimizer, torch.optim.ASGD)

    @property
    def theta(self) -> Vector:
        theta: Vector = self._parameter.detach().numpy().copy()
        return theta

    def tensor(self, value: Vector | float) -> Any:
        return self._from_numpy(np.array(value, dtype=np.float64))

    def set_gradient(self, gradient: Vector) -> None:
        self._parameter.grad = self.tensor(gradient)

    def step(self, *closure: Callable[[], Any]) -> Vector:
        if not self._makes_scalars:
            self.optimizer.step(*closure)
        else:
            with _float64_mode()():
                self.optimizer.step(*closure)
            self._makes_scalars = self._always_makes_scalars
        return self.theta


@functools.cache
def _float64_mode() -> Any:
    """NAdam and ASGD make their scalar state in the default dtype, which all threads share."""
    import torch

    class Float64(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, func: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            dtype = (kwargs or {}).get("dtype")
            from_float = func is torch.as_tensor and args and isinstance(args[0], float)
            if dtype is torch.float32 or (dtype is None and from_float):
                kwargs = {**(kwargs or {}), "dtype": torch.float64}
            return func(*args, **(kwargs or {}))

    return Float64


def _gradient_steps(loss: Loss, driver: _Driver) -> Run:
    theta = driver.theta
    while True:
        driver.set_gradient(loss.grad(theta))
        theta = driver.step()
        yield theta.copy()


def _closure(trail: Trail, driver: _Driver, constant: float) -> Callable[[], Any]:
    def closure() -> Any:
        point = trail.evaluate(driver.theta)
        driver.set_gradient(point.gradient)
        return driver.tensor(point.value + constant)

    return closure


def _closure_steps(loss: Loss, driver: _Driver) -> Run:
    trail = Trail(loss, driver.theta)
    closure = _closure(trail, driver, loss.constant)
    while True:
        trail.accept(trail.evaluate(driver.theta))
        closure()  # Some optimizers never call it, and expect the gradient to be there.
        yield driver.step(closure)


def _lbfgs_steps(loss: Loss, driver: _Driver) -> Run:
    """Makes the tests that LBFGS makes between the iterations of one step()."""
    group = driver.optimizer.param_groups[0]
    gradient_tolerance, change_tolerance = (group[key] for key in _LBFGS_TOLERANCES)
    trail = Trail(loss, driver.theta)
    closure = _closure(trail, driver, 0.0)
    point = trail.evaluate(driver.theta)
    trail.accept(point)
    while np.abs(point.gradient).max() > gradient_tolerance:
        theta = driver.step(closure)
        if np.array_equal(theta, point.theta):
            break
        yield theta.copy()
        previous, point = point, trail.evaluate(theta)
        trail.accept(point)
        if not np.isfinite(point.value):
            return "diverged"
        moved = np.abs(theta - previous.theta).max()
        if min(moved, abs(point.value - previous.value)) <= change_tolerance:
            break
    own_rule = change_tolerance > 0 or np.abs(point.gradient).max() <= gradient_tolerance
    return None if own_rule and np.isfinite(point.value) else trail.ending()
