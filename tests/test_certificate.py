import re

import numpy as np
import pytest
from scipy.stats import binom, entropy, multivariate_normal, norm

from featbounds import certify, datasets

both_priors = pytest.mark.parametrize("share", [0, 0.5])


def blobs(n, seed=0, spread=0.6):
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=n)
    return np.eye(3, 4)[labels] + spread * random.normal(size=(n, 4)) + 1, labels


def noise_matrix(result):
    narrowed = result.directions.T * (1 - result.ratios) @ result.directions
    return np.eye(len(narrowed)) - narrowed


@both_priors
def test_bound_pays_for_the_simulation_the_split_and_the_divergence(share):
    result = certify(*blobs(600), delta=0.1, prior_share=share)
    q, at_most, p, m = result.train_error, result.train_error_bound, result.bound, result.m
    assert m == 600 * (1 - share) == 600 - len(result.prior_rows)
    assert q < at_most < p < 0.6
    simulation = m * result.draws * entropy([q, 1 - q], [at_most, 1 - at_most])
    assert simulation == pytest.approx(np.log(1 / 0.01))
    divergence = m * entropy([at_most, 1 - at_most], [p, 1 - p])
    assert divergence == pytest.approx(result.kl + np.log(2 * np.sqrt(m) / 0.09))

    covariance = np.kron(np.eye(3), noise_matrix(result) @ noise_matrix(result))
    shift = np.sum((result.mean - result.prior_mean) ** 2)
    spread = np.trace(covariance) - len(covariance) - np.linalg.slogdet(covariance)[1]
    assert result.kl == pytest.approx((shift + spread) / 2)


def test_predict_and_train_error_match_heads_drawn_whole():
    features, labels = blobs(200)
    result = certify(features, labels, prior_share=0)
    noise = np.random.default_rng(1).normal(size=(4_000, 3, 5)) @ noise_matrix(result)
    whole = ((result.mean + noise)[:, :, :4] @ features.T).argmax(axis=1)
    drawn = result.predict(np.tile(features, (2_000, 1))).reshape(2_000, -1)
    for label in range(3):
        np.testing.assert_allclose((drawn == label).mean(0), (whole == label).mean(0), atol=0.06)
    assert result.train_error == pytest.approx(np.mean(whole != labels), abs=0.012)
    assert not result.prior_mean.any()


def test_prior_ignores_the_rows_that_the_bound_counts():
    features, labels = blobs(200)
    first = certify(features, labels)
    counted = np.setdiff1d(np.arange(200), first.prior_rows)
    features[counted], labels[counted] = 7 * features[counted] + 50, labels[counted][::-1]
    second = certify(features, labels)
    np.testing.assert_array_equal(second.prior_mean, first.prior_mean)
    np.testing.assert_array_equal(second._frame.centre, first._frame.centre)
    assert second._frame.constant == first._frame.constant


def test_a_class_seen_only_in_counted_rows_is_a_mistake_and_leaves_the_prior_alone():
    features, labels = blobs(200)
    first = certify(features, labels)
    counted = np.setdiff1d(np.arange(200), first.prior_rows)
    labels[counted[:60]] = 7
    second = certify(features, labels)
    np.testing.assert_array_equal(second.prior_mean, first.prior_mean)
    assert second.classes == (0, 1, 2)
    assert second.train_error >= 0.6


def test_labels_that_never_repeat_are_not_certified():
    result = certify(np.arange(20), np.arange(20))
    assert result.train_error == result.bound == 1


@both_priors
def test_random_labels_are_not_certified_though_they_can_be_memorized(share):
    random = np.random.default_rng(0)
    results = [
        certify(
            random.normal(size=(60, 80)), random.integers(2, size=60), delta=0.1, prior_share=share
        )
        for _ in range(30)
    ]
    assert sum(result.bound < 0.5 for result in results) <= 3
    assert "no better than guessing" in " ".join(str(results[0]).split())


def test_rows_sorted_by_label_are_split_at_random():
    # If the second half were counted, always answering its label would be certified.
    result = certify(np.zeros(1_000), np.arange(1_000) >= 500)
    assert result.bound > 0.5
    assert np.mean(result.prior_rows >= 500) == pytest.approx(0.5, abs=0.06)


def test_monte_carlo_allowance_rarely_fails_but_would_at_a_third_of_its_size():
    # With equal classes at one point, every head errs on exactly half of the rows.
    results = [
        certify(np.zeros(40), np.arange(40) % 2, delta=0.9, prior_share=0, rng=seed)
        for seed in range(150)
    ]
    estimates, limits = np.array([(r.train_error, r.train_error_bound) for r in results]).T
    assert np.mean(limits < 0.5) <= 0.09 < np.mean(estimates + (limits - estimates) / 3 < 0.5)
    assert estimates.mean() == pytest.approx(0.5, abs=0.003)  # 3.7 standard errors


def test_bound_rarely_falls_below_a_known_noise_rate_but_would_with_less_allowance():
    # One label in five is flipped, so no head has an error below 1/5.
    random, delta, results = np.random.default_rng(0), 0.1, []
    for _ in range(60):
        side = random.integers(2, size=1_000)
        results.append(certify(side, side ^ (random.random(1_000) < 0.2), delta=delta, rng=random))
    errors, bounds = np.array([(r.train_error, r.bound) for r in results]).T
    assert np.mean(bounds < 0.2) <= delta < np.mean(errors + (bounds - errors) / 6 < 0.2)


def test_a_bound_above_the_error_of_guessing_the_largest_class_is_vacuous():
    result = certify(np.zeros(400), np.arange(400) % 10 == 0)
    assert result.guess_error == pytest.approx(0.1)
    assert result.vacuous and result.bound < 0.5


