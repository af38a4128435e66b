"""Train a network with one hidden layer so that PAC-Bayes certifies a single draw of it.

The prior is Gaussian and sees no data. The posterior draws the hidden layer first, and then the
output layer given that draw. Training affects only how small the bound is, not whether it holds.
The bound treats the numbers from a seeded generator as truly random.
"""

import math
from dataclasses import astuple, dataclass, fields
from decimal import Decimal
from functools import partial
from itertools import combinations

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize
from scipy.special import softmax

from featbounds import pac_bayes
from featbounds._core import arguments
from featbounds._core.threads import one_blas_thread
from featbounds._core.types import Array
from featbounds.lab.training import Adam, Network

__all__ = ["CertifiedNetwork", "Recipe", "certify_network", "price", "soft_error"]

_ALPHABET = "0123456789.,"
# Options that were tried on Fashion-MNIST and left off, which is a choice to pay for too: keeping
# an image's mean, filters on a patch, filters that sum to zero, and a random start for the output.
_LEFT_OFF = (0, 0, 0, 0)


@dataclass(frozen=True)
class Recipe:
    """Every setting of `certify_network`. The first six fix the prior.

    Attributes:
        seed: Gives the random start, the order of the rows and the draws.
        width: The number of hidden units.
        power: Each pixel is raised to this.
        constant: Appended to each row, so that the hidden units have biases.
        hidden_sd: The prior's standard deviation around the hidden layer's standard normal start.
        output_sd: The prior's standard deviation in the output layer, around zero.
        penalty: How many mistakes one nat is worth in training.
        narrowing: How much the curvature of the training loss narrows the posterior.
        passes: Passes of Adam over the rows.
        batch: Rows in each of its steps.
        hidden_rate: Its first step size in the hidden layer. Both rates fall to zero.
        output_rate: Its first step size in the output layer.
        steps: Steps of L-BFGS that refit the output layer to the drawn hidden layer.
        preconditioning: How much those steps shrink along the features' large directions.
        first_power: The power of `soft_error` when Adam starts.
        power_rise: How much that power would rise over all passes. It stops at 1.
    """

    seed: int = 0
    width: int = 400
    power: float = 0.5
    constant: float = 0.3
    hidden_sd: float = 0.1
    output_sd: float = 0.5
    penalty: float = 1.8
    narrowing: float = 0.2
    passes: int = 6
    batch: int = 500
    hidden_rate: float = 0.001
    output_rate: float = 0.01
    steps: int = 30
    preconditioning: float = 30
    first_power: float = 0.3
    power_rise: float = 1.4

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int:
                arguments.count(field.name, value, least=0 if field.name == "seed" else 1)
            else:
                arguments.positive(field.name, value)

    def inputs(self, images: Array) -> Array:
        """Each image to the `power`, less its own mean, at unit length, and then the `constant`."""
        rows = images**self.power
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return np.c_[rows, np.full(len(rows), self.constant)]

    def text(self, draw: int) -> str:
        """The settings, a zero for each of four options left off, and the number of the draw.

        Example:
            >>> Recipe().text(draw=7)
            '0,400,.5,.3,.1,.5,1.8,.2,6,500,.001,.01,30,30,.3,1.4,0,0,0,0,7,'
        """
        numbers = (*astuple(self), *_LEFT_OFF, draw)
        digits = (f"{Decimal(str(number)):f}".removesuffix(".0") for number in numbers)
        return "".join(f"{written.lstrip('0') or 0}," for written in digits)


def price(text: str) -> float:
    """The nats to pay for choosing a recipe and a draw: ln 12 for each character of their text.

    Every text ends at its 21st comma, so none is the beginning of another. The shares
    exp(-price) of δ therefore add up to at most 1, over all recipes and draws.

    Example:
        >>> round(math.exp(price(".5,")))
        1728
    """
    if not set(text) <= set(_ALPHABET):
        raise ValueError(f"text may hold only the characters {_ALPHABET!r}, got {text!r}")
    return len(text) * math.log(len(_ALPHABET))


