"""The faster way of multiplying changes no more than the order of the sums."""

import torch

from socialgnn.models.processor import compiled_products


def test_compiled_products_keep_single_precision_and_leave_torch_as_it_was():
    left, right = torch.randn(2, 512, 64, generator=torch.Generator().manual_seed(0))
    with compiled_products():
        product = left @ right.T
    assert (product - left.double() @ right.double().T).abs().max() < 1e-4
    assert torch.get_float32_matmul_precision() == "highest"
