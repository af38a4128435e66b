import math
from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from featbounds import gap_bounds, margins, rademacher, ramp_loss

CONFIDENT = {"m": 50, "delta": math.exp(-1), "empirical": False}  # the deviation term is 1/10
ONE_SCORE = {"n_scores": 1, "empirical": False}


@pytest.mark.parametrize(
    ("given", "missing"), [("n_scores", "empirical"), ("empirical", "n_scores")]
)
def test_no_default_picks_the_smaller_bound(given, missing):
    with pytest.raises(TypeError, match=missing):
        gap_bounds.ramp_gap(0.1, m=10, **{given: ONE_SCORE[given]})
    with pytest.raises(TypeError, match=missing):
        gap_bounds.lipschitz_gap(0.1, rho=1, span=1, m=10, **{given: ONE_SCORE[given]})


@pytest.mark.parametrize("span", [1, 4])
def test_one_scorer_fails_rarely_but_would_with_half_the_bound(span):
    m, delta = 200, 0.02
    gaps = span * (0.5 - np.random.default_rng(0).binomial(m, 0.5, 20_000) / m)
    bound = gap_bounds.lipschitz_gap(0, rho=0, span=span, m=m, delta=delta, **ONE_SCORE)
    assert 0 < np.mean(gaps > bound) <= delta < np.mean(gaps > bound / 2)


@pytest.mark.parametrize("empirical", [False, True])
def test_memorizing_needs_the_factor_two(empirical):
    # Scores range over [0, 1/β] on each of many points, all labelled +1. The worst scorer is
    # 1/β on the sample and 0 elsewhere, and the complexity on any sample is at most 1/(2β).
    m, points, beta, random = 2000, 200_000, 4, np.random.default_rng(0)
    gaps = np.array([1 - len(set(random.integers(points, size=m))) / points for _ in range(50)])
    bound, halved = (
        gap_bounds.ramp_gap(share / beta, m=m, beta=beta, n_scores=1, empirical=empirical)
        for share in (1 / 2, 1 / 4)
    )
    assert np.all(gaps <= bound) and np.all(gaps > halved) and bound < 1.12 * gaps.min()


@pytest.mark.parametrize("n_scores", [1, 3])
def test_linear_scorers_that_memorize_stay_within_the_bound(n_scores):
    # Orthonormal points of one class. Each score puts equal weight on the points seen, so the
    # gap is known exactly. With K scores the rivals take the opposite weight.
    m, points, lipschitz, random = 900, 90_000, 10, np.random.default_rng(0)
    seen = np.array([len(set(random.integers(points, size=m))) for _ in range(100)])
    margin = min(n_scores, 2) * lipschitz / np.sqrt(seen)
    gaps = (1 - ramp_loss(margin)) * (1 - seen / points)
    complexity = rademacher.classical_bound(lipschitz=lipschitz, max_norm=1, m=m)
    assert np.all(gaps <= gap_bounds.ramp_gap(complexity, m=m, n_scores=n_scores, empirical=False))
    assert np.all(
        gaps > gap_bounds.ramp_gap(complexity / 8, m=m, n_scores=n_scores, empirical=False)
    )


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_memorizing_many_classes_needs_the_factor_k(classes):
    # Each class has its own region of many points. A score ranges over [0, 1/β] on one region and
    # is 0 elsewhere, so it can follow the signs of one region only: R is about 1/(2Kβ). Yet K such
    # scores memorize the whole sample. Each of them is 1/β on its class's rows and otherwise 0.
    m, points, beta, trials, random = 30_000, 3_000_000, 4, 20, np.random.default_rng(0)
    plus_signs = random.multinomial(m, np.full(2 * classes, 0.5 / classes), 2_000)[:, :classes]
    complexity = plus_signs.max(axis=1).mean() / (beta * m)
    seen, unseen = ramp_loss(margins(np.outer([1 / beta, 0], np.eye(classes)[0]), [0, 0]), beta)
    distinct = [len(set(random.integers(points, size=m).tolist())) for _ in range(trials)]
    gaps = (unseen - seen) * (1 - np.array(distinct) / points)

    def failures(bound, share, **loss):
        return np.sum(
            gaps > bound(share * complexity, m=m, n_scores=classes, empirical=False, **loss)
        )

    assert failures(gap_bounds.ramp_gap, 1, beta=beta) == 0
    assert failures(gap_bounds.ramp_gap, 0.45, beta=beta) == trials
    # The ramp of the true class's score alone has the same gap, and is only β-Lipschitz.
    assert failures(gap_bounds.lipschitz_gap, 1, rho=beta, span=1) == 0
    assert failures(gap_bounds.lipschitz_gap, 0.65, rho=beta, span=1) == trials


