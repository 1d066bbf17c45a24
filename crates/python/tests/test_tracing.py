"""NumPy code as a graph: its derivatives against JAX's, its draws, and its refusals."""

import math
import random
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import flatrate
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.special
import scipy.stats
from flatrate._blocks import Blocks
from flatrate._instance import Instance
from flatrate._tracing import trace
from flatrate._whole_arrays import in_64_bits
from numpy.random import randn

JAX = SimpleNamespace(
    **{name: getattr(jax.nn, name) for name in ("sigmoid", "softplus", "relu", "logsumexp")},
    softmax=lambda x, axis=None: jax.nn.softmax(x, axis),
    erf=jax.scipy.special.erf,
)


def each(formula: str, names: str) -> list[str]:
    return [formula.format(name) for name in names.split()]


# Of a 2 × 3 matrix `w` of parameters and a row `x` of 3 numbers, where `f` is flatrate or JAX.
FORMULAS = [
    *each("np.{}(w @ x)", "exp expm1 tanh sinh cosh sin cos tan abs square"),
    *each("np.{}(1 + (w * x) ** 2)", "log log1p log2 log10 sqrt reciprocal"),
    *each("f.{}(w @ x)", "sigmoid softplus relu erf logsumexp softmax"),
    *each("np.{}(w, x)", "minimum maximum logaddexp hypot dot inner outer"),
    *each("np.{}(w * x, axis=0)", "sum mean prod max min var std cumsum"),
    *each("np.{}([w[0], x, w[1] * x])", "stack concatenate vstack hstack"),
    *(f"np.linalg.norm((w - x)[0], {order})" for order in (None, 1, 3, "np.inf")),
    "np.linalg.norm(w - x, axis=1, keepdims=True) * np.linalg.norm(w)",
    "-w / (2 + x**2) - 3 / (1 + w**4) + 2**w + np.abs(w) ** 1.5 + np.power(1 + x * x, w) + w**-2",
    "f.softmax(w * x, axis=0) + f.logsumexp(w * x, axis=1, keepdims=True)",
    "np.logaddexp(0, w @ x) + np.maximum(0, w @ x) ** 2 + np.sign(w @ x) * w[:, 0]",
    "np.clip(w * x, -0.3, 0.4) * np.where((w > x) | ~(x <= 0.5) & (w != 2), w**2, np.sin(w))",
    "((w > 0) + (x > 0)) * w * np.any(w > x) + np.cumsum(x > 0) * w + np.all(x >= -1) * w**2",
    "(w.T @ w @ x)[::-1] * (x @ w.T @ w) * w.reshape(3, 2)[:, 1] * w[..., None][1, :, 0]",
    "np.einsum('ij,j,ik->k', w, x, w) + np.tril(w).sum(0) * np.diag(w.T @ w) + np.trace(w)",
    "np.tanh(np.array([w[0] @ x, w[1, 2]])) * np.exp(np.array([w[0], x]))[:, 0]",
    "sum(a * b for a, b in zip(w[0], x)) * np.append(w[1], np.mean(np.array([w[0, 0], 1.0])))",
]


def graph_of(truth: Any, row: Any, loss: Any, **more: Any) -> Any:
    return trace(SimpleNamespace(row=row, loss=loss, **more), Blocks(truth)).graph


