import numpy as np
import pytest
from scipy.linalg import expm

from featbounds.lab.descent import adam_path, descend, flow

CURVATURE = np.array([[2.0, 1.0], [1.0, 3.0]])
START = np.array([1.0, -2.0])


def bowl(w):
    return w @ CURVATURE


def test_descent_on_a_quadratic_is_a_matrix_power():
    steps = [0, 1, 1, 7]
    expected = [np.linalg.matrix_power(np.eye(2) - 0.1 * CURVATURE, n) @ START for n in steps]
    np.testing.assert_allclose(descend(bowl, START, rate=0.1, steps=steps), expected)
    np.testing.assert_allclose(descend(bowl, START, rate=0.1, steps=7), expected[-1])
    assert START.tolist() == [1, -2]


def test_each_run_can_have_its_own_rate():
    together = descend(bowl, [START, START], rate=[[0.1], [0.2]], steps=5)
    apart = [descend(bowl, START, rate=rate, steps=5) for rate in (0.1, 0.2)]
    np.testing.assert_allclose(together, apart)


@pytest.mark.parametrize("steps", [-1, [3, 2]])
def test_steps_cannot_go_backwards(steps):
    with pytest.raises(ValueError, match="steps must be"):
        descend(bowl, START, rate=0.1, steps=steps)


def test_flow_on_a_quadratic_is_a_matrix_exponential():
    times = [0, 0.3, 2]
    expected = [expm(-time * CURVATURE) for time in times]
    np.testing.assert_allclose(flow(bowl, np.eye(2), times=times), expected, atol=1e-8)
    np.testing.assert_allclose(flow(bowl, np.eye(2), times=2), expected[-1], atol=1e-8)


def test_flow_stays_accurate_for_very_long_times():
    end = flow(lambda w: -2 * np.exp(-2 * w), [0], times=1e100)
    np.testing.assert_allclose(end, np.log(4e100) / 2, rtol=1e-8)


def test_adam_settles_where_equal_steps_first_meet_the_solutions():
    row = np.array([1.0, 2.0])
    path = adam_path(lambda w: (w @ row - 9) * row, [0, 0], rate=0.05, steps=3000)
    assert path.shape == (3001, 2)
    np.testing.assert_allclose(path[-1], [3, 3], atol=1e-4)
