"""NumPy's reductions, products and rearrangements, in the operations of the tape."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .elementwise import as_boolean
from .recording import refuse
from .symbol import Symbol, apply, lift, record

Axis = int | tuple[int, ...] | None

_MOVE_ONE = ["reshape", "ravel", "transpose", "swapaxes", "moveaxis", "squeeze", "expand_dims"]
_MOVE_ONE += ["broadcast_to", "flip", "roll", "tile", "repeat", "take", "delete", "copy", "split"]
_MOVE_ONE += ["diag", "diagonal", "tril", "triu", "zeros_like"]
_MOVE_MANY = ["stack", "concatenate", "hstack", "vstack", "column_stack"]
_BY_ELEMENTS = ["einsum", "tensordot", "inner", "kron", "trace", "cumsum", "cumprod", "diff"]


def _runs(x: Symbol, axis: Axis) -> tuple[Symbol, tuple[int, ...], Any]:
    """`x` with `axis` last and flat; its shape with that axis kept as 1; and the axes."""
    axes = np.arange(x.ndim) if axis is None else np.arange(x.ndim)[np.atleast_1d(axis)]
    moved = np.moveaxis(x.handles, axes, range(-len(axes), 0))
    shape = (*moved.shape[: x.ndim - len(axes)], math.prod(x.shape[index] for index in axes))
    kept = tuple(1 if index in axes else extent for index, extent in enumerate(x.shape))
    return Symbol(moved.reshape(shape), x.is_boolean), kept, axes


def _along(operation: str, runs: Symbol, shape: tuple[int, ...]) -> Symbol:
    return record(shape, "apply", operation, runs.handles.ravel().tolist(), runs.shape[-1])


def _reduction(of_runs: Callable[[Symbol], Symbol]) -> Callable[..., Symbol]:
    def rule(x: Any, axis: Axis = None, *, keepdims: bool = False) -> Symbol:
        runs, kept, _ = _runs(lift(x), axis)
        return of_runs(runs).reshape(kept if keepdims else runs.shape[:-1])

    return rule


def _sum(runs: Symbol) -> Symbol:
    shape = runs.shape[:-1]
    return _along("sum", runs, shape) if runs.size else lift(np.zeros(shape))


def _fold(ufunc: Any, *first: Any) -> Callable[[Symbol], Symbol]:
    return lambda runs: lift(
        functools.reduce(ufunc, [*first, *(runs[..., k] for k in range(runs.shape[-1]))]).copy()
    )


total = _reduction(_sum)
logsumexp = _reduction(lambda runs: _along("logsumexp", runs, runs.shape[:-1]))
_mean = _reduction(lambda runs: _sum(runs) / runs.shape[-1])
_max, _min = _reduction(_fold(np.maximum)), _reduction(_fold(np.minimum))


def softmax(x: Any, axis: Axis) -> Symbol:
    x = lift(x)
    # Where each number came from, so that its share goes back there.
    places = _runs(Symbol(np.arange(x.size).reshape(x.shape)), axis)[0].handles
    runs, shares = _runs(x, axis)[0], np.empty(x.size, dtype=np.int64)
    shares[places] = _along("softmax", runs, runs.shape).handles
    return Symbol(shares.reshape(x.shape))


def _variance(x: Any, axis: Axis = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    squares = total((x - _mean(x, axis, keepdims=True)) ** 2, axis, keepdims=keepdims)
    return squares / (x.size // squares.size - ddof)


def _norm(x: Symbol, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Any:
    is_of_vectors = len(_runs(x, axis)[2]) == 1
    if ord in (None, "fro") or (is_of_vectors and ord == 2):
        return apply("sqrt", total(x * x, axis, keepdims=keepdims))
    if not is_of_vectors or ord <= 0:
        refuse("only a vector's norms and a matrix's Frobenius norm can be traced")
    if ord == math.inf:
        return _max(abs(x), axis, keepdims=keepdims)
    return total(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord)


def _matmul(a: Any, b: Any) -> Symbol:
    a, b = lift(a), lift(b)
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        refuse(f"arrays of shapes {a.shape} and {b.shape} have no matrix product")
    if b.ndim == 1:
        sums = total(apply("multiply", a, b), -1)
    else:
        sums = total(apply("multiply", a[..., None], b[..., None, :, :] if a.ndim > 1 else b), -2)
    return as_boolean(sums) if a.is_boolean and b.is_boolean else sums


def _dot(a: Any, b: Any) -> Any:
    a, b = lift(a), lift(b)
    if not a.ndim or not b.ndim:
        return a * b
    return _matmul(a, b) if b.ndim <= 2 else _by_elements(np.dot, a, b)


def _by_elements(function: Any, *arguments: Any, **options: Any) -> Symbol:
    """NumPy's own loop over the traced numbers, which is slower than a rule."""
    plain = [
        np.asarray(each.astype(float)) if isinstance(each, Symbol) else each for each in arguments
    ]
    result = lift(function(*plain, **options))
    stand_ins = [
        np.zeros(each.shape, bool if each.is_boolean else float)
        if isinstance(each, Symbol)
        else each
        for each in arguments
    ]
    # Some of these count booleans, and others give booleans.
    has_booleans = any(isinstance(each, Symbol) and each.is_boolean for each in arguments)
    if not has_booleans or np.asarray(function(*stand_ins, **options)).dtype != bool:
        return result
    if function is np.diff:
        refuse("np.diff of comparisons cannot be traced; write a[1:] != a[:-1]")
    return as_boolean(result)


def _move_one(function: Any, x: Any, *arguments: Any, **options: Any) -> Any:
    x = lift(x)
    moved = function(x.handles, *arguments, **options)
    if isinstance(moved, list):
        return [Symbol(part, x.is_boolean) for part in moved]
    return Symbol(moved, x.is_boolean)


def _move_many(function: Any, parts: Any, *arguments: Any, **options: Any) -> Symbol:
    parts = [lift(part) for part in parts]
    moved = function([part.handles for part in parts], *arguments, **options)
    return Symbol(moved, all(part.is_boolean for part in parts))


def _append(x: Any, values: Any, axis: int | None = None) -> Symbol:
    return _move_many(np.concatenate, [x, values], axis)


ARRAYS: dict[str, Callable[..., Any]] = {
    **{name: functools.partial(_move_one, getattr(np, name)) for name in _MOVE_ONE},
    **{name: functools.partial(_move_many, getattr(np, name)) for name in _MOVE_MANY},
    **{name: functools.partial(_by_elements, getattr(np, name)) for name in _BY_ELEMENTS},
    **dict.fromkeys(["max", "amax"], _max),
    **dict.fromkeys(["min", "amin"], _min),
    "sum": total,
    "mean": _mean,
    "prod": _reduction(_fold(np.multiply, np.float64(1))),
    "any": _reduction(lambda runs: _fold(np.add)(as_boolean(runs))),
    "all": _reduction(lambda runs: _fold(np.multiply)(as_boolean(runs))),
    "var": _variance,
    "std": lambda *arguments, **options: apply("sqrt", _variance(*arguments, **options)),
    "norm": _norm,
    "matmul": _matmul,
    "dot": _dot,
    "outer": lambda a, b: lift(a).reshape(-1, 1) * lift(b).reshape(1, -1),
    "append": _append,
    "ones_like": lambda x: lift(np.ones(x.shape)),
    "atleast_1d": lambda x: x.reshape(x.shape or 1),
    "shape": lambda x: x.shape,
    "ndim": lambda x: x.ndim,
    "size": lambda x, axis=None: np.size(x.handles, axis),
}
