"""Distributions on a few points, whose probabilities and risks are exact fractions."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import factorial, prod
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from featbounds._core.types import Array, Seed

__all__ = ["Atom", "Finite", "close", "exact", "ramp"]

Exact = Any  # an int, a Fraction, a sympy number, or a string such as "4/5"


class Atom(NamedTuple):
    """One labelled point. `point` is a Fraction, or a tuple of them in several dimensions."""

    point: Any
    label: int
    mass: Fraction


def exact(value: Exact) -> Fraction:
    """The value as a Fraction. Floats are refused, since 0.1 is not 1/10."""
    if not isinstance(value, Rational | str):
        raise ValueError(f"{value!r} is not exact; pass an int, a Fraction or a string like '1/10'")
    if isinstance(value, str):
        return Fraction(value)
    return Fraction(int(value.numerator), int(value.denominator))


def ramp(scores: Any, label: int, beta: Exact = 1) -> Fraction:
    """The ramp loss of one score with label ±1, or of a sequence of scores with a class number.

    Example:
        >>> print(ramp("1/4", +1), ramp([1, "1/2", 0], 0))
        3/4 1/2
    """
    if isinstance(scores, list | tuple):
        margin = exact(scores[label]) - max(exact(s) for y, s in enumerate(scores) if y != label)
    elif label in (-1, 1):
        margin = label * exact(scores)
    else:
        raise ValueError(f"one score needs the label -1 or +1, got {label!r}")
    return min(Fraction(1), max(Fraction(0), 1 - exact(beta) * margin))


class Finite:
    """A distribution over labelled points. Two draws are independent, so they may coincide.

    Args:
        points: Numbers, or equally long sequences of numbers.
        labels: ±1 for use with one score, or class numbers from 0.
        masses: Probabilities that sum to 1. Uniform by default.

    Example:
        >>> toy = Finite([0, 1, 3], [+1, -1, -1], ["1/2", "1/4", "1/4"])
        >>> print(toy.congregation(1), toy.alignment(1), toy.ramp_risk(lambda v: 1 - v))
        5/8 3/5 1/4
    """

    def __init__(
        self, points: Sequence[Any], labels: Sequence[int], masses: Sequence[Exact] | None = None
    ) -> None:
        if masses is None:
            masses = [Fraction(1, len(points))] * len(points)
        self.atoms = tuple(
            Atom(tuple(map(exact, p)) if np.ndim(p) else exact(p), int(y), exact(mass))
            for p, y, mass in zip(points, labels, masses, strict=True)
        )
        weights = [atom.mass for atom in self.atoms]
        if sum(weights) != 1 or min(weights) < 0:
            raise ValueError(f"masses must be at least 0 and sum to 1, got {list(masses)}")

    @property
    def features(self) -> Array:
        """The points as floats, one row per atom."""
        return np.array([_vector(atom) for atom in self.atoms], float)

    @property
    def labels(self) -> Array:
        """The label of each atom."""
        return np.array([atom.label for atom in self.atoms])

    @property
    def masses(self) -> Array:
        """The mass of each atom, as a float."""
        return np.array([atom.mass for atom in self.atoms], float)

    def expect(self, function: Callable[[Atom], Exact]) -> Fraction:
        """The mean of a function of one draw."""
        return sum((atom.mass * exact(function(atom)) for atom in self.atoms), Fraction(0))

    def neighbour_mass(self, atom: Atom, radius: Exact) -> Fraction:
        """q(z): the chance that a draw is within `radius` of `atom` and has its label."""
        return self.expect(lambda other: other.label == atom.label and close(atom, other, radius))

    def congregation(self, radius: Exact) -> Fraction:
        """p_c: the chance that two draws are within `radius`, which may be a sympy square root."""
        return self.expect(lambda a: self.expect(lambda b: close(a, b, radius)))

    def alignment(self, radius: Exact) -> Fraction:
        """p_a: the chance that two draws share a label, given that they are within `radius`."""
        return self.expect(lambda a: self.neighbour_mass(a, radius)) / self.congregation(radius)

    def conflict(self, radius: Exact) -> Fraction:
        """(1 - p_a)·p_c: the chance that two draws are within `radius` and differ in label."""
        return (1 - self.alignment(radius)) * self.congregation(radius)

    def ramp_risk(self, scorer: Callable[[Any], Any], beta: Exact = 1) -> Fraction:
        """The mean ramp loss of a scorer, which maps a point to one score or a list of them."""
        return self.expect(lambda atom: ramp(scorer(atom.point), atom.label, beta))

    def error(self, scorer: Callable[[Any], Any]) -> Fraction:
        """The chance of a wrong prediction. A zero score predicts -1, and a tie the first class."""

        def predict(scores: Any) -> int:
            if isinstance(scores, list | tuple):
                return max(range(len(scores)), key=lambda y: exact(scores[y]))
            return 1 if exact(scores) > 0 else -1

        return self.expect(lambda atom: predict(scorer(atom.point)) != atom.label)

    def training_sets(self, m: int) -> Iterator[tuple[tuple[Atom, ...], Fraction]]:
        """Every sample of m draws, up to order, with its probability."""
        for chosen in combinations_with_replacement(range(len(self.atoms)), m):
            orders = factorial(m) // prod(map(factorial, Counter(chosen).values()))
            atoms = tuple(self.atoms[i] for i in chosen)
            yield atoms, prod((atom.mass for atom in atoms), start=Fraction(orders))

    def sample(self, n: int, rng: Seed) -> tuple[Array, Array]:
        """Features of shape (n, f) and labels, for n independent draws."""
        chosen = np.random.default_rng(rng).choice(len(self.atoms), n, p=self.masses)
        return self.features[chosen], self.labels[chosen]


def close(a: Atom, b: Atom, radius: Exact) -> bool:
    """Whether two atoms are at distance ≤ radius, decided without rounding."""
    if not isinstance(radius, sp.Expr):
        radius = exact(radius)
    if radius < 0:
        raise ValueError(f"radius must be at least 0, got {radius}")
    square = sum((s - t) ** 2 for s, t in zip(_vector(a), _vector(b), strict=True))
    return square <= exact(radius**2)


def _vector(atom: Atom) -> tuple[Fraction, ...]:
    return atom.point if isinstance(atom.point, tuple) else (atom.point,)
