import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import cdist, pdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, SplineTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

import featbounds as fb

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
NAMES = np.array(["cat", "dog", "emu", "fox"])


def draw(n, classes, seed, apart=2.0):
    random = np.random.default_rng(seed)
    codes = random.integers(classes, size=n)
    angles = 2 * np.pi * codes / classes
    centres = 3 + apart / 2 * np.c_[np.cos(angles), np.sin(angles)]
    return centres + random.normal(size=(n, 2)), NAMES[codes]


def ramp(scores, labels, beta):
    own = labels[:, None] == NAMES[: max(2, np.shape(scores)[-1] if scores.ndim == 2 else 2)]
    if scores.ndim == 1:
        scores = np.c_[np.zeros(len(scores)), scores]
    return np.clip(1 - beta * (scores[own] - np.where(own, -np.inf, scores).max(axis=1)), 0, 1)


def network(activation, layers=(4, 3)):
    return MLPClassifier(layers, activation=activation, solver="lbfgs", max_iter=30, random_state=1)


@pytest.mark.parametrize("classes", [2, 3])
def test_each_row_for_a_linear_model_is_what_a_direct_computation_gives(classes):
    (x, y), (x_test, y_test) = draw(150, classes, 0), draw(120, classes, 1)
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01)).fit(x, y)
    beta, epsilon, delta, m = 0.7, 0.05, 0.1, 150
    table = fb.theorem_table(
        model, x, y, test=(x_test, y_test), beta=beta, epsilon=epsilon, delta=delta
    )
    pairwise, matching, high, linear, error, held_out = table.rows
    phi, phi_test, fit = model[0].transform(x), model[0].transform(x_test), model[1]
    losses = ramp(model.decision_function(x), y, beta)
    test_losses = ramp(model.decision_function(x_test), y_test, beta)
    slope = beta * np.linalg.norm(fit.coef_, axis=1).max() * (1 if classes == 2 else 2)

    distances, differ = cdist(phi_test, phi_test), y_test[:, None] != y_test
    assert pairwise.name == f"Theorem {classes - 1}" and high.name == f"Theorem {classes + 1}"
    conflicts = np.sum(differ & (distances <= 1 / slope)) / (120 * 119)
    assert pairwise[3:5] == pytest.approx((conflicts / 2, test_losses.mean())) and conflicts > 0
    forced = differ * np.clip(2 - slope * distances, 0, 1)
    best = forced[optimize.linear_sum_assignment(forced, maximize=True)].sum()
    assert matching.bound == pytest.approx(best / 240)

    near = (cdist(phi_test, phi) <= epsilon / slope) & (y_test[:, None] == y)
    assert 0 < high.bound == pytest.approx(1 - near.any(axis=1).mean()) and high.bound < 1
    assert high.truth == np.mean(test_losses > losses.max() + epsilon)

    rows = np.c_[phi, np.ones(m)]
    norm = np.linalg.norm(np.c_[fit.coef_, fit.intercept_], axis=1).max()
    longest = np.linalg.norm(rows, axis=1).max()
    radii = np.linspace(0, 2 * longest, 201)
    close = np.array([np.mean(cdist(rows, rows) <= radius) for radius in radii])
    spread = np.min(radii**2 * close / 2 + 2 * longest**2 * (1 - close))
    complexity = norm * math.sqrt((np.sum(rows.mean(axis=0) ** 2) + spread) / m)
    signs = np.random.default_rng(0).choice([-1, 1], (2000, m))
    assert linear.bound == pytest.approx(complexity)
    assert linear.truth == pytest.approx(
        norm * np.linalg.norm(signs @ rows, axis=1).mean() / m, 0.1
    )

    gap = (2 if classes == 2 else 4 * classes) * beta * complexity
    assert error.bound == pytest.approx(losses.mean() + gap + math.sqrt(math.log(10) / (2 * m)))
    mistakes = np.sum(model.predict(x_test) != y_test)
    assert error.truth == held_out.truth == pytest.approx(mistakes / 120)
    assert stats.binom.cdf(mistakes, 120, held_out.bound) == pytest.approx(delta)
    assert [row.guarantee for row in table.rows] == [True, True, False, False, False, True]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("activation", "factor", "at_zero"),
    [("relu", 2, 0), ("tanh", 1, 0), ("logistic", 1 / 4, 1 / 2), ("identity", 1, 0)],
)
def test_a_network_gets_its_activations_constants_and_its_biases(
    activation, factor, at_zero, classes
):
    (x, y), test = draw(100, classes, 0), draw(60, classes, 1)
    model = network(activation).fit(x, y)
    table = fb.theorem_table(model, x, y, test=test)
    assert table.weight_norm == pytest.approx(
        np.linalg.norm(np.vstack([model.coefs_[0], model.intercepts_[0]]), axis=0).max()
    )
    bound = table["Theorem 5"].bound
    for weights, biases in zip(model.coefs_[1:], model.intercepts_[1:], strict=True):
        budget = np.linalg.norm(weights, 1, axis=0).max()
        bound = budget * (factor * bound + at_zero / 10) + np.abs(biases).max() / 10
    assert 0 < table["Theorem 6"].truth < table["Theorem 6"].bound == pytest.approx(bound)

    # Differences of log-probabilities are differences of scores.
    logs = model.predict_log_proba(x)
    assert table.training_loss == pytest.approx(ramp(logs, y, 1).mean())
    gap = (2 if classes == 2 else 12) * bound + math.sqrt(math.log(20) / 200)
    assert table["Rademacher"].bound == pytest.approx(table.training_loss + gap)
    sure = np.abs(logs).max(axis=1) < 20
    slopes = pdist((logs[:, [1]] - logs[:, [0]])[sure]) / pdist(x[sure])
    assert slopes.max() <= table.lipschitz * (1 if classes == 2 else 2) * (1 + 1e-6)


