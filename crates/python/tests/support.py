"""Small experiments and methods that several tests share."""

import itertools
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flatrate

Steps = Iterator[Any]

MINE = """
import itertools, flatrate

def size(eta, t):
    return eta / 0.9**t

@flatrate.method
def mine(loss, theta, eta=0.001):
    for t in itertools.count():
        theta = theta - size(eta, t) * loss.grad(theta)
        yield theta
"""
FILE = """
trials = 4
n = [200, 800]
model = { name = "glm", dim = 2 }
protocol = { steps = 60 }
optimizer = [{ name = "mine.py:mine" }, { name = "egd" }]
"""


def small(*optimizers: Any, model: str = "glm", **changes: Any) -> dict[str, Any]:
    experiment = {"n": [200, 800], "trials": 4, "model": {"name": model, "dim": 2}}
    return experiment | {"protocol": {"steps": 60}, "optimizer": list(optimizers)} | changes


def runs(study: flatrate.Study, label: str) -> list[list[Any]]:
    chosen = study.trials[study.trials["optimizer"] == label]
    assert len(chosen) > 0
    return chosen.drop(columns=["optimizer", "separation"]).to_numpy().tolist()


def command(folder: Path, line: str) -> subprocess.CompletedProcess[str]:
    """Runs the `flatrate` that pip installed."""
    program = Path(sys.executable).with_name("flatrate")
    return subprocess.run(
        [program, *line.split()], cwd=folder, capture_output=True, text=True, check=False
    )


def succeed(folder: Path, line: str) -> str:
    ran = command(folder, line)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout + ran.stderr


def script(folder: Path, text: str) -> subprocess.CompletedProcess[str]:
    (folder / "script.py").write_text(text)
    return subprocess.run(
        [sys.executable, "script.py"], cwd=folder, capture_output=True, text=True, check=False
    )


@flatrate.method
def my_egd(loss: flatrate.Loss, theta: Any, eta: float = 0.001, beta: float = 0.9) -> Steps:
    for t in itertools.count():
        theta = theta - eta / beta**t * loss.grad(theta)
        yield theta
