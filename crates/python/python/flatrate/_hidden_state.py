"""State that a method's results depend on, but that lives inside a library."""

import random
import sys

import numpy as np


def precision() -> dict[str, str]:
    """The precisions of JAX and PyTorch, where they are not the default."""
    found = {}
    if (jax := sys.modules.get("jax")) and jax.config.jax_enable_x64:
        found["jax"] = "float64"
    if (torch := sys.modules.get("torch")) and torch.get_default_dtype() != torch.float32:
        found["torch"] = str(torch.get_default_dtype()).removeprefix("torch.")
    return found


def set_precision(wanted: dict[str, str]) -> None:
    if "jax" in wanted:
        import jax

        jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call]
    if "torch" in wanted:
        import torch

        torch.set_default_dtype(getattr(torch, wanted["torch"]))


def global_generators() -> dict[str, object]:
    """The state of each library's global source of random numbers."""
    states: dict[str, object] = {"random": random.getstate()}
    states["np.random"] = [np.asarray(part).tobytes() for part in np.random.get_state()]
    if torch := sys.modules.get("torch"):
        states["torch"] = torch.get_rng_state().numpy().tobytes()
    return states