@pytest.mark.parametrize("activation", ["relu", "logistic"])
def test_theorem_6_covers_networks_that_are_all_bias(activation):
    # With tiny weights, the class is nearly the constants from -5 to 5, whose complexity is known.
    (x, y), test = draw(10, 2, 0), draw(10, 2, 1)
    model = network(activation, layers=(2,)).fit(x, y)
    model.coefs_ = [1e-6 * weights for weights in model.coefs_]
    model.intercepts_ = [np.zeros(2), np.array([5.0])]
    exact = 5 * np.abs(np.mean(list(itertools.product([-1, 1], repeat=10)), axis=1)).mean()
    row = fb.theorem_table(model, x, y, test=test)["Theorem 6"]
    assert exact < row.bound < 1.3 * exact and row.truth == pytest.approx(exact, rel=0.2)


def test_the_guarantees_fail_no_more_often_than_they_may():
    x, y = draw(40, 2, 0)
    model, failures, repeats, delta = LogisticRegression(C=0.05).fit(x, y), 0, 80, 0.2
    w, b = model.coef_[0], model.intercept_[0]
    reach = (np.array([[4, 3], [2, 3]]) @ w + b) / np.linalg.norm(w)
    risk = stats.norm.cdf(reach * [1, -1]).mean()
    for seed in range(1, repeats + 1):
        table = fb.theorem_table(model, x, y, test=draw(60, 2, seed), delta=delta)
        pairwise, matching, high, *_, held_out = table.rows
        assert 0 < pairwise.bound <= matching.bound <= matching.truth and high.truth <= high.bound
        failures += held_out.bound < risk
    assert 0.3 * delta * repeats < failures <= stats.binom.ppf(0.995, repeats, delta)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "model",
    [
        RidgeClassifier(),
        LinearSVC(fit_intercept=False),
        LinearDiscriminantAnalysis(),
        make_pipeline(MinMaxScaler(), "passthrough", make_pipeline(LogisticRegression())),
        GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2),
        make_pipeline(MinMaxScaler(), GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2)),
        make_pipeline(SplineTransformer(sparse_output=True), LogisticRegression()),
    ],
)
def test_any_linear_classifier_is_read_with_its_own_scores(model, classes):
    (x, y), test = draw(80, classes, 0), draw(40, classes, 1)
    table = fb.theorem_table(model.fit(x, y), x, y, test=test)
    assert table.training_loss == pytest.approx(ramp(model.decision_function(x), y, 1).mean())
    assert table["held-out"].truth == pytest.approx(1 - model.score(*test))


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_head_is_read_with_its_own_scores_and_columns(classes, normalize):
    (x, y), (x_test, y_test) = draw(90, classes, 0), draw(50, classes, 1)
    frame, reordered = pd.DataFrame(x, columns=["a", "b"]), {"b": x_test[:, 1], "a": x_test[:, 0]}
    head = fb.fit_head(frame, y, normalize=normalize)
    table = fb.theorem_table(head, frame, y, test=(pd.DataFrame(reordered), y_test))
    assert table.n_scores == (1 if classes == 2 else 3)
    assert table.training_loss == pytest.approx(ramp(head.scores(x), y, 1).mean())
    assert table["held-out"].truth == pytest.approx(np.mean(head.predict(x_test) != y_test))


