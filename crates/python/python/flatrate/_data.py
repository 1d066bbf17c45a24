"""`rates` and `fit`, on arrays and data frames."""

import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._blocks import Blocks
from ._errors import as_keywords, naming_keywords
from ._library import Library
from ._method import Function
from ._model import Model

if TYPE_CHECKING:
    import pandas as pd

Columns = list[tuple[str | None, NDArray[np.float64] | list[str]]]
Name = str | int
Names = Name | Sequence[Name] | None


def rates(
    table: Any,
    x: Name | None = None,
    y: Names = None,
    *,
    by: Names = None,
    sizes: ArrayLike | None = None,
    column_sizes: ArrayLike | Literal["header"] | None = None,
    expect: float | str | None = None,
    relation: Literal["about", "at_most", "at_least"] = "about",
    tolerance: float | None = None,
    quantity: Literal["error", "iterations"] | None = None,
    between: tuple[float | None, float | None] = (None, None),
    missing: Literal["failed", "skip"] | None = None,
    mean: bool = False,
    pool: bool = False,
    budget: bool = False,
) -> "pd.DataFrame":
    """The exponent of `y` in `x`, with its interval and verdict: a row for each group.

    `table` is a data frame, a dict of columns, an array or a file. The arguments are the options of
    `flatrate rates`, and `between` is its `--from` and `--to`.
    """
    import pandas as pd

    # As after `groupby` or `pivot`, an index may hold the sizes or the methods.
    if isinstance(table, (pd.DataFrame, pd.Series)):
        table = pd.DataFrame(table)
        named = [level for level in table.index.names if level is not None and level not in table]
        table = table.reset_index(named) if named else table
    if sum(given is not None for given in (x, sizes, column_sizes)) != 1:
        raise _native.Error("say where the sizes are, with one of `x`, `sizes` and `column_sizes`")
    options = {
        "x": None if x is None else _name(x),
        "y": _names(y),
        "by": _names(by),
        "sizes": _numbers(sizes),
        "column_sizes": None if isinstance(column_sizes, str) else _numbers(column_sizes),
        "expect": None if expect is None else str(expect),
        "relation": relation,
        "tolerance": tolerance,
        "quantity": quantity,
        "between": tuple(between),
        "missing": missing,
        "mean": mean,
        "pool": pool,
        "budget": budget,
    }
    with naming_keywords():
        groups = json.loads(_native.rates(_table(table), options))
    found = pd.DataFrame([group | {"note": as_keywords(group["note"])} for group in groups])
    return found.astype(dict.fromkeys(["exponent", "low", "high"], float))


