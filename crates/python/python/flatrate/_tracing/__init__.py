"""Records a model's `row`, `loss` and `penalty` as a graph, by running them on symbols."""

import contextvars
import inspect
import re
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._blocks import Blocks, Shape, split
from .._native import Error, Graph
from .arrays import ARRAYS
from .draw import Draw, every_case
from .elementwise import ELEMENTWISE
from .recording import CURRENT, WHOLE_ARRAYS, Recording, current, is_users, refuse
from .symbol import RULES, STACK, Symbol, lift, record
from .watch import watching

RULES.update(ELEMENTWISE | ARRAYS)


class Trace(NamedTuple):
    graph: Graph
    shapes: list[Shape]
    """Those of the row's arrays."""


def trace(model: Any, blocks: Blocks) -> Trace:
    return contextvars.Context().run(_trace, model, blocks)


def _trace(model: Any, blocks: Blocks) -> Trace:
    CURRENT.set(recording := Recording())
    declared = [recording.tape.parameters(*block) for block in blocks.shapes.items()]
    theta, truth = (np.concatenate(handles).astype(int) for handles in zip(*declared, strict=True))

    def drawn(draw: Draw) -> list[Symbol]:
        row = _run(model.row, blocks.unflatten(Symbol(truth.copy())), draw)
        return [lift(part) for part in (row if isinstance(row, tuple) else [row])]

    def scalar(name: str, *arguments: object) -> int:
        value = lift(_run(getattr(model, name), blocks.unflatten(Symbol(theta.copy())), *arguments))
        if value.size != 1:
            refuse(f"`{name}` must give one number, but gives shape {value.shape}; use np.sum")
        return int(value.handles.item())

    row = every_case(drawn)
    shapes, width = [part.shape for part in row], sum(part.size for part in row)
    fields = split(record((width,), "inputs", "field", width), shapes)
    loss = scalar(
        "loss", *(Symbol(f.handles, r.is_boolean) for f, r in zip(fields, row, strict=True))
    )
    penalty = 0
    if hasattr(model, "penalty"):
        takes_n = len(inspect.signature(model.penalty).parameters) > 1
        penalty = scalar("penalty", *([record((), "inputs", "size", 1)] if takes_n else []))
    numbers = [handle for part in row for handle in part.handles.ravel().tolist()]
    return Trace(recording.tape.finish(numbers, loss, penalty), shapes)


def _run(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls the user's function. A refusal outranks whatever NumPy or the user made of it."""
    recording = current()
    if hasattr(written := inspect.unwrap(function), "__code__"):
        recording.place = written.__code__.co_filename, written.__code__.co_firstlineno
        recording.namespace = written.__globals__
    signature = inspect.signature(function)
    try:
        signature.bind(*arguments)
    except TypeError:
        refuse(
            f"this takes {signature}, but is given {len(arguments)} argument(s). Write "
            "row(self, truth, draw), and loss(self, theta, ...) with one for each array of the row"
        )
    try:
        with watching():
            result = function(*arguments)
    except Exception as error:
        steps = list(traceback.walk_tb(error.__traceback__))[::-1]
        is_numpys = isinstance(error, TypeError) and "ufunc" in str(error)
        is_foreign = isinstance(error, TypeError) and re.search(
            "Symbol|<traced|dtype object", str(error)
        )
        is_librarys = not is_users(steps[0][0]) and not isinstance(error, Error)
        if recording.refusal:
            raise recording.refusal from None
        if is_foreign or (recording.has_left_arrays and (is_numpys or is_librarys)):
            frame, line = next((step for step in steps if is_users(step[0])), steps[0])
            recording.place = frame.f_code.co_filename, line
            remedy = f"Use NumPy's functions, or {WHOLE_ARRAYS}" if is_foreign else STACK
            cause = str(error).splitlines()[0].rstrip(".")
            refuse(f"this cannot be traced ({cause}). {remedy}", [frame for frame, _ in steps])
        raise
    if recording.refusal:
        raise recording.refusal
    return result