def test_test_rows_that_the_model_has_seen_are_left_out():
    (x, y), (x_test, y_test) = draw(100, 2, 0), draw(60, 2, 1)
    model = LogisticRegression().fit(x, y)
    clean = fb.theorem_table(model, x, y, test=(x_test, y_test))
    mixed = fb.theorem_table(model, x, y, test=(np.r_[x[:30], x_test], np.r_[y[:30], y_test]))
    assert mixed["held-out"] == clean["held-out"] and "30 test rows" in mixed.cautions[0]
    grouped = fb.theorem_table(
        model, x, y, test=(x_test, y_test), groups=(range(100), range(90, 150))
    )
    assert grouped.n_test == 50
    with pytest.raises(ValueError, match="rows that the model has not seen"):
        fb.theorem_table(model, x, y, test=(x, y))


def test_with_shared_sources_the_table_says_what_its_promise_is_about():
    (x, y), test = draw(100, 2, 0), draw(60, 2, 1)
    model = LogisticRegression().fit(x, y)
    groups = np.arange(100) // 5, 20 + np.arange(60) // 3
    plain = " ".join(str(fb.theorem_table(model, x, y, test=test)).split())
    grouped = " ".join(str(fb.theorem_table(model, x, y, test=test, groups=groups)).split())
    assert "about new rows" in plain and "Caution" not in plain
    assert "about a row from a new source (the test rows have 20 sources)" in grouped
    assert "the training rows have only 20 sources" in grouped


def test_a_vacuous_row_says_why_and_the_rows_that_it_asks_for_are_enough():
    (x, y), test = draw(30, 2, 0, apart=6), draw(100, 2, 1, apart=6)
    model = LogisticRegression(C=100).fit(x, y)
    table = fb.theorem_table(model, x, y, test=test)
    assert table["Theorem 1"].vacuous and not table["held-out"].vacuous
    assert all(f"* {row.name} is vacuous" in str(table) for row in table.rows if row.vacuous)
    assert table._repr_html_().count("<tr>") == 1 + len(table.rows)
    needed = int(table["Rademacher"].reason.split("about ")[1].split()[0].replace(",", ""))
    gap = (table["Rademacher"].bound - table.training_loss) * math.sqrt(30 / needed)
    guess = min(np.mean(test[1] == "cat"), np.mean(test[1] == "dog"))
    assert table.training_loss + gap == pytest.approx(guess, rel=0.03)


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (RandomForestClassifier(2), 2),
        (SVC(), 2),
        (SVC(kernel="linear"), 3),  # three scores too, but one for each pair of classes
        (SVC(kernel="linear"), 4),
    ],
)
def test_another_kind_of_model_is_told_which_can_be_read(model, classes):
    (x, y), test = draw(60, classes, 0), draw(30, classes, 1)
    with pytest.raises(ValueError, match="must be a Head, or a fitted scikit-learn linear"):
        fb.theorem_table(model.fit(x, y), x, y, test=test)


def test_bad_arguments_are_named():
    (x, y), test = draw(60, 2, 0), draw(30, 2, 1)
    model = LogisticRegression().fit(x, y)
    attempts = {
        "is not fitted": (LogisticRegression(), x, y, test),
        "LinearRegression is another kind": (LinearRegression().fit(x, x[:, 0]), x, y, test),
        "training row 0 is none of the model's classes": (model, x, y == "cat", test),
        "test must be a pair": (model, x, y, test[0]),
        r"test features and labels .* \(30, 2\) and \(60,\)": (model, x, y, (test[0], y)),
    }
    for message, (*given, held) in attempts.items():
        with pytest.raises(ValueError, match=message):
            fb.theorem_table(*given, test=held)
