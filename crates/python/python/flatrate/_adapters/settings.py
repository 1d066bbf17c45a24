"""Turns a library's keyword arguments into the settings of a method."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter
from typing import Any

from .protocol import Loss, Method, Run, Vector

REQUIRED = Parameter.empty
ANY_NAME = "**"


def defaults_of(parameters: Iterable[Parameter]) -> dict[str, Any]:
    """The default of each keyword, or REQUIRED. `**kwargs` appears as ANY_NAME."""
    defaults: dict[str, Any] = {}
    for parameter in parameters:
        if parameter.kind is Parameter.VAR_KEYWORD:
            defaults[ANY_NAME] = None
        elif parameter.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
            # torch writes `lr: float = 1`, which must not pass for a whole number.
            real = type(parameter.default) is int and str(parameter.annotation).startswith(
                ("float", "<class 'float'>", "typing.Union[float")
            )
            defaults[parameter.name] = float(parameter.default) if real else parameter.default
    return defaults


def as_method(
    name: str,
    run: Callable[[Loss, Vector, dict[str, Any]], Run],
    defaults: Mapping[str, Any],
    fixed: Mapping[str, Any],
) -> Method:
    """A generator function that gives `run` the `fixed` keywords, overridden by its own.

    Its signature lists the keywords whose values an experiment file can hold.
    """
    _refuse_unknown(name, fixed, defaults)
    known, given = {**defaults, **fixed}, dict(fixed)
    for key, value in fixed.items():
        if type(value) is int and type(defaults.get(key)) is float:
            known[key] = float(value)

    def method(loss: Loss, theta: Vector, **settings: Any) -> Run:
        _refuse_unknown(name, settings, known)
        for key, value in settings.items():
            if isinstance(value, list) and isinstance(known.get(key), tuple):
                settings[key] = tuple(value)
        return (yield from run(loss, theta, given | settings))

    parameters = [Parameter(key, Parameter.POSITIONAL_OR_KEYWORD) for key in ("loss", "theta")]
    for key, value in known.items():
        if key != ANY_NAME and _is_setting(value):
            default = list(value) if isinstance(value, tuple) else value
            parameters.append(Parameter(key, Parameter.KEYWORD_ONLY, default=default))
    if ANY_NAME in known:
        parameters.append(Parameter("settings", Parameter.VAR_KEYWORD))
    method.__name__ = method.__qualname__ = name
    method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return method


def _is_setting(value: object) -> bool:
    if isinstance(value, (list, tuple)):
        return all(isinstance(number, (int, float)) for number in value)
    return value is None or value is REQUIRED or isinstance(value, (int, float, str))


def _refuse_unknown(name: str, given: Iterable[str], known: Mapping[str, Any]) -> None:
    for key in given:
        if key not in known and ANY_NAME not in known:
            offered = ", ".join(known) or "none"
            raise TypeError(f"{name} has no setting `{key}`. Its settings: {offered}.")