@dataclass(frozen=True, repr=False)
class Fit:
    """A fitted model. Printed, it shows what `flatrate fit` does."""

    theta: Any
    """The estimate, in the form of your model's truth; for `mixture`, the means end to end."""
    standard_errors: Any
    """One for each entry of `theta`, where they can be had."""
    success: bool
    """Whether it is a minimum, or the iterate that early stopping chose."""
    details: dict[str, Any]
    """Everything that `flatrate fit --json` prints."""
    _text: str

    def __repr__(self) -> str:
        return self._text

    @property
    def table(self) -> "pd.DataFrame":
        """The estimate and its standard errors, with a row for each parameter."""
        import pandas as pd

        names = self.details.get("parameters", self.details["columns"])
        if (count := len(self.details["theta"]) // len(names)) > 1:
            names = pd.MultiIndex.from_product([range(1, count + 1), names])
        found = {
            "estimate": self.details["theta"],
            "standard_error": self.details["standard_errors"],
        }
        return pd.DataFrame(found, names, dtype=float)


def fit(
    data: Any,
    model: str | type,
    *,
    response: Name | ArrayLike | None = None,
    columns: Names = None,
    intercept: bool = False,
    optimizer: str | Function | None = None,
    settings: Mapping[str, Any] | None = None,
    start: ArrayLike | Mapping[str, ArrayLike] | None = None,
    steps: int | None = None,
    holdout: float | None = None,
    restarts: int | None = None,
    seed: int = 1,
    threads: int | None = None,
    **model_settings: Any,
) -> Fit:
    """Fits a model to a data frame, a dict of columns, an array or a file.

    The arguments are the options of `flatrate fit`. `response` names a column, or is one. `settings`
    are the optimizer's, and other keywords the model's, such as `power` or `components`.
    """
    table, library = _table(data), Library()
    if response is not None:
        response = _name(response) if np.ndim(response) == 0 else _attach(response, table, data)
    for name, kind in data.dtypes.items() if hasattr(data, "select_dtypes") else ():
        is_feature = str(name) in _names(columns) or (columns is None and str(name) != response)
        if is_feature and str(kind) == "category" and kind.categories.dtype.kind in "fiu":
            raise _native.Error(f"`{name}` is categorical; use pd.get_dummies, or astype(float)")
    named = model if isinstance(model, str) else library.refer(model, Model)
    model_settings = {key: value for key, value in model_settings.items() if value is not None}
    file, _, member = named.rpartition(":")
    own = library.model(file, member) if file.endswith((".py", ".pkl")) else None
    if own and isinstance(start, Mapping):
        start = own.bind(model_settings).blocks.flatten(start, "`start`")
    options = {
        "model": named,
        "model_settings": model_settings,
        "response": response,
        "columns": _names(columns),
        "intercept": intercept,
        "optimizer": library.refer(optimizer) if callable(optimizer) else optimizer,
        "settings": dict(settings or {}),
        "start": _numbers(start),
        "steps": steps,
        "holdout": holdout,
        "restarts": restarts,
        "seed": seed,
        "threads": threads,
    }
    with naming_keywords():
        as_json, text, success = _native.fit(table, options, library)
    details = json.loads(as_json)
    if not success:
        warnings.warn(f"the fit failed, with the status {details['status']}", stacklevel=2)
    blocks = own.blocks if own else Blocks(np.zeros(len(details["theta"])))
    theta, errors = (
        None if flat is None else blocks.unflatten(np.array(flat, dtype=np.float64))
        for flat in (details["theta"], details["standard_errors"])
    )
    return Fit(theta, errors, success, details, as_keywords(text))


def _attach(response: Any, table: Columns | str, data: object) -> str:
    """Makes the response a column, unless it is one already, and returns its name."""
    if not isinstance(table, list):
        raise _native.Error("the response of a file must be the name of one of its columns")
    values = np.asarray(response, dtype=np.float64).ravel()
    if len(values) != len(table[0][1]):
        raise _native.Error("`response` must be a column's name, or have a value for each row")
    ours, theirs = _index(data), _index(response)
    if ours is not None and theirs is not None and not ours.equals(theirs):
        raise _native.Error("the data and the response have different indexes; align them")
    for position, (name, cells) in enumerate(table):
        if isinstance(cells, np.ndarray) and np.array_equal(cells, values):
            return name or str(position)
    table.append(("(response)", values))
    return "(response)"


def _index(data: object) -> Any:
    index = getattr(data, "index", None)
    return index if hasattr(index, "equals") else None


def _name(name: object) -> str:
    if not isinstance(name, (str, int, np.integer)):
        raise _native.Error(f"a column is given by its name, and not as a {type(name).__name__}")
    return str(name)


def _names(names: Any) -> list[str]:
    if names is None:
        return []
    is_list = isinstance(names, (list, tuple, range)) or type(names).__name__.endswith("Index")
    return list(map(_name, names if is_list else [names]))


def _numbers(numbers: object) -> list[float] | None:
    return None if numbers is None else np.asarray(numbers, dtype=np.float64).ravel().tolist()


def _table(data: Any) -> Columns | str:
    if isinstance(data, (str, os.PathLike)):
        return str(os.fspath(data))
    if _index(data) is not None or isinstance(data, Mapping) or hasattr(data, "columns"):
        import pandas as pd

        frame = pd.DataFrame(data.to_pandas() if hasattr(data, "to_pandas") else data)
        return [(str(name), _cells(column)) for name, column in frame.items()]
    array = np.ma.filled(np.ma.asarray(data, dtype=np.float64), np.nan)
    if array.ndim not in (1, 2) or array.size == 0:
        raise _native.Error(f"the data must have rows, and one or two axes, but is {array.shape}")
    return [(None, column) for column in array.reshape(len(array), -1).T]


def _cells(column: "pd.Series[Any]") -> NDArray[np.float64] | list[str]:
    if column.dtype.kind in "fiu":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    return list(map(str, column.astype(object).where(column.notna(), "").tolist()))
