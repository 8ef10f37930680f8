"""The classifier as a scikit-learn estimator. It needs the extra `sklearn`."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._core import Classifier
from ._inputs import numbers

FLOATS = [np.float64, np.float32]


def unmasked(rows: ArrayLike) -> ArrayLike:
    """scikit-learn would read the numbers under a mask; as NaN they are refused."""
    return numbers(rows, "X") if isinstance(rows, np.ma.MaskedArray) else rows


class ExemplarClassifier(ClassifierMixin, BaseEstimator):
    """Stores every sample, and lets them vote by their similarity to a new one.

    Parameters
    ----------
    model : the keywords of a named model, such as `ecphor.gcm(r=1)`, or any others that
        `ecphor.Classifier` takes. The default is softmax over squared Euclidean distance.
    beta : how hard the samples compete. Unless this or the model sets it, it is tuned by
        leave-one-out accuracy.
    weights : of each feature in the similarity.
    bias : for each class, in the order of `classes_`.
    gamma : the power to which each class's evidence is raised.
    equal_priors : whether to divide each class's evidence by its number of samples.

    Attributes
    ----------
    classes_ : the labels, sorted.
    beta_ : the beta in force.
    classifier_ : the `ecphor.Classifier` that does the work.
    """

    def __init__(
        self,
        model: Mapping[str, Any] | None = None,
        *,
        beta: float | None = None,
        weights: ArrayLike | None = None,
        bias: ArrayLike | None = None,
        gamma: float | None = None,
        equal_priors: bool | None = None,
    ) -> None:
        self.model = model
        self.beta = beta
        self.weights = weights
        self.bias = bias
        self.gamma = gamma
        self.equal_priors = equal_priors

    def fit(self, X: ArrayLike, y: ArrayLike, strengths: ArrayLike | None = None) -> Self:
        """A sample's strength multiplies its vote."""
        X, y = validate_data(self, unmasked(X), y, dtype=FLOATS)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        given = {k: v for k, v in self.get_params(deep=False).items() if v is not None}
        options = {**given.pop("model", {}), **given}
        self.classifier_ = Classifier.of(X, labels, strengths, **options)
        self.classes_, self.beta_ = classes, self.classifier_.beta
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        X = validate_data(self, unmasked(X), dtype=FLOATS, reset=False)
        chances = self.classifier_.predict_each(X).astype(np.float64)
        return chances / chances.sum(axis=1, keepdims=True)  # to float64's precision

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
