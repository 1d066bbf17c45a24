import collections
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest


class StandInLoss:
    """Counts its calls, and refuses any from another thread."""

    n = 1000
    constant = 0.5

    def __init__(self, power: int, tilt: float) -> None:
        self.power, self.tilt = power, tilt
        self.weights = np.array([1.0, 1.5, 2.0])
        self.calls: collections.Counter[str] = collections.Counter()
        self.thread = threading.get_ident()

    def _at(self, call: str, theta: Any) -> tuple[float, Any, Any]:
        assert threading.get_ident() == self.thread, "called from another thread"
        self.calls[call] += 1
        theta = np.asarray(theta, dtype=np.float64)
        with np.errstate(all="ignore"):
            half, pull = self.power // 2, self.weights * theta
            square = theta @ pull
            value = square**half / self.power - self.tilt * theta[0]
            gradient = square ** (half - 1) * pull - [self.tilt, 0, 0]
            hessian = square ** (half - 1) * np.diag(self.weights)
            hessian += (self.power - 2) * square ** max(half - 2, 0) * np.outer(pull, pull)
        return float(value), gradient, hessian

    def value(self, theta: Any) -> float:
        return self._at("value", theta)[0]

    def grad(self, theta: Any) -> Any:
        return self._at("grad", theta)[1]

    def value_and_grad(self, theta: Any) -> tuple[float, Any]:
        return self._at("value_and_grad", theta)[:2]

    def hessian(self, theta: Any) -> Any:
        return self._at("hessian", theta)[2]

    def hvp(self, theta: Any, v: Any) -> Any:
        return self._at("hvp", theta)[2] @ np.asarray(v, dtype=np.float64)


@pytest.fixture
def make_loss() -> Callable[..., Any]:
    """Makes a loss of three parameters whose minimum is at (`optimum`, 0, 0).

    It is flat as the distance to this `power`, and `calls` counts its calls by name.
    """
    return lambda power=4, optimum=0.1: StandInLoss(power, optimum ** (power - 1))
