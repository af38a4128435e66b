import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import featbounds as fb
from featbounds.lab.probes import bounded_head, logistic_probe, trained_constant


def test_logistic_probe_matches_scikit_learn():
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    features = rng.standard_normal((90, 4)) + labels[:, None]
    reference = LogisticRegression(C=1 / (0.1 * 90), tol=1e-10).fit(features, labels)
    scores = logistic_probe(features, labels, penalty=0.1)(features)
    np.testing.assert_allclose(scores, reference.decision_function(features), atol=1e-4)


@pytest.mark.parametrize(("labels", "best"), [([1, -1], 0.7), ([1, 0], 0.4)])
def test_bounded_head_keeps_its_norm_and_reaches_the_optimum_on_two_points(labels, best):
    features, labels = np.array([[0.06, 0.08], [-0.06, -0.08]]), np.array(labels)
    head = bounded_head(features, labels, lipschitz=3)
    assert np.linalg.norm(head.weights, axis=-1).max() <= 3 + 1e-12
    assert fb.ramp_loss(fb.margins(head(features), labels)).mean() == pytest.approx(best)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_trained_constant_is_the_steepest_slope_of_a_score(n_classes):
    rng, labels = np.random.default_rng(0), np.arange(120) % n_classes
    features = rng.standard_normal((120, 2)) + labels[:, None]
    head = fb.fit_head(features, labels)
    angles = np.linspace(0, 2 * np.pi, 2000)
    rises = head.scores(np.c_[np.cos(angles), np.sin(angles)]) - head.scores(np.zeros((1, 2)))
    steepest = (np.diff(rises, axis=1) if n_classes == 2 else rises).max()
    assert trained_constant(features, labels) == pytest.approx(steepest, rel=1e-4)
