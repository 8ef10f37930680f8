"""Attention in float: what training watches, and what the int8 library is measured against."""

import torch
from torch import Tensor

from .networks import Model

STRATEGIES = ("random", "selective", "additive", "glance", "surprise")


@torch.no_grad()
def attend(model: Model, codes: Tensor, strategy: str, keep: int, stride: int = 1) -> Tensor:
    """Which cells stay hidden. Additive and surprise reveal `stride` cells a pass."""
    hidden = torch.ones_like(codes, dtype=torch.bool)
    if strategy not in ("additive", "surprise"):
        stride = keep
    for kept in range(0, keep, stride):
        if strategy == "random":
            scores = torch.rand(codes.shape).to(codes.device)
        elif strategy == "selective":
            scores = model.transformer(codes).amax(2)
        elif strategy == "additive":
            scores = model.predict(codes, hidden).amax(2)
        else:
            scores = model.predict(codes, hidden).gather(2, codes[..., None]).squeeze(2)
        order = scores.masked_fill(~hidden, torch.inf).argsort(stable=True)
        hidden = hidden.scatter(1, order[:, : min(stride, keep - kept)], False)
    return hidden
