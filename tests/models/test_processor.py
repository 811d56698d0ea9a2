"""The faster ways cost no precision, and only so much memory."""

import platform

import psutil
import pytest
import torch

from socialgnn.models import processor
from socialgnn.models.processor import compiled_products


def test_compiled_products_keep_single_precision_and_leave_torch_as_it_was():
    left, right = torch.randn(2, 512, 64, generator=torch.Generator().manual_seed(0))
    with compiled_products():
        product = left @ right.T
    assert (product - left.double() @ right.double().T).abs().max() < 1e-4
    assert torch.get_float32_matmul_precision() == "highest"


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are left alone")
def test_freed_blocks_are_kept_only_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(processor, "_MOST_KEPT", 50 * 2**20)
    processor.give_memory_back()
    with processor.reusing_memory() as tidy:
        blocks = [torch.ones(10 * 2**20) for _ in range(8)]
        del blocks[:-1]
        held = psutil.Process().memory_info().rss
        tidy()
        assert psutil.Process().memory_info().rss < held - 200 * 2**20