@pytest.mark.parametrize("n_scores", [2, 3, 10])
def test_the_multi_class_ramp_has_the_constant_of_mohri_theorem_9_2(n_scores):
    bound = gap_bounds.ramp_gap(0.01, beta=3, n_scores=n_scores, **CONFIDENT)
    assert bound == pytest.approx(4 * n_scores * 3 * 0.01 + 0.1)


def test_the_ramp_is_the_general_bound_at_its_measured_slope():
    scores = np.array([[0.3, 0.1, -1], [0.4, 0.0, -1]])
    change = np.ptp(ramp_loss(margins(scores, [0, 0]), beta=2))
    rho = change / np.linalg.norm(scores[0] - scores[1])
    general = gap_bounds.lipschitz_gap(0.01, rho=rho, span=1, n_scores=3, **CONFIDENT)
    assert gap_bounds.ramp_gap(0.01, beta=2, n_scores=3, **CONFIDENT) == pytest.approx(general)


def test_a_measured_complexity_pays_three_deviations_at_half_the_delta():
    measured = gap_bounds.ramp_gap(0, m=50, delta=0.1, n_scores=1, empirical=True)
    assert measured == pytest.approx(3 * gap_bounds.ramp_gap(0, m=50, delta=0.05, **ONE_SCORE))


@pytest.mark.parametrize("top", [0.4, 6])
@pytest.mark.parametrize(
    ("name", "n_scores", "loss"),
    [
        ("hinge", 1, lambda s: np.maximum(0, 1 - s[:, 0])),
        ("logistic", 1, lambda s: np.log1p(np.exp(-s[:, 0]))),
        ("cross-entropy", 3, lambda s: logsumexp(s, axis=1) - s[:, 0]),
    ],
)
def test_loss_constants_match_a_grid_of_scores(name, n_scores, loss, top):
    rho, span = gap_bounds.loss_constants(name, max_score=top, n_scores=n_scores)
    scores = np.array(list(product(np.linspace(-top, top, 9), repeat=n_scores)))
    assert span == pytest.approx(np.ptp(loss(scores)))
    slopes = [(loss(scores + 1e-6 * e) - loss(scores)) / 1e-6 for e in np.eye(n_scores)]
    steepest = np.linalg.norm(slopes, axis=0).max()
    assert steepest <= rho + 1e-6
    assert top < 1 or steepest > 0.99 * rho


@pytest.mark.parametrize("gap", [0.1, 0.2, 0.3, 0.7, 1000])
def test_samples_needed_is_the_first_size_that_meets_the_gap(gap):
    def bound(m):
        linear = rademacher.classical_bound(lipschitz=3, max_norm=1, m=m)
        network = rademacher.network_bound(linear, budgets=[2], m=m, slope=0.25, at_zero=0.5)
        return gap_bounds.ramp_gap(network, m=m, n_scores=4, empirical=False)

    m = gap_bounds.samples_needed(bound(1), gap=gap)
    assert bound(m) <= gap and (m == 1 or gap < bound(m - 1))


def test_a_bound_of_zero_still_needs_one_example():
    assert gap_bounds.samples_needed(0, gap=0.1) == 1


def test_rounding_adds_no_example():
    needed = [gap_bounds.samples_needed(k / 100, gap=0.01) for k in range(1, 200)]
    assert needed == [k * k for k in range(1, 200)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gap_bounds.ramp_gap(0.1, m=10, delta=1, **ONE_SCORE), "delta.*1"),
        (lambda: gap_bounds.ramp_gap(-0.1, m=10, **ONE_SCORE), "complexity.*-0.1"),
        (lambda: gap_bounds.loss_constants("square", max_score=1), "loss.*square"),
        (lambda: gap_bounds.loss_constants("hinge", max_score=1, n_scores=3), "n_scores.*3"),
        (lambda: gap_bounds.loss_constants("cross-entropy", max_score=1), "n_scores.*1"),
        (lambda: gap_bounds.samples_needed(1, gap=0), "gap.*0"),
        (lambda: gap_bounds.samples_needed(1e200, gap=1), "bound_at_one / gap.*finite"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
