"""A model with its settings, as Rust calls it: on flat vectors, and with seeds for generators."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._blocks import Blocks, Vector, numbers
from ._gradient_check import check_gradient
from ._method import generator
from ._native import Error, Graph
from ._tracing import trace
from ._whole_arrays import Function, WholeArrays, in_64_bits

_CRITERIA = {None: None, "likelihood": False, "least_squares": True}
# The seeds of the checks, which belong to no trial.
_FIRST, _SECOND = b"\0", b"\1"


class Instance:
    def __init__(self, make: Callable[[], Any]) -> None:
        self._model = model = make()
        with in_64_bits():
            self.blocks = Blocks(model.truth(generator(_FIRST)))
        self.dim = self.blocks.dim
        self.error = self._error if hasattr(model, "error") else None
        self.start = self._start if hasattr(model, "start") else None
        self.known_rate = getattr(model, "known_rate", None)
        self.homogeneity = _homogeneity(_stated(model, "homogeneity"))
        reference = _stated(model, "reference")
        self.reference = None if reference is None else self._finite(reference, "`reference`")
        if (criterion := _stated(model, "criterion")) not in _CRITERIA:
            raise Error(f'`criterion` is "likelihood" or "least_squares", not {criterion!r}')
        self.is_least_squares = _CRITERIA[criterion]

        # A second instance shows what differs from one call, or one process, to the next.
        twin = make()
        truth = self.truth(_SECOND)
        with in_64_bits():
            _same("truth", [truth], [self._finite(twin.truth(generator(_SECOND)), "the truth")])
        if self.start:
            _same("start", *([self.start(truth, 1.0, _FIRST)] for _ in range(2)))
        self.graph: Graph | None = None
        if hasattr(model, "sample"):
            self._check_arrays(twin, truth)
        else:
            self._trace(twin)
        self.width = sum(map(math.prod, self._shapes))
        self.has_response = len(self._shapes) > 1 and self._shapes[-1] == ()

    def truth(self, seed: bytes) -> Vector:
        with in_64_bits():
            return self._finite(self._model.truth(generator(seed)), "the truth")

    def drawn_loss(self, truth: Sequence[float], rows: int, seed: bytes) -> Function:
        return self._arrays.loss(self._arrays.draw(truth, rows, seed))

    def given_loss(self, columns: list[Vector]) -> Function:
        return self._arrays.loss(self._arrays.from_table(np.column_stack(columns)))

    def parameters(self, features: list[str], has_response: bool) -> list[str]:
        """The names of θ's coordinates, if a fit's columns suit the model."""
        if len(features) + has_response != self.width:
            raise Error(
                f"the model's row takes {self.width - has_response} column(s)"
                f"{' beside the response' * has_response}, but the data has {len(features)}: "
                f"{', '.join(features)}. Choose the columns, or change a setting such as `dim`"
            )
        return self.blocks.names()

    def _trace(self, twin: Any) -> None:
        # The two have last drawn different truths, in case `truth` leaves something in `self`.
        self.truth(_FIRST)
        self.graph, self._shapes = trace(self._model, self.blocks)
        if trace(twin, self.blocks).graph.digest() != self.graph.digest():
            code = self._model.row.__code__
            raise Error(
                f"{code.co_filename}, line {code.co_firstlineno}: `row`, `loss` or `penalty` uses a "
                "number that changes from call to call, such as a random one, a counter, or one "
                "that `truth` stored; tracing would freeze it. Take randomness from `draw`, and "
                "a trial's parameters from the argument `truth`"
            )

    def _check_arrays(self, twin: Any, truth: Vector) -> None:
        self._arrays = WholeArrays(self._model, self.blocks, truth)
        self._shapes = self._arrays.shapes
        _same("sample", self._arrays.example, WholeArrays(twin, self.blocks, truth).example)
        starts = [self._start(truth, 0.5, bytes([k])) if self.start else truth for k in range(6)]
        check_gradient(self._arrays, starts, spread=0.01 if self.start else 0.5)

    def _error(self, theta: Vector, truth: Vector) -> float:
        # A run that diverges is a result, and no cause for a warning.
        with in_64_bits(), np.errstate(all="ignore"):
            error = self._model.error(self.blocks.unflatten(theta), self.blocks.unflatten(truth))
        if type(error) not in (float, np.float64):
            error = numbers(error, "what `error` gives")
            error = error.item() if error.size == 1 else error
        if np.ndim(error) or error < 0:
            raise Error(f"`error` must give one number, not below 0, but gives {error!r:.80}")
        return float(error)

    def _start(self, truth: Sequence[float] | Vector, distance: float, seed: bytes) -> Vector:
        blocks = self.blocks.unflatten(np.array(truth))
        with in_64_bits():
            return self._finite(self._model.start(blocks, distance, generator(seed)), "the start")

    def _finite(self, theta: Any, what: str) -> Vector:
        flat = self.blocks.flatten(theta, what)
        if not np.isfinite(flat).all():
            raise Error(f"{what} must be finite, but is {theta!r:.200}")
        return flat


def _stated(model: Any, name: str) -> Any:
    """An attribute, a property, or a method without arguments."""
    value = getattr(model, name, None)
    return value() if callable(value) else value


def _homogeneity(stated: Any) -> tuple[float, float] | None:
    if stated is None:
        return None
    pair = numbers(stated, "`homogeneity`")
    if pair.shape != (2,) or not 0 <= pair[1] < pair[0] + 1 < math.inf or pair[0] < 0:
        raise Error(f"`homogeneity` is (α, γ) with α ≥ 0 and 0 ≤ γ < α + 1, not {stated!r}")
    return float(pair[0]), float(pair[1])


def _same(hook: str, first: Sequence[Any], second: Sequence[Any]) -> None:
    for a, b in zip(first, second, strict=True):
        if not np.array_equal(numbers(a, hook), numbers(b, hook)):
            raise Error(
                f"`{hook}` gives different results from the same `rng`, so no run could be "
                "repeated. Take every random number from `rng`; seed JAX or PyTorch with "
                "int(rng.integers(2**31))"
            )
