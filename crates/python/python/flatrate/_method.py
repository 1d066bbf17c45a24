"""A generator function as a method: its settings, and the start of each run."""

import ctypes
import functools
import inspect
import itertools
import threading
import weakref
from collections.abc import Callable, Generator
from inspect import Parameter
from typing import Any, TypeVar, overload

import numpy as np

from ._hidden_state import global_generators
from ._native import Error
from ._settings import Code

Function = Callable[..., Generator[Any, None, Any]]
F = TypeVar("F", bound=Function)

_RESERVED = ("name", "label", "steps", "passes")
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


class Method(Code):
    def __init__(self, function: Function, name: str) -> None:
        super().__init__(function, name, _parameters(function))
        self.needs_em = bool(getattr(function, "needs_em", False))
        self.early_stopping = bool(getattr(function, "early_stopping", False))
        self._runs = itertools.count(1)
        self._generators: dict[str, object] = {}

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
        """The function with these settings."""
        function: Function = self.source
        keywords = self.keywords(settings)

        def bound(loss: object, theta: object) -> Generator[Any, None, Any]:
            self._refuse_global_draws()
            return function(loss, theta, **keywords())

        return bound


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
