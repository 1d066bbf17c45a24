"""Takes one object apart into the objects that decide its behaviour."""

import copyreg
import enum
import functools
import hashlib
import itertools
import logging
import random
import sys
import threading
import types
import weakref
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._bytecode import Reads, read
from ._libraries import release, release_of_module
from ._references import Named, Refused, closure, references, refuse_computed_lookup

# Notes on where and how a class or function was written, and caches that Python fills.
_NOTES = {
    *("__module__", "__qualname__", "__doc__", "__firstlineno__", "__static_attributes__"),
    *("__annotations__", "__annotate__", "__annotate_func__", "__annotations_cache__"),
    *("__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__orig_bases__"),
    *("__name__", "__file__", "__cached__", "__path__", "__package__", "__spec__", "__loader__"),
    *("__builtins__", "__warningregistry__"),
}
_WITHOUT_EFFECT = (logging.Logger, type(threading.Lock()), type(threading.RLock()))
_SLOTS = (types.GetSetDescriptorType, types.MemberDescriptorType)
_HEAP_TYPE = 1 << 9
_DRAW_FROM_LOSS = "Draw from loss.rng, which is seeded for each run"


def parts(value: Any) -> Iterable[object]:
    if isinstance(value, types.ModuleType):
        library = release(vars(value))
        return ("module", value.__name__, library) if library else _members(vars(value))
    if isinstance(value, _WITHOUT_EFFECT) or value is sys.stdout or value is sys.stderr:
        return ()
    if name := _name_in_library(value):
        return name
    if isinstance(value, types.FunctionType):
        return _function(value)
    if isinstance(value, type):
        return "class", value.__name__, type(value), value.__bases__, *_members(vars(value))
    return type(value), *_state(value)


def _members(namespace: Mapping[str, object]) -> list[Named]:
    return [Named(name, namespace[name]) for name in sorted(namespace.keys() - _NOTES)]


def _name_in_library(value: Any) -> tuple[str, str, str] | None:
    """The module, name and release of a function or class that a library defines."""
    if not callable(value):
        return None
    module = getattr(value, "__module__", None)
    library = release_of_module(module)
    if library is None or module is None:
        return None
    if isinstance(value, type) and not value.__flags__ & _HEAP_TYPE:
        return module, value.__qualname__, library
    for name in (getattr(value, "__qualname__", None), getattr(value, "__name__", None)):
        if isinstance(name, str):
            found: object = sys.modules[module]
            for attribute in name.split("."):
                found = getattr(found, attribute, None)
            if found is value:
                refuse_computed_lookup(module, name)
                return module, name, library
    return None


def _function(function: types.FunctionType) -> Iterable[object]:
    code = function.__code__
    yield Named("defaults", (function.__defaults__ or (), function.__kwdefaults__ or {}))
    # The globals tell whose code this is, since functools.wraps overwrites __module__.
    library = release(function.__globals__)
    if library is None:
        reads = Reads()
        yield from (function.__name__, read(code, reads))
        yield from references(function, reads)
    elif function.__globals__["__name__"] == "functools" and hasattr(function, "registry"):
        yield function.registry  # The rest of a singledispatch function is a cache.
        return
    else:
        yield from (library, function.__globals__["__name__"], code.co_name, code.co_firstlineno)
        yield from closure(function)
    yield from _members(vars(function))


def _state(value: Any) -> Iterable[object]:
    if type(value) in (np.ndarray, np.memmap):
        return _array(value)
    if isinstance(value, (types.MethodType, staticmethod, classmethod)):
        return value.__func__, getattr(value, "__self__", None)
    if isinstance(value, property):
        return value.fget, value.fset, value.fdel
    if isinstance(value, functools.cached_property):
        return (value.func,)
    if isinstance(value, _SLOTS):
        return (value.__name__,)
    if isinstance(value, types.MappingProxyType):
        return (dict(value),)
    if isinstance(value, weakref.ref):
        return (value(),)
    if isinstance(value, enum.Enum):
        return value.name, value.value
    if isinstance(value, itertools.count):
        return (repr(value),)
    if isinstance(value, (set, frozenset)):  # A subclass, which would pickle in hash order.
        return frozenset(value), getattr(value, "__dict__", None)
    if isinstance(value, random.Random):
        raise Refused(f"a random.Random does not tell whether it was seeded. {_DRAW_FROM_LOSS}")
    entropy = value.entropy if isinstance(value, np.random.SeedSequence) else None
    if isinstance(entropy, int) and entropy >= 2**96:  # NumPy seeds itself with 128 random bits.
        raise Refused(
            "an unseeded random generator differs in every process. "
            f"{_DRAW_FROM_LOSS}, or give it a seed below 2**96"
        )
    return _foreign_state(value) or _pickled_state(value)


def _array(array: np.ndarray[Any, Any]) -> Iterable[object]:
    if array.dtype.hasobject or array.dtype.kind == "T":
        return str(array.dtype), array.shape, array.tolist()
    digest = hashlib.sha256()
    # In blocks, so that a strided or mapped array is never copied whole.
    flags: Any = ["external_loop", "buffered", "zerosize_ok"]
    block: Any
    for block in np.nditer(array, flags, order="C", buffersize=1 << 16):
        digest.update(block.tobytes())
    return str(array.dtype), array.shape, digest.digest()


def _foreign_state(value: Any) -> tuple[object, ...] | None:
    """For objects whose pickles hold addresses, random identifiers or caches of compiled code."""
    kinds = {
        (str(kind.__module__).partition(".")[0], kind.__name__) for kind in type(value).__mro__
    }
    if ("torch", "Tensor") in kinds:
        dense = value.detach().cpu().to_dense()
        return (
            str(value.dtype),
            tuple(value.shape),
            dense.tolist(),
            value.requires_grad,
            vars(value),
        )
    if ("jaxlib", "PjitFunction") in kinds:
        state = value.__getstate__()
        return tuple(state[key] for key in ("fun", "static_argnums", "static_argnames"))
    if ("numba", "ReduceMixin") in kinds:
        return ({key: part for key, part in value._reduce_states().items() if key != "uuid"},)
    if ("numba", "Type") in kinds or ("numba", "Signature") in kinds:
        return (str(value),)
    return None


def _pickled_state(value: Any) -> Iterable[object]:
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception as error:
        raise Refused(
            f"the state of a {type(value).__name__} cannot be read ({error}). Create it inside the "
            "function, or keep only the data that it gives, as a list or an array"
        ) from error
    if isinstance(reduced, str):  # Pickled by name alone, as lru_cache's wrappers are.
        owner = getattr(value, "__self__", None)
        return reduced, owner, *_members(getattr(value, "__dict__", {}))
    build, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
    if type(state) is dict and all(type(key) is str for key in state):
        state = _attributes(value, state)
    return build, arguments, state, list(items or ()), list(pairs or ())


def _attributes(value: object, state: dict[str, object]) -> list[Named]:
    # A wrapper object copies the docstring and the module's name from the function in it.
    copied = _NOTES if callable(value) else ()
    return [Named(name, part) for name, part in state.items() if name not in copied]
