from fractions import Fraction

import numpy as np
import pytest
from sklearn.metrics import hinge_loss

import featbounds as fb
from featbounds.lab import finite


@pytest.mark.parametrize("shape", [(200,), (200, 4)])
def test_margins_give_scikit_learns_hinge_loss(shape):
    rng = np.random.default_rng(0)
    scores, labels = rng.standard_normal(shape), rng.integers(0, [2, 4][len(shape) - 1], 200)
    hinge = np.maximum(0, 1 - fb.margins(scores, labels)).mean()
    assert hinge == pytest.approx(hinge_loss(labels, scores))


@pytest.mark.parametrize("beta", [1, 3])
def test_ramp_matches_exact_arithmetic_and_bounds_the_error_at_ties(beta):
    rng = np.random.default_rng(0)
    eighths, labels = rng.integers(-6, 6, (200, 3)), rng.integers(0, 3, 200)
    ramp = fb.ramp_loss(fb.margins(eighths / 8, labels), beta)
    rows = [[Fraction(int(k), 8) for k in row] for row in eighths]
    assert ramp.tolist() == [finite.ramp(r, y, beta) for r, y in zip(rows, labels, strict=True)]
    assert np.all(ramp >= fb.zero_one_loss(eighths / 8, labels))


def test_one_score_of_zero_predicts_the_negative_class():
    assert fb.zero_one_loss([0, 0], [-1, 1]).tolist() == [0, 1]


def test_tied_scores_predict_the_first_column():
    assert fb.zero_one_loss([[0, 2, 2]] * 3, [0, 1, 2]).tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("scores", "labels", "message"),
    [
        ([1.0, 2.0], [1, 2], "from -1 to 1.*got 2"),
        ([[1.0, 2.0]], [-1], "from 0 to 1.*got -1"),
        ([1.0, 2.0], [-1, 0], "both -1 and 0"),
        ([1.0, 2.0, 3.0], [-1, 0, 1], "both -1 and 0"),
        ([1.0, 2.0], ["a", "b"], "got 'a'"),
        ([1.0, 2.0], [1], r"\(2,\) and \(1,\)"),
        ([1.0, np.nan], [1, -1], "row 1"),
    ],
)
def test_bad_scores_and_labels_are_named(scores, labels, message):
    for function in (fb.margins, fb.zero_one_loss):
        with pytest.raises(ValueError, match=message):
            function(scores, labels)
