"""The optimizers of other libraries, in a real sweep."""

import flatrate
import numpy as np
import optax
import torch
from support import small


def test_optax_torch_and_scipy_run_a_sweep() -> None:
    study = flatrate.run(
        small(
            {"name": flatrate.from_optax(optax.adam), "label": "optax", "learning_rate": 0.1},
            {"name": flatrate.from_torch(torch.optim.LBFGS), "label": "torch"},
            {"name": flatrate.from_scipy("BFGS"), "label": "scipy"},
            {"name": "adam", "eta": 0.1},
            "auto",
            model="gmm",
            protocol={"steps": 200, "radius": 0.1},
        )
        | {"model": {"name": "gmm", "dim": 2, "signal": 3}}
    )
    last, passes = (
        {label: runs[column].to_numpy() for label, runs in study.trials.groupby("optimizer")}
        for column in ("error_last", "passes")
    )
    np.testing.assert_allclose(last["optax"], last["adam"], rtol=1e-8)
    np.testing.assert_array_equal(passes["optax"], passes["adam"])
    for label in ("torch", "scipy"):
        np.testing.assert_allclose(last[label], last["auto"], rtol=1e-4)
        assert passes[label].min() >= 3
