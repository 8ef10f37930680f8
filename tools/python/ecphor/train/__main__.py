"""Train the `digits` model on MNIST numerals divisible by three."""

import argparse
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ..mnist import Digits
from .autoencoder import train_autoencoder
from .networks import Model, Shape
from .semantics import train_transformer

CALIBRATION_IMAGES = 256


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ecphor.train", description=__doc__)
    parser.add_argument("mnist", type=Path, help="folder with MNIST's four .gz files")
    parser.add_argument("--out", type=Path, required=True, help="folder to write to or resume in")
    parser.add_argument("--numerals", type=int, default=600_000, help="size of the training set")
    parser.add_argument("--autoencoder-steps", type=int, default=8000)
    parser.add_argument("--transformer-steps", type=int, default=40_000)
    parser.add_argument("--bfloat16", action="store_true", help="faster on CPUs that have it")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)
    digits = Digits.load(options.mnist, "train")
    numerals, _ = digits.numerals(options.numerals, np.random.default_rng(options.seed))
    calibration = options.out / "calibration"
    calibration.mkdir(parents=True, exist_ok=True)
    for index, image in enumerate(numerals[:CALIBRATION_IMAGES]):
        Image.fromarray(image).save(calibration / f"{index:03}.png")

    model = Model(Shape())
    images = torch.from_numpy(numerals)
    train_autoencoder(model, images, options.autoencoder_steps, options.out / "autoencoder.pt")
    train_transformer(
        model,
        images,
        options.transformer_steps,
        options.out / "transformer.pt",
        bfloat16=options.bfloat16,
    )
    model.save(options.out / "digits.safetensors")


if __name__ == "__main__":
    main()
