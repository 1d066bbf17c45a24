"""Follows the user's code line by line: for where it is, and for randomness that it would freeze."""

import dis
import functools
import inspect
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from .recording import current, is_users, refuse

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_VARIABLES = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST")


@contextmanager
def watching() -> Iterator[None]:
    before = sys.gettrace()
    sys.settrace(lambda frame, *_: _follow if is_users(frame) else None)
    try:
        yield
    finally:
        sys.settrace(before)


def _follow(frame: FrameType, event: str, _: object) -> Any:
    caller = frame.f_back if event == "return" else None
    here = caller if caller and is_users(caller) else frame
    current().place = here.f_code.co_filename, here.f_lineno
    chains = _chains(frame.f_code).get(frame.f_lineno, []) if event == "line" else []
    for name, *attributes in chains:
        values = [frame.f_locals.get(name, frame.f_globals.get(name))]
        for attribute in attributes:
            values.append(inspect.getattr_static(values[-1], attribute, None))
        if "rvs" in attributes or any(map(_is_random, values)):
            refuse(
                f"`{'.'.join([name, *attributes])}` is random, but this code runs only once, so "
                "every row would get the same numbers. In `row`, use draw.normal, draw.uniform or "
                "draw.choice, and return what `loss` needs. Make a fixed random array in "
                "`__post_init__`, from a seed"
            )
    return _follow


@functools.lru_cache(maxsize=256)
def _chains(code: CodeType) -> dict[int | None, list[list[str]]]:
    """The dotted names that each line reads, such as `np.random.normal`."""
    starts, line = dict(dis.findlinestarts(code)), None
    chains: dict[int | None, list[list[str]]] = {}
    chain: list[str] = []
    for step in dis.get_instructions(code):
        line = starts.get(step.offset, line)
        if any(kind in step.opname for kind in _VARIABLES):
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                chains.setdefault(line, []).append(chain := [name])
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            chain.append(step.argval)
            if step.argval == "rvs":  # SciPy's draws, also on the result of a call.
                chains.setdefault(line, []).append(["scipy.stats", "rvs"])
        elif step.opname != "EXTENDED_ARG":
            chain = []
    return chains


def _is_random(value: object) -> bool:
    if isinstance(value, ModuleType):
        module = value.__name__
    elif callable(value):
        module, value = str(getattr(value, "__module__", "")), getattr(value, "__self__", value)
    else:
        module = ""
    is_library = not {"random", "secrets"}.isdisjoint(module.split("."))
    return is_library or isinstance(value, _GENERATORS)
