"""The memory that a network's states take, and when that calls for sampling."""

from contextlib import suppress
from pathlib import Path

import psutil

GIGABYTE = 2**30
FANOUT = 10
"""The neighbours that a node hears in sampled training, unless the job says."""

# Half of these are the holes that the allocator keeps for reuse.
_STATES_PER_LAYER, _OTHER_STATES = 10, 12
# Without gradients a layer's states are dropped as soon as the next are there.
_STATES_IN_INFERENCE = 7
# Beyond this, a sampled step is also several times faster than a whole one.
_MOST_FOR_STATES = 3 * GIGABYTE


def machine_bytes() -> int:
    """The memory of this machine, or of its container."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total


def state_bytes(nodes: int, width: int, layers: int, sampled: bool) -> int:
    states = _STATES_IN_INFERENCE if sampled else _STATES_PER_LAYER * layers + _OTHER_STATES
    return 4 * nodes * width * states


def needs_sampling(nodes: int, width: int, layers: int) -> bool:
    return state_bytes(nodes, width, layers, False) > min(_MOST_FOR_STATES, machine_bytes() / 4)
