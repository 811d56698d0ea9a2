"""DGL, imported so that it works on a current torch. All other code takes it from here."""

import os
import sys
import warnings
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType

import torch

os.environ["DGLBACKEND"] = "pytorch"
# GraphBolt ships one binary for each torch up to 2.2.1, and stops `import dgl` on any later one.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))

with warnings.catch_warnings():
    # DGL is no longer maintained, so users can do nothing about what it uses that is deprecated.
    warnings.simplefilter("ignore")
    import dgl

__all__ = ["dgl", "on", "on_the_cpu"]


def on(device: torch.device) -> AbstractContextManager[object]:
    """Make it torch's default device. Where it is already, that would only slow each call."""
    return nullcontext() if torch.get_default_device().type == device.type else device


def on_the_cpu() -> AbstractContextManager[object]:
    """For numba, and for DGL, which has no GPU build on PyPI."""
    return on(torch.device("cpu"))
