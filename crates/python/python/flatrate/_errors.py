"""Brings a method's exception to its user, from whichever process raised it."""

import base64
import pickle
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import cloudpickle

from ._native import Error


class WorkerTraceback(Exception):
    """Where the exception below was raised, in a worker process."""


def add_note(error: BaseException, note: str) -> None:
    if sys.version_info >= (3, 11):
        error.add_note(note)
    else:
        print(note, file=sys.stderr)


def pack(error: BaseException) -> str:
    frames = [(at.filename, at.lineno, at.name) for at in traceback.extract_tb(error.__traceback__)]
    try:
        pickled = cloudpickle.dumps(error)
    except Exception:
        pickled = b""
    summary = "".join(traceback.format_exception_only(error)).strip()
    return base64.b64encode(pickle.dumps((frames, summary, pickled))).decode()


def unpack(packed: str) -> BaseException:
    frames, summary, pickled = pickle.loads(base64.b64decode(packed))
    try:
        error: BaseException = pickle.loads(pickled)
    except Exception:
        error = RuntimeError(summary)
    # The lines of source are looked up here, since only this process has a notebook's cells.
    lines = traceback.format_list([(file, line, name, None) for file, line, name in frames])
    error.__cause__ = WorkerTraceback("\n" + "".join(lines) + summary)
    return error


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Rewrites the command's options in a message, such as `--by`, as keyword arguments."""
    try:
        yield
    except Error as error:
        error.args = (as_keywords(str(error)),)
        raise


def as_keywords(message: str) -> str:
    message = re.sub(r"--(from|to)\b", "between=", message)
    message = re.sub(r"--(pool|mean|budget|intercept|overwrite)\b", r"\1=True", message)
    message = re.sub(r"--missing (failed|skip)", r'missing="\1"', message)
    return re.sub(r"(?<![\w-])--([a-z][a-z-]*)", lambda m: m[1].replace("-", "_") + "=", message)
