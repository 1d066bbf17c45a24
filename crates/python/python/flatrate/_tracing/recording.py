"""The tracing in hand, and its refusals, which name the user's line."""

import linecache
import sys
import traceback
from collections.abc import Iterable
from contextvars import ContextVar
from types import FrameType
from typing import NoReturn

from .._libraries import release
from .._native import Error, Tape

Place = tuple[str, int]
WHOLE_ARRAYS = "give the model `sample` and `value_and_grad`, which are not traced"


class Recording:
    def __init__(self) -> None:
        self.tape = Tape()
        # So that NumPy, where it fills an array of handles with 0, fills it with the number 0.
        self.tape.constants([0.0])
        self.namespace: object = None
        """The globals of the function in hand, which is the user's even if it is installed."""
        self.place: Place = ("", 0)
        """The user's line that ran last."""
        self.refusal: Error | None = None
        """The first, which counts even if NumPy or the user catches it."""
        self.has_left_arrays = False
        """Whether NumPy has made a plain array of traced numbers."""
        self.choices: dict[int, int] = {}
        """The number of cases of each choice, by its handle."""
        self.given: dict[int, int] = {}
        """The cases that this run of `row` is to follow. Of other choices it follows the first."""
        self.followed: dict[int, int] = {}
        """The case of each choice that has indexed a plain array so far."""


CURRENT: ContextVar[Recording] = ContextVar("recording")


def current() -> Recording:
    if (recording := CURRENT.get(None)) is None:
        raise Error("a traced value is used outside `row`, `loss` and `penalty`; do not keep one")
    return recording


def is_users(frame: FrameType) -> bool:
    if frame.f_globals is current().namespace:
        return True
    # SciPy generates some functions, outside any module.
    return "__name__" in frame.f_globals and release(frame.f_globals) is None


def refuse(cause: str, frames: Iterable[FrameType] | None = None) -> NoReturn:
    """Ends the tracing. `frames` are the calls that led here, the innermost first."""
    recording = current()
    for frame in frames or (frame for frame, _ in traceback.walk_stack(sys._getframe())):
        if is_users(frame):
            break
        if str(frame.f_globals.get("__name__")).startswith("scipy."):
            cause = (
                f"SciPy's `{frame.f_code.co_name}` cannot be traced. Write out its formula, with "
                f"flatrate.logsumexp or flatrate.softmax if need be; or {WHOLE_ARRAYS}"
            )
    file, line = recording.place
    shown = f"\n    {text}" if (text := linecache.getline(file, line).strip()) else ""
    recording.refusal = recording.refusal or Error(f"{file}, line {line}: {cause}{shown}")
    raise recording.refusal
