"""A generator as a method."""

import traceback
from typing import Any

import flatrate
import numpy as np
import pytest
from support import Steps, my_egd, runs, small


def test_methods_in_python_give_the_records_of_the_built_in_ones() -> None:
    def my_normgd(loss: Any, theta: Any, eta: float = 0.5) -> Steps:
        while (top := loss.top_eigenvalue(theta)) > 0:
            theta = theta - eta / top * loss.grad(theta)
            yield theta
        return "negative-curvature"

    def my_em(loss: Any, theta: Any) -> Steps:
        while True:
            yield (theta := loss.em_step(theta))

    for model, mine, name in [
        ("glm", my_egd, "egd"),
        ("glm", my_normgd, "normgd"),
        ("gmm", my_em, "em"),
    ]:
        study = flatrate.run(small(mine, name, model=model, protocol={"steps": 200}))
        assert runs(study, mine.__name__) == runs(study, name)


def test_every_evaluation_is_counted_and_they_agree() -> None:
    def probe(loss: Any, theta: Any) -> Steps:
        value, gradient = loss.value_and_grad(list(theta))
        assert value == pytest.approx(loss.value(theta))
        np.testing.assert_allclose(gradient, loss.grad(theta))
        hessian = loss.hessian(theta)
        np.testing.assert_allclose(hessian @ gradient, loss.hvp(theta, gradient))
        assert loss.top_eigenvalue(theta) == pytest.approx(np.linalg.eigvalsh(hessian)[-1])
        assert loss.n in (180, 720) and loss.constant > 0
        yield theta

    trials = flatrate.run(small(probe)).trials
    assert set(zip(trials.passes, trials.steps, trials.status, strict=True)) == {
        (7, 1, "converged")
    }


def test_grids_tuning_and_claims() -> None:
    experiment = small(
        {"name": my_egd, "eta": "1e-3 * d / 2", "beta": np.array([0.8, 0.9999])},
        n=[2**k for k in range(10, 19, 2)],
        trials=300,
        protocol={},
        tuning={"trials": 3},
        claim=[{"optimizer": my_egd, "error": -1, "iterations": {"at_most": "log"}}],
    )
    study = flatrate.run(experiment)
    assert "Tuning chose my_egd beta=0.8" in repr(study)
    assert list(study.rates["verdict"]) == ["refuted", "confirmed"]


def test_settings_keep_their_types() -> None:
    def typed(
        loss: Any, theta: Any, given: Any, count: Any = 3, rate: Any = 1.0, half: Any = 0,
        on: Any = False, word: Any = "a", pair: Any = (1, 2), **rest: Any,
    ) -> Steps:  # fmt: skip
        found = given, count, rate, half, on, word, pair, rest
        assert repr(found) == "(4, 5, 2.0, 0.5, True, 'n', (3.0, 4.0), {'more': 'text'})"
        yield theta

    settings = {"given": "2 * d", "count": 5, "rate": 2, "half": 0.5, "on": True, "word": "n"}
    assert (
        flatrate.run(small({"name": typed, "pair": [3, 4], "more": "text"} | settings)).computed
        == 8
    )
    with pytest.raises(flatrate.Error, match="needs the setting `given`"):
        flatrate.run(small(typed))
    with pytest.raises(flatrate.Error, match=r"\['optimizer'\]\[0\]\['etta'\].*did you mean `eta`"):
        flatrate.run(small({"name": my_egd, "etta": 1}))


def test_the_methods_of_a_trial_share_random_numbers_and_cannot_spoil_the_start() -> None:
    def vandal(loss: Any, theta: Any) -> Steps:
        theta *= 0
        loss.grad(theta)[:] = 1
        theta += loss.rng.normal(size=2)
        yield theta
        theta[:] = 9

    def jump(loss: Any, theta: Any) -> Steps:
        loss.grad(theta)
        yield loss.rng.normal(size=2)

    study = flatrate.run(small(vandal, jump, "egd"))
    assert runs(study, "vandal") == runs(study, "jump")
    assert study.trials.query("optimizer == 'jump'")["error_last"].nunique() == 8
    assert runs(study, "egd") == runs(flatrate.run(small("egd")), "egd")
    offered = {name for name in dir(flatrate.Loss) if not name.startswith("_")}
    evaluations = {"value", "grad", "value_and_grad", "hessian", "hvp", "top_eigenvalue", "em_step"}
    assert offered == evaluations | {"n", "rng", "constant"}