def test_every_operation_has_the_derivatives_of_jax() -> None:
    rng = np.random.default_rng(1)
    theta, rows = rng.normal(size=6), rng.normal(size=(5, 3))

    def loss(formula: str, numpy: Any, special: Any) -> Callable[[Any, Any], Any]:
        function = eval(f"lambda w, x: {formula}", {"np": numpy, "f": special})
        return lambda w, x: (y := function(w, x).ravel()) @ np.cos(np.arange(y.size))

    def by_jax(theta: Any, rows: Any) -> Any:
        losses = (jax.vmap(loss(formula, jnp, JAX), (None, 0)) for formula in FORMULAS)
        return jnp.stack([function(theta.reshape(2, 3), rows).mean() for function in losses])

    def three(*given: Any) -> Any:
        return by_jax(*given), jax.jacfwd(by_jax)(*given), jax.jacfwd(jax.jacfwd(by_jax))(*given)

    with in_64_bits():
        quickly = {"xla_backend_optimization_level": 0}
        expected = jax.jit(three).lower(theta, rows).compile(quickly)(theta, rows)
    for formula, *wanted in zip(FORMULAS, *map(np.asarray, expected), strict=True):
        ours = loss(formula, np, flatrate)
        graph = graph_of(np.zeros((2, 3)), lambda _, draw: draw.normal(3), ours)
        for found, right in zip(graph.derivatives(rows, theta), wanted, strict=True):
            np.testing.assert_allclose(found, right, 1e-10, 1e-10, err_msg=formula)
        plain = np.mean([ours(theta.reshape(2, 3), row) for row in rows])
        assert plain == pytest.approx(wanted[0], abs=1e-10), formula


def derivatives(loss: Any, rows: Any, theta: Any) -> Any:
    graph = graph_of(np.zeros(len(theta)), lambda _, draw: draw.normal(len(rows[0])), loss)
    return graph.derivatives(rows, theta)


@pytest.mark.parametrize(
    ("formula", "slope"),
    [
        ("np.maximum(z, 0) - z + np.log1p(np.exp(-abs(z)))", -0.5),
        ("-np.minimum(z, 0) + np.log1p(np.exp(-abs(z)))", -0.5),
        ("np.maximum(z, 3 * z)", 2),
        ("np.minimum(z, 3 * z)", 2),
        ("flatrate.relu(z) - flatrate.relu(-z)", 1),
        ("np.maximum(w[0], 0) * x[0]", 0.5),
        ("abs(z)", 0),
    ],
)
def test_the_slope_at_a_kink_is_the_mean_of_both_sides(formula: str, slope: float) -> None:
    loss = eval(f"lambda w, x: (z := w @ x) * 0 + {formula}")
    assert derivatives(loss, [[1.0], [3.0]], [0.0])[1] == pytest.approx([2 * slope])


@pytest.mark.parametrize(
    ("loss", "flat_row"),
    [
        (lambda w, x: (x[1] - 5 / (1 + (x[0] / w[0]) ** w[1])) ** 2, [0, 1]),
        (lambda w, x: np.exp(-(np.linalg.norm(w * x) ** 2)), [0, 0]),
        (lambda w, x: np.sqrt(w @ x), [0, 0]),
        (lambda w, x: np.exp(-np.exp(w @ x)), [900, 1]),
        (lambda w, x: flatrate.sigmoid(w @ x) ** x[1], [-900, 0]),
        (lambda w, x: 1 / (1 + np.exp(-w @ x)), [-900, 0]),
    ],
)
def test_a_row_whose_loss_is_flat_adds_nothing_to_derivatives(loss: Any, flat_row: Any) -> None:
    alone, both = (derivatives(loss, [[0.5, 1], *more], [2, 0.7]) for more in ([], [flat_row]))
    for order in (1, 2):
        np.testing.assert_allclose(both[order], np.array(alone[order]) / 2, 1e-12, equal_nan=False)


def test_a_slope_that_is_infinite_stays_so() -> None:
    assert derivatives(lambda w, x: np.sqrt(w @ x), [[1.0]], [0.0])[1] == [math.inf]


