"""What an adapter is given and what it returns."""

from collections.abc import Callable, Generator
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

Vector: TypeAlias = NDArray[np.float64]
Ending: TypeAlias = str | None
"""None for convergence, or a status such as "stalled"."""
Run: TypeAlias = Generator[Vector, None, Ending]
Method: TypeAlias = Callable[..., Run]


class Loss(Protocol):
    """The part of the counted loss that the adapters use."""

    @property
    def constant(self) -> float: ...
    def value(self, theta: Vector, /) -> float: ...
    def grad(self, theta: Vector, /) -> Vector: ...
    def value_and_grad(self, theta: Vector, /) -> tuple[float, Vector]: ...
    def hessian(self, theta: Vector, /) -> Vector: ...
    def hvp(self, theta: Vector, v: Vector, /) -> Vector: ...
