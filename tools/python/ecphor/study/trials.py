"""The labelled images that a study remembers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .. import program
from ..mnist import Bytes, Digits, Split


@dataclass(frozen=True)
class Trial:
    """Images (count, height, width, colours) in random order, and their classes."""

    name: str
    images: Bytes
    labels: NDArray[np.int64]


def numeral_trials(mnist: Path, split: Split, count: int, seed: int) -> list[Trial]:
    digits, trials = Digits.load(mnist, split), []
    for name, congruent in (("congruent", True), ("incongruent", False)):
        images, values = digits.numerals(count, np.random.default_rng(seed), congruent=congruent)
        trials.append(Trial(name, images[..., None], values))
    return trials


def photo_trial(
    folder: Path, size: tuple[int, int, int], count: int, seed: int
) -> tuple[Trial, list[str]]:
    """At most `count` images from a folder that has a folder for each class; and their names."""
    classes = sorted(each for each in folder.iterdir() if each.is_dir())
    if len(classes) < 2:
        raise ValueError(f"{folder}: needs a folder of images for each class")
    stacks = [program.prepare([each], size) for each in classes]
    labels = np.repeat(np.arange(len(stacks)), [len(stack) for stack in stacks])
    picks = np.random.default_rng(seed).permutation(len(labels))[:count]
    trial = Trial("photographs", np.concatenate(stacks)[picks], labels[picks])
    return trial, [each.name for each in classes]
