"""Runs an experiment, and holds its results."""

import csv
import functools
import io
import os
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _native
from ._errors import naming_keywords
from ._library import Library
from ._model import Model

if TYPE_CHECKING:
    from collections.abc import Callable

    import pandas as pd
    from matplotlib.axes import Axes

_DEEPEST = 16
# Each figure of a study, and the panel in it.
_PANELS = {"error": (0, "1"), "iterations": (1, "1"), "passes": (1, "2")}


class Study:
    """The results of an experiment. Printed, or last in a notebook's cell, it shows its verdicts."""

    def __init__(self, results: _native.Results) -> None:
        self._results = results
        self.computed: int = results.computed
        """The runs that this call computed, because they were not stored."""
        self.notes: list[str] = results.notes
        """What happened to earlier records and reports in its folder."""

    @functools.cached_property
    def trials(self) -> "pd.DataFrame":
        """A row for each run, with the columns of trials.csv."""
        return _frame(self._results.trials_csv(), ["optimizer"])

    @functools.cached_property
    def rates(self) -> "pd.DataFrame":
        """A row for each exponent and claim, with the columns of rates.csv."""
        return _frame(self._results.rates_csv(), ["experiment", "optimizer", "source", "note"])

    def plot(
        self, quantity: Literal["error", "iterations", "passes"] = "error", ax: "Axes | None" = None
    ) -> "Axes":
        """Draws the error, or the steps or passes to the radius, by size, with matplotlib."""
        if quantity not in _PANELS:
            raise _native.Error(f"no figure of `{quantity}`; choose from {', '.join(_PANELS)}")
        restyle: dict[str, Any] = {"__name__": "restyle"}
        exec(_native.RESTYLE_SCRIPT, restyle)
        axes: Axes = ax or restyle["plt"].subplots(layout="constrained")[1]
        figure, panel = _PANELS[quantity]
        rows = csv.DictReader(io.StringIO(self._results.figure_csvs()[figure]))
        if curves := [row for row in rows if row["panel"] == panel]:
            restyle["draw_panel"](axes, [curves[0] | {"title": ""}, *curves[1:]])
            axes.legend(
                fontsize="x-small", title="exponent [95% interval]", title_fontsize="x-small"
            )
        return axes

    def __repr__(self) -> str:
        return self._results.summary()

    def _repr_html_(self) -> str:
        return self._results.html()


def run(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    *,
    seed: int | None = None,
    trials: int | None = None,
    shard: str | None = None,
    overwrite: bool = False,
) -> Study:
    """Runs an experiment: a file, a built-in name, or a dict with the keys of a file.

    With `out`, each run is stored in that folder as it finishes, only what is missing is computed,
    and the report is written there. The other arguments are those of `flatrate run`.
    """
    if shard is not None and out is None:
        raise _native.Error("a `shard` needs `out`, the folder in which the shards meet")
    library = Library()
    stated = _plain(experiment, library) if isinstance(experiment, Mapping) else experiment
    options: dict[str, object] = {"out": out, "threads": threads, "seed": seed, "trials": trials}
    options |= {"shard": shard, "overwrite": overwrite}
    with _progress_bar() as progress, naming_keywords():
        study = Study(_native.run(stated, options, library, progress))
    alone = [note for note in study.notes if note.startswith("Python methods")]
    for warning in library.side_effects() or alone:
        warnings.warn(warning, stacklevel=2)
    return study


def load(folder: str | os.PathLike[str]) -> Study:
    """Opens a folder of results, finished or not. It runs no code from there."""
    return Study(_native.load(folder))


def _plain(value: Any, library: Library, key: object = None, depth: int = 0) -> Any:
    """The same in dicts, lists, numbers and strings alone."""
    if depth > _DEEPEST:
        raise _native.Error(f"an experiment may be nested {_DEEPEST} deep at most")
    if key == "optimizer" and depth <= 2 and (callable(value) or isinstance(value, str)):
        value = {"name": value}
    if key == "model" and depth == 1:
        value = {"name": value} if callable(value) else value
        name = value.get("name") if isinstance(value, Mapping) else None
        if callable(name) or hasattr(name, "truth"):
            value = {**value, "name": library.refer(name, Model)}  # type: ignore[arg-type]
    if isinstance(value, Mapping):
        given = {name: item for name, item in value.items() if item is not None}
        return {name: _plain(item, library, name, depth + 1) for name, item in given.items()}
    if isinstance(value, (list, tuple, range)):
        return [_plain(item, library, key, depth + 1) for item in value]
    if callable(value) and key in ("name", "optimizer"):
        reference = library.refer(value)
        # A claim names its method by the label.
        return reference if key == "name" else reference.rpartition(":")[2]
    if key == "name" and isinstance(value, str) and ".py:" in value:
        return os.path.abspath(value)
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def _frame(text: str, labels: list[str]) -> "pd.DataFrame":
    import pandas as pd

    columns = text.partition("\n")[0].split(",")
    # From 3.1 on, pandas reads every digit unasked.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    exact: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
    frame: pd.DataFrame = pd.read_csv(
        io.StringIO(text),
        dtype=dict.fromkeys(labels, str),
        keep_default_na=False,
        na_values={column: ["", "NaN"] for column in columns if column not in labels},
        **exact,
    )
    for label in labels:
        # Without the mark that keeps a spreadsheet from running it.
        guarded = [name for name in frame[label].unique() if name[:2] in ("'=", "'+", "'-", "'@")]
        if guarded:
            frame[label] = frame[label].replace({name: name[1:] for name in guarded})
    return frame


@contextmanager
def _progress_bar() -> "Iterator[Callable[[float], None]]":
    """A bar in a notebook. On a terminal, Rust draws its own."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        yield lambda _: None
        return
    from IPython.display import display

    show: Any = display
    handle, began = show({"text/html": ""}, raw=True, display_id=True), time.monotonic()
    shown = -1

    def update(share: float) -> None:
        nonlocal shown
        if shown != (shown := int(100 * share)):
            left = (
                f", {(time.monotonic() - began) * (1 - share) / share:.0f} s left" if shown else ""
            )
            bar = f'<progress value="{shown}" max="100"></progress> {shown}%{left}'
            handle.update({"text/html": bar}, raw=True)

    try:
        yield update
    finally:
        handle.update({"text/html": ""}, raw=True)
