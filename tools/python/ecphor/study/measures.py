"""What the study measures of an image, and how sure a mean of such measures is."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest, norm

from ..mnist import Bytes

Floats = NDArray[np.floating[Any]]

ROUNDING_ERROR = 1 / 12  # the squared error of a perfect 8-bit image; it keeps PSNR finite


class Estimate(TypedDict):
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float


def mean_of(values: Floats) -> Estimate:
    mean = float(values.mean())
    margin = float(norm.ppf(0.975) * values.std(ddof=1) / np.sqrt(len(values)))
    return {"mean": mean, "low": mean - margin, "high": mean + margin}


def percent_of(events: NDArray[np.bool_]) -> Estimate:
    """With Wilson's interval, which also holds for rare events."""
    low, high = binomtest(int(events.sum()), len(events)).proportion_ci(method="wilson")
    return {"mean": 100 * float(events.mean()), "low": 100 * float(low), "high": 100 * float(high)}


def psnr(images: Bytes, originals: Bytes) -> Floats:
    """In dB for each image, over all of its colours."""
    errors = np.square(images.astype(np.float32) - originals).reshape(len(images), -1).mean(1)
    return 10 * np.log10(255**2 / errors.clip(min=ROUNDING_ERROR))


def prototypicality(features: Floats, originals: Floats, labels: NDArray[np.int64]) -> Floats:
    """How like its class each image is: its cosine with the mean of the class's other originals.

    The mean of all originals is taken from both first, or every image would be like every class.
    """
    centre = originals.mean(0)
    features, originals = features - centre, originals - centre
    others = np.eye(labels.max() + 1, dtype=originals.dtype)[labels].T @ originals
    others = others[labels] - originals
    lengths = np.linalg.norm(features, axis=1) * np.linalg.norm(others, axis=1)
    return (features * others).sum(1) / lengths.clip(min=1e-12)
