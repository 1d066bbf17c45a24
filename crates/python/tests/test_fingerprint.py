"""Edits to one script or notebook."""

# ruff: noqa: S102

import ast
import sys
from typing import Any

import pytest
from flatrate._fingerprint import FingerprintError, fingerprint

IMPORTS = "import collections, dataclasses, enum, functools, itertools, numpy as np\n"


def define(source: str) -> Any:
    namespace: dict[str, Any] = {"__name__": "mine"}
    exec(IMPORTS + source, namespace)
    return namespace["f"]


def digest(source: str) -> str:
    return fingerprint(define(source))


# Each `@@` is 2 before the edit and 3 after it.
EDITS = [
    "def f(x): return x * @@",
    "def f(x): return x * -@@.0",
    "def f(x): return x in {'a', 'b@@'}",
    "def f(x): return x.go(k@@=1)",
    "def f(x): return x.a@@()",
    "def f(x=@@): return x",
    "def f(*, x=[@@]): return x",
    "def f(x): return [lambda: y * @@ for y in x]",
    "def make(k): return lambda: k\nf = make(@@)",
    "def g(): return @@\ndef f(): return [g() for _ in 'a']",
    "def g(n): return @@ if n else f(n)\ndef f(n): return g(n - 1)",
    "K = @@\ndef f():\n class A:\n  k = K\n return A",
    "def g(): return @@\ndef f(): return 1\nf.helper = g",
    "def g(): return @@\ndef abs(x): return g()\ndef f(x): return abs(x)",
    "K = @@\n@functools.lru_cache\ndef g(): return K\ndef f(): return g()",
    "def wrap(g):\n @functools.wraps(g)\n def h(): return g() * @@\n return h\nf = wrap(np.sum)",
    "import contextlib\n@contextlib.contextmanager\ndef f(): yield @@",
    "@functools.singledispatch\ndef f(x): pass\n@f.register(int)\ndef _(x): return @@",
    "f = functools.partial(lambda k: k, k=@@)",
    "f = functools.partial(lambda k: k * @@, 1)",
    "f = np.vectorize(lambda x: x * @@)",
    "class A:\n def __call__(self): return @@\nf = A()",
    "class A:\n def m(self): return @@\nclass B(A):\n def m(self): super().m()\nf = B().m",
    "class A:\n @property\n def p(self): return @@\ndef f(): return A().p",
    "class A:\n @functools.cached_property\n def p(self): return @@\ndef f(): return A().p",
    "class A:\n @staticmethod\n def m(): return @@\ndef f(): return A.m()",
    "class A:\n @classmethod\n def m(c): return @@\nf = A.m",
    "class M(type):\n k = @@\nclass f(metaclass=M): pass",
    "class A: __slots__ = ('k',)\na = A(); a.k = @@\ndef f(): return a",
    "import abc\nclass f(abc.ABC):\n def m(self): return @@",
    "@dataclasses.dataclass\nclass f:\n k: list[int] | None = @@",
    "class E(enum.Enum):\n A = @@\ndef f(): return E.A",
    "P = collections.namedtuple('P', 'a'); K = P(@@)\ndef f(): return K",
    "K = [@@]; K.append(K)\ndef f(): return K",
    "class A: pass\na = A(); a.k = @@; a.peers = {a, A()}\ndef f(): return a",
    "K = @@\nfor _ in range(5000): K = [K]\ndef f(): return K",
    "import jax\nK = @@\n@jax.jit\ndef g(x): return x * K\ndef f(x): return g(x)",
    "import jax\nf = jax.jit(jax.vmap(jax.grad(lambda x: x * @@)))",
    "import jax\n@jax.custom_jvp\ndef f(x): return x\nf.defjvp(lambda p, t: (p[0], @@ * t[0]))",
    "import numba\nK = @@\n@numba.njit\ndef g(x): return x * K\ndef f(x): return g(x)",
    "import numba\nf = numba.njit(fastmath=@@ > 2)(lambda x: x)",
    "import numba\nf = numba.njit('f8(f8)' if @@ > 2 else 'f4(f4)')(lambda x: x)",
    "import numba\nf = numba.vectorize(lambda x: x * @@)",
    "import optax\nK = optax.chain(optax.clip(@@), optax.lbfgs())\ndef f(): return K",
    "import torch\ntorch.manual_seed(@@)\nf = torch.nn.Linear(2, 2)",
]
VALUES = [
    "{'a': [1, {'b': (@@,)}]}",
    "{'a', 'b', @@}",
    "[1, 1.0][@@ - 2]",
    "[0.0, -0.0][@@ - 2]",
    "[(1,), [1]][@@ - 2]",
    "[{1: 0, 2: 0}, {2: 0, 1: 0}][@@ - 2]",
    "[[[]] * 2, [[], []]][@@ - 2]",
    "[np.sin, np.cos][@@ - 2]",
    "[np.linalg, np.fft][@@ - 2]",
    "[@@].append",
    "collections.defaultdict(lambda: @@)",
    "collections.deque([@@])",
    "itertools.count(@@)",
    "np.float64(@@)",
    "np.r_[np.zeros(100_000), @@, np.zeros(100_000)][::2]",
    "np.zeros(6).reshape(@@, -1)",
    "np.zeros((0, @@))",
    "np.zeros(1, ['i8', 'f8'][@@ - 2])",
    "np.array([lambda: @@])",
    "np.array([(1, @@)], 'i4,f4')",
    "np.array(@@, 'datetime64[D]')",
    "np.ma.masked_equal([1, 2, 3], @@)",
    "np.random.default_rng(@@)",
    "np.random.RandomState(@@)",
    "__import__('re').compile('@@')",
    "__import__('pandas').DataFrame({'a': [1.0, @@], 'b': ['x', 'y']})",
    "__import__('pandas').Series(['a', '@@'], dtype='category')",
    "__import__('jax').numpy.array([@@])",
    "__import__('jax').random.key(@@)",
    "__import__('torch').tensor([@@])",
]


