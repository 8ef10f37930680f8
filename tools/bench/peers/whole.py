"""Remembering and recalling, from a peer's own networks and the least NumPy between them.

As a program, it recalls one episode: the peers' side of "process start to first recall".
"""

import json
import sys
from collections.abc import Callable

import numpy as np

from .runtimes import LOADERS, Network


def remember(
    encoder: Network, transformer: Network, image: np.ndarray, attention: str, keep: int
) -> Callable[[], np.ndarray]:
    """As in ecphor, the first pass is a constant, and none follows the last cell."""
    tokens = transformer.input
    hidden = tokens[...] = transformer.run().shape[1]
    first, barred = transformer.run().copy(), np.empty(len(tokens), np.float32)
    starts, scale = np.arange(len(tokens)) * hidden, np.float32(1 / 255)

    def run() -> np.ndarray:
        np.multiply(image, scale, out=encoder.input)
        codes = encoder.run().argmax(2).ravel()
        true = starts + codes
        tokens.fill(hidden)
        barred.fill(0)
        for step in range(keep):
            logits = transformer.run() if step else first
            # NumPy finds where a short row's largest is sooner than what it is.
            fit = logits.take(true if attention == "surprise" else logits.argmax(1) + starts)
            fit += barred
            cell = fit.argmin()
            tokens[cell], barred[cell] = codes[cell], np.inf
        return tokens

    return run


def recall(
    transformer: Network, decoder: Network, tokens: np.ndarray, codebook: np.ndarray
) -> Callable[[], np.ndarray]:
    transformer.input[...] = tokens
    kept = np.flatnonzero(tokens != len(codebook))
    codes, ones = tokens[kept], np.ones((len(codebook), 1), np.float32)

    def run() -> np.ndarray:
        odds = np.exp(transformer.run())  # these models' logits are too small to overflow
        latents = odds @ codebook
        latents /= odds @ ones
        latents[kept] = codebook[codes]
        decoder.input[...] = latents.reshape(decoder.input.shape)
        pixels = decoder.run() * 255
        return pixels.clip(0, 255, out=pixels).astype(np.uint8)

    return run


def main(peer: str, networks: str, arrays: str, out: str) -> None:
    tokens, latents, codebook = (np.load(f"{arrays}-{index}.npy") for index in range(3))
    transformer, decoder = (
        LOADERS[peer](file, setting, example, 1)
        for (file, setting), example in zip(json.loads(networks), (tokens, latents), strict=True)
    )
    np.save(out, recall(transformer, decoder, tokens, codebook)())


if __name__ == "__main__":
    main(*sys.argv[1:])
