"""Makes a generator of a library that owns its loop, by running that loop on a helper thread.

The two threads take turns, and the loss is called only on the generator's thread.
"""

import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from .protocol import Ending, Run, Vector

T = TypeVar("T")

# The helper ends at its next request. This bounds the wait for a library that makes none.
_SECONDS_TO_END = 1.0


class Closed(BaseException):
    """Unwinds the library's loop. Not an Exception, which the library might catch."""


class Channel:
    """The helper's way back to the generator."""

    def __init__(self) -> None:
        self.requests: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self.replies: SimpleQueue[Any] = SimpleQueue()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function` on the generator's thread."""
        result: T = self._ask("call", (function, arguments))
        return result

    def emit(self, theta: Vector) -> None:
        """Has the generator yield `theta`, and waits until it is advanced again."""
        self._ask("yield", theta)

    def _ask(self, kind: str, content: object) -> Any:
        self.requests.put((kind, content))
        reply = self.replies.get()
        if reply is Closed:
            self.replies.put(Closed)  # For the requests of a library that carries on.
            raise Closed
        return reply


def invert(loop: Callable[[Channel], Ending]) -> Run:
    """Yields what `loop` emits, then returns what it returns or raises what it raises."""
    channel = Channel()

    def work() -> None:
        try:
            channel.requests.put(("return", loop(channel)))
        except Closed:
            pass
        except BaseException as error:
            channel.requests.put(("raise", error))

    helper = threading.Thread(target=work, name="flatrate-adapter", daemon=True)
    try:
        helper.start()
        while True:
            kind, content = channel.requests.get()
            if kind == "call":
                function, arguments = content
                channel.replies.put(function(*arguments))
            elif kind == "yield":
                yield content
                channel.replies.put(None)
            elif kind == "raise":
                raise content
            else:
                ending: Ending = content
                return ending
    finally:
        channel.replies.put(Closed)
        # The garbage collector may close a generator on any thread, and during shutdown.
        can_wait = helper is not threading.current_thread() and not sys.is_finalizing()
        if can_wait and helper.is_alive():
            helper.join(_SECONDS_TO_END)
