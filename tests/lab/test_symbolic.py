import numpy as np
import pytest
import sympy as sp
from scipy.optimize import linprog

from featbounds.lab.symbolic import (
    Max,
    Min,
    agrees,
    clip,
    identity,
    inequality,
)

a, b = sp.symbols("a b", real=True)


def test_identity_accepts_true_claims_and_rejects_false_ones():
    identity(sp.sin(a) ** 2 + sp.cos(a) ** 2, 1)
    identity(sp.Matrix([a, b]) * 2, sp.Matrix([2 * a, 2 * b]))
    for left, right in [((a + b) ** 2, a**2 + b**2), (sp.Matrix([a, b]), sp.Matrix([a, a]))]:
        with pytest.raises(AssertionError, match="differ"):
            identity(left, right)


def test_inequality_needs_the_right_slack_and_its_sign():
    with pytest.raises(AssertionError, match="differ"):
        inequality(3 * a * b, a**2 + b**2, slack=[(a - b) ** 2])
    with pytest.raises(AssertionError, match="nonnegative"):
        inequality(3 * a * b, a**2 + b**2, slack=[(a - b) ** 2, -a * b])


def test_a_piecewise_claim_finds_a_failure_however_small():
    inequality(clip(a) - clip(b), sp.Abs(a - b))
    with pytest.raises(AssertionError, match="fails by 1/1000000000000 "):
        inequality(clip(a) - clip(b), (1 - sp.Rational(1, 10**12)) * sp.Abs(a - b))
    with pytest.raises(AssertionError, match="without limit"):
        inequality(sp.Abs(a), a)


def test_a_piecewise_claim_uses_its_constraints():
    inequality(sp.Abs(a), b, given=[a >= 0, sp.Eq(a, b)])
    with pytest.raises(AssertionError, match="says nothing"):
        inequality(1, a, given=[a >= 1, a <= 0])


@pytest.mark.parametrize("seed", range(15))
def test_a_piecewise_claim_agrees_with_scipy_on_random_programs(seed):
    rng = np.random.default_rng(seed)
    rows, limits, cost = rng.integers(-3, 4, (4, 2)), rng.integers(-3, 4, 4), rng.integers(1, 4, 2)
    rows[:, 0] |= 1
    given = [int(p) * a + int(q) * b <= int(r) for (p, q), r in zip(rows, limits, strict=True)]
    given += [a >= -9, b >= -9]
    objective = int(cost[0]) * a + int(cost[1]) * b
    solved = linprog(cost, rows, limits, bounds=(-9, None))
    least = sp.Rational(solved.fun).limit_denominator(1000) if solved.success else 0
    if solved.success:
        inequality(least, objective, given=given)
    with pytest.raises(AssertionError, match="fails by 1/99" if solved.success else "nothing"):
        inequality(least + sp.Rational(1, 99), objective, given=given)


def test_a_float_is_refused():
    with pytest.raises(ValueError, match="float"):
        identity(0.5 * a, a / 2)


def test_of_a_nonlinear_term_only_the_sign_is_known():
    scale = sp.Symbol("beta", positive=True)
    inequality(abs(clip(scale * a) - clip(scale * b)), scale * abs(a - b))
    inequality(a**2, 2 * a**2 + abs(b))
    for smaller, larger in [(0, a * b), (abs(a), scale * abs(a)), (a, a**2)]:
        with pytest.raises(AssertionError, match="fails"):
            inequality(smaller, larger)


def test_slack_takes_its_sign_from_what_is_given():
    inequality(a**2, a, slack=[a * (1 - a)], given=[a >= 0, a <= 1])
    for given in ([a >= 0], [a >= 0, a <= 2], [a <= 0]):
        with pytest.raises(AssertionError, match="nonnegative"):
            inequality(a**2, a, slack=[a * (1 - a)], given=given)


x, y, z, u, v = sp.symbols("x y z u v", real=True)


