"""The objects that a user's function reaches by name: globals, closures and imports."""

import builtins
import importlib
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ._bytecode import Import, Reads
from ._libraries import release, release_of_import

_LOCATIONS = {"__name__", "__file__", "__package__", "__doc__", "__spec__"}
_COMPUTED_LOOKUPS = {
    "builtins": {"eval", "exec", "globals", "__import__", "__subclasses__"},
    "importlib": {"import_module", "reload", "util"},
    "inspect": {"currentframe", "stack"},
    "runpy": {"run_module", "run_path"},
    "sys": {"modules", "_getframe"},
}
_UNBOUND = "<unbound>"


class Named(NamedTuple):
    """A value, with the name by which an error can point to it."""

    name: str
    value: object


class Refused(Exception):
    """An object has no safe and stable digest. The message gives the cause and the remedy."""


def refuse_computed_lookup(module: object, name: str) -> None:
    if name in _COMPUTED_LOOKUPS.get(str(module), ()):
        raise Refused(
            f"it uses {module}.{name}, which can reach any code. Refer to functions and values by "
            'name, or choose among them with a dict such as {"fast": fast, "slow": slow}'
        )


def closure(function: FunctionType) -> Iterator[Named]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield Named(name, cell.cell_contents)
        except ValueError:
            yield Named(name, _UNBOUND)


def references(function: FunctionType, reads: Reads) -> Iterator[Named]:
    namespace = function.__globals__
    # Imports come first, because they bind submodules that a global's attributes may name.
    bound = [named for each in reads.imports for named in _imported(each, namespace)]
    bound += closure(function)
    for name in sorted(reads.globals - _LOCATIONS):
        bound.append(Named(name, namespace.get(name, vars(builtins).get(name, _UNBOUND))))
    for name, value in bound:
        chains = sorted(reads.attributes.get(name, {()}))
        if any("__globals__" in chain for chain in chains):
            refuse_computed_lookup("builtins", "globals")
        if any("__subclasses__" in chain for chain in chains):
            refuse_computed_lookup("builtins", "__subclasses__")
        if isinstance(value, ModuleType):
            yield from (_follow(name, value, chain) for chain in chains)
        else:
            yield Named(name, value)


def _follow(name: str, value: object, attributes: Iterable[str]) -> Named:
    """Goes into the user's modules, so that only the part which is used counts."""
    for attribute in attributes:
        if not isinstance(value, ModuleType):
            break
        if release(vars(value)):
            refuse_computed_lookup(value.__name__, attribute)
            break
        name = f"{name}.{attribute}"
        value = None if attribute in _LOCATIONS else getattr(value, attribute, _UNBOUND)
    return Named(name, value)


def _imported(statement: Import, namespace: dict[str, Any]) -> Iterator[Named]:
    name, level, members, variable = statement
    label = f"import {name}"
    if not level and (library := release_of_import(name)) and name not in _COMPUTED_LOOKUPS:
        yield Named(label, library)
        return
    try:
        module = importlib.__import__(name, namespace, None, members, level)
    except ImportError:  # The function may well catch this.
        yield Named(label, _UNBOUND)
        return
    if members:
        yield from (_follow(label, module, [member]) for member in members)
    elif variable:
        yield Named(variable, module)
    else:  # As in `import a.b as c`.
        yield _follow(label, module, name.split(".")[1:])
