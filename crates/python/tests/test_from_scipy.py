import inspect
from typing import Any

import numpy as np
import pytest
from flatrate._adapters import from_scipy
from flatrate._adapters.scipy import _SOLVERS
from runs import START, drain
from scipy.optimize import minimize

NO_DERIVATIVES = ["Nelder-Mead", "Powell", "COBYLA", "COBYQA"]
# These give up at thresholds that no option moves.
GIVE_UP = ["Newton-CG", "trust-krylov"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", _SOLVERS)
def test_matches_scipy(name: str, make_loss: Any) -> None:
    method, ours, theirs = from_scipy(name), make_loss(), make_loss()
    iterates, _ = drain(method(ours, START))

    expected, answers = [], {}

    def value_and_grad(theta: Any) -> Any:
        # A failing line search asks for the same point again, which the adapter does not pay for.
        if theta.tobytes() not in answers:
            answers[theta.tobytes()] = theirs.value_and_grad(theta)
        return answers[theta.tobytes()]

    def note(theta: Any, *_: Any) -> None:
        expected.append(theta.copy())
        if theta.tobytes() in answers:
            for key in answers.keys() - {theta.tobytes()}:
                del answers[key]

    functions = {"fun": value_and_grad, "jac": True}
    if name in NO_DERIVATIVES:
        functions = {"fun": theirs.value}
    elif name in ("dogleg", "trust-exact"):
        functions["hess"] = theirs.hessian
    elif name.startswith(("trust", "Newton")):
        functions["hessp"] = theirs.hvp
    # The other options are left to SciPy, to check our copies of its defaults.
    solver, parameters = _SOLVERS[name], inspect.signature(method).parameters
    options = {key: parameters[key].default for key in (*solver.tolerances, *solver.caps)}
    with np.errstate(all="ignore"):
        result = minimize(
            x0=START.copy(),
            method=name,
            options=options,
            callback=note,
            **functions,
        )
    np.testing.assert_array_equal(iterates[: len(expected)], expected)
    np.testing.assert_array_equal(iterates[-1], result.x)
    assert len(iterates) <= len(expected) + 1
    assert ours.calls == theirs.calls


@pytest.mark.parametrize("name", [name for name in _SOLVERS if name not in (*GIVE_UP, "COBYQA")])
def test_defaults_reach_the_minimum_of_a_flat_loss(name: str, make_loss: Any) -> None:
    iterates, ending = drain(from_scipy(name)(make_loss(optimum=1e-3), START))
    assert ending is None
    np.testing.assert_allclose(iterates[-1], [1e-3, 0, 0], atol=1e-8)


@pytest.mark.parametrize("name", GIVE_UP)
def test_giving_up_far_from_the_minimum_is_stalling(name: str, make_loss: Any) -> None:
    iterates, ending = drain(from_scipy(name)(make_loss(optimum=1e-3), START))
    assert ending == "stalled" and np.linalg.norm(iterates[-1]) > 5e-3


def test_a_users_tolerance_counts_as_convergence(make_loss: Any) -> None:
    iterates, ending = drain(from_scipy("bfgs")(make_loss(optimum=1e-3), START, gtol=1e-5))
    assert ending is None and np.linalg.norm(iterates[-1]) > 5e-3


@pytest.mark.parametrize("name", _SOLVERS)
def test_a_users_cap_is_a_step_cap(name: str, make_loss: Any) -> None:
    cap = {"maxfun" if name == "TNC" else "maxiter": 6 if name == "COBYLA" else 2}
    assert drain(from_scipy(name)(make_loss(), START, **cap))[1] == "step-cap"


@pytest.mark.parametrize("name", _SOLVERS)
def test_a_start_at_the_minimum_has_converged(name: str, make_loss: Any) -> None:
    assert drain(from_scipy(name)(make_loss(power=2, optimum=1.0), np.eye(3)[0]))[1] is None


def test_a_second_cobyqa_does_not_wait_for_ever(make_loss: Any) -> None:
    first, second = (from_scipy("COBYQA")(make_loss(), START) for _ in range(2))
    next(first)
    with pytest.raises(RuntimeError, match="one run of COBYQA"):
        next(second)
    first.close()
