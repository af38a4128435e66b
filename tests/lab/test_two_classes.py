import numpy as np
import pytest

from featbounds import datasets
from featbounds.lab.two_classes import image_pairs, unit_task


def test_a_pair_holds_every_image_of_its_classes_with_the_first_as_0():
    ((images, labels),) = image_pairs(("ankle boot", "sneaker"))
    test_images, classes = datasets.fashion_mnist("test")
    assert np.bincount(labels).tolist() == [7000, 7000]
    assert np.array_equal(images[labels == 0][-1000:], test_images[classes == 9])


def test_the_centre_comes_from_rows_that_are_used_for_nothing_else():
    features = np.random.default_rng(0).normal(size=(21, 3))
    task = unit_task(features, np.arange(21) % 3)
    centred = features[3:] - features[:3].mean(axis=0)
    expected = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    assert np.r_[task.x, task.x_test] == pytest.approx(expected)
    assert task.y.tolist() == [1, -1, -1] * 5 and task.y_test.tolist() == [1, -1, -1]


def test_too_few_rows_are_refused():
    with pytest.raises(ValueError, match="at least 14 rows"):
        unit_task(np.eye(5), np.arange(5))
