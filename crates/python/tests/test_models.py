"""Models written in Python, wherever a built-in one works."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import flatrate
import numpy as np
import pandas as pd
import pytest
from flatrate._library import Library
from support import command, my_egd, runs, script, succeed

NEURON = """
import numpy as np, flatrate

@flatrate.model
class Neuron:
    dim: int = 4
    signal: float = 0.0

    def truth(self, rng):
        return np.full(self.dim, self.signal / self.dim**0.5)

    def row(self, truth, draw):
        x = draw.normal(self.dim)
        return x, np.tanh(x @ truth) ** 2 + draw.normal()

    def loss(self, theta, x, y):
        return (y - np.tanh(x @ theta) ** 2) ** 2 / 2
"""
FILE = """
trials = 4
n = [200, 800]
model = { name = "mine.py:Neuron", dim = 2 }
protocol = { steps = 60, radius = "2 * (d/n)^(1/4)" }
optimizer = [{ name = "egd" }]
"""


@flatrate.model
class Line:
    dim: int = 2
    noise: float = 0.5
    homogeneity = (0, 0)

    def truth(self, rng: Any) -> Any:
        return {"slope": rng.normal(size=self.dim), "intercept": 1.0}

    def row(self, truth: Any, draw: Any) -> Any:
        x = draw.normal(self.dim)
        return x, x @ truth["slope"] + truth["intercept"] + self.noise * draw.normal()

    def loss(self, theta: Any, x: Any, y: Any) -> Any:
        return (y - x @ theta["slope"] - theta["intercept"]) ** 2 / 2


@flatrate.model
class Slope(Line):
    def error(self, theta: Any, truth: Any) -> Any:
        return np.linalg.norm(theta["slope"] - truth["slope"])

    def start(self, truth: Any, distance: float, rng: Any) -> Any:
        return {"intercept": rng.normal(), "slope": truth["slope"] + [3, 4]}


def study(model: Any, *methods: Any, **changes: Any) -> dict[str, Any]:
    experiment = {"n": [200, 800], "trials": 4, "model": model, "protocol": {"steps": 60}}
    return experiment | {"optimizer": list(methods or ["bfgs"])} | changes


def test_a_file_resumes_and_replays_until_its_model_is_edited(tmp_path: Path) -> None:
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text(f"# {folder}\n{NEURON}")
        (tmp_path / folder / "e.toml").write_text(FILE)
    assert flatrate.run(tmp_path / "a/e.toml", tmp_path / "out", shard="0/2").computed == 4
    assert "Computed 4 new" in succeed(tmp_path, "resume out")
    assert "differs" not in succeed(tmp_path, "replay out")
    elsewhere = flatrate.run(tmp_path / "b/e.toml").trials
    assert flatrate.load(tmp_path / "out").trials.equals(elsewhere)

    # Twice the loss: the same samples and starts, but other runs.
    (tmp_path / "a/mine.py").write_text(NEURON.replace("** 2 / 2", "** 2"))
    assert "the code of `Neuron`" in command(tmp_path, "replay out").stderr
    edited = flatrate.run(tmp_path / "a/e.toml", tmp_path / "out")
    assert edited.computed == 8 and not edited.trials.equals(elsewhere)
    assert edited.trials["error_start"].equals(elsewhere["error_start"])


def test_a_class_without_a_file_is_kept_with_its_results(tmp_path: Path) -> None:
    experiment = study("MODEL", "egd", protocol={"steps": 60, "radius": 0.5})
    text = repr(experiment).replace("'MODEL'", "Neuron")
    ran = script(tmp_path, f"{NEURON}\nflatrate.run({text}, 'out', shard='0/2')")
    assert ran.returncode == 0, ran.stderr
    (tmp_path / "script.py").unlink()
    shutil.move(tmp_path / "out", tmp_path / "moved")
    assert "Computed 4 new" in succeed(tmp_path, "resume moved")
    assert "differs" not in succeed(tmp_path, "replay moved")


def test_settings_are_swept_and_checked() -> None:
    swept = flatrate.run(study({"name": Line, "dim": [1, 3]}, my_egd, "egd", n="100 * d"))
    assert sorted(set(swept.trials["n"])) == [100, 300]
    assert runs(swept, "my_egd") == runs(swept, "egd")
    with pytest.raises(flatrate.Error, match="noise"):
        flatrate.run(study({"name": Line, "nois": 1}))
    with pytest.raises(flatrate.Error, match="a model is a class"):
        flatrate.run(study({"name": Line(dim=3)}))


def test_error_and_start_see_the_blocks() -> None:
    trials = flatrate.run(study({"name": Slope, "noise": 0})).trials
    assert np.allclose(trials["error_start"], 5) and (trials["error_last"] < 1e-6).all()


@pytest.mark.parametrize(("model", "needs_workers"), [(Line, False), (Slope, True)])
def test_threads_change_nothing(model: type, needs_workers: bool, monkeypatch: Any) -> None:
    experiment = study(model, "gd", trials=100, n=[2000, 8000])
    alone = flatrate.run(experiment, threads=1).trials
    assert flatrate.run(experiment, threads=3).trials.equals(alone)
    monkeypatch.setattr(Library, "launch", lambda _: (["/no/such/python"], ""))
    if needs_workers:
        with pytest.warns(UserWarning, match="one core only"):
            flatrate.run(experiment, threads=2)
    else:
        assert flatrate.run(experiment, threads=2).notes == []


@pytest.mark.parametrize(
    "hook", ["truth", "row", "loss", "penalty", "error", "start", "known_rate"]
)
def test_an_exception_in_a_hook_is_raised_as_itself(hook: str) -> None:
    def broken(*_: Any) -> None:
        raise KeyError(hook)

    with pytest.raises(KeyError, match=hook) as raised:
        flatrate.run(study(flatrate.model(type("Broken", (Line,), {hook: broken}))), threads=1)
    assert raised.traceback[-1].name == "broken"


def test_a_fit_is_least_squares_in_the_models_blocks(tmp_path: Path) -> None:
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(300, 2)), np.ones(300)])
    data = pd.DataFrame({"y": x @ [1, -2, 3] + rng.normal(size=300), "a": x[:, 0], "b": x[:, 1]})
    exact, [squares] = np.linalg.lstsq(x, data["y"], rcond=None)[:2]
    errors = np.sqrt(np.diag(np.linalg.inv(x.T @ x)) * squares / 297)
    found = flatrate.fit(data, Line, start={"slope": [0, 0], "intercept": 0})
    assert np.allclose(found.theta["slope"], exact[:2]) and np.ndim(found.theta["intercept"]) == 0
    assert np.allclose(found.standard_errors["slope"], errors[:2], rtol=0.01)
    assert list(found.table.index) == ["slope[0]", "slope[1]", "intercept"]
    with pytest.raises(flatrate.Error, match="takes 3 column"):
        flatrate.fit(data, Line, dim=3)

    (tmp_path / "mine.py").write_text(NEURON)
    data["y"] = np.tanh(x[:, :2] @ [1, -0.5]) ** 2
    data.to_csv(tmp_path / "data.csv", index=False)
    ran = command(tmp_path, "fit data.csv --model mine.py:Neuron --model-set dim=2 --json")
    assert np.allclose(np.abs(json.loads(ran.stdout)["theta"]), [1, 0.5]), ran.stderr


def test_the_page_takes_a_model_to_a_verdict(tmp_path: Path) -> None:
    page = (Path(__file__).parents[3] / "docs/python-models.md").read_text(encoding="utf-8")
    ran = script(tmp_path, "\n".join(re.findall(r"```python\n(.*?)\n```", page, re.DOTALL)))
    assert ran.returncode == 0 and not ran.stderr, ran.stderr
    assert "1 claim: confirmed" in ran.stdout


@pytest.mark.parametrize("criterion", [None, "least_squares", "likelihood"])
@pytest.mark.parametrize("ridge", [0, 0.1])
def test_a_penalised_fit_has_no_standard_errors(criterion: str | None, ridge: float) -> None:
    def penalty(self: Any, theta: Any) -> Any:
        return ridge * np.sum(theta["slope"] ** 2) / 2

    model = flatrate.model(type("Ridge", (Line,), {"penalty": penalty, "criterion": criterion}))
    rng = np.random.default_rng(0)
    x = rng.normal(size=100)
    y = 3 * x + rng.normal(size=100)
    found = flatrate.fit({"x": x, "y": y}, model, dim=1)
    assert found.theta["slope"] == pytest.approx(np.cov(x, y, ddof=0)[0, 1] / (x.var() + ridge))
    assert (found.standard_errors is None) == (ridge > 0)
    assert any("penalty" in note for note in found.details["notes"]) == (ridge > 0)


def test_separable_rows_have_no_logistic_fit() -> None:
    @flatrate.model
    class Logistic:
        criterion = "likelihood"

        def truth(self, rng: Any) -> Any:
            return np.ones(1)

        def row(self, truth: Any, draw: Any) -> Any:
            x = draw.normal(1)
            return x, draw.uniform() < flatrate.sigmoid(x @ truth)

        def loss(self, theta: Any, x: Any, y: Any) -> Any:
            return np.logaddexp(0, x @ theta) - y * (x @ theta)

    x = np.random.default_rng(0).normal(size=200)
    with pytest.warns(UserWarning, match="diverged"):
        assert not flatrate.fit({"x": x, "y": 1.0 * (x > 0)}, Logistic).success
    assert flatrate.fit({"x": x, "y": 1.0 * (x > 0.3)}, Logistic).success
