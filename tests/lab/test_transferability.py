import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.covariance import shrunk_covariance
from sklearn.linear_model import BayesianRidge, LinearRegression

from featbounds.lab.transferability import h_score, log_me


def blobs(classes, rows=90, columns=6):
    rng = np.random.default_rng(classes)
    labels = rng.integers(classes, size=rows)
    features = rng.normal(size=(classes, columns))[labels] + rng.normal(size=(rows, columns))
    return features * np.geomspace(0.3, 3, columns) + 0.5, labels


@pytest.mark.parametrize("classes", [2, 4])
def test_log_me_is_the_evidence_of_scikit_learns_bayesian_ridge(classes):
    features, labels = blobs(classes)
    flat_priors = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0)
    model = BayesianRidge(fit_intercept=False, compute_score=True, tol=1e-12, **flat_priors)
    evidence = [model.fit(features, 1.0 * (labels == c)).scores_[-1] for c in range(classes)]
    assert log_me(features, labels) == pytest.approx(np.mean(evidence) / len(labels), abs=1e-8)


def test_log_me_is_the_largest_gaussian_density_with_dependent_columns():
    features, labels = blobs(3, rows=30)
    features = np.c_[features, features[:, :2] * 2, np.zeros(30)]

    def surprise(logs, target):
        covariance = np.exp(logs[0]) * np.eye(30) + np.exp(logs[1]) * features @ features.T
        return -multivariate_normal.logpdf(target, cov=covariance) / 30

    least = [minimize(surprise, [-2, -5], args=(labels == c,)).fun for c in range(3)]
    assert log_me(features, labels) == pytest.approx(-np.mean(least), abs=1e-6)


@pytest.mark.parametrize("score", [log_me, h_score])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_scale_does_not_matter(score, scale):
    features, labels = blobs(3)
    assert score(features * scale, labels) == pytest.approx(score(features, labels))


@pytest.mark.parametrize("classes", [2, 4])
def test_h_score_is_a_weighted_sum_of_least_squares_fits(classes):
    features, labels = blobs(classes)
    indicators = [1.0 * (labels == c) for c in range(classes)]
    fits = [
        (1 - y.mean()) * LinearRegression().fit(features, y).score(features, y) for y in indicators
    ]
    assert h_score(features, labels) == pytest.approx(sum(fits))
    assert h_score(np.c_[features, features[:, 0]], labels) == pytest.approx(sum(fits))


@pytest.mark.parametrize("rows", [8, 90])
def test_the_shrunk_h_score_uses_scikit_learns_covariance(rows):
    features, labels = blobs(2, rows=rows)
    shrinkage = 0.3
    means = np.array([features[labels == c].mean(axis=0) for c in labels])
    total = shrunk_covariance(np.cov(features.T, bias=True), shrinkage)
    expected = np.trace(np.linalg.solve(total, np.cov(means.T, bias=True)))
    assert h_score(features, labels, shrinkage=shrinkage) == pytest.approx(expected)


def test_a_shrinkage_is_a_share():
    with pytest.raises(ValueError, match="between 0 and 1"):
        h_score(*blobs(2), shrinkage=1.5)
