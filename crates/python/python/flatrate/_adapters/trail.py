"""Remembers a run's latest evaluations, to repeat none and to tell how the run ended."""

import math
from typing import NamedTuple

import numpy as np

from .protocol import Ending, Loss, Vector

# As for the built-in methods.
_NEAR_ROUNDING = 1e-10


class Point(NamedTuple):
    theta: Vector
    value: float
    gradient: Vector


class Trail:
    def __init__(self, loss: Loss, start: Vector) -> None:
        self._loss = loss
        self._scale = math.hypot(*start)
        self.trials: dict[bytes, Point] = {}
        """The current iterate, and the points that were evaluated since."""
        self._previous: Point | None = None
        self._current: Point | None = None

    def evaluate(self, theta: Vector) -> Point:
        """One pass, unless `theta` is among the trials."""
        key = theta.tobytes()
        if key not in self.trials:
            theta = theta.copy()
            self.trials[key] = Point(theta, *self._loss.value_and_grad(theta))
        return self.trials[key]

    def accept(self, point: Point) -> None:
        """Notes that the run moved to `point`."""
        if self._current is not point:
            self._previous, self._current = self._current, point
        self.trials = {point.theta.tobytes(): point}

    def ending(self) -> Ending:
        """How a run ends that can go no further. It costs no pass.

        It has converged if a secant step, or the gain that this promises, is near rounding.
        """
        point = self._current
        if point is None or not math.isfinite(point.value):
            return "stalled"
        slope = math.hypot(*point.gradient)
        if slope == 0:
            return None
        others = (trial for trial in self.trials.values() if trial is not point)
        other = self._previous or next(others, None)
        if other is None:
            return "stalled"
        with np.errstate(all="ignore"):
            change = math.hypot(*(point.gradient - other.gradient))
            distance = math.hypot(*(point.theta - other.theta))
        step = slope / change * distance if change else math.inf
        small_step = step <= _NEAR_ROUNDING * max(self._scale, math.hypot(*point.theta))
        small_gain = slope * step <= _NEAR_ROUNDING * abs(point.value)
        return None if small_step or small_gain else "stalled"
