"""Records where attention goes while the transformer learns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .attention import attend
from .networks import Model, to_pixels

IMAGES = 64
MOST_PASSES = 20
WATCHED = ("selective", "additive", "surprise")


@dataclass(frozen=True)
class MapRecorder:
    """Writes STEP.npz after 0, 16, 32, 64, ... steps and after the last.

    Each has the `images`, and for each strategy which fifth of the cells it `kept`.
    """

    model: Model
    images: Tensor
    folder: Path
    steps: int

    @torch.no_grad()
    def __call__(self, step: int) -> None:
        if not (step in (0, self.steps) or (step >= 16 and step.bit_count() == 1)):
            return
        shape, images = self.model.shape, self.images[:IMAGES]
        codes = self.model.encode(to_pixels(images.to(self.model.codebook.device)))
        keep = max(shape.cells // 5, 1)
        kept = {
            strategy: ~attend(self.model, codes, strategy, keep, -(-keep // MOST_PASSES))
            .view(-1, shape.grid_height, shape.grid_width)
            .numpy(force=True)
            for strategy in WATCHED
        }
        self.folder.mkdir(exist_ok=True)
        if step == 0:
            for stale in self.folder.glob("*.npz"):
                stale.unlink()
        path = self.folder / f"{step:07}.npz"
        np.savez_compressed(path, allow_pickle=False, images=images.numpy(), **kept)
