"""Multinomial logistic regression, fitted by L-BFGS (Nocedal and Wright, Numerical Optimization, 7.2)."""

from collections import deque
from collections.abc import Callable

import numpy as np

from .features import Features, Matrix

_STEPS = 200
_REMEMBERED_STEPS = 10
_LEAST_GAIN = 1e-5  # as a share of the loss


def softmax(logits: Matrix) -> Matrix:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Matrix = powers / powers.sum(axis=1, keepdims=True)
    return shares


def fit_softmax(features: Features, targets: Matrix, penalty: float) -> Matrix:
    """A row of weights for each feature. `targets` holds a row of class shares for each example."""

    def loss_and_gradient(weights: Matrix) -> tuple[float, Matrix]:
        shares = softmax(features.times(weights))
        loss = -np.sum(targets * np.log(shares + 1e-12)) + penalty / 2 * np.sum(weights**2)
        return float(loss), features.transposed_times(shares - targets) + penalty * weights

    return _minimise(loss_and_gradient, np.zeros((features.width, targets.shape[1]), np.float32))


def _minimise(function: Callable[[Matrix], tuple[float, Matrix]], point: Matrix) -> Matrix:
    history: deque[tuple[Matrix, Matrix]] = deque(maxlen=_REMEMBERED_STEPS)
    loss, gradient = function(point)
    for _ in range(_STEPS):
        step = -_newton_step(gradient, history)
        for _ in range(30):
            new_loss, new_gradient = function(point + step)
            if new_loss <= loss + 1e-4 * np.vdot(gradient, step):
                break
            step /= 2
        if not loss - new_loss > _LEAST_GAIN * loss:
            break
        history.append((step, new_gradient - gradient))
        point, loss, gradient = point + step, new_loss, new_gradient
    return point


def _newton_step(gradient: Matrix, history: deque[tuple[Matrix, Matrix]]) -> Matrix:
    """The gradient times the inverse Hessian, as the recent steps and their changes of gradient show it."""
    direction = gradient.copy()
    if not history:
        direction /= np.linalg.norm(gradient)
        return direction
    shares = []
    for step, change in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, change))
        direction -= shares[-1] * change
    step, change = history[-1]
    direction *= np.vdot(step, change) / np.vdot(change, change)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / np.vdot(step, change)) * step
    return direction
