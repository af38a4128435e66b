"""Labels that look like spellings of one class, and are not."""

import numpy as np
import pytest

import featbounds as fb

CODES = np.arange(120) % 4
FEATURES = 4 * np.eye(4)[CODES] + np.random.default_rng(0).normal(size=(120, 4))


@pytest.mark.parametrize(
    "names", [["CO", "Co", "Fe", "Ni"], ["CM7", "Cm7", "F", "G7"], ["AA", "Aa", "aa", "unknown"]]
)
def test_classes_that_the_features_tell_apart_are_not_merged(names):
    with pytest.raises(ValueError, match=f"{names[0]!r} and {names[1]!r} look like two spellings"):
        fb.fit_head(FEATURES, np.array(names)[CODES])


def test_spellings_that_are_given_at_random_are_merged():
    random = np.random.default_rng(1)
    spellings = np.array([["ant", "Ant"], ["bee", "bee "], ["cat", "CAT"], ["dog", "dog."]])
    for _ in range(100):
        labels = spellings[CODES, random.integers(2, size=120)]
        assert len(fb.loss_floor(FEATURES, labels, lipschitz=1, max_rows=10).classes) == 4
