"""What users fit and read with: scikit-learn's EM, and pandas."""

import time
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from common import Timing, best_time, load
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

# Steps between looks at the clock and the target.
BATCH = 10


def scikit_learn_em(
    path: str, components: int, target: float, patience: float, round_steps: int, stalled: float
) -> Timing:
    """EM with restarts until `target`; the answer is its highest log-likelihood."""
    x, _ = load(path, 1, "gmm")
    warnings.simplefilter("ignore", ConvergenceWarning)
    began, highest, seed = time.perf_counter(), -np.inf, 0
    history: list[float] = []
    while highest < target and time.perf_counter() - began < patience:
        if not history:
            seed += 1
            mixture = GaussianMixture(
                components,
                covariance_type="tied",
                reg_covar=0,
                tol=0,
                max_iter=BATCH,
                warm_start=True,
                random_state=seed,
            )
        history.append(len(x) * mixture.fit(x).lower_bound_)
        highest = max(highest, history[-1])
        lag = round_steps // BATCH
        if len(history) > lag and history[-1] - history[-1 - lag] < stalled:
            history = []
    return Timing(who="scikit-learn's EM", seconds=time.perf_counter() - began, answer=[highest])


def read_csv(path: str) -> list[Timing]:
    """Each engine's time; the answer is each column's sum of squares."""
    timings = []
    for who, engine in {"pandas": "c", "pandas with PyArrow": "pyarrow"}.items():
        read = partial(pd.read_csv, path, engine=engine, dtype=float)
        frame: Any = read()
        squares = (frame**2).sum().tolist()
        timings.append(Timing(who=who, seconds=best_time(read), answer=squares))
    return timings
