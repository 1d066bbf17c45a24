"""Frames and arrays, in and out."""

import json
from pathlib import Path
from typing import Any

import flatrate
import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from matplotlib.figure import Figure
from support import command, small


def test_a_study_has_the_tables_of_its_folder_and_keeps_its_labels(tmp_path: Path) -> None:
    labels = ["NA", "=1+1", '<b>, "x"', "007"]
    study = flatrate.run(small(*({"name": "gd", "label": label} for label in labels)), tmp_path)
    for name, frame in [("trials", study.trials), ("rates", study.rates)]:
        assert list(frame["optimizer"].unique()) == labels
        stored = pd.read_csv(tmp_path / f"{name}.csv", dtype=str)
        assert list(stored) == list(frame)
        for column in frame.select_dtypes("number"):
            np.testing.assert_array_equal(frame[column], list(map(float, stored[column])))
    assert flatrate.load(tmp_path).trials.equals(study.trials)
    assert "<b>" not in study._repr_html_()


def test_a_figure_goes_onto_the_axes_that_it_is_given() -> None:
    study = flatrate.run(small("gd", "egd"))
    axes = Figure().subplots()
    assert study.plot("error", axes) is axes and axes.get_yscale() == "log"
    medians = study.trials.query("optimizer == 'gd'").groupby("n")["error_selected"].median()
    np.testing.assert_allclose(axes.lines[0].get_ydata(), medians)


def test_rates_of_a_frame_are_those_of_its_file(tmp_path: Path) -> None:
    study = flatrate.run(
        small("normgd", "egd", n=[2**k for k in range(8, 15)], trials=50), tmp_path
    )
    found = flatrate.rates(study.trials, "n", "error_selected", expect=-0.25)
    printed = command(tmp_path, "rates trials.csv --x n --y error_selected --expect -0.25 --json")
    columns = ["group", "exponent", "low", "high", "verdict"]
    assert found[columns].equals(pd.DataFrame(json.loads(printed.stdout))[columns])


def test_rates_of_an_array_and_its_gaps() -> None:
    sizes = 4.0 ** np.arange(3, 9)
    errors = np.outer(sizes**-0.5, [0.9, 1, 1.1])
    assert flatrate.rates(errors, sizes=sizes, pool=True)["exponent"][0] == pytest.approx(-0.5)
    errors[2, 1] = np.nan
    with pytest.raises(flatrate.Error, match='missing="failed"'):
        flatrate.rates(errors, sizes=sizes, pool=True)


def test_a_fit_from_a_frame_or_arrays_is_least_squares() -> None:
    rng = np.random.default_rng(1)
    x = rng.normal(size=(200, 2))
    y = 3 + x @ [1, -2] + rng.normal(size=200)
    exact = np.linalg.lstsq(np.c_[np.ones(200), x], y, rcond=None)[0]
    frame = pd.DataFrame({"a": x[:, 0], "note": "text", "y": y, "b": x[:, 1]})
    named = flatrate.fit(frame, "glm", power=1, intercept=True)
    assert named.success and list(named.table.index) == ["(intercept)", "a", "b"]
    np.testing.assert_allclose(named.theta, exact, rtol=1e-10)
    bare = flatrate.fit(np.asfortranarray(x), "glm", response=y, power=1, intercept=True)
    np.testing.assert_array_equal(bare.standard_errors, named.standard_errors)
    with pytest.raises(flatrate.Error, match="different indexes"):
        flatrate.fit(frame[["a", "b"]], "glm", response=frame["y"].sort_values())
    frame.loc[4, "b"] = np.nan
    with pytest.raises(flatrate.Error, match=r"line 5, column 4 \(`b`\): missing"):
        flatrate.fit(frame, "glm")


def test_a_fit_runs_a_python_method() -> None:
    def newton(loss: Any, theta: Any, damping: float = 0.0) -> Any:
        yield theta - np.linalg.solve(loss.hessian(theta), loss.grad(theta)) / (1 + damping)

    data = {"x": [1.0, 2, 3, 5], "y": [2.0, 4, 7, 9]}
    found = flatrate.fit(data, "glm", power=1, optimizer=newton, start=[0], settings={"damping": 0})
    assert found.theta[0] == pytest.approx(76 / 39) and found.details["optimizer"] == "newton"


def test_auto_is_a_method_of_scipy() -> None:
    rosen, gradient, path = scipy.optimize.rosen, scipy.optimize.rosen_der, []
    found = scipy.optimize.minimize(
        rosen, [-1.2, 1], jac=gradient, method=flatrate.auto, callback=path.append
    )
    assert found.success and found.nit == len(path)
    np.testing.assert_allclose(found.x, 1, rtol=1e-9)

    def flat(x: Any, centre: float) -> tuple[float, Any]:
        return np.sum((x - centre) ** 2) ** 2, 4 * np.sum((x - centre) ** 2) * (x - centre)

    found = scipy.optimize.minimize(flat, [1, 2], args=(3,), jac=True, method=flatrate.auto)
    assert found.success and np.abs(found.x - 3).max() < 1e-4
    short = scipy.optimize.minimize(
        rosen, [-1.2, 1], jac=gradient, method=flatrate.auto, options={"maxiter": 2}
    )
    assert (short.success, short.nit) == (False, 2)
    with pytest.raises(flatrate.Error, match="no bounds"):
        scipy.optimize.minimize(
            rosen, [0, 0], jac=gradient, method=flatrate.auto, bounds=[(0, 1)] * 2
        )
    with pytest.raises(ZeroDivisionError):
        scipy.optimize.minimize(
            rosen, [0, 0], jac=gradient, method=flatrate.auto, callback=lambda x: 1 // 0
        )


def test_an_index_and_numbered_columns_mean_what_they_do_in_pandas() -> None:
    sizes = np.tile(4.0 ** np.arange(3, 9), 2)
    slopes = np.repeat([-0.5, -0.25], 6)
    frame = pd.DataFrame({"method": np.repeat(["a", "b"], 6), "n": sizes, "err": sizes**slopes})
    for found in [
        flatrate.rates(frame.set_index("method"), "n", "err"),
        flatrate.rates(frame.groupby(["method", "n"])["err"].median(), "n", "err"),
        flatrate.rates(frame.set_axis(range(3), axis=1), 1, 2, by=0),
        flatrate.rates(np.c_[slopes, sizes, sizes**slopes], 1, 2, by=0),
    ]:
        np.testing.assert_allclose(found["exponent"], [-0.5, -0.25])
    with pytest.raises(flatrate.Error, match="by its name"):
        flatrate.rates(frame, frame["n"], frame["err"])


def test_a_fit_keeps_the_response_and_categories_out_of_its_features() -> None:
    frame = pd.DataFrame({"x": [1.0, 2, 3, 5], "z": [2.0, 4, 7, 9]})
    for data, response in [(frame, frame["z"]), (frame.to_numpy(), 1)]:
        assert flatrate.fit(data, "glm", response=response, power=1).theta == pytest.approx(
            [76 / 39]
        )
    with pytest.raises(flatrate.Error, match="`x` is categorical"):
        flatrate.fit(frame.astype({"x": "category"}), "glm", response="z")
