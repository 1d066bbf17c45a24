"""flatrate with methods that are written in Python. It runs alone, since it needs both cores.

python methods.py FUNCTION EXPERIMENT
"""

import hashlib
import itertools
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flatrate
import tomllib

THREAD_ROUNDS = 3


def gd(loss: flatrate.Loss, theta: Any, eta: float = 0.01) -> Iterator[Any]:
    while True:
        theta = theta - eta * loss.grad(theta)
        yield theta


def egd(loss: flatrate.Loss, theta: Any, eta: float = 0.001, beta: float = 0.9) -> Iterator[Any]:
    for t in itertools.count():
        theta = theta - eta / beta**t * loss.grad(theta)
        yield theta


def idle(loss: flatrate.Loss, theta: Any) -> Iterator[Any]:
    """A gradient and a yield at each step, and no arithmetic."""
    for point in itertools.cycle([theta / 2, theta / 3]):
        loss.grad(point)
        yield point


def in_python(text: str) -> dict[str, Any]:
    experiment = tomllib.loads(text)
    for table in experiment["optimizer"]:
        table["name"] = {"gd": gd, "egd": egd}[table["name"]]
    return experiment


def timed(experiment: dict[str, Any], threads: int) -> tuple[float, flatrate.Study]:
    began = time.perf_counter()
    study = flatrate.run(experiment, threads=threads)
    return time.perf_counter() - began, study


def sweep(text: str) -> float:
    seconds, study = timed(in_python(text), threads=1)
    if not study.trials.equals(flatrate.run(tomllib.loads(text)).trials):
        raise SystemExit("the methods in Python do not give the records of the built-in ones")
    return seconds


def step(text: str) -> float:
    experiment = tomllib.loads(text) | {"optimizer": [{"name": idle, "steps": 50_000}]}
    seconds, study = timed(experiment, threads=1)
    return seconds / float(study.trials["steps"].sum())


def threads(text: str) -> list[float]:
    """The least time on one thread, and on two."""
    least, digests = [float("inf")] * 2, set()
    for _, count in itertools.product(range(THREAD_ROUNDS), (1, 2)):
        seconds, study = timed(in_python(text), count)
        least[count - 1] = min(least[count - 1], seconds)
        digests.add(hashlib.sha256(study.trials.to_csv().encode()).digest())
    if len(digests) > 1:
        raise SystemExit("one thread and two give different records")
    return least


def notebook(text: str) -> Any:
    """`threads`, with this file's text as a notebook's cell."""
    import nbclient
    from nbformat import v4

    source = Path(__file__).read_text(encoding="utf-8").rpartition("if __name__")[0]
    book = v4.new_notebook(
        cells=[v4.new_code_cell(cell) for cell in (source, f"threads({text!r})")]
    )
    nbclient.NotebookClient(book).execute()
    return json.loads(book.cells[-1].outputs[-1]["data"]["text/plain"])


if __name__ == "__main__":
    functions = {function.__name__: function for function in (sweep, step, threads, notebook)}
    print(json.dumps(functions[sys.argv[1]](sys.argv[2])))
