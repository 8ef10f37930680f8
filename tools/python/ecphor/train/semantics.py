"""Stage two: the transformer, which learns to fill in hidden codes."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from .loop import optimize
from .masks import SurpriseMasks, one_side, scattered
from .networks import Model, to_pixels

SCATTERED, ONE_SIDE, SURPRISE = 8, 12, 12  # images of each kind of mask in a batch


def train_transformer(
    model: Model, images: Tensor, steps: int, checkpoint: Path, *, bfloat16: bool
) -> None:
    with torch.no_grad():
        corpus = torch.cat([model.encode(to_pixels(part)).short() for part in images.split(64)])
    attended = SurpriseMasks(corpus)

    def loss_at(_: int) -> Tensor:
        attended_codes, attended_hidden = attended.draw(SURPRISE)
        others = corpus[torch.randint(len(corpus), (SCATTERED + ONE_SIDE,))]
        codes = torch.cat([attended_codes, others])
        hidden = torch.cat(
            [attended_hidden, scattered(SCATTERED, model.shape), one_side(ONE_SIDE, model.shape)]
        )
        with torch.autocast("cpu", enabled=bfloat16):
            logits = model.predict(codes, hidden).float()
        attended.advance(logits[:SURPRISE].detach())
        return functional.cross_entropy(logits[hidden], codes[hidden])

    matrices = [each for each in model.transformer.layers.parameters() if each.ndim == 2]
    rest = [each for each in model.transformer.parameters() if all(each is not m for m in matrices)]
    optimizers = [
        torch.optim.Muon(matrices, lr=3e-3, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, lr=3e-3, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    ]
    optimize(model, optimizers, loss_at, steps, checkpoint)
