"""An array of numbers that are not known yet. NumPy hands its functions over to it."""

import math
import numbers
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, NDArray

from .._native import Error
from .recording import WHOLE_ARRAYS, current, refuse

RULES: dict[str, Callable[..., Any]] = {}
"""What stands for each of NumPy's functions, by its name."""
STACK = "If np.array or np.asarray made this array of traced numbers, use np.stack instead"
# No graph has room for more, and they are refused before they take the memory.
_MOST_OPERANDS = 2_000_000
_METHODS = {"sum", "mean", "prod", "max", "min", "dot", "clip", "ravel", "squeeze", "copy", "var"}
_METHODS |= {"std", "cumsum", "trace", "diagonal", "swapaxes", "repeat", "take", "any", "all"}
# NumPy calls these on the elements of a plain array of traced numbers.
_METHODS |= {"exp", "expm1", "log", "log1p", "sqrt", "tanh", "sinh", "cosh", "sin", "cos", "tan"}


class Symbol(NDArrayOperatorsMixin):
    """It holds an array of handles, so indexing and reshaping are NumPy's own."""

    def __init__(self, handles: ArrayLike, is_boolean: bool = False) -> None:
        self.handles: NDArray[np.int64] = np.asarray(handles, dtype=np.int64)
        self.is_boolean, self.recording = is_boolean, current()
        if not self.handles.ndim:
            self.__class__ = ScalarSymbol

    @property
    def shape(self) -> tuple[int, ...]:
        return self.handles.shape

    @property
    def ndim(self) -> int:
        return self.handles.ndim

    @property
    def size(self) -> int:
        return self.handles.size

    @property
    def dtype(self) -> np.dtype[Any]:
        # Told of floats, NumPy would convert its own results on traced numbers to them.
        return np.dtype(object)

    @property
    def T(self) -> "Symbol":
        return self.transpose()

    def transpose(self, *axes: Any) -> "Symbol":
        return Symbol(self.handles.transpose(*axes), self.is_boolean)

    def reshape(self, *shape: Any, **options: Any) -> "Symbol":
        return Symbol(self.handles.reshape(*shape, **options), self.is_boolean)

    def flatten(self) -> "Symbol":
        return Symbol(self.handles.flatten(), self.is_boolean)

    def conjugate(self) -> "Symbol":
        return self

    def astype(self, dtype: Any) -> "Symbol":
        if not _is_real(dtype) and not (self.is_boolean and np.dtype(dtype).kind == "i"):
            refuse(f"a traced number cannot become {np.dtype(dtype)}; leave it a float")
        return Symbol(self.handles.copy())

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_") or not (name in _METHODS or hasattr(np.ndarray, name)):
            raise AttributeError(f"a traced array has no attribute `{name}`")
        if name not in _METHODS:
            _unsupported(f".{name}")
        return lambda *arguments, **options: getattr(np, name)(self, *arguments, **options)

    def __repr__(self) -> str:
        return f"<traced array of shape {self.shape}>"

    def __len__(self) -> int:
        return len(self.handles)

    def __iter__(self) -> Iterator["Symbol"]:
        return iter([self[index] for index in range(len(self))])

    def __getitem__(self, key: Any) -> "Symbol":
        parts = key if isinstance(key, tuple) else (key,)
        for place, index in enumerate(parts):
            if not isinstance(index, Symbol):
                continue
            if index.is_boolean or index.ndim:
                refuse("a traced index must be one number; for a mask, use np.where(mask, x, 0)")
            before, after = parts[:place], parts[place + 1 :]
            axes = [part is not None for part in parts]
            is_from_end = any(part is ... for part in before)
            count = self.shape[-sum(axes[place:]) if is_from_end else sum(axes[:place])]
            return apply("pick", index, *(self[(*before, k, *after)] for k in range(count)))
        return Symbol(self.handles[key], self.is_boolean)

    def __setitem__(self, key: Any, value: Any) -> None:
        if any(getattr(part, "is_boolean", 0) for part in (key if type(key) is tuple else [key])):
            refuse("a traced mask cannot be assigned to; use x = np.where(mask, new, x)")
        self.handles[key] = (lift(value) != 0 if self.is_boolean else lift(value)).handles

    def __bool__(self) -> NoReturn:  # noqa: PLE0304
        refuse(
            "this needs to know a traced value, as `if`, `while`, `and`, `or`, `min` and `max` do, "
            "but the code runs once for all rows. Use np.where(condition, a, b), `&`, `|`, "
            "np.minimum or np.maximum" + (f". {STACK}" if current().has_left_arrays else "")
        )

    def __float__(self) -> NoReturn:
        refuse(
            "a traced value cannot become a plain number, as `float`, `math` and assigning into a "
            "plain array need. Use NumPy's functions, such as np.exp for math.exp, and build "
            "arrays with np.stack"
        )

    def __round__(self, digits: object = None) -> NoReturn:
        _unsupported("round")

    def __index__(self) -> int:
        """A choice is followed one case at a time: see `draw.every_case`."""
        recording = current()
        if self.ndim or int(self.handles) not in recording.choices:
            refuse(
                "only the result of draw.choice, within `row`, can be a plain integer or index a "
                "plain array. Use np.choose(index, array)"
            )
        handle = int(self.handles)
        return recording.followed.setdefault(handle, recording.given.get(handle, 0))

    def __array__(self, dtype: Any = None, copy: object = None) -> NDArray[np.object_]:
        if dtype is not None and np.dtype(dtype) != object:
            self.__float__()
        if self.is_boolean:
            # NumPy would not know them for booleans, and so would add them up wrongly.
            refuse("a plain array cannot hold traced comparisons; use np.stack")
        current().has_left_arrays = True
        elements = np.empty(self.shape, dtype=object)
        for index in np.ndindex(self.shape):
            elements[index] = self[index]
        return elements

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        (out,) = options.pop("out", [None])
        if method != "__call__" or options:
            _unsupported(f"{ufunc.__name__}.{method}" if not options else f"{min(options)}=")
        result = _call(ufunc.__name__, inputs, {})
        # As with NumPy's scalars, `total += x` makes a new one.
        if out is None or (isinstance(out, Symbol) and not out.ndim):
            return result
        if not isinstance(out, Symbol):
            refuse("a plain array cannot hold traced numbers; write `a = a + b` for `a += b`")
        out[...] = result
        return out

    def __array_function__(self, function: Any, _: object, arguments: Any, options: Any) -> Any:
        return _call(function.__name__, arguments, options)


