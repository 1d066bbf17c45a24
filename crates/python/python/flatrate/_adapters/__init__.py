"""The optimizers of other libraries as methods. Each library is imported on first use."""

from .optax import from_optax
from .scipy import from_scipy
from .torch import from_torch

__all__ = ["from_optax", "from_scipy", "from_torch"]
