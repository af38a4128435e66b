import math
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from featbounds import datasets, loss_floor, measure
from featbounds.floor import pairwise_floor, two_class_floor
from featbounds.lab.finite import Finite
from featbounds.lab.optimum import least_ramp_risk


def ascending(*values):
    return all(a <= b + 1e-6 for a, b in pairwise(values))


@pytest.mark.parametrize(("classes", "scores"), [(2, "one"), (2, "per-class"), (4, "per-class")])
@pytest.mark.parametrize("seed", range(24))
def test_floors_and_witness_bracket_the_integer_program(classes, scores, seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 11)
    # The grid gives duplicate rows, and pairs at exactly the radius.
    features = rng.integers(4, size=(n, 2)) / 2 if seed % 2 else 2 * rng.random((n, 2))
    labels = rng.integers(classes, size=n)
    lipschitz, beta = rng.choice([0.25, 0.5, 1]), rng.choice([1, 2])
    slope = beta * lipschitz * (1 if scores == "one" else 2)

    floor = loss_floor(features, labels, lipschitz=lipschitz, beta=beta, scores=scores)
    best = least_ramp_risk(features, labels, slope=slope)
    assert ascending(floor.pairwise, floor.matching, best, floor.witness, 2 * floor.matching)
    assert floor.radius == 1 / slope
    assert floor.pairwise == pytest.approx(measure(features, labels, [1 / slope]).conflict[0] / 2)
    assert floor.row_floors.mean() == pytest.approx(floor.matching)


@pytest.mark.parametrize(("scores", "radius"), [("one", 1 / 8), ("per-class", 1 / 16)])
@pytest.mark.parametrize(
    ("radii_apart", "close", "lost"),
    [(0, 1, 1), (1, 1, 1), (1 + 2**-50, 0, 1), (1.25, 0, 0.75), (2, 0, 0), (9, 0, 0)],
)
def test_two_rows_lose_exactly_what_the_claims_say(scores, radius, radii_apart, close, lost):
    floor = loss_floor([0, radii_apart * radius], [0, 1], lipschitz=4, beta=2, scores=scores)
    assert floor.pairwise == close / 2
    assert (floor.matching, floor.witness) == pytest.approx((lost / 2, lost / 2))
    assert floor.conflicts.shape == (int(lost > 0), 2)


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_classes_at_one_point_approach_the_factor_two(classes):
    floor = loss_floor(np.ones((2 * classes, 3)), np.arange(2 * classes) // 2, lipschitz=1)
    assert (floor.matching, floor.witness) == pytest.approx((1 / 2, 1 - 1 / classes))
    assert floor.scores == ("one" if classes == 2 else "per-class")


@pytest.mark.parametrize("scores", ["auto", "one", "per-class"])
def test_one_class_loses_nothing(scores):
    floor = loss_floor([0, 0, 1], ["a"] * 3, lipschitz=1, scores=scores)
    assert (floor.pairwise, floor.matching, floor.witness, floor.population()) == (0, 0, 0, 0)
    assert floor.conflicts.shape == floor.assignment.shape == (0, 2)


def test_twins_share_their_floor_and_an_outnumbered_row_bears_it_alone():
    floor = loss_floor([0, 0, 10, 11.5, 20, 20, 20], [0, 1, 0, 1, 0, 1, 1], lipschitz=1)
    assert floor.row_floors == pytest.approx([0.5, 0.5, 0.25, 0.25, 1, 0, 0])


def test_conflicts_are_nearest_rivals_closest_first():
    floor = loss_floor([0, 1.5, 10, 10.25, 11, 20, 22], [0, 1, 0, 1, 1, 0, 1], lipschitz=1)
    assert floor.conflicts.tolist() == [[2, 3], [2, 4], [0, 1]]
    assert floor.conflict_distances == pytest.approx([0.25, 1, 1.5])


def test_a_subsample_reports_positions_in_the_input():
    rng = np.random.default_rng(0)
    features, labels = rng.normal(size=(300, 3)), rng.integers(3, size=300)
    floor = loss_floor(features, labels, lipschitz=1, max_rows=40)
    alone = loss_floor(features[floor.rows], labels[floor.rows], lipschitz=1)
    assert (floor.n_rows, floor.n_total) == (40, 300)
    assert "40 of the 300" in str(floor)
    assert (floor.witness, floor.population()) == (alone.witness, alone.population())
    assert np.array_equal(floor.conflicts, floor.rows[alone.conflicts])

    distances = cdist(features, features)
    assert distances[tuple(floor.conflicts.T)] == pytest.approx(floor.conflict_distances)
    i, j = floor.assignment.T
    assert (labels[i] != labels[j]).all()
    assert np.clip(2 - 2 * distances[i, j], 0, 1).sum() / 80 == pytest.approx(floor.matching)


def test_rows_that_span_several_strips():
    """Twins 1/2 or 3/2 apart, far from all other twins."""
    features = np.repeat(10.0 * np.arange(800), 2) + np.tile([0, 0.5, 0, 1.5], 400)
    floor = loss_floor(features, np.arange(1600) % 2, lipschitz=1)
    assert floor.pairwise == pytest.approx(400 / math.comb(1600, 2) / 2)
    assert (floor.matching, floor.witness) == pytest.approx((3 / 8, 3 / 8))


@pytest.mark.parametrize(("task", "lipschitz"), [("fashion", 0.7), ("polarity", 1.4)])
def test_witness_is_near_the_floor_on_real_embeddings(task, lipschitz):
    encoders, labels = datasets.embeddings(task)
    features = encoders["pixels" if task == "fashion" else "distilgpt2"]
    floor = loss_floor(features, labels, lipschitz=lipschitz, normalize=True, max_rows=300)
    assert ascending(0.2, floor.matching, floor.witness, 1.25 * floor.matching)


def test_population_floor_fails_no_more_often_than_delta():
    """At one point with a noisy label, the least true risk is the rarer label's probability."""
    n, rare, delta, trials = 60, 0.3, 0.4, 500
    counts = np.random.default_rng(0).binomial(n, rare, trials)
    floors = {k: loss_floor(np.zeros(n), np.arange(n) < k, lipschitz=1) for k in set(counts)}
    failures = sum(floors[k].population(delta) > rare for k in counts)
    assert failures <= delta * trials
    # The floor is min(k, n - k)/n, and the deduction is 5.2/n, so it fails for k from 24 to 36.
    assert failures == np.sum((counts >= 24) & (counts <= 36)) > 0


@pytest.mark.parametrize("classes", [2, 10])
def test_population_floor_deducts_mcdiarmids_term_from_the_matching_floor(classes):
    floor = loss_floor(np.zeros(50), np.arange(50) % classes, lipschitz=1)
    assert floor.population(math.exp(-4)) == pytest.approx(0.5 - 0.2)
    assert floor.population(1e-100) == 0


@pytest.mark.parametrize("rare", [0.01, 0.25, 0.5])
def test_stronger_floors_are_attained_by_a_noisy_label(rare):
    conflict = 2 * rare * (1 - rare)
    assert pairwise_floor(conflict) == pytest.approx(rare * (1 - rare))
    assert pairwise_floor(conflict, rarest_share=rare) == pytest.approx(rare)
    assert two_class_floor(conflict) == pytest.approx(rare)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(15))