@dataclass(frozen=True, eq=False)
class CertifiedNetwork:
    """One fixed network, and what its bound is made of.

    Attributes:
        network: The draw with the lowest bound. It takes `recipe.inputs(images)`.
        bound: With probability 1 - δ, its error on new images is at most this.
        train_error: Its error on the training rows.
        log_ratios: ln(q/p) for its hidden layer, and for its output layer given the hidden one.
        text: The recipe and the number of this draw, as paid for by `price`.
        start: The centre of the prior.
        mean: The centre of the posterior. Its output layer depends on the drawn hidden layer.
        bounds: The bound of every draw.
    """

    network: Network
    bound: float
    train_error: float
    log_ratios: tuple[float, float]
    text: str
    start: Network
    mean: Network
    bounds: Array


def soft_error(scores: Array, labels: Array, power: float = 1) -> tuple[float, Array]:
    """The mean of (1 - p^power)/power, for the softmax p of the true class, and its gradient.

    At power 1 it is a smooth error. Towards 0 it becomes the cross-entropy.

    Example:
        >>> soft_error(np.zeros((1, 4)), np.array([2]))[0]
        0.75
    """
    gradient, own = softmax(scores, axis=1), (np.arange(len(labels)), labels)
    right = gradient[own] ** power
    gradient[own] -= 1
    return float(1 - right.mean()) / power, gradient * right[:, None] / len(labels)


def certify_network(
    images: Array,
    labels: Array,
    recipe: Recipe,
    *,
    draws: int = 50,
    n_classes: int = 10,
    delta: float = 0.05,
) -> CertifiedNetwork:
    """Train a posterior, draw networks from it, and keep the one with the lowest bound.

    The bound pays for the recipe and for the draw, so it stays valid however many of them are
    tried on these rows.

    Args:
        images: Shape (m, pixels), with no negative entry.
        labels: Shape (m,), whole numbers from 0 to `n_classes` - 1.
        recipe: The settings.
        draws: How many output layers to draw. They share one draw of the hidden layer.
        n_classes: The number of classes, which the prior must know in advance.
        delta: The chance that the bound fails.
    """
    draws, delta = arguments.count("draws", draws), arguments.open_probability("delta", delta)
    if not np.isin(labels, range(n_classes)).all() or len(labels) != len(images):
        raise ValueError(f"labels must give each image a class from 0 to {n_classes - 1}")
    if not np.all(images >= 0):
        raise ValueError("images must hold no negative or missing pixel")
    starting, training, drawing = np.random.default_rng(recipe.seed).spawn(3)
    inputs = recipe.inputs(images)
    first = starting.standard_normal((recipe.width, inputs.shape[1]))
    start = Network([first, np.zeros((n_classes, recipe.width))])
    centre, output = _train(start, inputs, labels, recipe, training).weights

    noise = drawing.standard_normal(first.shape)
    hidden = centre + recipe.hidden_sd * noise
    hidden_ratio = _log_ratio((hidden - first) / recipe.hidden_sd, noise, 0)
    features = np.maximum(inputs @ hidden.T, 0)
    output = _refit(output, features, labels, recipe)

    # The posterior's inverse covariance is rootᵀ·root, in units of the prior's.
    precision = _curvature(output, features)
    precision *= recipe.narrowing * recipe.output_sd**2
    precision[np.diag_indices(output.size)] += 1
    root = cholesky(precision, overwrite_a=True)
    noises = drawing.standard_normal((draws, output.size))
    shifts = solve_triangular(root, noises.T).T.reshape(draws, *output.shape)
    outputs, narrowed = output + recipe.output_sd * shifts, np.log(root.diagonal()).sum()
    errors = [Network([layer]).error(features, labels) for layer in outputs]
    ratios = [_log_ratio(outputs[k] / recipe.output_sd, noises[k], narrowed) for k in range(draws)]
    nats = [hidden_ratio + ratios[k] + price(recipe.text(k)) for k in range(draws)]
    bounds = [
        pac_bayes.single_draw_bound(errors[k], nats[k], len(labels), delta) for k in range(draws)
    ]
    best = int(np.argmin(bounds))
    return CertifiedNetwork(
        network=Network([hidden, outputs[best]]),
        bound=bounds[best],
        train_error=errors[best],
        log_ratios=(hidden_ratio, ratios[best]),
        text=recipe.text(best),
        start=start,
        mean=Network([centre, output]),
        bounds=np.array(bounds),
    )


