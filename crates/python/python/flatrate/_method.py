"""A generator function as a method: its settings, and the start of each run."""

import contextlib
import copy
import ctypes
import functools
import inspect
import itertools
import math
import numbers
import threading
import weakref
from collections.abc import Callable, Generator
from inspect import Parameter
from typing import Any, TypeVar, overload

import numpy as np

from ._fingerprint import FingerprintError, fingerprint
from ._hidden_state import global_generators, precision
from ._native import Error

Function = Callable[..., Generator[Any, None, Any]]
F = TypeVar("F", bound=Function)

_RESERVED = ("name", "label", "steps", "passes")
_KINDS = {"bool": "boolean", "int": "whole", "float": "real", "str": "text"}
# The thread of each generator that has begun.
_threads: "weakref.WeakKeyDictionary[Generator[Any, None, Any], int]" = weakref.WeakKeyDictionary()


@overload
def method(function: F, /) -> F: ...
@overload
def method(*, needs_em: bool = False, early_stopping: bool = False) -> Callable[[F], F]: ...
def method(
    function: F | None = None, /, *, needs_em: bool = False, early_stopping: bool = False
) -> F | Callable[[F], F]:
    """Marks `function(loss, theta, ...)`, which yields each iterate, as a method.

    Its other arguments are its settings, and its name is its label. To return is to have converged.
    With `needs_em` it is skipped on models that have no EM step. With `early_stopping`, `fit` holds
    out rows to choose its iterate.
    """

    def mark(function: F) -> F:
        _parameters(function)
        vars(function).update(needs_em=needs_em, early_stopping=early_stopping)
        return function

    return mark if function is None else mark(function)


def name_of(function: object) -> str:
    while isinstance(function, functools.partial) and not hasattr(function, "__name__"):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


class Method:
    """What Rust needs to know of a function, as it is at this moment."""

    def __init__(self, function: Function, name: str) -> None:
        parameters = _parameters(function)
        self.function, self.name = function, name
        self.takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in parameters)
        self.parameters = {p.name: p for p in parameters if p.kind is not Parameter.VAR_KEYWORD}
        self.settings = [(p.name, *_kind_and_default(p)) for p in self.parameters.values()]
        self.needs_em = bool(getattr(function, "needs_em", False))
        self.early_stopping = bool(getattr(function, "early_stopping", False))
        self.fingerprint = self._present_fingerprint()
        self._runs = itertools.count(1)
        self._generators: dict[str, object] = {}

    def _present_fingerprint(self) -> str:
        try:
            return fingerprint((self.function, precision()), self.name)
        except FingerprintError as error:
            raise Error(str(error)) from None

    def side_effect(self) -> str | None:
        """Says so if its runs have changed a value that it uses."""
        with contextlib.suppress(Error):
            if self._present_fingerprint() == self.fingerprint:
                return None
        return (
            f"`{self.name}` changes a value outside itself, such as a global list or generator. If "
            "it also reads that value, its runs depend on one another: keep its state inside it"
        )

    def _refuse_global_draws(self) -> None:
        """Looks before runs 1, 2, 4 and so on, which costs next to nothing."""
        if next(self._runs).bit_count() == 1:
            before, self._generators = self._generators, global_generators()
            for source in (key for key, state in before.items() if self._generators[key] != state):
                raise Error(
                    f"`{self.name}`, or a method beside it, draws from the global generator of "
                    f"`{source}`, so no seed could repeat its runs; draw from `loss.rng`"
                )

    def bind(self, settings: dict[str, Any]) -> Function:
        """The function with these settings. Rust has one kind of number, so integers are restored."""
        for name, parameter in self.parameters.items():
            if name not in settings and parameter.default is Parameter.empty:
                raise Error(f"`{self.name}` needs the setting `{name}`, which has no default")
        given = {}
        for name, value in settings.items():
            known = self.parameters.get(name)
            is_real = known and (isinstance(known.default, float) or _annotated(known) == "real")
            is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
            given[name] = int(value) if is_whole and not is_real else value
        shapes = {name: self.parameters[name].default for name in given if name in self.parameters}
        mutable = (list, dict, set, np.ndarray)
        given = {
            p.name: p.default for p in self.parameters.values() if isinstance(p.default, mutable)
        } | given

        def bound(loss: object, theta: object) -> Generator[Any, None, Any]:
            self._refuse_global_draws()
            fresh = {name: _copy(value, shapes.get(name)) for name, value in given.items()}
            return self.function(loss, theta, **fresh)

        return bound


def _copy(value: Any, default: object) -> Any:
    """A value that no run shares with another. A given vector takes the type of its default."""
    if default is None or not isinstance(value, list):
        return value if isinstance(value, (int, float, str)) else copy.deepcopy(value)
    if isinstance(default, np.ndarray):
        return np.array(value)
    return tuple(value) if isinstance(default, tuple) else list(value)


def _parameters(function: object) -> list[Parameter]:
    """Those after the loss and the start. It refuses what cannot be a method."""
    name = name_of(function)
    if not callable(function) or inspect.isclass(function):
        raise Error(f"a method is a generator function, but `{name}` is {function!r}")
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < 2 or any(p.kind > Parameter.POSITIONAL_OR_KEYWORD for p in parameters[:2]):
        raise Error(f"the first two arguments of `{name}` must be the loss and the start")
    for reserved in (p.name for p in parameters[2:] if p.name in _RESERVED):
        raise Error(
            f"`{name}` cannot have a setting `{reserved}`, since experiments use that key; rename "
            "it. A method need not count its steps: flatrate stops it."
        )
    return [p for p in parameters[2:] if p.kind is not Parameter.VAR_POSITIONAL]


def _annotated(parameter: Parameter) -> str | None:
    return _KINDS.get(getattr(parameter.annotation, "__name__", None) or str(parameter.annotation))


def _kind_and_default(parameter: Parameter) -> tuple[str, object]:
    """A default that no experiment file could hold is left to Python."""
    default = parameter.default
    if isinstance(default, bool):
        return "boolean", default
    if isinstance(default, str):
        return "text", default
    if isinstance(default, numbers.Real):
        is_whole = _annotated(parameter) == "whole" and float(default) >= 0
        return "whole" if is_whole else "real", float(default) if math.isfinite(default) else None
    if isinstance(default, (list, tuple, np.ndarray)):
        return "vector", None
    return _annotated(parameter) or "any", None


def begin(function: Function, arguments: tuple[object, object]) -> Generator[Any, None, Any]:
    generator = function(*arguments)
    if not isinstance(generator, Generator):
        raise Error(f"a method must `yield` each iterate, but this one returned {generator!r:.80}")
    _threads[generator] = threading.get_ident()
    return generator


def interrupt() -> None:
    """Raises KeyboardInterrupt in each method that is in the middle of a step."""
    for generator, thread in list(_threads.items()):
        if inspect.getgeneratorstate(generator) == inspect.GEN_RUNNING:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt)
            )


def generator(seed: bytes) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(seed, "little"))
