"""Settings of the allocator and of matrix products, without which a step takes twice as long."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil
import torch

from socialgnn.models.footprint import machine_bytes

_MEGABYTE = 2**20
_MOST_KEPT = 2000 * _MEGABYTE
# The names of glibc's settings, in malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


@contextmanager
def reusing_memory() -> Iterator[Callable[[], None]]:
    """Freed tensors stay with the process, or the system would clear their pages at every step.

    An aligned block seldom fits the hole that one of its size left, so holes pile up. Call what
    this yields between steps, to give them back when they have.
    """
    process, spare = psutil.Process(), min(_MOST_KEPT, machine_bytes() // 8)
    ceiling = process.memory_info().rss + spare

    def tidy() -> None:
        if process.memory_info().rss > ceiling:
            give_memory_back()

    # The largest states of a step on the whole graph fit in this.
    _keep_blocks(128 * _MEGABYTE, in_all=spare)
    try:
        yield tidy
    finally:
        # Where glibc's own adjustments end.
        _keep_blocks(32 * _MEGABYTE, in_all=64 * _MEGABYTE)
        give_memory_back()


def give_memory_back() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def _keep_blocks(up_to: int, in_all: int) -> None:
    if _GLIBC:
        # Older versions refuse the second.
        for size in (32 * _MEGABYTE, up_to):
            _GLIBC.mallopt(_M_MMAP_THRESHOLD, size)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, in_all)


@contextmanager
def compiled_products() -> Iterator[None]:
    """Products by oneDNN, which uses AVX-512 where MKL does not, and compiles each new shape.

    torch takes that way when it may round to bfloat16, and only with AMX does oneDNN then round.
    """
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before = products.fp32_precision
    if torch.cpu._is_avx512_bf16_supported() and not torch.cpu._is_amx_tile_supported():
        products.fp32_precision = "bf16"
    try:
        yield
    finally:
        products.fp32_precision = before