def _log_ratio(under_prior: Array, under_posterior: Array, log_determinant: float) -> float:
    """ln(q/p) for two Gaussians, from one point in the standard coordinates of each."""
    return float((np.sum(under_prior**2) - np.sum(under_posterior**2)) / 2 + log_determinant)


def _train(
    start: Network, inputs: Array, labels: Array, recipe: Recipe, random: np.random.Generator
) -> Network:
    """Adam on soft mistakes + penalty × nats, with the prior's noise on the hidden layer."""
    m, weights = len(labels), [layer.copy() for layer in start.weights]
    adams = [Adam([layer], 0) for layer in weights]
    rates, sds = (recipe.hidden_rate, recipe.output_rate), (recipe.hidden_sd, recipe.output_sd)
    orders = (random.permutation(m) for _ in range(recipe.passes))
    batches = [rows for order in orders for rows in np.array_split(order, -(-m // recipe.batch))]
    for step, rows in enumerate(batches):
        done = step / len(batches)
        noisy = weights[0] + recipe.hidden_sd * random.standard_normal(weights[0].shape)
        # The soft error alone would give up on the hardest class, so begin nearer cross-entropy.
        loss = partial(soft_error, power=min(1, recipe.first_power + recipe.power_rise * done))
        _, gradients = Network([noisy, weights[1]]).gradients(inputs[rows], labels[rows], loss)
        for k, adam in enumerate(adams):
            pull = recipe.penalty / m * (weights[k] - start.weights[k]) / sds[k] ** 2
            adam.rate = rates[k] * (1 - done)
            adam.step([gradients[k] + pull])
    return Network(weights)


def _refit(output: Array, features: Array, labels: Array, recipe: Recipe) -> Array:
    """L-BFGS on the same objective, in nats, for the output layer alone."""
    m, sd = len(labels), recipe.output_sd
    sizes, axes = np.linalg.eigh(features.T @ features / m)
    scaling = sd * axes / np.sqrt(1 + recipe.preconditioning * sizes) @ axes.T

    def moved(step: Array) -> Array:
        return output + step.reshape(output.shape) @ scaling

    def objective(step: Array) -> tuple[float, Array]:
        layer = moved(step)
        error, slopes = soft_error(features @ layer.T, labels)
        value = m / recipe.penalty * error + np.sum(layer**2) / (2 * sd**2)
        gradient = m / recipe.penalty * slopes.T @ features + layer / sd**2
        return value, (gradient @ scaling).ravel()

    # NumPy and SciPy each bring a BLAS, and their threads fight when the two take turns.
    with one_blas_thread():
        options = {"maxiter": recipe.steps}
        found = minimize(
            objective, np.zeros(output.size), jac=True, method="L-BFGS-B", options=options
        )
    return moved(found.x)


def _curvature(output: Array, features: Array) -> Array:
    """The summed cross-entropy's Hessian in the output layer, from each row's two top classes."""
    chances = softmax(features @ output.T, axis=1)
    rivals = np.sort(np.argsort(chances, axis=1)[:, -2:], axis=1)
    doubt = np.sqrt(np.take_along_axis(chances, rivals, axis=1).prod(axis=1, keepdims=True))
    hessian = np.zeros(output.shape * 2)
    for a, b in combinations(range(len(output)), 2):
        between = (rivals == (a, b)).all(axis=1)
        rows = doubt[between] * features[between]
        block = rows.T @ rows
        hessian[a, :, a] += block
        hessian[b, :, b] += block
        hessian[a, :, b] = hessian[b, :, a] = -block
    return hessian.reshape(output.size, output.size)
