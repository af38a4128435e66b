import numpy as np

from featbounds.lab import puzzle


def test_an_image_is_prepared_without_a_look_at_any_other():
    images = np.random.default_rng(0).random((5, 196))
    np.testing.assert_array_equal(puzzle.prepare(images)[2:3], puzzle.prepare(images[2:3]))


def test_the_parts_share_no_image_and_the_start_is_always_the_same():
    task = puzzle.load(500, seed=3)
    assert len(task.sample.labels) + len(task.others.labels) == 60_000
    assert (
        not (task.others.features[:, None, 100:104] == task.sample.features[:3, 100:104])
        .all(2)
        .any()
    )
    np.testing.assert_array_equal(task.noise.features, task.sample.features)
    assert 0.05 < np.mean(task.noise.labels == task.sample.labels) < 0.15
    used, fresh = task.start(), task.start().weights[0].copy()
    used.weights[0] += 1
    np.testing.assert_array_equal(task.start().weights[0], fresh)
