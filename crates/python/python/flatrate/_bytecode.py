"""What compiled code does and which names it reads, apart from where and how it was typed."""

import bisect
import dis
import inspect
import itertools
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, NamedTuple

# These come and go with line breaks, with the number of constants, and with whether the `import`
# of a module stands in the same notebook cell as its use.
_PADDING = {"NOP", "EXTENDED_ARG", "PUSH_NULL"}
_CLASS_NOTES = {"__doc__", "__firstlineno__"}
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_VARIABLES = {*dis.haslocal, *dis.hasfree}
_CALLING_FLAGS = (
    inspect.CO_VARARGS
    | inspect.CO_VARKEYWORDS
    | inspect.CO_GENERATOR
    | inspect.CO_COROUTINE
    | inspect.CO_ASYNC_GENERATOR
)
_GLOBAL_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}


class Operation(NamedTuple):
    name: str
    argument: Any
    offset: int
    opcode: int


class Import(NamedTuple):
    module: str
    level: int
    members: tuple[str, ...]
    variable: str | None
    """The local variable that a plain `import` binds, if it binds one."""


@dataclass
class Reads:
    """What a function, with the functions and classes inside it, takes from outside."""

    globals: set[str] = field(default_factory=set)
    imports: list[Import] = field(default_factory=list)
    attributes: dict[str, set[tuple[str, ...]]] = field(default_factory=dict)
    """For each name, the attributes that follow it: ("b", "c") for `a.b.c`, () for a bare `a`."""


def read(code: CodeType, reads: Reads) -> list[object]:
    """The behaviour of `code` as a flat list of constants. Adds what it reads to `reads`."""
    bytecode = dis.Bytecode(code)
    operations = _operations(bytecode)
    _note_reads(operations, reads)
    offsets = [operation.offset for operation in operations]

    def position(offset: int) -> int:
        return bisect.bisect_left(offsets, offset)

    flags = code.co_flags & _CALLING_FLAGS
    counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount)
    listing: list[object] = [flags, *counts, code.co_varnames, len(operations)]
    for name, argument, _, opcode in operations:
        if opcode in _JUMPS:
            argument = position(argument)
        elif isinstance(argument, CodeType):
            argument = read(argument, reads)
        listing += name, argument
    for entry in getattr(bytecode, "exception_entries", ()):
        start, end = position(entry.start), position(entry.end)
        if start < end:
            listing += start, end, position(entry.target), entry.depth, entry.lasti
    return listing


def _operations(bytecode: dis.Bytecode) -> list[Operation]:
    operations: list[Operation] = []
    for instruction in bytecode:
        name, argument = instruction.opname, instruction.argval
        if name in _PADDING:
            continue
        is_note = name == "STORE_NAME" and argument in _CLASS_NOTES
        if is_note and operations[-1].name in ("LOAD_CONST", "LOAD_SMALL_INT"):
            operations.pop()
            continue
        if name == "KW_NAMES":  # Python 3.11 leaves this constant unresolved.
            argument = bytecode.codeobj.co_consts[instruction.arg or 0]
        name = "LOAD_ATTR" if name == "LOAD_METHOD" else name
        place = instruction.offset, instruction.opcode
        if instruction.opcode in _VARIABLES and isinstance(argument, tuple):
            # From Python 3.13, two loads or stores on the same line are fused.
            kinds = [word + "_FAST" for word in name.split("_") if word in ("LOAD", "STORE")]
            operations += (Operation(*pair, *place) for pair in zip(kinds, argument, strict=True))
        else:
            operations.append(Operation(name.removesuffix("_BORROW"), argument, *place))
    return operations


def _note_reads(operations: list[Operation], reads: Reads) -> None:
    for index, (name, argument, _, opcode) in enumerate(operations):
        is_variable = opcode in _VARIABLES and name.startswith("LOAD") and name != "LOAD_CLOSURE"
        if name in _GLOBAL_LOADS:
            reads.globals.add(argument)
        if name in _GLOBAL_LOADS or is_variable:
            following = (operations[at] for at in range(index + 1, len(operations)))
            chain = itertools.takewhile(lambda later: later.name == "LOAD_ATTR", following)
            reads.attributes.setdefault(argument, set()).add(tuple(op.argument for op in chain))
        elif name == "IMPORT_NAME":
            level, members = (op.argument for op in operations[index - 2 : index])
            store = operations[index + 1]
            variable = store.argument if store.name in ("STORE_FAST", "STORE_DEREF") else None
            reads.imports.append(Import(argument, level, members or (), variable))
