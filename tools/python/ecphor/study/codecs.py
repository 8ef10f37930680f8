"""The best that JPEG and WebP can do within a number of bytes, for comparison."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache, partial
from io import BytesIO

import numpy as np
from PIL import Image

from ..mnist import Bytes
from .measures import psnr

SCALES = (1, 3 / 4, 5 / 8, 1 / 2, 3 / 8, 1 / 4, 3 / 16, 1 / 8)  # of the image's sides
QUALITIES = range(101)
WEBP_HEADER = 30  # the RIFF header, the chunk's header and VP8's frame header


def jpeg_payload(file: bytes) -> int:
    """The scan alone. The Huffman tables are the standard ones, and the rest counts as fixed."""
    start = 2
    while True:
        marker = file[start + 1]
        start += 2 + int.from_bytes(file[start + 2 : start + 4])
        if marker == 0xDA:
            return len(file) - start - 2


PAYLOADS: dict[str, Callable[[bytes], int]] = {
    "JPEG": jpeg_payload,
    "WebP": lambda file: len(file) - WEBP_HEADER,
}


def compress(picture: Image.Image, codec: str, quality: int) -> bytes:
    file = BytesIO()
    picture.save(file, codec, quality=quality, method=6)
    return file.getvalue()


def at_scale(image: Bytes, codec: str, scale: float, budgets: Sequence[int]) -> list[float]:
    """PSNR at the highest quality that fits each budget, or NaN if none does."""
    whole = Image.fromarray(image.squeeze())
    small = whole.resize(
        (round(whole.width * scale), round(whole.height * scale)), Image.Resampling.LANCZOS
    )
    file_at = cache(partial(compress, small, codec))

    @cache
    def psnr_at(quality: int) -> float:
        opened = Image.open(BytesIO(file_at(quality))).convert(whole.mode)
        enlarged = np.asarray(opened.resize(whole.size, Image.Resampling.LANCZOS))
        return psnr(enlarged.reshape(1, *image.shape), image[None]).item()

    def size_at(quality: int) -> int:
        return PAYLOADS[codec](file_at(quality))

    return [
        psnr_at(bisect_right(QUALITIES, budget, key=size_at) - 1)
        if size_at(0) <= budget
        else np.nan
        for budget in budgets
    ]


def best_psnr(image: Bytes, budgets: Sequence[int]) -> dict[str, list[float]]:
    """PSNR for each budget, by each codec at full size and at the size that suits this image."""
    best = {}
    for codec in PAYLOADS:
        by_scale = [at_scale(image, codec, scale, budgets) for scale in SCALES]
        best[codec] = by_scale[0]
        best[f"{codec}, shrunk"] = np.fmax.reduce(by_scale).tolist()
    best["better of both"] = np.fmax.reduce(list(best.values())).tolist()
    return best
