"""Choosing where torch runs."""

import torch

from aps_nav.errors import ApsError


def choose_device(name: str) -> torch.device:
    """The named device. "auto" means CUDA when it is present, and the CPU otherwise."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if ("cuda:0" if name == "cuda" else name) not in present:
        raise ApsError(f"there is no device {name!r}; this machine has {', '.join(present)}")
    return torch.device(name)
