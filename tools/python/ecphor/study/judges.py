"""Classifiers that say what a recalled image shows. Neither has seen a recalled image."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from timm.data import ImageNetInfo
from torch import Tensor, nn
from torch.nn import functional

from ..mnist import Bytes, Digits
from ..train.loop import Stage, optimize
from ..train.networks import to_pixels
from ..train.team import Team
from .measures import Floats

PHOTO_JUDGE = "resnet18.a1_in1k"
PHOTO_JUDGE_SIDE = 160


@dataclass(frozen=True)
class Verdicts:
    """For each image, its class, and the vector by which it is compared with a class's mean."""

    labels: NDArray[np.int64]
    features: Floats


@dataclass(frozen=True)
class Judge:
    classify: Callable[[Tensor], tuple[Tensor, Tensor]]
    bfloat16: bool

    @torch.no_grad()
    def __call__(self, images: Bytes) -> Verdicts:
        with torch.autocast("cpu", enabled=self.bfloat16):
            parts = [self.classify(to_pixels(part)) for part in torch.tensor(images).split(32)]
        labels, features = (torch.cat(each) for each in zip(*parts, strict=True))
        return Verdicts(labels.numpy(), features.float().numpy())


def jitter(pixels: Tensor) -> Tensor:
    """Turn, scale, shear and shift each image a little."""
    moves = torch.eye(2, 3) + 0.1 * torch.empty(len(pixels), 2, 3).uniform_(-1.5, 1.5)
    grid = functional.affine_grid(moves, list(pixels.shape), align_corners=False)
    return functional.grid_sample(pixels, grid, align_corners=False)


def digit_judge(mnist: Path, checkpoint: Path, steps: int, *, bfloat16: bool) -> Judge:
    """A CNN that is trained on plain MNIST, unless `checkpoint` has it. It reads both digits."""

    def convolution(inputs: int, outputs: int, size: int, stride: int) -> nn.Module:
        convolve = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        return nn.Sequential(convolve, nn.BatchNorm2d(outputs), nn.ReLU())

    torch.manual_seed(0)
    network = nn.Sequential(
        convolution(1, 32, 5, 2),
        convolution(32, 48, 3, 2),
        convolution(48, 48, 3, 1),
        convolution(48, 64, 3, 2),
        nn.Flatten(),
        nn.Linear(64 * 4 * 4, 128),
        nn.ReLU(),
        nn.Linear(128, 10),
    ).to(memory_format=torch.channels_last)
    digits = Digits.load(mnist, "train")
    images, labels = torch.from_numpy(digits.images), torch.from_numpy(digits.labels).long()

    def loss_at(_: int) -> Tensor:
        picks = torch.randint(len(images), (64,))
        logits = network(jitter(to_pixels(images[picks])))
        return functional.cross_entropy(logits, labels[picks], label_smoothing=0.05)

    stage = Stage(checkpoint, steps, {"judge_steps": steps}, Team(torch.device("cpu")))
    optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3, weight_decay=0.05, fused=True)
    optimize(stage, network, [optimizer], loss_at, nn.Module())
    network.eval()

    def classify(pixels: Tensor) -> tuple[Tensor, Tensor]:
        value = torch.zeros(len(pixels), dtype=torch.long)
        for digit in pixels.split(28, dim=3):
            value = 10 * value + network(digit).argmax(1)
        return value, pixels.flatten(1)

    return Judge(classify, bfloat16)


def photo_judge(classes: Sequence[str], *, bfloat16: bool) -> Judge:
    """A pretrained ImageNet classifier that chooses among `classes`, which are WordNet ids."""
    known = ImageNetInfo().label_names()
    if unknown := [name for name in classes if name not in known]:
        raise ValueError(f"{unknown[0]} is not the WordNet id of an ImageNet class")
    outputs = [known.index(name) for name in classes]
    network: Any = timm.create_model(PHOTO_JUDGE, pretrained=True).eval()
    mean, spread = (torch.tensor(network.pretrained_cfg[k]).view(3, 1, 1) for k in ("mean", "std"))

    def classify(pixels: Tensor) -> tuple[Tensor, Tensor]:
        enlarged = functional.interpolate(
            (pixels - mean) / spread, PHOTO_JUDGE_SIDE, mode="bilinear"
        )
        features = network.forward_features(enlarged).mean((2, 3))
        return network.get_classifier()(features)[:, outputs].argmax(1), features

    return Judge(classify, bfloat16)
