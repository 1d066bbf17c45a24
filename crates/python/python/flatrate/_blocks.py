"""θ as its model sees it, an array or a dict of arrays, and as methods do: a flat vector."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Error

Shape = tuple[int, ...]
Vector = NDArray[np.float64]


class Blocks:
    """The form of θ, taken from one truth."""

    def __init__(self, truth: Any) -> None:
        self.is_named = isinstance(truth, Mapping)
        named = truth if self.is_named else {"theta": truth}
        if not all(isinstance(name, str) for name in named):
            raise Error(f"the names of the truth's blocks must be strings: {list(named)}")
        self.shapes = {name: numbers(part, "the truth").shape for name, part in named.items()}
        self.dim = sum(map(math.prod, self.shapes.values()))
        if not self.dim:
            raise Error("the truth has no parameters")

    def unflatten(self, flat: Any) -> Any:
        parts = split(flat, self.shapes.values())
        return dict(zip(self.shapes, parts, strict=True)) if self.is_named else parts[0]

    def flatten(self, theta: Any, what: str) -> Vector:
        """`what` names `theta` if it has another form."""
        named = theta if isinstance(theta, Mapping) else {"theta": theta}
        parts = {name: numbers(part, what) for name, part in named.items()}
        shapes = {name: part.shape for name, part in parts.items()}
        if shapes != self.shapes:
            wanted, found = (s.get("theta", s) if len(s) == 1 else s for s in (self.shapes, shapes))
            raise Error(f"{what} must have the shape {wanted}, but has {found}")
        return np.concatenate([parts[name].ravel() for name in self.shapes], dtype=np.float64)

    def names(self) -> list[str]:
        """One for each coordinate, such as `means[0,1]`."""
        return [
            f"{name}[{','.join(map(str, index))}]" if index else name
            for name, shape in self.shapes.items()
            for index in itertools.product(*map(range, shape))
        ]


def split(flat: Any, shapes: Iterable[Shape]) -> list[Any]:
    """Cuts the last axis into arrays of these shapes."""
    parts, first = [], 0
    for shape in shapes:
        part = flat[..., first : (first := first + math.prod(shape))]
        parts.append(part.reshape(flat.shape[:-1] + shape)[()])
    return parts


def numbers(value: Any, what: str) -> NDArray[Any]:
    """A NumPy array of real numbers, from one of NumPy, JAX or PyTorch."""
    try:
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    except ValueError:
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise Error(f"{what} must be an array of real numbers, or a dict of them: {value!r:.80}")
    return array
