"""How attention sharpened in a training run, from the maps that the run recorded."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..mnist import Bytes
from ..train.maps import WATCHED
from ..train.networks import CELL_PIXELS
from .measures import Floats, mean_of
from .sheets import attended, save_rows


def detail_kept(images: Bytes, kept: NDArray[np.bool_]) -> Floats:
    """The percentage of each image's edges (its squared gradient) that lies in the kept cells."""
    edges = np.square(np.gradient(images.mean(3), axis=(1, 2))).sum(0) + 1e-9
    count, rows, columns = kept.shape
    by_cell = edges.reshape(count, rows, CELL_PIXELS, columns, CELL_PIXELS).sum((2, 4))
    return 100 * (by_cell * kept).sum((1, 2)) / by_cell.sum((1, 2))


def sharpening(run: Path, folder: Path) -> list[dict[str, Any]]:
    """A row for each recorded step. Draws a sheet for each strategy into `folder`."""
    records = {int(path.stem): np.load(path) for path in sorted(run.glob("maps/*.npz"))}
    if not records:
        raise ValueError(f"{run}: no attention maps; give the --out folder of a training run")
    for attention in WATCHED:
        rows = {f"step {k}": attended(v["images"], v[attention]) for k, v in records.items()}
        save_rows({"original": records[0]["images"], **rows}, folder / f"maps-{attention}.png")
    return [
        {"step": step}
        | {name: mean_of(detail_kept(each["images"], each[name])) for name in WATCHED}
        for step, each in records.items()
    ]