@numbers.Number.register
class ScalarSymbol(Symbol):
    """One number. `np.isscalar` hands nothing over, and goes by the type alone."""


def _is_real(dtype: Any) -> bool:
    return np.dtype(dtype) in (np.dtype(float), np.dtype(object))


def _call(name: str, arguments: Any, options: dict[str, Any]) -> Any:
    if name not in RULES:
        _unsupported(name)
    for key in {"out", "dtype", "where", "initial"}.intersection(options):
        if options[key] is not None and (key != "dtype" or not _is_real(options[key])):
            _unsupported(f"{key}=")
        del options[key]
    return RULES[name](*arguments, **options)


def _unsupported(name: str) -> NoReturn:
    refuse(
        f"`{name}` cannot be traced. Write it with the operations that docs/python-models.md "
        f"lists, or {WHOLE_ARRAYS}"
    )


def record(shape: tuple[int, ...], method: str, *arguments: object) -> Symbol:
    """What a method of the tape gives, in this shape."""
    try:
        return Symbol(np.reshape(getattr(current().tape, method)(*arguments), shape))
    except Error as cause:
        refuse(str(cause))


def lift(value: Any) -> Symbol:
    """A number, or an array or list of plain and traced ones."""
    if isinstance(value, Symbol):
        if value.recording is not current():
            refuse("this uses a traced value that was kept from an earlier call; do not cache one")
        return value
    if isinstance(value, np.ndarray) and value.dtype == object:
        return lift(value.tolist())
    if isinstance(value, (list, tuple)) and value:
        parts = [lift(part) for part in value]
        if len({part.shape for part in parts}) > 1:
            refuse("a list must hold arrays of one shape; a row of several arrays is a tuple")
        return Symbol([part.handles for part in parts], all(part.is_boolean for part in parts))
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        refuse(f"this gives {value!r:.60} where real numbers are needed")
    constants = record(array.shape, "constants", array.astype(float).ravel().tolist())
    return Symbol(constants.handles, array.dtype.kind == "b")


def apply(operation: str, *operands: Any) -> Symbol:
    """An operation of the tape on each element, with broadcasting."""
    handles = [lift(operand).handles for operand in operands]
    shape = np.broadcast_shapes(*{each.shape for each in handles})
    if math.prod(shape) * len(handles) > _MOST_OPERANDS:
        refuse(f"an array of shape {shape} is too large to trace; {WHOLE_ARRAYS}")
    table = np.empty((*shape, len(handles)), dtype=np.int64)
    for column, each in enumerate(handles):
        table[..., column] = each
    return record(shape, "apply", operation, table.ravel().tolist(), len(handles))
