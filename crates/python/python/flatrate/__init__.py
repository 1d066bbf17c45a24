"""A benchmark suite for optimizers on singular statistical models.

Write a method as a generator under `method`, and put it to the test with `run`. Sweeps, seeds,
statistics and reports are computed in Rust.
"""

from . import _native
from ._adapters import from_optax, from_scipy, from_torch
from ._auto import auto
from ._data import Fit, fit, rates
from ._method import method
from ._native import Error, Loss
from ._study import Study, load, run

__all__ = [
    "Error",
    "Fit",
    "Loss",
    "Study",
    "auto",
    "fit",
    "from_optax",
    "from_scipy",
    "from_torch",
    "load",
    "method",
    "rates",
    "run",
]
__version__ = _native.VERSION

_native.set_library(_native.__file__)
