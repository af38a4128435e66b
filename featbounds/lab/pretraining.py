"""A toy language model with two tokens of context, for comparing models of equal loss.

The context x is uniform on {±1}², and the next token is 1 with probability sigmoid(x₁). The model
has features Ux and logit ⟨a, Ux⟩. Its parameters have shape (..., 2, 3): U, then a as a last
column. Leading axes hold independent models.
"""

import numpy as np
from scipy.special import expit

from featbounds._core.types import Array, Seed
from featbounds.lab.descent import Gradient

__all__ = [
    "CONTEXTS",
    "exact_gradient",
    "hessian_trace",
    "loss",
    "one_shot_accuracy",
    "sampled_gradient",
]

CONTEXTS = np.array([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]])
_CHANCES = expit(CONTEXTS[:, 0])


def loss(parameters: Array) -> Array:
    """The exact expected cross-entropy of the next token.

    Example:
        >>> print(np.exp(loss(np.zeros((2, 3)))).round(9))
        2.0
    """
    logits = _weights(parameters) @ CONTEXTS.T
    return (np.logaddexp(0, logits) - _CHANCES * logits).mean(axis=-1)


def exact_gradient(parameters: Array) -> Array:
    """The gradient of `loss`."""
    errors = expit(_weights(parameters) @ CONTEXTS.T) - _CHANCES
    return _backward(parameters, errors @ CONTEXTS / len(CONTEXTS))


def sampled_gradient(rng: Seed) -> Gradient:
    """SGD's estimate of `exact_gradient`: a fresh context and token for each model and call."""
    random = np.random.default_rng(rng)

    def gradient(parameters: Array) -> Array:
        rows = random.integers(len(CONTEXTS), size=parameters.shape[:-2])
        contexts, tokens = CONTEXTS[rows], random.random(rows.shape) < _CHANCES[rows]
        errors = expit((_weights(parameters) * contexts).sum(axis=-1)) - tokens
        return _backward(parameters, errors[..., None] * contexts)

    return gradient


def hessian_trace(parameters: Array) -> Array:
    """The trace of the Hessian of `loss`: the mean of p(1 - p)·‖∇logit‖² over contexts."""
    chances = expit(_weights(parameters) @ CONTEXTS.T)
    features = parameters[..., :2] @ CONTEXTS.T
    squares = (features**2 + 2 * parameters[..., 2:] ** 2).sum(axis=-2)
    return (chances * (1 - chances) * squares).mean(axis=-1)


def one_shot_accuracy(parameters: Array, *, position: int) -> Array:
    """How often the token at `position` (0 or 1) is read off the features, given one example.

    The probe is the least-norm linear fit to that example. The mean is over the example and the
    test context.

    Example:
        >>> model = np.array([[1, 0, 1], [0, 2, 0]])
        >>> print(one_shot_accuracy(model, position=0), one_shot_accuracy(model, position=1))
        0.5 1.0
    """
    features, labels = parameters[..., :2] @ CONTEXTS.T, CONTEXTS[:, position]
    return (features.mT @ features * np.outer(labels, labels) > 0).mean(axis=(-2, -1))


def _weights(parameters: Array) -> Array:
    """Uᵀa."""
    return (parameters[..., 2:] * parameters[..., :2]).sum(axis=-2)


def _backward(parameters: Array, signal: Array) -> Array:
    """The gradient in U and a, from the gradient in Uᵀa."""
    in_matrix = parameters[..., 2:] * signal[..., None, :]
    return np.concatenate([in_matrix, parameters[..., :2] @ signal[..., None]], axis=-1)
