"""The random numbers of a row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .recording import current, refuse
from .symbol import Symbol, apply, lift, record

Size = int | tuple[int, ...] | None
_MOST_CASES = 256


class Draw:
    """What `row` draws from. Each call gives new, independent numbers for every row."""

    def __init__(self, variates: dict[str, list[int]], choices: dict[object, Symbol]) -> None:
        # The cases of a choice exclude each other, so the runs that follow them share variates.
        self._variates, self._choices = variates, choices
        self._used = {"normal": 0, "uniform": 0, "choice": 0}

    def normal(self, size: Size = None) -> Any:
        """Standard normal numbers: one, or an array of this shape."""
        return self._take("normal", size)

    def uniform(self, size: Size = None) -> Any:
        """Numbers that are uniform on (0, 1): one, or an array of this shape."""
        return self._take("uniform", size)

    def choice(self, weights: Any) -> Any:
        """One of 0, 1, ..., with probabilities in proportion to `weights`. It can index an array."""
        weights, recording = lift(weights), current()
        if weights.ndim != 1 or not weights.size:
            refuse("draw.choice takes a weight for each case, such as [0.5, 0.5]")
        self._used["choice"] += 1
        key = self._used["choice"], *recording.followed.items()
        if key not in self._choices:
            self._choices[key] = apply("choice", *weights)
            recording.choices[int(self._choices[key].handles)] = weights.size
        return self._choices[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"`draw` has no `{name}`; make it from draw.normal, draw.uniform and draw.choice")

    def _take(self, kind: str, size: Size) -> Symbol:
        extents = np.atleast_1d(np.array([], dtype=int) if size in (None, ()) else size)
        if extents.dtype.kind not in "iu" or (extents < 0).any():
            refuse(f"draw.{kind} takes a shape, not {size!r}; shift and scale its result yourself")
        pool, first = self._variates.setdefault(kind, []), self._used[kind]
        self._used[kind] += int(extents.prod())
        lacking = max(self._used[kind] - len(pool), 0)
        pool += record((lacking,), "inputs", kind, lacking).handles.tolist()
        return Symbol(np.reshape(pool[first : self._used[kind]], extents))


def every_case(row: Callable[[Draw], list[Symbol]]) -> list[Symbol]:
    """The arrays of a row.

    A list or a plain array can only be indexed by a plain integer. So where a choice indexes one,
    `row` is traced once for each case, and the choice picks among the results.
    """
    recording, runs = current(), iter(range(_MOST_CASES))
    variates: dict[str, list[int]] = {}
    choices: dict[object, Symbol] = {}

    def follow(given: dict[int, int]) -> list[Symbol]:
        if next(runs, None) is None:
            refuse(
                f"choices index plain arrays in over {_MOST_CASES} ways; use np.choose(k, array)"
            )
        recording.given, recording.followed = given, {}
        parts = row(Draw(variates, choices))
        path = list(recording.followed.items())
        for depth in reversed(range(len(given), len(path))):
            before, handle = dict(path[:depth]), path[depth][0]
            others = [follow(before | {handle: k}) for k in range(1, recording.choices[handle])]
            if any([p.shape for p in other] != [p.shape for p in parts] for other in others):
                refuse("the row must have the same shape for every case of a choice")
            parts = [
                apply("pick", Symbol(handle), *each) for each in zip(parts, *others, strict=True)
            ]
        return parts

    parts = follow({})
    recording.choices = {}
    return parts
