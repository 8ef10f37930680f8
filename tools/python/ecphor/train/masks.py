"""Which cells the transformer has to predict in training. True means hidden."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .attention import attend
from .networks import Model, Shape
from .recipe import Recipe

STAGGER = 32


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


def blocks(count: int, shape: Shape) -> Tensor:
    """A rectangle, as an obstacle hides it; or all but a rectangle, as a partial cue leaves it."""

    def span(length: int) -> Tensor:
        size = torch.randint(length // 4 + 1, 3 * length // 4 + 2, (count, 1))
        start = (torch.rand(count, 1) * (length - size + 1)).long()
        return (start <= torch.arange(length)) & (torch.arange(length) < start + size)

    inside = span(shape.grid_height)[:, :, None] & span(shape.grid_width)[:, None, :]
    return inside.flatten(1) ^ (torch.rand(count, 1) < 0.5)


class Masks(nn.Module):
    """Draws a batch of images, and masks of each kind that the recipe asks for.

    Those of surprise attention cost no extra forward pass. A pool of images is always part-way
    through being attended to. Each time one is trained on, the logits of that pass reveal its
    next cells. The model so learns that a cell which attention passed over holds nothing
    surprising.
    """

    pool: Tensor
    hidden: Tensor

    def __init__(self, recipe: Recipe, images: int) -> None:
        super().__init__()
        self.recipe = recipe
        self.images = images
        self.register_buffer("pool", torch.randint(images, (recipe.surprise_pool,)))
        self.register_buffer("hidden", torch.ones(len(self.pool), recipe.shape.cells).bool())
        self.drawn = torch.empty(0, dtype=torch.long)

    def stagger(self, model: Model, codes: Tensor) -> None:
        """Spread the pool over all stages of attention, where a long run would leave it."""
        most = min(self.recipe.surprise_percent * model.shape.cells // 100, model.shape.cells - 1)
        parts = zip(self.pool.chunk(STAGGER), self.hidden.chunk(STAGGER), strict=True)
        for index, (picks, hidden) in enumerate(parts):
            own, keep = codes[picks].to(model.codebook.device).long(), most * index // STAGGER
            hidden.copy_(attend(model, own, "surprise", keep, self.recipe.surprise_stride))

    def draw(self) -> tuple[Tensor, Tensor]:
        """The images' indices and their masks. Those from the pool come first."""
        recipe, shape = self.recipe, self.recipe.shape
        self.drawn = torch.randperm(len(self.pool))[: recipe.surprise_masks]
        others = torch.cat(
            [
                scattered(recipe.random_masks, shape),
                one_side(recipe.side_masks, shape),
                blocks(recipe.block_masks, shape),
            ]
        )
        picks = torch.cat([self.pool[self.drawn], torch.randint(self.images, (len(others),))])
        return picks, torch.cat([self.hidden[self.drawn], others])

    def advance(self, true_logits: Tensor) -> None:
        """Given each true code's logit for the batch last drawn, reveal the pool's next cells."""
        recipe, shape = self.recipe, self.recipe.shape
        hidden = self.hidden[self.drawn]
        surprise = (-true_logits[: len(hidden)]).masked_fill(~hidden, -torch.inf)
        # A revealed cell mostly explains its neighbours, so attention that takes one cell a step
        # would seldom go on to them. Of several cells at once, prefer local peaks likewise.
        grid = surprise.unflatten(1, (1, shape.grid_height, shape.grid_width))
        peaks = (grid == functional.max_pool2d(grid, 3, stride=1, padding=1)).flatten(1)
        ranked = torch.where(peaks, surprise, surprise - 1e4)
        cells = ranked.topk(min(recipe.surprise_stride, shape.cells)).indices
        self.hidden[self.drawn] = hidden.scatter(1, cells, False)

        finished = 100 * (~self.hidden).sum(1) > recipe.surprise_percent * shape.cells
        finished |= ~self.hidden.any(1)
        self.pool[finished] = torch.randint(self.images, (int(finished.sum()),))
        self.hidden[finished] = True