@pytest.mark.parametrize("seed", range(4))
def test_the_printed_bound_is_rounded_up(seed):
    result = certify(*blobs(100, seed))
    printed = float(re.search(r"error bound +(\S+)", str(result))[1])
    assert result.bound <= printed < result.bound + 0.001


@both_priors
def test_bound_is_above_the_true_error_and_near_it(share):
    fresh, truth = blobs(30_000, seed=99)
    for seed in range(5):
        result = certify(*blobs(3_000, seed), prior_share=share)
        assert 0 < result.bound - np.mean(result.predict(fresh) != truth) < 0.12
        assert "guessing" not in str(result)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e6), (-3, 40)])
def test_scale_and_offset_do_not_matter(scale, offset):
    features, labels = blobs(400)
    moved = certify(scale * features + offset, labels)
    assert moved.bound == pytest.approx(certify(features, labels).bound, abs=0.002)


@pytest.mark.parametrize("names", [["b", "a"], [7, -1], [True, False], [1, "one"]])
def test_predict_returns_the_users_labels(names):
    result = certify([0, 10] * 100, names * 100)
    assert list(map(repr, result.predict([0, 10]).tolist())) == list(map(repr, names))


def test_predict_normalizes_as_certify_did():
    features, labels = blobs(300)
    result = certify(features, labels, normalize=True)
    np.testing.assert_array_equal(
        result.predict(64 * features, rng=1), result.predict(features, rng=1)
    )


def test_draws_are_fresh_at_each_call_and_repeat_with_the_seed():
    features, labels = blobs(300)
    first, second = (certify(features, labels, prior_share=0) for _ in range(2))
    answers = first.predict(features)
    np.testing.assert_array_equal(answers, second.predict(features))
    assert np.any(answers != first.predict(features))


def test_max_rows_limits_the_rows_counted():
    result = certify(*blobs(500), max_rows=100)
    assert (result.m, result.n_rows, result.n_total) == (50, 100, 500)


@both_priors
@pytest.mark.parametrize("features", [[0, 1, 2, 3], np.zeros((4, 2)), np.eye(4, 9)])
def test_four_rows_give_a_vacuous_result(features, share):
    result = certify(features, [0, 0, 1, 1], prior_share=share)
    assert result.vacuous and result.bound <= 1
    assert set(result.predict(features)) <= {0, 1}


def test_errors_say_why():
    with pytest.raises(ValueError, match="at least two classes"):
        certify([0, 1, 2], ["a"] * 3)
    with pytest.raises(ValueError, match="prior_share must be below 1"):
        certify(*blobs(10), prior_share=1)
    with pytest.raises(ValueError, match="must have 4 columns"):
        certify(*blobs(10)).predict([[1, 2]])


@both_priors
def test_a_draw_is_one_fixed_head_whose_bound_pays_for_its_density_ratio(share):
    features, labels = blobs(600)
    result = certify(features, labels, delta=0.1, prior_share=share)
    head = result.draw()
    assert head is result.draw()  # so that nobody can shop for a better bound
    counted = np.setdiff1d(np.arange(600), result.prior_rows)
    assert head.error == np.mean(head.predict(features[counted]) != labels[counted])
    divergence = head.m * entropy([head.error, 1 - head.error], [head.bound, 1 - head.bound])
    assert divergence == pytest.approx(head.log_ratio + np.log(2 * np.sqrt(len(counted)) / 0.1))
    assert f"{head.m} training rows" in str(head)


def test_a_drawn_heads_ratio_is_that_of_the_two_gaussian_densities():
    result = certify(*blobs(600))
    head, frame = result.draw(), result._frame
    last = (head.biases + head.weights @ frame.centre) / frame.constant
    drawn = 2 * frame.constant * np.c_[head.weights, last]
    q, p = (multivariate_normal(mean.ravel()) for mean in (result.mean, result.prior_mean))
    assert head.log_ratio == pytest.approx(q.logpdf(drawn.ravel()) - p.logpdf(drawn.ravel()))


def test_a_drawn_heads_bound_rarely_fails_but_would_with_less_allowance():
    # The classes are N(±1, 1), so the risk of a threshold is known exactly.
    random, delta, found = np.random.default_rng(0), 0.1, []
    for _ in range(100):
        labels = random.integers(2, size=200)
        features = 2 * labels - 1 + random.normal(size=200)
        head = certify(features, labels, delta=delta, rng=random).draw()
        slope, bias = np.diff(head.weights[:, 0])[0], np.diff(head.biases)[0]
        risk = norm.cdf(np.array([bias - slope, -bias - slope]) / abs(slope)).mean()
        found.append((head.error, head.bound, risk))
    errors, bounds, risks = np.transpose(found)
    allowed = binom.ppf(0.99, 100, delta)
    assert np.sum(bounds < risks) <= allowed < np.sum(errors + (bounds - errors) / 10 < risks)


def test_one_huge_cell_neither_spoils_the_bound_nor_goes_unnamed():
    encoders, labels = datasets.embeddings("subjectivity")
    features = encoders["distilbert"]
    clean = certify(features, labels)
    for row in clean.prior_rows[0], np.setdiff1d(np.arange(2000), clean.prior_rows)[0]:
        spoiled = features.copy()
        spoiled[row, 3] = 999999
        result = certify(spoiled, labels)
        assert result.bound == pytest.approx(clean.bound, abs=0.005) and result.bound < 0.13
        assert [c.split(" is ")[0] for c in result.cautions] == [f"row {row}"]
