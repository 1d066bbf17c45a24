"""NumPy's and SciPy's elementwise functions, in the operations of the tape."""

import functools
import math
from collections.abc import Callable
from typing import Any

from .recording import refuse
from .symbol import Symbol, apply, lift

_NATIVE = ["divide", "power", "exp", "log", "log1p", "sqrt", "tanh", "absolute", "sin", "cos"]
_NATIVE += ["erf", "expit", "subtract"]


def _test(operation: str, *operands: Any) -> Symbol:
    return Symbol(apply(operation, *operands).handles, is_boolean=True)


def as_boolean(x: Any) -> Symbol:
    x = lift(x)
    return x if x.is_boolean else _test("equal", _test("equal", x, 0), 0)


def _arithmetic(operation: str, on_booleans: str) -> Callable[[Any, Any], Symbol]:
    """NumPy's sum of two booleans is their `or`, and their product their `and`."""

    def rule(a: Any, b: Any) -> Symbol:
        a, b = lift(a), lift(b)
        return _test(on_booleans, a, b) if a.is_boolean and b.is_boolean else apply(operation, a, b)

    return rule


def _bitwise(logical: str) -> Callable[..., Symbol]:
    def rule(*operands: Any) -> Symbol:
        if not all(lift(operand).is_boolean for operand in operands):
            refuse(
                "`&`, `|`, `^` and `~` take comparisons; put each in brackets: (x > 0) & (y > 0)"
            )
        return ELEMENTWISE[logical](*operands)

    return rule


def _maximum(a: Any, b: Any) -> Symbol:
    # The tape knows max(x, 0) as a ReLU.
    return _arithmetic("maximum", "maximum")(*((a, b) if isinstance(a, Symbol) else (b, a)))


def _logaddexp(a: Any, b: Any) -> Symbol:
    for zero, other in ((a, b), (b, a)):
        if isinstance(zero, (int, float)) and zero == 0:
            return apply("softplus", other)
    return apply("logsumexp", a, b)


def _clip(x: Any, a_min: Any = None, a_max: Any = None, **named: Any) -> Symbol:
    low, high = named.get("min", a_min), named.get("max", a_max)
    x = lift(x) if low is None else apply("maximum", x, low)
    return lift(x) if high is None else apply("minimum", x, high)


def _where(condition: Any, *branches: Any) -> Symbol:
    if len(branches) != 2:
        refuse("np.where needs both of its branches here: np.where(condition, a, b)")
    a, b = map(lift, branches)
    return Symbol(apply("where", condition, a, b).handles, a.is_boolean and b.is_boolean)


def _cosh(x: Symbol) -> Any:
    return (apply("exp", x) + apply("exp", -x)) / 2


ELEMENTWISE: dict[str, Callable[..., Symbol]] = {
    **{name: functools.partial(apply, name) for name in _NATIVE},
    "add": _arithmetic("add", "maximum"),
    "multiply": _arithmetic("multiply", "multiply"),
    "minimum": _arithmetic("minimum", "minimum"),
    "maximum": _maximum,
    "logaddexp": _logaddexp,
    "clip": _clip,
    "where": _where,
    "choose": lambda index, options: apply("pick", index, *options),
    "positive": lambda x: x.copy(),
    "negative": lambda x: apply("multiply", x, -1),
    "square": lambda x: apply("multiply", x, x),
    "reciprocal": lambda x: 1 / x,
    "float_power": functools.partial(apply, "power"),
    "fabs": abs,
    "sign": lambda x: apply("subtract", x > 0, x < 0),
    "hypot": lambda a, b: apply("sqrt", apply("multiply", a, a) + apply("multiply", b, b)),
    "log2": lambda x: apply("log", x) / math.log(2),
    "log10": lambda x: apply("log", x) / math.log(10),
    "tan": lambda x: apply("sin", x) / apply("cos", x),
    "cosh": _cosh,
    # These two forms keep their digits near 0.
    "sinh": lambda x: apply("tanh", x) * _cosh(x),
    "expm1": lambda x: apply("tanh", x / 2) * (apply("exp", x) + 1),
    "log_expit": lambda x: -apply("softplus", -x),
    "less": functools.partial(_test, "less"),
    "less_equal": functools.partial(_test, "less_equal"),
    "greater": lambda a, b: _test("less", b, a),
    "greater_equal": lambda a, b: _test("less_equal", b, a),
    "equal": functools.partial(_test, "equal"),
    "not_equal": lambda a, b: _test("equal", _test("equal", a, b), 0),
    "logical_not": lambda x: _test("equal", x, 0),
    "logical_and": lambda a, b: as_boolean(a) * as_boolean(b),
    "logical_or": lambda a, b: as_boolean(a) + as_boolean(b),
    "logical_xor": lambda a, b: as_boolean(a) != as_boolean(b),
    "invert": _bitwise("logical_not"),
    "bitwise_and": _bitwise("logical_and"),
    "bitwise_or": _bitwise("logical_or"),
    "bitwise_xor": _bitwise("logical_xor"),
}
