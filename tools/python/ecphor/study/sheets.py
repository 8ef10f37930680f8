"""Contact sheets: a few images, the cells that each strategy kept, and what it recalled."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..mnist import Bytes
from ..train.networks import CELL_PIXELS

COLUMNS = 8
HIDDEN_COLOUR = np.array([70, 100, 150], np.uint8)


def attended(images: Bytes, kept: NDArray[np.bool_]) -> Bytes:
    """The first images, with the cells that were not kept painted over."""
    images = images[:COLUMNS]
    grid = kept[:COLUMNS].reshape(len(images), images.shape[1] // CELL_PIXELS, -1, 1)
    return np.where(grid.repeat(CELL_PIXELS, 1).repeat(CELL_PIXELS, 2), images, HIDDEN_COLOUR)


def save_rows(rows: Mapping[str, Bytes], path: Path) -> None:
    """A labelled row of images for each entry."""
    margins = ((0, 0), (1, 1), (1, 1), (0, 0))
    strips = [
        np.hstack(list(np.pad(r[:COLUMNS], margins, constant_values=255))) for r in rows.values()
    ]
    height, width, _ = strips[0].shape
    sheet = np.vstack([np.broadcast_to(strip, (height, width, 3)) for strip in strips])
    figure = Figure((8, 8 * len(sheet) / width))
    axes = figure.subplots()
    axes.imshow(sheet, interpolation="nearest")
    axes.set(xticks=[], yticks=height * (np.arange(len(rows)) + 0.5), yticklabels=rows)
    axes.set_frame_on(False)
    axes.tick_params(length=0)
    figure.savefig(path, bbox_inches="tight")


def contact_sheet(
    images: Bytes, examples: Mapping[str, tuple[NDArray[np.bool_], Bytes]], path: Path
) -> None:
    """`examples` has, for each strategy, the cells kept and the images recalled."""
    rows = {"original": images}
    for attention, (kept, recalled) in examples.items():
        rows[f"{attention}: kept"] = attended(images, kept)
        rows[f"{attention}: recalled"] = recalled
    save_rows(rows, path)
