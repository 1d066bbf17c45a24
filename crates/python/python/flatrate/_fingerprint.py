"""A digest of all that decides what a function does, for the keys of stored records.

The user's own code counts by its bytecode, defaults and closures, and by the present values of the
globals, module attributes and imports that it names, followed as far as they lead. Data counts by
what pickle would save of it, so a file that was read at import counts by what was read. An
installed library counts by its version and those of its requirements, and so does Python. An
editable install is the user's own code. Comments, docstrings, a function's annotations, line
numbers, file names and whatever the function does not name are left out.

The digest changes more often than it must, which only costs a rerun, if:

- the function changes a counter, a list or a seeded generator that it names;
- an unused part changes of a class or object, or of a module that is passed around whole, as in
  `getattr(module, name)`;
- a value that it names differs in each process, such as the time, an unseeded draw or a list made
  from a set of strings. Shards then disagree, and nothing here can tell.

`FingerprintError` is raised for `eval`, `exec`, `globals()`, `sys.modules`, `__subclasses__` and
imports by a computed name; for unseeded NumPy generators and any `random.Random`; and for objects that pickle
cannot read, such as open files and running generators.

The digest does not see:

- files, environment variables or the network, if they are read while the function runs;
- state inside libraries: `jax.config`, patches, edits to installed files, or an
  upgrade after this process started;
- what an object's `__getstate__` leaves out;
- old values of globals that `lru_cache`, `jax.jit` or Numba hold on to from an earlier call. After
  changing such a global in a notebook, run the cell that defines the function again.

To follow an `import` inside a function, the user's own module is imported; a library is not.
"""

import hashlib
import marshal
import sys
from typing import Any

from ._parts import parts
from ._references import Named, Refused

_ATOMS = {type(None), type(...), bool, int, float, complex, str, bytes}
_CONTAINERS = {tuple, list, dict, set, frozenset}
# Later versions of the format record which objects are shared or interned.
_MARSHAL_VERSION = 2


class FingerprintError(TypeError):
    """A function depends on something whose changes could not be noticed."""


def fingerprint(function: object, name: str | None = None) -> str:
    """A hex digest that is the same in every process until the function's behaviour can differ."""
    python = sys.implementation.name, *sys.version_info
    name = name or getattr(function, "__name__", type(function).__name__)
    return _digest((python, function), (str(name),), {}).hex()


def _digest(root: object, trail: tuple[str, ...], seen: dict[int, tuple[int, object]]) -> bytes:
    """Walks depth first. `seen` numbers the objects met, and holds them so that no id recurs."""
    digest = hashlib.sha256()

    def write(*atoms: object) -> None:
        digest.update(marshal.dumps(atoms, _MARSHAL_VERSION))  # type: ignore[arg-type]

    pending: list[tuple[Any, tuple[str, ...]]] = [(root, trail)]
    while pending:
        value, trail = pending.pop()
        kind = type(value)
        if kind in _ATOMS:
            write(value)
            continue
        if kind is Named:
            write("named", value.name)
            pending.append((value.value, (*trail[-20:], value.name)))
            continue
        if id(value) in seen:
            write("again", seen[id(value)][0])
            continue
        # Whether two equal constants are one object is up to the compiler.
        if kind not in (tuple, frozenset, slice):
            seen[id(value)] = len(seen), value
        children = _children(value, trail, seen)
        write(kind.__name__ if kind in _CONTAINERS else "object", len(children))
        if _ATOMS.issuperset(map(type, children)):
            write(*children)
        else:
            pending += ((child, trail) for child in reversed(children))
    return digest.digest()


def _children(value: Any, trail: tuple[str, ...], seen: dict[int, tuple[int, object]]) -> list[Any]:
    kind = type(value)
    if kind in (tuple, list):
        return list(value)
    if kind is dict:
        return [*value, *value.values()]
    if kind in (set, frozenset):
        return sorted(_digest_alone(member, trail, seen) for member in value)
    try:
        return list(parts(value))
    except Refused as reason:
        raise FingerprintError(
            f"flatrate cannot tell when {' -> '.join(trail)} changes, so it could reuse stale "
            f"records: {reason}."
        ) from reason.__cause__


def _digest_alone(
    member: object, trail: tuple[str, ...], seen: dict[int, tuple[int, object]]
) -> bytes:
    """Forgets what it meets, so that the order of a set's members leaves no trace."""
    known = len(seen)
    digest = _digest(member, trail, seen)
    while len(seen) > known:
        seen.popitem()
    return digest
