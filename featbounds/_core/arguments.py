"""Checks of numeric arguments. Each error names the argument, its value and what is allowed."""

import math
from collections.abc import Callable, Collection
from numbers import Real
from typing import Any

import numpy as np

from featbounds._core.types import Array, Seed


def _rule(accept: Callable[[float], bool], allowed: str) -> Callable[[str, Any], float]:
    """A check that takes an argument's name and value, and returns the value as a float."""

    def check(name: str, value: Any) -> float:
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if isinstance(value, bool) or not (isinstance(value, Real) and accept(float(value))):
            raise ValueError(f"{name} must be {allowed}, got {value!r}")
        return float(value)

    return check


finite = _rule(math.isfinite, "a finite number")
positive = _rule(lambda x: 0 < x < math.inf, "a finite number above 0")
nonnegative = _rule(lambda x: 0 <= x < math.inf, "a finite number of at least 0")
distance = _rule(lambda x: x >= 0, "a distance of at least 0")  # every pair is within infinity
probability = _rule(lambda x: 0 <= x <= 1, "between 0 and 1")
open_probability = _rule(lambda x: 0 < x < 1, "strictly between 0 and 1")  # a δ or a confidence


def count(name: str, value: Any, *, least: int = 1, most: float = math.inf) -> int:
    span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
    whole = _rule(lambda x: x.is_integer() and least <= x <= most, f"a whole number {span}")
    return int(whole(name, value))


def choice(name: str, value: Any, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {list(allowed)}, got {value!r}")


def each(check: Callable[..., float], name: str, values: Any, **limits: Any) -> Array:
    """Apply one of the checks above to a number or a list of them; return a 1-D array."""
    items = np.atleast_1d(np.asarray(values, dtype=object))
    if items.ndim != 1 or items.size == 0:
        raise ValueError(f"{name} must be a number or a flat list of them, got shape {items.shape}")
    return np.array([check(name, item, **limits) for item in items])


def generator(rng: Seed) -> np.random.Generator:
    """A stream seeded from `rng`. It repeats no draw of a user's own `default_rng(rng)`."""
    try:
        return np.random.default_rng(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError):
        raise ValueError(f"rng must be a seed of at least 0 or a Generator, got {rng!r}") from None