def test_stronger_floors_hold_on_finite_distributions(classes, seed):
    rng = np.random.default_rng(seed)
    weights = rng.integers(1, 20, size=6)
    masses = [f"{w}/{weights.sum()}" for w in weights]
    toy = Finite(rng.integers(4, size=6).tolist(), np.arange(6) % classes, masses)
    conflict, rarest = float(toy.conflict(1)), np.bincount(toy.labels, toy.masses).min()
    best = least_ramp_risk(toy.features, toy.labels, slope=1, masses=toy.masses)
    middle = two_class_floor(conflict) if classes == 2 else pairwise_floor(conflict)
    strongest = pairwise_floor(conflict, rarest_share=min(rarest, 0.5))
    assert ascending(pairwise_floor(conflict), middle, strongest, best)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lipschitz": 0}, "lipschitz .* got 0"),
        ({"lipschitz": 1, "beta": -1}, "beta .* got -1"),
        ({"lipschitz": 1e200, "beta": 1e200}, r"beta \* lipschitz .* got inf"),
        ({"lipschitz": 1, "scores": "two"}, "scores .* got 'two'"),
        ({"lipschitz": 1, "scores": "one"}, "at most 2 classes, got 3"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        loss_floor([0, 1, 2], [0, 1, 2], **arguments)


def test_impossible_probabilities_are_named():
    with pytest.raises(ValueError, match="conflict"):
        pairwise_floor(-0.1)
    with pytest.raises(ValueError, match="rarest_share"):
        pairwise_floor(0.1, rarest_share=0.6)
    with pytest.raises(ValueError, match="conflict"):
        two_class_floor(0.6)
    with pytest.raises(ValueError, match="delta"):
        loss_floor([0, 1], [0, 1], lipschitz=1).population(1)


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="at most 10,000 rows"):
        loss_floor(np.zeros(10_001), np.zeros(10_001), lipschitz=1, max_rows=None)
