"""Multinomial logistic regression."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

_LEAST_GAIN = 1e-6  # of one step, as a share of the loss


def softmax(logits: Matrix) -> Matrix:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Matrix = powers / powers.sum(axis=1, keepdims=True)
    return shares


def fit_softmax(dense: Matrix, sparse: Sequence[dict[int, float]], targets: Matrix, penalty: float) -> Matrix:
    """Returns a row of weights for each dense feature, and then for each sparse one.

    For each example, `sparse` holds its values by column, and `targets` a row of class shares.
    """
    # Imported here, because it is large and the default model's weights are shipped already fitted.
    from scipy.optimize import minimize
    from scipy.sparse import csr_array, hstack

    cells = ((row, column, value) for row, values in enumerate(sparse) for column, value in values.items())
    rows, columns, values = zip(*cells, strict=True)
    features = hstack([csr_array(dense), csr_array((values, (rows, columns)))], format="csr")
    shape = features.shape[1], targets.shape[1]

    def loss_and_gradient(weights: Matrix) -> tuple[float, Matrix]:
        shares = softmax(features @ weights.reshape(shape))
        loss = -np.sum(targets * np.log(shares + 1e-12)) + penalty / 2 * np.sum(weights**2)
        return float(loss), (features.T @ (shares - targets)).ravel() + penalty * weights

    start = np.zeros(shape).ravel()
    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"ftol": _LEAST_GAIN})
    return np.asarray(fitted.x.reshape(shape), np.float32)
