"""Functions that NumPy lacks, for traced arrays and plain ones alike."""

import math
from typing import Any

import numpy as np

from ._tracing import arrays
from ._tracing.arrays import Axis
from ._tracing.recording import CURRENT
from ._tracing.symbol import Symbol, apply


def _is_traced(x: Any) -> bool:
    if isinstance(x, (list, tuple)):
        return any(map(_is_traced, x))
    return isinstance(x, Symbol) or (bool(CURRENT.get(None)) and np.asarray(x).dtype == object)


def sigmoid(x: Any) -> Any:
    """1 / (1 + exp(-x)), without overflow."""
    return apply("expit", x) if _is_traced(x) else np.exp(-softplus(np.negative(x)))


def softplus(x: Any) -> Any:
    """log(1 + exp(x)), without overflow."""
    return apply("softplus", x) if _is_traced(x) else np.logaddexp(0.0, x)


def relu(x: Any) -> Any:
    """max(x, 0). Its slope at 0 is ½."""
    return apply("maximum", x, 0) if _is_traced(x) else np.maximum(x, 0.0)


def erf(x: Any) -> Any:
    """The error function."""
    return apply("erf", x) if _is_traced(x) else np.vectorize(math.erf, otypes=[float])(x)[()]


def logsumexp(x: Any, axis: Axis = None, *, keepdims: bool = False) -> Any:
    """log(sum(exp(x))) along `axis`, or over all of `x`, without overflow."""
    if _is_traced(x):
        return arrays.logsumexp(x, axis, keepdims=keepdims)
    total = np.logaddexp.reduce(np.asarray(x, dtype=float), axis, keepdims=True)
    return total if keepdims else total.squeeze(axis)[()]


def softmax(x: Any, axis: Axis = None) -> Any:
    """exp(x) / sum(exp(x)) along `axis`, or over all of `x`, without overflow."""
    if _is_traced(x):
        return arrays.softmax(x, axis)
    powers = np.exp(x - np.max(x, axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)
