"""DGL, imported so that it works on a current torch. All other code takes it from here."""

import os
import sys
import warnings
from types import ModuleType

os.environ["DGLBACKEND"] = "pytorch"
# GraphBolt ships one binary for each torch up to 2.2.1, and stops `import dgl` on any later one.
sys.modules.setdefault("dgl.graphbolt", ModuleType("dgl.graphbolt"))

with warnings.catch_warnings():
    # DGL is no longer maintained, so users can do nothing about what it uses that is deprecated.
    warnings.simplefilter("ignore")
    import dgl

__all__ = ["dgl"]
