"""Training images that allow any use: dead-leaves scenes, and views of free photographs."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from skimage import data
from tqdm import trange

from .mnist import Bytes

# All CC0 or in the public domain; models/README.md has the credits.
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "rocket", "camera", "brick", "grass", "gravel")
PHOTOGRAPH_SHARE = 0.3
SIDE = 128  # scenes are drawn larger than models see them, so that shrinking smooths the edges


@cache
def photograph(name: str) -> Image.Image:
    return Image.fromarray(getattr(data, name)()).convert("RGB")


def view(rng: np.random.Generator) -> Image.Image:
    """A square from one of the photographs, of any size and sometimes on its side."""
    whole = photograph(PHOTOGRAPHS[rng.integers(len(PHOTOGRAPHS))])
    side = min(whole.size) * 0.15 ** rng.random()
    left, top = rng.uniform(0, np.array(whole.size) - side)
    square = whole.resize(
        (SIDE, SIDE), Image.Resampling.BILINEAR, (left, top, left + side, top + side)
    )
    return square.rotate(90 * rng.choice(4, p=[0.7, 0.1, 0.1, 0.1]))


def dead_leaves(rng: np.random.Generator) -> Image.Image:
    """Shapes that cover one another, many more small than large, as the things in a scene do.

    Upright rectangles and slanted quadrilaterals stand for what people build.
    """
    count = int(15 * 15 ** rng.random())
    palette = np.asarray(view(rng).resize((8, 8))).reshape(-1, 3)
    colours = palette[rng.integers(len(palette), size=count + 1)]
    colours = colours + rng.normal(0, rng.uniform(5, 50), (count + 1, 1))
    colours += rng.normal(0, 40 * rng.random() ** 2, (count + 1, 3))
    *fills, ground = map(tuple, colours.clip(0, 255).astype(int).tolist())

    radii = SIDE * rng.uniform(0.02, 0.07) / rng.uniform(0.01, 1, (count, 1)) ** 0.7
    reaches = radii * np.exp(rng.normal(0, 0.7, (count, 2)))
    centres = rng.uniform(0, SIDE, (count, 2))
    kinds = rng.choice(3, count, p=rng.dirichlet([1, 1, 1]))
    scene = Image.new("RGB", (SIDE, SIDE), ground)
    pen = ImageDraw.Draw(scene)
    for centre, reach, kind, fill in zip(centres, reaches, kinds, fills, strict=True):
        if kind == 2:
            corners = centre + reach * rng.normal([[-1, -1], [1, -1], [1, 1], [-1, 1]], 0.7)
            pen.polygon(corners.flatten().tolist(), fill)
        else:
            (pen.ellipse, pen.rectangle)[kind]([*(centre - reach), *(centre + reach)], fill)
    return scene.filter(ImageFilter.GaussianBlur(2 * rng.random() ** 2))


def photographed(scene: Image.Image, rng: np.random.Generator) -> Bytes:
    """Under uneven light, with some camera's exposure, white balance and saturation."""
    pixels = np.asarray(scene, np.float32) / 255
    grey = pixels.mean(2, keepdims=True)
    pixels = (grey + rng.uniform(0.2, 1.2) * (pixels - grey)).clip(0, 1) ** rng.uniform(0.6, 1.3)
    if rng.random() < 0.5:  # the photographs are mostly warm in colour
        pixels = pixels[..., rng.permutation(3)]
    lamps = Image.fromarray(rng.normal(0, 0.2, (3, 3)).astype(np.float32))
    light = np.exp(np.asarray(lamps.resize(scene.size, Image.Resampling.BICUBIC)))[..., None]
    gains = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.06, 3)).astype(np.float32)
    return (255 * pixels * light * gains).clip(0, 255).round().astype(np.uint8)


def make_scenes(count: int, rng: np.random.Generator) -> Bytes:
    """(count, SIDE, SIDE, 3)"""
    scenes = np.empty((count, SIDE, SIDE, 3), np.uint8)
    for index in trange(count, desc="scenes", mininterval=2):
        draw = view if rng.random() < PHOTOGRAPH_SHARE else dead_leaves
        scenes[index] = photographed(draw(rng), rng)
    return scenes
