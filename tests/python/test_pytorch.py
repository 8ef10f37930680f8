"""The int8 library against PyTorch itself."""

from pathlib import Path

import numpy as np
import pytest
import torch
from ecphor import program
from ecphor.train.networks import Model, Shape, to_pixels

MODELS = Path(__file__).parents[2] / "models"
LARGE = Shape(
    grid_height=20,
    grid_width=20,
    colours=3,
    fine_channels=72,
    channels=144,
    block_channels=72,
    blocks=2,
    codes=456,
    code_width=144,
    layers=6,
    width=144,
    heads=4,
    hidden=3072,
)


def snr(found, wanted):
    return 10 * np.log10(np.square(wanted).sum() / np.square(found - wanted).sum())


def compare(model, file, images, folder):
    """Each network gets the same input on both sides. Returns how well the outputs agree."""
    cells, hidden = model.shape.cells, model.shape.codes
    np.save(folder / "images.npy", images)
    options = ["--attention", "random", "--keep", f"{cells // 4},{cells}", "--logits"]
    program.run("roundtrip", folder / "images.npy", "--model", file, *options, "--out", folder)
    tokens, codes = torch.from_numpy(np.load(folder / "tokens.npy")).long()
    blended, decoded = np.load(folder / "recalled.npy").transpose(0, 1, 4, 2, 3) / 255
    with torch.no_grad():
        latents = model.encoder(to_pixels(torch.from_numpy(images))).flatten(1, 2)
        distances = torch.cdist(latents, model.codebook[None])
        logits = model.transformer(tokens)
        latents = model.blend(codes, tokens == hidden, logits)
        return {
            "same codes": (distances.argmin(2) == codes).float().mean(),
            "extra distance": distances.gather(2, codes[..., None]).sum() / distances.amin(2).sum(),
            "logits": snr(np.load(folder / "logits.npy")[0] / 256, logits.numpy()),
            "decoded": snr(decoded, model.decode(codes).numpy()),
            "blended": snr(blended, model.render(latents).clamp(0, 1).numpy()),
        }


def test_the_large_shape_with_random_weights_agrees_with_pytorch(tmp_path):
    torch.manual_seed(0)
    model = Model(LARGE)
    assert sum(p.numel() for p in model.transformer.parameters()) == pytest.approx(6e6, rel=0.01)
    images = np.random.default_rng(0).integers(256, size=(10, 20, 20, 3), dtype=np.uint8)
    images = images.repeat(4, axis=1).repeat(4, axis=2)
    with torch.no_grad():
        # PyTorch's own start shrinks a signal at every layer, until any error would pass.
        for name, weight in model.named_parameters():
            if name.endswith("weight") and ("coder" in name or "query" in name):
                weight *= 2
        model.decoder.pixels.bias.fill_(0.5)
        latents = model.encoder(to_pixels(torch.from_numpy(images[:8]))).flatten(0, 2)
        model.codebook.copy_(latents[torch.randperm(len(latents))[: LARGE.codes]])
    model.save(tmp_path / "large.safetensors")
    with program.stacked(images[:8]) as stack:
        file = tmp_path / "large.ecm"
        program.run("quantize", tmp_path / "large.safetensors", "--calibrate", stack, "-o", file)

    found = compare(model, file, images[8:], tmp_path)
    print(found)
    assert found["same codes"] > 0.9
    assert found["extra distance"] < 1.002
    assert min(found["logits"], found["decoded"], found["blended"]) > 30  # dB


def test_the_shipped_digits_model_agrees_with_its_float_weights(digits, tmp_path):
    numerals = np.concatenate(digits[0][::50].reshape(2, 50, 28, 28), axis=2)
    model = Model.load(MODELS / "digits.safetensors")
    found = compare(model, MODELS / "digits.ecm", numerals, tmp_path)
    print(found)
    assert found["same codes"] > 0.97
    assert min(found["logits"], found["decoded"], found["blended"]) > 24  # dB
