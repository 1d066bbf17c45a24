"""What every adapter promises."""

import inspect
import pickle
import signal
import threading
import traceback
from typing import Any

import cloudpickle
import jax
import numpy as np
import optax
import pytest
import torch
from flatrate._adapters import from_optax, from_scipy, from_torch
from flatrate._adapters.inversion import Channel, invert
from flatrate._adapters.scipy import _SOLVERS
from flatrate._fingerprint import fingerprint
from runs import START, drain

METHODS = [
    from_optax(optax.adam, learning_rate=0.1),
    from_optax(optax.chain(optax.clip(0.1), optax.sgd(0.5))),
    from_optax(optax.lbfgs),
    from_torch(torch.optim.Adam),
    from_torch(torch.optim.LBFGS, line_search_fn="strong_wolfe"),
    *map(from_scipy, _SOLVERS),
]
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.__name__)


def helpers() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == "flatrate-adapter"]


@every_method
def test_travels_to_a_worker(method: Any, make_loss: Any) -> None:
    before = fingerprint(method)
    iterates, _ = drain(method(make_loss(), START), 5)
    copy = pickle.loads(cloudpickle.dumps(method))
    assert inspect.isgeneratorfunction(copy)
    assert (copy.__name__, inspect.signature(copy)) == (method.__name__, inspect.signature(method))
    assert fingerprint(copy) == fingerprint(method) == before
    np.testing.assert_array_equal(drain(copy(make_loss(), START), 5)[0], iterates)


def test_fingerprints_differ() -> None:
    others = [from_optax(optax.adam, learning_rate=0.2), from_scipy("CG", c2=0.3)]
    assert len(set(map(fingerprint, METHODS + others))) == len(METHODS + others)


@every_method
def test_yields_float64_vectors_of_its_own(method: Any, make_loss: Any) -> None:
    run = method(make_loss(), START)
    for expected in drain(method(make_loss(), START), 4)[0]:
        theta = next(run)
        assert type(theta) is np.ndarray and theta.dtype == np.float64
        np.testing.assert_array_equal(theta, expected)
        theta[:] = np.nan
        assert jax.numpy.ones(1).dtype == np.float32 and torch.ones(1).dtype == torch.float32
    run.close()


@every_method
def test_closing_leaves_nothing_behind(method: Any, make_loss: Any, capfd: Any) -> None:
    for steps in range(4):
        loss = make_loss()
        run = method(loss, START)
        for _ in range(steps):
            next(run)
        calls = loss.calls.copy()
        run.close()
        assert loss.calls == calls and not helpers()
    assert capfd.readouterr().err == ""


@every_method
@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("after", [0, 1, 4])
def test_an_error_in_the_loss_reaches_the_caller(
    method: Any, error: type[BaseException], after: int, make_loss: Any, capfd: Any
) -> None:
    loss = make_loss()

    class Failing:
        def __getattr__(self, name: str) -> Any:
            if loss.calls.total() >= after:
                raise error("from the loss")
            return getattr(loss, name)

    with pytest.raises(error, match="from the loss") as caught:
        drain(method(Failing(), START))
    assert traceback.extract_tb(caught.tb)[-1].name == "__getattr__"
    assert not helpers() and capfd.readouterr().err == ""


@every_method
@pytest.mark.filterwarnings("ignore")
def test_a_loss_that_overflows_is_not_convergence(method: Any, make_loss: Any) -> None:
    assert drain(method(make_loss(), START * 1e200), 30)[1] is not None


@every_method
def test_refuses_a_typo(method: Any, make_loss: Any) -> None:
    with pytest.raises(TypeError):
        inspect.signature(method).bind(None, None, lerning_rate=1)
    with pytest.raises(TypeError, match="no setting `lerning_rate`"):
        next(method(make_loss(), START, lerning_rate=1))


def test_signatures_hold_what_a_file_can_set() -> None:
    def defaults(method: Any) -> dict[str, Any]:
        return {key: each.default for key, each in inspect.signature(method).parameters.items()}

    adam = defaults(from_optax(optax.adam, b1=0.8))
    assert (adam["learning_rate"], adam["b1"], adam["b2"]) == (inspect.Parameter.empty, 0.8, 0.999)
    assert "linesearch" not in defaults(from_optax(optax.lbfgs))
    assert "learning_rate" not in defaults(from_optax(optax.sgd, learning_rate=lambda step: 1.0))
    assert defaults(from_torch(torch.optim.Adam))["betas"] == [0.9, 0.999]
    assert type(defaults(from_torch(torch.optim.Adam))["weight_decay"]) is float
    lbfgs = defaults(from_torch(torch.optim.LBFGS))
    assert (type(lbfgs["lr"]), type(lbfgs["history_size"])) == (float, int)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: from_scipy("BGFS"), "Its methods: BFGS"),
        (lambda: from_scipy("BFGS", tol=1), "Its settings: gtol"),
        (lambda: from_torch(torch.optim.LBFGS, max_iter=5), "no setting `max_iter`"),
        (lambda: from_torch(torch.optim.SGD([torch.ones(1)])), "optimizer's class"),
        (lambda: from_optax("adam"), "such as optax.adam"),
        (lambda: from_optax(optax.sgd(0.1), momentum=0.5), "no setting `momentum`"),
    ],
)
def test_refuses_bad_arguments(make: Any, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_an_error_in_the_library_keeps_its_traceback(make_loss: Any) -> None:
    with pytest.raises(ValueError, match="maxls") as caught:
        next(from_scipy("L-BFGS-B")(make_loss(), START, maxls=0))
    assert traceback.extract_tb(caught.tb)[-1].name == "_minimize_lbfgsb"


def test_ctrl_c_gets_past_a_library_that_hangs() -> None:
    release = threading.Event()

    def hang(channel: Channel) -> None:
        channel.emit(START)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        release.wait()

    # A shell starts its background jobs with Ctrl-C ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            drain(invert(hang))
    finally:
        signal.signal(signal.SIGINT, previous)
        release.set()
        for helper in helpers():
            helper.join()
