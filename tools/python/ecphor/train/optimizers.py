"""Muon for the weights inside a network, which learn faster by it, and AdamW for the rest."""

from collections.abc import Iterable

import torch
from torch import Tensor


def make_optimizers(
    weights: Iterable[Tensor], inner: Iterable[Tensor], rate: float
) -> list[torch.optim.Optimizer]:
    """Optimise `weights`. Those of `inner` that are matrices or convolutions go to Muon."""
    kernels = [each for each in inner if each.ndim > 1]
    rest = [each for each in weights if all(each is not kernel for kernel in kernels)]
    adam = torch.optim.AdamW(rest, lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    if not kernels:
        return [adam]

    # Muon takes only matrices, so it is given views.
    matrices = [kernel.detach().view(len(kernel), -1) for kernel in kernels]

    def share_gradients(*_: object) -> None:
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = None if kernel.grad is None else kernel.grad.reshape_as(matrix)

    muon = torch.optim.Muon(matrices, lr=rate, weight_decay=0.03, adjust_lr_fn="match_rms_adamw")
    muon.register_step_pre_hook(share_gradients)
    return [muon, adam]
