"""Which cells the transformer has to predict in training. True means hidden."""

import torch
from torch import Tensor

from .networks import Shape


def scattered(count: int, shape: Shape) -> Tensor:
    """Independent cells, at a rate drawn for each image."""
    return torch.rand(count, shape.cells) < torch.empty(count, 1).uniform_(0.15, 1.0).sqrt()


def one_side(count: int, shape: Shape) -> Tensor:
    """Nearly all of the left or the right half, and some of the other.

    Scattered masks leave a neighbour to copy from, so they never teach what one half of an
    image implies about the other.
    """
    left = torch.arange(shape.cells) % shape.grid_width < shape.grid_width // 2
    covered = left ^ (torch.rand(count, 1) < 0.5)
    rate = torch.where(
        covered, torch.empty(count, 1).uniform_(0.9, 1.0), torch.empty(count, 1).uniform_(0, 0.8)
    )
    return torch.rand(count, shape.cells) < rate


class SurpriseMasks:
    """The masks that surprise attention makes, at no extra forward pass.

    A pool of images is always part-way through being attended to. Each time one is trained on,
    the logits of that pass reveal its next cells. The model so learns that a cell which
    attention passed over holds nothing surprising.
    """

    POOL = 2048

    def __init__(self, corpus: Tensor) -> None:
        self.corpus = corpus
        self.codes = self._fresh(self.POOL)
        self.hidden = torch.ones_like(self.codes, dtype=torch.bool)
        self.most_kept = corpus.shape[1] // 3
        self.drawn = torch.empty(0, dtype=torch.long)

    def _fresh(self, count: int) -> Tensor:
        return self.corpus[torch.randint(len(self.corpus), (count,))].long()

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        self.drawn = torch.randperm(self.POOL)[:count]
        return self.codes[self.drawn], self.hidden[self.drawn]

    def advance(self, logits: Tensor) -> None:
        """Reveal one more cell of each image last drawn; replace those that are finished."""
        true_logits = logits.gather(2, self.codes[self.drawn, :, None]).squeeze(2)
        cells = true_logits.masked_fill(~self.hidden[self.drawn], torch.inf).argmin(1)
        self.hidden[self.drawn, cells] = False
        finished = (~self.hidden).sum(1) > self.most_kept
        self.codes[finished] = self._fresh(int(finished.sum()))
        self.hidden[finished] = True
