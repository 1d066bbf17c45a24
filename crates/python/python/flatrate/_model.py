"""A class as a model."""

import dataclasses
import inspect
from typing import Any, TypeVar

from ._blocks import Blocks
from ._instance import Instance
from ._native import Error
from ._settings import Code

T = TypeVar("T")


def model(cls: type[T]) -> type[T]:
    """Marks a class as a model. It becomes a dataclass, whose fields are its settings.

    It has `truth(rng)`, and either `row(truth, draw)` and `loss(theta, *row)`, which are traced, or
    `sample(truth, n, rng)` and `value_and_grad(theta, *arrays)`. docs/python-models.md has the rest.
    """
    _check(cls)
    return dataclasses.dataclass(cls, kw_only=True, eq=False, repr=False)


class Model(Code):
    blocks: Blocks
    """The form of θ under the settings that were bound last."""

    def __init__(self, cls: Any, name: str) -> None:
        _check(cls)
        if "__dataclass_fields__" not in vars(cls):
            raise Error(f"put @flatrate.model above the class `{name}`")
        super().__init__(cls, name, inspect.signature(cls).parameters.values())
        self._instances: dict[str, Instance] = {}

    def bind(self, settings: dict[str, Any]) -> Instance:
        """The model with these settings. Sizes that differ only in n share one."""
        key, keywords = repr(settings), self.keywords(settings)
        if key not in self._instances:
            self._instances[key] = Instance(lambda: self.source(**keywords()))
        self.blocks = self._instances[key].blocks
        return self._instances[key]


def _check(cls: object) -> None:
    if not inspect.isclass(cls):
        raise Error(f"a model is a class, with its settings beside its name, but this is {cls!r}")
    hooks = ("truth", "row", "loss", "sample", "value_and_grad")
    has = [hook for hook in hooks if callable(getattr(cls, hook, None))]
    if has not in (["truth", "row", "loss"], ["truth", "sample", "value_and_grad"]):
        raise Error(
            f"`{cls.__name__}` needs `truth`, and either `row` and `loss` or `sample` and "
            f"`value_and_grad`; it has {', '.join(has) or 'none of them'}"
        )
    if "sample" in has and hasattr(cls, "penalty"):
        raise Error(f"`{cls.__name__}` is not traced, so add its penalty in `value_and_grad`")
    if "name" in inspect.get_annotations(cls):
        raise Error(f"`{cls.__name__}` cannot have a setting `name`: experiments use that key")
