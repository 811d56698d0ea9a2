"""Where the tensors of a training or a scoring live."""

from contextlib import AbstractContextManager, nullcontext

import torch

from socialgnn.errors import InputError
from socialgnn.settings import Model
from socialgnn.spreading import cluster


def on_device(model: Model, gigabytes: float) -> AbstractContextManager[object]:
    """Within it, new tensors are on the GPU if the job asks for one, or would fit in it."""
    if cluster.get() and model.device == "cuda":
        raise InputError('device is "cuda", and work on a Dask cluster is on CPUs. Choose one.')
    if model.device == "cpu" or cluster.get():
        return nullcontext()
    if not torch.cuda.is_available():
        if model.device == "cuda":
            raise InputError('device is "cuda", and torch finds no GPU. Set it to "auto".')
        return nullcontext()
    fits = gigabytes * 2**30 < torch.cuda.mem_get_info()[0]
    return torch.device("cuda") if fits or model.device == "cuda" else nullcontext()
