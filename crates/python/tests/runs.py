from collections.abc import Generator
from typing import Any

import numpy as np

START = np.array([0.7, -0.4, 0.3])
START.flags.writeable = False


def drain(run: Generator[Any, None, Any], steps: int = 2000) -> tuple[Any, str | None]:
    """The iterates, and what the run returned, or "open" if it was closed after these steps."""
    iterates = []
    try:
        while len(iterates) < steps:
            iterates.append(next(run))
    except StopIteration as stop:
        return np.array(iterates), stop.value
    run.close()
    return np.array(iterates), "open"
