"""Stage one: the VQ-VAE."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .loop import Stage, optimize
from .networks import Model, to_pixels
from .optimizers import make_optimizers
from .recipe import Recipe
from .team import Team

COMMITMENT = 0.05
TYPICAL_ERROR = 0.01  # of a photograph; it gives the log of the error the slope of the error
CODEBOOK_DECAY = 0.99
RESTART_EVERY = 100
DEAD_USE = 0.064  # a code with less than this part of an equal share is restarted


class CodebookAverages(nn.Module):
    """Keeps each code at the running mean of the latents that chose it, in any process."""

    codebook: Tensor
    shares: Tensor

    def __init__(self, codebook: Tensor, team: Team) -> None:
        super().__init__()
        self.team = team
        self.register_buffer("codebook", codebook)
        self.register_buffer("shares", torch.full_like(codebook[:, 0], 1 / len(codebook)))

    def _batch_shares(self, codes: Tensor) -> Tensor:
        shares = torch.bincount(codes, minlength=len(self.codebook)) / len(codes)
        self.team.average([shares])
        return shares

    def update(self, latents: Tensor, codes: Tensor) -> None:
        sums = torch.zeros_like(self.codebook).index_add(0, codes, latents) / len(codes)
        self.team.average([sums])
        sums = (self.codebook * self.shares[:, None]).lerp(sums, 1 - CODEBOOK_DECAY)
        self.shares.lerp_(self._batch_shares(codes), 1 - CODEBOOK_DECAY).clamp_(min=1e-12)
        self.codebook.copy_(sums / self.shares[:, None])

    def restart_dead_codes(self, latents: Tensor, codes: Tensor) -> None:
        """Move each unused code to a latent, preferring those that are coded badly."""
        least = DEAD_USE / len(self.codebook)
        dead = (self._batch_shares(codes) < least).nonzero()[: len(codes), 0]
        if len(dead):
            errors = (latents - self.codebook[codes]).square().sum(1).cpu() + 1e-12
            moved = latents[torch.multinomial(errors, len(dead))]
            self.codebook[dead] = self.team.gather(moved.cpu())[0].to(moved)
            self.shares[dead] = least


def pixel_errors(rebuilt: Tensor, pixels: Tensor) -> Tensor:
    """Each image's mean squared error. Overshooting black or white is free, as recall clamps."""
    clamped = ((pixels == 0) & (rebuilt < 0)) | ((pixels == 1) & (rebuilt > 1))
    return (rebuilt - pixels).masked_fill(clamped, 0).square().mean((1, 2, 3))


def log_error(errors: Tensor) -> Tensor:
    """Minimising this maximises the mean PSNR: a plain image then counts as much as a busy one."""
    return (errors + 1e-4).log().mean()


def longest(coded: Tensor, percent: int) -> Tensor:
    """Marks `percent` of each image's cells, those with the longest codes.

    Some images get fewer and some get all, so that the model serves other budgets too.
    """
    count, cells, _ = coded.shape
    shares = torch.full((count, 1), percent / 100)
    lot = torch.rand(count, 1)
    shares = torch.where(lot < 0.15, shares * (0.35 + lot * 4), shares).masked_fill(lot > 0.92, 1)
    lengths = coded.square().sum(2).cpu() + 1e-5 * torch.rand(count, cells)
    return (lengths.argsort(descending=True).argsort() < shares * cells).to(coded.device)


def train_autoencoder(
    stage: Stage, model: Model, recipe: Recipe, images: Tensor, *, bfloat16: bool
) -> None:
    """With `sparse_percent`, the decoder is given zeros for all cells but the longest codes.

    The encoder then puts what matters in a few long, rare codes, which surprise will keep.
    """
    device = stage.team.device
    averages = CodebookAverages(model.codebook, stage.team)
    precision = torch.autocast(device.type, torch.bfloat16, bfloat16 and bool(recipe.photographic))

    def loss_at(step: int) -> Tensor:
        picks = torch.randint(len(images), (recipe.autoencoder_batch,))
        pixels = to_pixels(images[picks].to(device))
        with precision:
            latents = model.encoder(pixels).float().flatten(1, 2)
        with torch.no_grad():
            codes = model.nearest_codes(latents)
            coded = model.codebook[codes]
            kept = torch.ones_like(codes, dtype=torch.bool)
            if recipe.sparse_percent:
                kept = longest(coded, recipe.sparse_percent)
                coded *= kept[..., None]
            averages.update(latents[kept], codes[kept])
            if step % RESTART_EVERY == 0 and step < stage.steps // 3:
                averages.restart_dead_codes(latents[kept], codes[kept])
            if recipe.sparse_percent:
                model.codebook[0] = 0  # for the cells that have nothing to say
        with precision:
            rebuilt = model.render(latents + (coded - latents).detach()).float()
        errors = pixel_errors(rebuilt, pixels)
        error = TYPICAL_ERROR * log_error(errors) if recipe.photographic else errors.mean()
        return error + COMMITMENT * functional.mse_loss(latents, coded)

    trained = nn.ModuleList([model.encoder, model.decoder])
    if recipe.photographic:
        inner = (each for each in trained.parameters() if each is not model.decoder.pixels.weight)
        optimizers = make_optimizers(trained.parameters(), inner, 3e-3)
    else:
        optimizers = make_optimizers(trained.parameters(), [], 2e-3)
    optimize(stage, trained, optimizers, loss_at, averages)
