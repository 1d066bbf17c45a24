"""Edits to files and installed libraries, each seen from a new process."""

import os
import subprocess
import sys
from pathlib import Path

import flatrate
import pytest

PRINT = "\nfrom flatrate._fingerprint import fingerprint\nprint(fingerprint(f))\n"


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def python(folder: Path, *arguments: str, seed: int = 0) -> str:
    path = [Path(flatrate.__file__).parents[1], folder, folder / "site-packages"]
    variables = {"PYTHONHASHSEED": str(seed), "PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [sys.executable, "-B", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


SCRIPT = """
import dataclasses, enum, functools, logging, typing, numpy as np
log = logging.getLogger(__name__)
class Kind(enum.Enum):
    A = "a"
    B = "b"
class Pair(typing.NamedTuple):
    a: int
@dataclasses.dataclass(frozen=True)
class Rule:
    kind: Kind = Kind.A
    names: frozenset[str] = frozenset("abcdef")
RULES = {Rule(), Rule(Kind.B), "x", "y", Pair(1)}
TABLE = np.arange(6.0).reshape(2, 3).T
def g(x): return x in {"p", "q", "r"}
def f(x):
    log.debug(__name__)
    return RULES, TABLE, g(x)
"""


def test_is_the_same_in_any_process_folder_and_module(tmp_path: Path) -> None:
    more = "\n@functools.cache\ndef h(): pass\nf.more = h, np.vectorize(g)"
    write(tmp_path, {"a/one.py": SCRIPT + more + PRINT, "b/two.py": SCRIPT + more + PRINT})
    digests = {python(tmp_path / "a", "one.py", seed=seed) for seed in (1, 2)}
    assert digests == {python(tmp_path / "b", "-c", "import two", seed=3)}


def test_is_the_same_in_a_worker(tmp_path: Path) -> None:
    send = "import cloudpickle\nopen('sent', 'wb').write(cloudpickle.dumps(f))"
    receive = "import pickle\nf = pickle.load(open('sent', 'rb'))"
    sent = python(tmp_path, "-c", SCRIPT + PRINT + send)
    assert sent == python(tmp_path, "-c", receive + PRINT, seed=1)


@pytest.mark.parametrize(
    ("script", "uses_all"),
    [
        ("import own.steps\ndef f(): return own.steps.used()", False),
        ("from own.steps import used\ndef f(): return used()", False),
        ("def f():\n import own.steps\n return own.steps.used()", False),
        ("def f():\n from own.steps import used\n return used()", False),
        ("from own.relative import f", False),
        ("def make():\n from own import steps\n return lambda: steps.used()\nf = make()", False),
        ("def f():\n import own.steps as s\n return s.used()", True),
        ("def f():\n from own import steps\n return steps.used()", True),
        ("from own import steps\ndef f(name): return getattr(steps, name)()", True),
    ],
)
def test_follows_the_users_modules(tmp_path: Path, script: str, uses_all: bool) -> None:
    def digest(used: int, unused: int) -> str:
        steps = f"K = {used}\ndef used(): return K\ndef unused(): return {unused}"
        write(tmp_path, {"own/steps.py": steps})
        return python(tmp_path, "-c", script + PRINT)

    metadata = "Name: own\nVersion: 1"
    files = {
        "own/__init__.py": "",
        "own/relative.py": "def f():\n from .steps import used\n return used()",
        # What an editable install leaves behind.
        "own.egg-info/PKG-INFO": metadata,
        "site-packages/own-1.dist-info/METADATA": metadata,
    }
    write(tmp_path, files)
    before = digest(1, 1)
    assert digest(2, 1) != before
    assert (digest(1, 2) != before) == uses_all


def test_sees_a_file_that_was_read_at_import(tmp_path: Path) -> None:
    script = "import numpy as np\nK = np.loadtxt('k.txt')\ndef f(): return K" + PRINT
    write(tmp_path, {"k.txt": "1 2"})
    before = python(tmp_path, "-c", script)
    write(tmp_path, {"k.txt": "1 3"})
    assert python(tmp_path, "-c", script) != before


@pytest.mark.parametrize(
    "script",
    ["import lib\ndef f(): lib.g()", "from lib import g\ndef f(): g()", "def f(): import lib"],
)
def test_sees_the_versions_of_libraries(tmp_path: Path, script: str) -> None:
    def digest(files: dict[str, str]) -> str:
        write(tmp_path / "site-packages", files)
        return python(tmp_path, "-c", script + PRINT)

    head = "Name: py-lib\nRequires-Dist: base>=1\nRequires-Dist: docs; extra == 'docs'\nVersion: "
    digests = [
        digest(
            {
                "lib/__init__.py": "def g(): pass",
                "py_lib-1.dist-info/METADATA": head + "1",
                "py_lib-1.dist-info/RECORD": "lib/__init__.py,sha256=a,1",
                "base-1.dist-info/METADATA": "Name: base\nVersion: 1",
            }
        ),
        digest({"py_lib-1.dist-info/METADATA": head + "2"}),
        digest({"base-1.dist-info/METADATA": "Name: base\nVersion: 2"}),
        # Installed from a folder, edited, and installed again under the same version.
        digest({"py_lib-1.dist-info/direct_url.json": "{}"}),
        digest({"py_lib-1.dist-info/RECORD": "lib/__init__.py,sha256=b,1"}),
    ]
    assert len(set(digests)) == len(digests)
    assert digest({"docs-1.dist-info/METADATA": "Name: docs\nVersion: 1"}) == digests[-1]


def test_sees_an_optional_module_appear(tmp_path: Path) -> None:
    script = "def f():\n try: import extra\n except ImportError: return\n extra.K" + PRINT
    before = python(tmp_path, "-c", script)
    write(tmp_path, {"extra.py": "K = 1"})
    assert python(tmp_path, "-c", script) != before


def test_imports_no_optional_library(tmp_path: Path) -> None:
    script = "import sys, flatrate._adapters\ndef f(): import torch, jax.numpy" + PRINT
    script += "print({'jax', 'optax', 'scipy', 'torch', 'numba', 'pandas'} & set(sys.modules))"
    assert python(tmp_path, "-c", script).endswith("set()\n")


def test_adapters_and_compiled_functions_agree_across_processes(tmp_path: Path) -> None:
    script = """
import jax, numba, optax, pandas, torch
from flatrate._adapters import *
f = [
    from_optax(optax.lbfgs), from_optax(optax.chain(optax.clip(1), optax.adam(0.1))),
    from_torch(torch.optim.LBFGS), from_scipy("BFGS"), torch.ones(2), jax.random.key(0),
    jax.jit(jax.grad(lambda x: jax.numpy.sin(x))), numba.njit("f8(f8)")(lambda x: x),
    pandas.DataFrame({"a": [1.0], "b": ["x"]}),
]
"""
    assert len({python(tmp_path, "-c", script + PRINT, seed=seed) for seed in (1, 2)}) == 1