def test_a_thread_keeps_its_state_for_the_whole_run() -> None:
    def quiet(loss: Any, theta: Any) -> Steps:
        with np.errstate(over="raise"):
            yield theta / 2
            assert np.geterr()["over"] == "raise"

    assert set(flatrate.run(small(quiet)).trials["status"]) == {"converged"}


def test_a_returned_point_is_the_last_iterate() -> None:
    def to_zero(loss: Any, theta: Any) -> Steps:
        yield theta / 2
        return 0 * theta

    trials = flatrate.run(small(to_zero)).trials
    assert set(zip(trials.error_last, trials.status, strict=True)) == {(0, "converged")}


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (lambda theta: theta[:, None], r"shape \(2,\), but has shape \(2, 1\)"),
        (lambda theta: theta[:1], r"has shape \(1,\)"),
        (lambda theta: 1.0, r"has shape \(\)"),
        (lambda theta: None, "is None"),
        (lambda theta: theta * 1j, "real numbers"),
        (lambda theta: (theta, 1.0), "real numbers"),
    ],
)
def test_a_wrong_shape_is_an_error(wrong: Any, cause: str) -> None:
    def yields(loss: Any, theta: Any) -> Steps:
        yield wrong(theta)

    def asks(loss: Any, theta: Any) -> Steps:
        yield loss.grad(wrong(theta))

    for method in (yields, asks):
        with pytest.raises(flatrate.Error, match=cause):
            flatrate.run(small(method))


def test_what_is_no_method_is_refused() -> None:
    def returns(loss: Any, theta: Any) -> Any:
        return theta

    def never_yields(loss: Any, theta: Any) -> Steps:
        while loss.value(theta) < np.inf:
            pass
        yield theta

    def counts(loss: Any, theta: Any, steps: int = 5) -> Steps:
        yield theta

    def uses_em(loss: Any, theta: Any) -> Steps:
        yield loss.em_step(theta)

    for wrong, cause in [
        (returns, "must `yield`"),
        (never_yields, "without a `yield`"),
        (counts, "setting `steps`"),
        (lambda theta: theta, "first two arguments"),
        (uses_em, "no EM step"),
    ]:
        with pytest.raises(flatrate.Error, match=cause):
            flatrate.run(small(wrong), threads=1)
    study = flatrate.run(small(flatrate.method(needs_em=True)(uses_em), "gd"))
    assert set(study.trials["optimizer"]) == {"gd"}


def test_an_exception_keeps_its_traceback_and_the_finished_runs(tmp_path: Any) -> None:
    def fragile(loss: Any, theta: Any) -> Steps:
        yield theta / (1 // int(loss.n > 500))

    with pytest.raises(ZeroDivisionError) as raised:
        flatrate.run(small("egd", fragile), out=tmp_path, threads=1)
    shown = "".join(traceback.format_exception(raised.value))
    assert "1 // int(loss.n > 500)" in shown
    assert "the run of `fragile` failed at n = 200, trial 0" in shown
    kept = flatrate.load(tmp_path).trials
    assert sorted(zip(kept.optimizer, kept.n, strict=True)) == [
        ("egd", 200),
        ("egd", 800),
        ("fragile", 800),
    ]


def test_no_run_sees_what_another_did_to_a_default() -> None:
    def heavy(loss: Any, theta: Any, velocity: Any = np.zeros(2), seen: Any = {}) -> Steps:  # noqa: B006, B008
        assert not velocity.any() and not seen
        velocity += 1
        seen["before"] = True
        yield theta

    assert flatrate.run(small(heavy)).computed == 8


def test_a_global_generator_is_refused() -> None:
    def noisy(loss: Any, theta: Any) -> Steps:
        yield theta + np.random.randn(2)

    with pytest.raises(flatrate.Error, match="draw from `loss.rng`"):
        flatrate.run(small(noisy))
