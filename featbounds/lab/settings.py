"""What a reader may change in a chapter: its settings, and its data."""

from typing import Any

import numpy as np

from featbounds._core.sample import read_sample
from featbounds._core.types import Array
from featbounds.lab.quotes import compare_with_text

__all__ = ["SettingError", "own_or", "require"]


class SettingError(ValueError):
    """A setting lies outside the range in which its chapter makes sense."""


def require(name: str, value: Any, least: float, most: float = np.inf) -> None:
    """Refuse a setting, or a list of values, unless it lies from `least` to `most`.

    Example:
        >>> require("N_ROWS", 1000, 100, 2000)
        >>> require("N_ROWS", 50, 100, 2000)
        Traceback (most recent call last):
        featbounds.lab.settings.SettingError: N_ROWS must be from 100 to 2,000, got 50
    """
    values = np.asarray(value, dtype=float)
    if not np.all((least <= values) & (values <= most)):
        allowed = f"at least {least:,}" if most == np.inf else f"from {least:,} to {most:,}"
        raise SettingError(f"{name} must be {allowed}, got {value}")


def own_or(own: tuple[Any, Any] | None, features: Array, labels: Array) -> tuple[Array, Array]:
    """The reader's features and labels if `own` holds them, and otherwise the shipped ones.

    The reader's rows come back shuffled, as the shipped rows are, in float64, and with the labels
    numbered from 0. One note then says that the text describes the shipped data.

    Example:
        >>> features, labels = own_or(([[0], [1], [2]], ["b", "a", "b"]), [], [])
        Note: the text describes the shipped data. The figures and printed numbers show yours.
        >>> sorted(labels.tolist())
        [0, 1, 1]
        >>> own_or(None, "shipped features", "shipped labels")
        ('shipped features', 'shipped labels')
    """
    compare_with_text(own is None)
    if own is None:
        return features, labels
    sample = read_sample(*own, normalize=False, max_rows=None)
    order = np.random.default_rng(0).permutation(len(sample.labels))
    return sample.features[order], sample.labels[order]