@pytest.mark.parametrize(
    "formula",
    [
        *each("np.isscalar({}) + 1", "x@w x[0] x x[:1] x[0]>0"),
        *each("np.{}(x > 0, x > -1)", "dot matmul inner hypot"),
        "np.dot(x > 0, x)",
        "np.einsum('i,i', x > 0, x > -1)",
        "np.tensordot(x > 0, x > -1, 1)",
        "np.outer(x > 0, x > 0) @ np.outer(x > -1, x > 0)",
        "np.kron(x > 0, x > 0) + np.kron(x > 0, x > -1)",
        "np.square(x > 0) + np.square(x > -1)",
        "np.cumsum(x > 0)",
    ],
)
def test_scalars_and_booleans_are_numpys(formula: str) -> None:
    loss = eval(f"lambda w, x: np.sum({formula}) * w[0]")
    theta, row = np.ones(3), np.array([1, 2, -0.5])
    assert derivatives(loss, [row], theta)[0] == pytest.approx(loss(theta, row), rel=1e-3)


def test_python_and_rust_give_the_same_graph() -> None:
    def row(truth: Any, draw: Any) -> Any:
        x = draw.normal(3)
        return x, (truth["slopes"] @ x)[draw.choice([1, 3])] + draw.normal()

    def loss(theta: Any, x: Any, y: Any) -> Any:
        z = (y - theta["slopes"] @ x) / np.exp(theta["log_scale"])
        return theta["log_scale"] - flatrate.logsumexp(-(z**2) / 2)

    truth = {"slopes": np.zeros((2, 3)), "log_scale": 0.0}
    graph = graph_of(truth, row, loss, penalty=lambda theta, n: np.sum(theta["slopes"] ** 2) / n)
    # The graph crate's test of the same model, written in Rust, reads this file too.
    stored = Path(__file__).parents[2] / "graph/tests/graph/two_lines.sha256"
    assert graph.digest() == stored.read_text().strip()


def test_scipys_ufuncs_are_traced_too() -> None:
    def digest(f: Any, g: Any) -> str:
        loss = lambda w, x: f(w * x) * g(w + x)
        return graph_of(0.0, lambda _, draw: draw.normal(), loss).digest()

    ours = digest(flatrate.sigmoid, flatrate.erf)
    assert digest(scipy.special.expit, scipy.special.erf) == ours != digest(np.tanh, flatrate.erf)


@pytest.mark.parametrize(
    "index",
    [
        lambda means, k: means[k],
        lambda means, k: means.T[..., k],
        lambda means, k: np.array([means[0], means[1], means[2]])[k],
        lambda means, k: np.array([[1.0, 2], [3, 4], [5, 6]])[k],
        lambda means, k: list(means)[k],
        lambda means, k: np.choose(k, means),
    ],
)
def test_a_choice_indexes_any_array(index: Any) -> None:
    def row(means: Any, draw: Any) -> Any:
        k, sign = draw.choice([0.2, 0.3, 0.5]), [-1, 1][draw.choice([1, 3])]
        return k, index(means, k), sign, [0, 10][draw.choice([1, 1])] + draw.uniform()

    means = np.arange(1.0, 7).reshape(3, 2)
    graph = graph_of(means, row, lambda theta, k, x, *_: np.sum((theta[k] - x) ** 2))
    rows = np.array(graph.draw(means.ravel(), 20_000))
    k = rows[:, 0].astype(int)
    assert (rows[:, 1:3] == means[k]).all() and graph.derivatives(rows, means.ravel())[0] == 0
    cells = np.bincount(4 * k + 2 * (rows[:, 3] > 0) + (rows[:, 4] > 5))
    expected = 20_000 * np.kron(np.kron([0.2, 0.3, 0.5], [0.25, 0.75]), [0.5, 0.5])
    assert scipy.stats.chisquare(cells, expected).pvalue > 1e-3
    assert scipy.stats.kstest(rows[:, 4] % 10, "uniform").pvalue > 1e-3


SEEDED = np.random.default_rng(0)


def swallowing(w: Any, x: Any) -> Any:
    try:
        return math.exp(w @ x)
    except ValueError:
        return w @ x


def assigning(w: Any, x: Any) -> Any:
    plain = np.zeros(2)
    plain[0] = w @ x
    return plain.sum()


