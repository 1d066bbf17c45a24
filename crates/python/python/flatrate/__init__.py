"""A benchmark suite for optimizers on singular statistical models.

Write a method as a generator under `method`, or a model as a class under `model`, and put it to the
test with `run`. Sweeps, seeds, statistics and reports are computed in Rust.
"""

from . import _native
from ._adapters import from_optax, from_scipy, from_torch
from ._auto import auto
from ._data import Fit, fit, rates
from ._method import method
from ._model import model
from ._native import Error, Loss
from ._special import erf, logsumexp, relu, sigmoid, softmax, softplus
from ._study import Study, load, run
from ._tracing.draw import Draw

__all__ = [
    "Draw",
    "Error",
    "Fit",
    "Loss",
    "Study",
    "auto",
    "erf",
    "fit",
    "from_optax",
    "from_scipy",
    "from_torch",
    "load",
    "logsumexp",
    "method",
    "model",
    "rates",
    "relu",
    "run",
    "sigmoid",
    "softmax",
    "softplus",
]
__version__ = _native.VERSION

_native.set_library(_native.__file__)