@pytest.mark.parametrize(("least", "most"), [(sp.Min, sp.Max), (Min, Max)])
def test_nested_extrema_keep_their_arguments(least, most):
    linear = x + 2 * y + 3 * z + 4 * u + 5 * v + sp.Abs(x)
    nested = most(0, least(1, linear), least(y, most(z, 2 + most(0, u))))
    with pytest.raises(AssertionError, match="fails"):
        inequality(nested, sp.Abs(y), given=[u <= -1])
    with pytest.raises(AssertionError, match="fails"):
        inequality(most(0, clip(x), least(y, most(2, z))), sp.Abs(y))


def test_sides_must_be_real():
    with pytest.raises(ValueError, match="real"):
        inequality(sp.I, sp.I + 1, slack=[1])


def random_piecewise(rng, depth):
    """A random expression in a and b, and the same function in numpy."""
    if depth == 0 or rng.random() < 0.2:
        p, q, r = (int(n) for n in rng.integers(-2, 3, size=3) * (rng.random(3) < 0.6))
        return p * a + q * b + r, lambda s, t: p * s + q * t + r
    (left, f), (right, g) = random_piecewise(rng, depth - 1), random_piecewise(rng, depth - 1)
    kinds = [(Min, np.minimum), (Max, np.maximum), (sp.Add, np.add)]
    build, compute = kinds[rng.integers(3)]
    return build(left, right), lambda s, t: compute(f(s, t), g(s, t))


def accepts(prover, *claim, **options):
    try:
        prover(*claim, **options)
    except AssertionError:
        return False
    return True


def test_a_piecewise_claim_is_accepted_just_when_no_point_refutes_it():
    rng = np.random.default_rng(0)
    points = np.meshgrid(*2 * [np.linspace(-2, 2, 241)])
    square = [a >= -2, a <= 2, b >= -2, b <= 2]
    for _ in range(12):
        (smaller, f), (larger, g) = random_piecewise(rng, 2), random_piecewise(rng, 2)
        excess = sp.Rational(round(100 * np.max(f(*points) - g(*points))), 100)
        # No slope exceeds 32 in all, so the grid misses the greatest excess by less than 0.3.
        for shift, holds in [(sp.Rational(3, 10), True), (sp.Rational(-1, 100), False)]:
            claim = smaller, larger + excess + shift
            assert accepts(inequality, *claim, given=square) == holds, claim


def test_extrema_take_the_values_that_numpy_gives():
    rng = np.random.default_rng(1)
    for _ in range(40):
        expression, function = random_piecewise(rng, 3)
        s, t = (int(n) for n in rng.integers(-3, 4, size=2))
        assert sp.sympify(expression).subs(a, s).subs(b, t) == function(s, t)


def test_an_accepted_polynomial_claim_holds_at_random_points():
    rng, accepted = np.random.default_rng(2), []
    for _ in range(40):
        p, q, weight, error = (int(n) for n in rng.integers(-1, 2, size=4))
        slack = weight * (p * a + q * b + 1) ** 2
        larger = sp.expand(a * b + slack + error * a)
        gap = sp.lambdify((a, b), larger - a * b)(*rng.normal(size=(2, 500)))
        accepted.append(accepts(inequality, a * b, larger, slack=[slack]))
        assert not accepted[-1] or np.min(gap) >= 0
        assert accepts(identity, a * b, larger) == np.all(gap == 0)
    assert 0 < sum(accepted) < len(accepted)


def test_agrees_notices_a_wrong_constant_and_names_the_result():
    m = sp.symbols("m", integer=True, positive=True)
    ranges = {a: (0, 2), m: (1, 50)}
    agrees(clip(a) / sp.sqrt(m), lambda s, n: min(s, 1) / len(range(n)) ** 0.5, ranges)
    with pytest.raises(AssertionError, match=r"^Theorem 0: the code gives"):
        agrees(clip(a) / sp.sqrt(m), lambda s, n: min(s, 1.1) / n**0.5, ranges, of="Theorem 0")
