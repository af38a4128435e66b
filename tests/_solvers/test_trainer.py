import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.linear_model import LogisticRegression

from featbounds._solvers.trainer import _RIDGES, Effort, Trainer

THOROUGH = Effort(steps=200, tolerance=1e-12)


def rows(n, columns, spreads=1):
    random = np.random.default_rng(0)
    labels = np.arange(n) % 2
    return (random.normal(size=(n, columns)) + labels[:, None] / 2) * spreads, labels


def test_a_fit_is_scikit_learns_and_changes_no_later_fit():
    features, labels = rows(200, 5)
    trainer = Trainer.prepare(features, labels)
    units = trainer.frame(features)
    first = trainer.fit(units, labels, 0.1, THOROUGH)
    # Two opposite scores have half the squared norm of their difference.
    model = LogisticRegression(C=2 / 0.1, fit_intercept=False, tol=1e-10).fit(units, labels)
    assert np.diff(first.weights, axis=0) == pytest.approx(model.coef_, abs=1e-4)
    trainer.tune(units[:50], labels[:50], THOROUGH)
    assert np.array_equal(trainer.fit(units, labels, 0.1, THOROUGH).weights, first.weights)


@pytest.mark.parametrize("columns", [5, 60])
def test_the_evidence_is_a_gaussian_density_up_to_a_constant(columns):
    features, labels = rows(40, columns)
    trainer, target = Trainer.prepare(features, labels), labels - 0.5
    units, densities = trainer.frame(features), []
    for ridge in _RIDGES:
        shape = np.eye(40) + units @ units.T / ridge
        variance = target @ np.linalg.solve(shape, target) / 40
        densities.append(multivariate_normal(cov=variance * shape).logpdf(target))
    constant = 20 * (1 + np.log(2 * np.pi / 40 / 2))
    assert trainer.evidence == pytest.approx(max(densities) + constant, abs=1e-4)


def test_columns_are_standardized_only_if_their_sizes_say_nothing():
    features, labels = rows(400, 8, spreads=np.logspace(0, 4, 8))
    assert Trainer.prepare(features, labels).frame.spreads.min() < 1e-3
    quiet_noise = 0.01 * np.random.default_rng(1).normal(size=(400, 40))
    assert Trainer.prepare(np.c_[rows(400, 4)[0], quiet_noise], labels).frame.spreads.min() == 1
