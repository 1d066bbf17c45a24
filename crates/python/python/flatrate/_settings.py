"""What models and methods share: settings from a signature, and a fingerprint."""

import contextlib
import copy
import math
import numbers
from collections.abc import Callable, Iterable
from inspect import Parameter
from typing import Any

import numpy as np

from ._fingerprint import FingerprintError, fingerprint
from ._hidden_state import precision
from ._native import Error

_KINDS = {"bool": "boolean", "int": "whole", "float": "real", "str": "text"}


class Code:
    """What Rust needs to know of a function or class, as it is at this moment."""

    def __init__(
        self, source: Callable[..., Any], name: str, parameters: Iterable[Parameter]
    ) -> None:
        parameters = list(parameters)
        self.source, self.name = source, name
        self.takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in parameters)
        self.parameters = {p.name: p for p in parameters if p.kind is not Parameter.VAR_KEYWORD}
        self.settings = [(p.name, *_kind_and_default(p)) for p in self.parameters.values()]
        self.fingerprint = self._present_fingerprint()

    def _present_fingerprint(self) -> str:
        try:
            return fingerprint((self.source, precision()), self.name)
        except FingerprintError as error:
            raise Error(str(error)) from None

    def side_effect(self) -> str | None:
        """Says so if its runs have changed a value that it uses."""
        with contextlib.suppress(Error):
            if self._present_fingerprint() == self.fingerprint:
                return None
        return (
            f"`{self.name}` changes a value outside itself, such as a global list or generator. If "
            "it also reads that value, its runs depend on one another: keep its state inside it"
        )

    def keywords(self, settings: dict[str, Any]) -> Callable[[], dict[str, Any]]:
        """Makes arguments of these settings. Rust has one kind of number, so integers are restored."""
        for name, parameter in self.parameters.items():
            if name not in settings and parameter.default is Parameter.empty:
                raise Error(f"`{self.name}` needs the setting `{name}`, which has no default")
        given = {}
        for name, value in settings.items():
            known = self.parameters.get(name)
            is_real = known and (isinstance(known.default, float) or _annotated(known) == "real")
            is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
            given[name] = int(value) if is_whole and not is_real else value
        shapes = {name: self.parameters[name].default for name in given if name in self.parameters}
        mutable = (list, dict, set, np.ndarray)
        given = {
            p.name: p.default for p in self.parameters.values() if isinstance(p.default, mutable)
        } | given
        return lambda: {name: _copy(value, shapes.get(name)) for name, value in given.items()}


def _copy(value: Any, default: object) -> Any:
    """A value that no run shares with another. A given vector takes the type of its default."""
    if default is None or not isinstance(value, list):
        return value if isinstance(value, (int, float, str)) else copy.deepcopy(value)
    if isinstance(default, np.ndarray):
        return np.array(value)
    return tuple(value) if isinstance(default, tuple) else list(value)


def _annotated(parameter: Parameter) -> str | None:
    return _KINDS.get(getattr(parameter.annotation, "__name__", None) or str(parameter.annotation))


def _kind_and_default(parameter: Parameter) -> tuple[str, object]:
    """A default that no experiment file could hold is left to Python."""
    default = parameter.default
    if isinstance(default, bool):
        return "boolean", default
    if isinstance(default, str):
        return "text", default
    if isinstance(default, numbers.Real):
        is_whole = _annotated(parameter) == "whole" and float(default) >= 0
        return "whole" if is_whole else "real", float(default) if math.isfinite(default) else None
    if isinstance(default, (list, tuple, np.ndarray)):
        return "vector", None
    return _annotated(parameter) or "any", None
