"""The Python code of one command, by references of the form `FILE:NAME`."""

import base64
import io
import json
import marshal
import os
import pickle
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from ._hidden_state import precision, set_precision
from ._method import Method, name_of
from ._model import Model
from ._native import Error

Source = Callable[..., Any]
C = TypeVar("C", Method, Model)

_PYTHON = sys.implementation.cache_tag
_importing: list[Path] = []


class Library:
    """Loads each file once. Code that has no file is pickled, and kept with the results."""

    def __init__(self, pickles: dict[str, bytes] | None = None) -> None:
        if _importing:
            raise Error(
                f"{_importing[-1]} starts a sweep as it is imported; "
                'put that under `if __name__ == "__main__":`'
            )
        self.pickles = pickles or {}
        self._unpicklable: str | None = None
        self._loaded: dict[tuple[type, str, str], Any] = {}
        self._modules: dict[Path, types.ModuleType] = {}

    def refer(self, source: Source, kind: type[Method | Model] = Method) -> str:
        """The name by which an experiment can ask for this function or class."""
        code = kind(source, name_of(source).replace(":", " "))
        file = f"records/{kind.__name__.lower()}-{code.fingerprint[:32]}.pkl"
        self._loaded[kind, file, code.name] = code
        try:
            folders = [os.path.abspath(folder) for folder in sys.path]
            self.pickles[file] = pickle.dumps((_PYTHON, folders, precision(), _dumps(source)))
        except Exception as cause:
            self._unpicklable = f"`{code.name}` cannot be pickled: {cause}"
        return f"{file}:{code.name}"

    def method(self, file: str, name: str) -> Method:
        return self._load(Method, file, name)

    def model(self, file: str, name: str) -> Model:
        return self._load(Model, file, name)

    def side_effects(self) -> list[str]:
        """A sentence for each model or method whose runs have changed a value that it uses."""
        return [effect for code in self._loaded.values() if (effect := code.side_effect())]

    def files(self) -> dict[str, bytes]:
        """What a folder of results must keep, by its path there."""
        return self.pickles

    def launch(self) -> tuple[list[str], str]:
        """The command for a worker process, and the first line of its input."""
        if self._unpicklable:
            raise Error(self._unpicklable)
        pickles = {file: base64.b64encode(data).decode() for file, data in self.pickles.items()}
        # The worker must find flatrate and the user's modules just where this process does.
        start = f"import sys; sys.path[:] = {sys.path!r}; from flatrate._worker import main; main()"
        return [sys.executable, "-c", start], json.dumps(pickles)

    def _load(self, kind: type[C], file: str, name: str) -> C:
        if (kind, file, name) not in self._loaded:
            source = self._unpickle(file) if file.endswith(".pkl") else self._find(file, name)
            self._loaded[kind, file, name] = kind(source, name)
        code: C = self._loaded[kind, file, name]
        return code

    def _unpickle(self, file: str) -> Any:
        python, folders, wanted, code = pickle.loads(self.pickles.get(file) or _read(Path(file)))
        if python != _PYTHON:
            raise Error(f"{file} holds code for {python}, and this is {_PYTHON}")
        sys.path += [folder for folder in folders if folder not in sys.path]
        set_precision(wanted)
        return pickle.loads(code)

    def _find(self, file: str, name: str) -> Any:
        path = Path(file).absolute()
        if path not in self._modules:
            self._modules[path] = _execute(path)
        members = vars(self._modules[path])
        if name not in members:
            marked = [key for key, member in members.items() if _is_marked(member)]
            raise Error(
                f"{file} has no `{name}`; its models and methods: {', '.join(marked) or 'none'}"
            )
        return members[name]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        # cloudpickle drops the name of the code's file, which a traceback needs.
        if isinstance(value, types.CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _dumps(source: Source) -> bytes:
    pickled = io.BytesIO()
    _Pickler(pickled).dump(source)
    return pickled.getvalue()


def _is_marked(member: object) -> bool:
    if isinstance(member, type):
        return hasattr(member, "truth")
    return isinstance(member, types.FunctionType) and hasattr(member, "needs_em")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as cause:
        raise Error(f"cannot read {path}: {cause.strerror}") from None


def _execute(path: Path) -> types.ModuleType:
    """Runs the file's present text: a cached `.pyc` can miss an edit within the same second."""
    code = compile(_read(path), str(path), "exec")
    module = types.ModuleType(f"flatrate_method_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    _importing.append(path)
    try:
        exec(code, vars(module))
    finally:
        _importing.pop()
    return module