@pytest.mark.parametrize(
    ("loss", "below", "remedy"),
    [
        (lambda w, x: w @ x if x[0] > 0 else 0, 0, "np.where"),
        (lambda w, x: max(w @ x, 0), 0, "np.maximum"),
        (lambda w, x: math.exp(w @ x), 0, "np.exp"),
        (lambda w, x: float(w @ x), 0, "plain number"),
        (lambda w, x: int(w @ x), 0, "plain integer"),
        (lambda w, x: w @ x + np.random.normal(), 0, "draw.normal"),
        (lambda w, x: w @ x + randn(), 0, "draw.normal"),
        (lambda w, x: w @ x + random.random(), 0, "draw.normal"),
        (lambda w, x: w @ x + SEEDED.normal(), 0, "draw.normal"),
        (lambda w, x: w @ x + np.random.default_rng(1).normal(), 0, "draw.normal"),
        (lambda w, x: w @ x + scipy.stats.t(3).rvs(random_state=1), 0, "draw.normal"),
        (lambda w, x: np.arctan(w @ x), 0, "`arctan` cannot be traced"),
        (lambda w, x: jnp.exp(w @ x), 0, "NumPy's functions"),
        (lambda w, x: np.sort(w * x)[0], 0, "value_and_grad"),
        (lambda w, x: scipy.special.logsumexp(w * x), 0, "flatrate.logsumexp"),
        (lambda w, x: scipy.stats.norm.logpdf(w @ x), 0, "SciPy's `logpdf`"),
        (lambda w, x: np.sum(w[x > 0]), 0, "np.where"),
        (lambda w, x: np.exp(np.array([1.0, w @ x])).sum(), 0, "np.stack"),
        (lambda w, x: (w - x) ** 2, 0, "shape (2,); use np.sum"),
        (lambda w: w[0], 0, "one for each array"),
        (lambda w, x: np.sum([w[0] > 0, x[0] > 0]), 0, "np.stack"),
        (lambda w, x: np.diff(x > 0) * w[0], 0, "a[1:] != a[:-1]"),
        (lambda w, x: None, 0, "real numbers"),
        (lambda w, x: np.sum(np.ones((2000, 1)) * (w @ x * np.ones(2000))), 0, "too large"),
        (swallowing, 2, "np.exp"),
        (assigning, 2, "np.stack"),
    ],
)
def test_what_cannot_be_traced_names_its_line_and_a_remedy(
    loss: Any, below: int, remedy: str
) -> None:
    with pytest.raises(flatrate.Error) as raised:
        graph_of(np.zeros(2), lambda _, draw: draw.normal(2), loss)
    place = f"test_tracing.py, line {loss.__code__.co_firstlineno + below}: "
    assert place in str(raised.value) and remedy in str(raised.value)


def test_large_models_are_traced_and_larger_ones_refused() -> None:
    def graph(dim: int) -> Any:
        def loss(w: Any, x: Any) -> Any:
            return flatrate.sigmoid(w @ x) @ flatrate.relu(w @ x)

        return graph_of(np.zeros((9, dim)), lambda _, draw: draw.normal(dim), loss)

    assert len(graph(100).draw(np.zeros(900), 1)[0]) == 100
    with pytest.raises(flatrate.Error, match="at most 50000 parameters"):
        graph(6000)


def test_no_changing_number_is_frozen() -> None:
    class Stored:
        def truth(self, rng: Any) -> Any:
            self.shift = rng.normal()
            return 0.0

        def row(self, truth: Any, draw: Any) -> Any:
            return self.shift + draw.normal()

        def loss(self, theta: Any, x: Any) -> Any:
            return (theta - x) ** 2

    class Clock(Stored):
        def row(self, truth: Any, draw: Any) -> Any:
            return time.perf_counter() + draw.normal()

    class Unseeded(Stored):
        def truth(self, rng: Any) -> Any:
            return np.random.default_rng().normal()

    for model, cause in [(Stored, "freeze"), (Clock, "freeze"), (Unseeded, "from `rng`")]:
        with pytest.raises(flatrate.Error, match=cause):
            Instance(model)
