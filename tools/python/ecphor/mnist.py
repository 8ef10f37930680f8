"""MNIST digits, and the two-digit numerals of Fayyaz, Cheng & Wiskott."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Split = Literal["train", "validation", "test"]

VALIDATION_DIGITS = 5000  # held back from the end of MNIST's training set


def read_idx(path: Path) -> Bytes:
    """Read a gzipped IDX file of unsigned bytes."""
    data = gzip.decompress(path.read_bytes())
    if data[:3] != b"\0\0\x08":
        raise ValueError(f"{path}: not an IDX file of unsigned bytes")
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return np.frombuffer(data, np.uint8, offset=4 + shape.nbytes).reshape(shape).copy()


@dataclass(frozen=True)
class Digits:
    """One split of MNIST. The three splits share no image."""

    images: Bytes
    labels: Bytes

    @classmethod
    def load(cls, folder: Path, split: Split) -> "Digits":
        stem, part = {
            "train": ("train", slice(None, -VALIDATION_DIGITS)),
            "validation": ("train", slice(-VALIDATION_DIGITS, None)),
            "test": ("t10k", slice(None)),
        }[split]
        return cls(
            read_idx(folder / f"{stem}-images-idx3-ubyte.gz")[part],
            read_idx(folder / f"{stem}-labels-idx1-ubyte.gz")[part],
        )

    def numerals(
        self, count: int, rng: np.random.Generator, *, congruent: bool = True
    ) -> tuple[Bytes, NDArray[np.int64]]:
        """Draw 28x56 numerals and their values. Congruent ones are divisible by three."""
        values = rng.choice([n for n in range(100) if (n % 3 == 0) == congruent], count)
        wanted = np.stack([values // 10, values % 10])
        picks = np.empty_like(wanted)
        for digit in range(10):
            here = wanted == digit
            picks[here] = rng.choice(np.flatnonzero(self.labels == digit), here.sum())
        return np.concatenate(self.images[picks], axis=2), values
