"""Stage one: the VQ-VAE."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from .loop import optimize
from .networks import Model, to_pixels

BATCH = 32
COMMITMENT = 0.05
CODEBOOK_DECAY = 0.99
RESTART_EVERY = 100
DEAD_SHARE = 0.002  # a code used less often than this is restarted


class CodebookAverages:
    """Keeps each code at the running mean of the latents that chose it."""

    def __init__(self, codebook: Tensor) -> None:
        self.codebook = codebook
        self.shares = torch.full((len(codebook),), 1 / len(codebook))

    def update(self, latents: Tensor, codes: Tensor) -> None:
        chosen = functional.one_hot(codes, len(self.codebook)).float() / len(codes)
        sums = (self.codebook * self.shares[:, None]).lerp(chosen.T @ latents, 1 - CODEBOOK_DECAY)
        self.shares = self.shares.lerp(chosen.sum(0), 1 - CODEBOOK_DECAY).clamp(min=1e-12)
        self.codebook.copy_(sums / self.shares[:, None])

    def restart_dead_codes(self, latents: Tensor, codes: Tensor) -> None:
        """Move each unused code to a latent, preferring those that are coded badly."""
        uses = torch.bincount(codes, minlength=len(self.codebook))
        dead = uses < DEAD_SHARE * len(codes)
        if dead.any():
            errors = (latents - self.codebook[codes]).square().sum(1) + 1e-12
            self.codebook[dead] = latents[torch.multinomial(errors, int(dead.sum()))]
            self.shares[dead] = DEAD_SHARE


def train_autoencoder(model: Model, images: Tensor, steps: int, checkpoint: Path) -> None:
    averages = CodebookAverages(model.codebook)

    def loss_at(step: int) -> Tensor:
        pixels = to_pixels(images[torch.randint(len(images), (BATCH,))])
        latents = model.encoder(pixels)
        with torch.no_grad():
            codes = model.nearest_codes(latents)
            coded = model.codebook[codes]
            averages.update(latents.flatten(0, 2), codes.flatten())
            if step % RESTART_EVERY == 0 and step < steps // 3:
                averages.restart_dead_codes(latents.flatten(0, 2), codes.flatten())
        rebuilt = model.decoder(latents + (coded - latents).detach())
        # Overshooting black or white costs nothing, as the pixels are clamped afterwards.
        clamped = ((pixels == 0) & (rebuilt < 0)) | ((pixels == 1) & (rebuilt > 1))
        error = (rebuilt - pixels).masked_fill(clamped, 0).square().mean()
        return error + COMMITMENT * functional.mse_loss(latents, coded)

    weights = [*model.encoder.parameters(), *model.decoder.parameters()]
    optimizer = torch.optim.AdamW(weights, lr=2e-3, betas=(0.9, 0.98), fused=True)
    optimize(model, [optimizer], loss_at, steps, checkpoint)