@pytest.mark.parametrize("source", EDITS + [f"K = {value}\ndef f(): return K" for value in VALUES])
def test_changes_with_an_edit_and_only_then(source: str) -> None:
    before = define(source.replace("@@", "2"))
    assert fingerprint(before) == digest("\n\n" + source.replace("@@", "2"))
    assert fingerprint(before) != digest(source.replace("@@", "3"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(a, b): return a - b", "def f(b, a): return a - b"),
        ("def f(a): return a < 1", "def f(a): return a <= 1"),
        ("def f(a): return a", "def f(*a): return a"),
        ("def f(a):\n if a:\n  a()\n a()", "def f(a):\n if a:\n  a()\n  a()"),
        (
            "def f(a):\n try:\n  a.x\n  a.y\n except E: pass",
            "def f(a):\n a.x\n try:\n  a.y\n except E: pass",
        ),
    ],
)
def test_changes_with_the_order_of_code(before: str, after: str) -> None:
    assert digest(before) != digest(after)


def test_ignores_comments_docstrings_layout_and_unrelated_code() -> None:
    plain = """
class A:
    def m(self): return 1
def f(x):
    class B:
        k = 1
    for i in x:
        if i: x = np.add(i, x); y = x
    A().m(k=2)
"""
    dressed = '''
"""A script."""
UNRELATED = (line for line in "a generator")
def unrelated(): return eval("1")
class A:
    """A class."""
    def m(self) -> int:
        """A method."""
        return 1
def f(x: list):
    """A function."""
    class B:
        """An inner class."""
        k = 1
    # A comment.
    for i in x:
        if i:
            x = np.add(
                i,
                x,
            )
            y = x
    A().m(k=2)
'''
    assert digest(plain) == digest(dressed)


def test_a_notebook_agrees_with_a_script() -> None:
    source = "K = (1.5, 'a')\ndef g(x): return np.sum(x) + (1.5, 'a')[0]\ndef f(x): return g(K)"
    namespace: dict[str, Any] = {"__name__": "__main__"}
    for cell, statement in enumerate(ast.parse(IMPORTS + source).body):
        exec(compile(ast.Module([statement], []), f"<cell {cell}>", "exec"), namespace)
    assert fingerprint(namespace["f"]) == digest(source)
    namespace["K"] = (2.5, "a")
    assert fingerprint(namespace["f"]) != digest(source)


@pytest.mark.parametrize(
    "source",
    [
        "@functools.cache\ndef f(x): return x",
        "@functools.singledispatch\ndef f(x): return x",
        "import jax\n@jax.jit\ndef f(x): return jax.numpy.sin(x)",
        "import numba\n@numba.njit\ndef f(x): return x",
        "import logging, sys\nL, O = logging.getLogger('a'), sys.stdout\ndef f(x): L.debug(O)",
        "import copy\nclass A: pass\na = A()\ndef f(x): copy.copy(a)",
    ],
)
def test_a_call_that_only_fills_caches_changes_nothing(source: str) -> None:
    function = define(source)
    before = fingerprint(function)
    function(1.0)
    assert fingerprint(function) == before


@pytest.mark.parametrize(
    "source",
    [
        "K = 0\ndef f():\n global K\n K += 1",
        "K = []\ndef f(): K.append(1)",
        "K = np.random.default_rng(0)\ndef f(): K.normal()",
    ],
)
def test_a_call_that_changes_state_changes_the_digest(source: str) -> None:
    function = define(source)
    before = fingerprint(function)
    function()
    assert fingerprint(function) != before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def g(s): return eval(s)\ndef f(): g('1')", "f -> g -> eval .* dict"),
        ("def f(s): return globals()[s]", "globals"),
        ("class A: pass\ndef f(): return A.__subclasses__()[0]", "__subclasses__"),
        ("def f(s): return f.__globals__[s]", "globals"),
        ("import sys\ndef f(s): return sys.modules[s]", "sys.modules"),
        ("def f(s):\n import sys\n return sys.modules[s]", "sys.modules"),
        ("def f(s):\n from importlib import import_module", "import_module"),
        ("from importlib import import_module\ndef f(s): import_module(s)", "import_module"),
        ("RNG = np.random.default_rng()\ndef f(): RNG.normal()", "f -> RNG .*loss.rng"),
        ("RNG = np.random.RandomState()\ndef f(): RNG.normal()", "f -> RNG .*loss.rng"),
        ("import random\nRNG = random.Random()\ndef f(): RNG.random()", "f -> RNG .*loss.rng"),
        ("STEPS = (k for k in [1])\ndef f(): next(STEPS)", "f -> STEPS .*generator.*inside"),
    ],
)
def test_refuses_what_has_no_safe_digest(source: str, message: str) -> None:
    with pytest.raises(FingerprintError, match=message):
        digest(source)


def test_changes_with_the_version_of_python(monkeypatch: pytest.MonkeyPatch) -> None:
    function = define("def f(): pass")
    before = fingerprint(function)
    monkeypatch.setattr(sys, "version_info", (*sys.version_info[:2], 99, "final", 0))
    assert fingerprint(function) != before
