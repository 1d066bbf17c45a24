"""Compares a model's own gradient with differences of its values, before any run."""

import math

import numpy as np

from ._blocks import Vector
from ._native import Error
from ._whole_arrays import SINGLE_PRECISION, Function, WholeArrays

# A long step may cross a kink and a short one drown in rounding, so any one may agree.
_STEPS = (1e-5, 1e-6, 1e-4, 1e-7, 1e-3, 1e-8, 1e-9)
_TOLERANCE = 1e-5
_ROUNDING = 16 * np.finfo(float).eps
# The check shows little at a point where rounding excuses more than this share of the gradient.
_MOST_EXCUSED = 0.01
# With more coordinates than this, they are tested in this many random groups.
_MOST_DIRECTIONS = 24


def check_gradient(model: WholeArrays, centres: list[Vector], spread: float) -> None:
    """Refuses a gradient that is wrong at two points, each about `spread` from one of `centres`."""
    rng, loss = np.random.default_rng(0), model.loss(model.example)
    points = []
    for centre in centres:
        shift = spread * rng.normal(size=len(centre)) / math.sqrt(len(centre))
        # A parameter may have bounds, such as a variance.
        nearer = (centre + shift / 4**k for k in range(8))
        points += [point for point in nearer if math.isfinite(loss(point)[0])][:1]
    if len(points) < 2:
        raise Error("`value_and_grad` gives no finite value near the truth")
    values = [loss(point)[0] for point in points]
    if values[0] != loss(points[0])[0]:
        raise Error("`value_and_grad` gives two values at one theta; draw only in `sample`")
    with np.errstate(over="ignore"):
        if all(value == float(np.float32(value)) for value in values) and len(set(values)) > 1:
            raise Error(SINGLE_PRECISION)
    twice = model.loss(model.from_table(np.vstack([model.table] * 2)))
    if any(values) and np.allclose([twice(point)[0] / 2 for point in points], values, 1e-9, 0):
        raise Error("`value_and_grad` sums over the rows; it must give their mean")
    faults = [
        fault for point in points if (fault := _fault(loss, point, model.blocks.names(), rng))
    ]
    if len(faults) > 1:
        raise Error(f"the gradient of `value_and_grad` is not that of its value: {faults[0]}")
    if sum(_can_be_checked(loss, point) for point in points) < 2:
        raise Error(
            "the gradient of `value_and_grad` cannot be checked, since near the truth the value "
            f"({values[0]:.6g}) is so large beside its changes that rounding hides them. Leave out "
            "of the value any constant that does not depend on theta"
        )


def _can_be_checked(loss: Function, theta: Vector) -> bool:
    value, gradient = loss(theta)
    slope = np.linalg.norm(gradient * np.maximum(np.abs(theta), 1))
    return bool(_noise(value, _STEPS[0]) <= _MOST_EXCUSED * slope)


def _noise(value: float, step: float) -> float:
    """The rounding error that is excused in a slope from differences."""
    # Only a longer step is excused its rounding, or the shortest would excuse anything.
    return float(_ROUNDING * abs(value) / max(step, _STEPS[0]))


def _fault(loss: Function, theta: Vector, names: list[str], rng: np.random.Generator) -> str | None:
    gradient, count = loss(theta)[1], min(len(theta), _MOST_DIRECTIONS)
    if not np.isfinite(gradient).all():
        return f"in {names[np.argmin(np.isfinite(gradient))]} it is not finite, but the value is"
    for group in np.array_split(np.arange(len(theta)), count):
        if _mismatch(loss, theta, gradient, group, rng.uniform(0.5, 1.5, len(group))):
            for index in group:
                if found := _mismatch(loss, theta, gradient, np.array([index]), np.ones(1)):
                    return f"in {names[index]} {found}"
    return None


def _mismatch(
    loss: Function, theta: Vector, gradient: Vector, group: np.ndarray, weights: Vector
) -> str | None:
    direction = np.zeros_like(theta)
    direction[group] = weights * np.maximum(np.abs(theta[group]), 1)
    stated, slopes = gradient @ direction, []
    for step in _STEPS:
        ahead, behind = (loss(theta + sign * step * direction)[0] for sign in (1, -1))
        slopes.append((ahead - behind) / (2 * step))
        noise = _noise(ahead, step)
        allowed = _TOLERANCE * abs(stated) + _TOLERANCE**2 * np.linalg.norm(gradient) + noise
        if abs(slopes[-1] - stated) <= allowed:
            return None
    length = np.linalg.norm(direction)
    return f"it is {stated / length:.6g}, where differences give {slopes[0] / length:.6g}"
