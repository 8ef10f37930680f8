"""The optimisation loop that both stages share."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import trange

CHECKPOINT_EVERY = 1000
WARM_UP_STEPS = 100
COOL_DOWN_SHARE = 0.6


def optimize(
    model: nn.Module,
    optimizers: Sequence[torch.optim.Optimizer],
    loss_at: Callable[[int], Tensor],
    steps: int,
    checkpoint: Path,
) -> None:
    """Minimise `loss_at(step)`. If `checkpoint` exists, go on from it."""

    def rate(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (COOL_DOWN_SHARE * steps))

    schedules = [torch.optim.lr_scheduler.LambdaLR(each, rate) for each in optimizers]
    parts: list[nn.Module | torch.optim.Optimizer | torch.optim.lr_scheduler.LRScheduler]
    parts = [model, *optimizers, *schedules]
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint), strict=True):
            part.load_state_dict(state)

    start = schedules[0].last_epoch
    bar = trange(start, steps, initial=start, total=steps, desc=checkpoint.stem, mininterval=5)
    recent = 0.0
    for step in bar:
        loss = loss_at(step)
        model.zero_grad()
        loss.backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            schedule.step()
        recent += (loss.item() - recent) / min(step - start + 1, 200)
        bar.set_postfix(loss=f"{recent:.5f}", refresh=False)
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save([part.state_dict() for part in parts], partial)
            partial.replace(checkpoint)
