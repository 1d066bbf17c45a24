"""A model that is not traced: it draws whole arrays, and computes its own gradient."""

import contextlib
import importlib
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._blocks import Blocks, Vector, numbers, split
from ._method import generator
from ._native import Error

Function = Callable[[Vector], tuple[float, Vector]]
_EXAMPLE_ROWS = 101
SINGLE_PRECISION = (
    "`value_and_grad` computes in 32 bits, in whose rounding a flat loss is lost. Keep every "
    "array in float64"
)


def in_64_bits() -> Any:
    """A context in which JAX, if it is in use, computes in 64 bits on this thread."""
    if (jax := sys.modules.get("jax")) is None:
        return contextlib.nullcontext()
    # The last JAX for Python 3.10 has only the second name.
    owner = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    return owner.enable_x64(True)


class WholeArrays:
    def __init__(self, model: Any, blocks: Blocks, truth: Vector) -> None:
        self._model, self.blocks = model, blocks
        self.example = self.draw(truth, _EXAMPLE_ROWS, b"\0")
        plain = [numbers(array, "what `sample` gives") for array in self.example]
        if not all(np.isfinite(array).all() for array in plain):
            raise Error("`sample` gives a number that is not finite")
        self.shapes = [array.shape[1:] for array in plain]
        self.table = np.column_stack([array.reshape(len(array), -1) for array in plain])
        """The example, with a column for each number of a row."""

    def draw(self, truth: Sequence[float] | Vector, rows: int, seed: bytes) -> tuple[Any, ...]:
        with in_64_bits():
            drawn = self._model.sample(
                self.blocks.unflatten(np.array(truth)), rows, generator(seed)
            )
        arrays = drawn if isinstance(drawn, tuple) else (drawn,)
        shapes = [tuple(getattr(array, "shape", ())) for array in arrays]
        if {shape[:1] for shape in shapes} != {(rows,)}:
            raise Error(
                "`sample` must give an array, or a tuple of them, with n rows each; for "
                f"n = {rows} their shapes are {shapes}"
            )
        for array in arrays:
            # All methods of a trial share the rows.
            if isinstance(array, np.ndarray):
                array.setflags(write=False)
        return arrays

    def from_table(self, table: NDArray[Any]) -> tuple[Any, ...]:
        """Arrays of the kinds that `sample` gives."""
        return tuple(map(_like, self.example, split(table, self.shapes)))

    def loss(self, arrays: tuple[Any, ...]) -> Function:
        def value_and_grad(theta: Vector) -> tuple[float, Vector]:
            with in_64_bits(), np.errstate(all="ignore"):
                both = self._model.value_and_grad(self.blocks.unflatten(theta.copy()), *arrays)
            if not isinstance(both, tuple) or len(both) != 2:
                raise Error(f"`value_and_grad` must give (value, gradient), not {both!r:.80}")
            value, gradient = numbers(both[0], "the value"), both[1]
            if value.size != 1:
                raise Error(f"the value must be the rows' mean loss, but has shape {value.shape}")
            for part in [
                value,
                *(gradient.values() if isinstance(gradient, Mapping) else [gradient]),
            ]:
                if numbers(part, "the gradient").dtype in (np.float32, np.float16):
                    raise Error(SINGLE_PRECISION)
            return float(value.item()), self.blocks.flatten(gradient, "the gradient")

        return value_and_grad


def _like(example: Any, array: NDArray[Any]) -> Any:
    dtype = numbers(example, "a sample").dtype
    cast = np.array(array, dtype=dtype, order="C")
    if dtype.kind != "f" and not np.array_equal(cast, array):
        raise Error(f"`sample` gives an array of {dtype}, but the data's numbers there are not")
    library = type(example).__module__.partition(".")[0]
    if library == "torch":
        return sys.modules["torch"].as_tensor(cast, device=example.device)
    with in_64_bits():
        return sys.modules["jax"].numpy.asarray(cast) if library in ("jax", "jaxlib") else cast
