import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import NearestNeighbors

from featbounds import datasets
from featbounds.lab import contrastive

IMAGES, LABELS = (part[:200] for part in datasets.fashion_mnist("test"))
ROWS = np.arange(200)


def partners(name):
    return contrastive.pairings(IMAGES, LABELS)[name](ROWS, np.random.default_rng(0))


def test_the_batch_loss_is_the_formula_and_has_its_gradient():
    features = np.random.default_rng(0).normal(size=(6, 2))
    pairs = [features[i] @ features[3 + i] for i in range(3)]
    strangers = [features[i] @ features[3 + j] for i in range(3) for j in range(3) if i != j]
    loss, gradient = contrastive.batch_loss(features, None)
    assert loss == pytest.approx(-2 * np.mean(pairs) + np.mean(np.square(strangers)))
    numeric = approx_fprime(
        features.ravel(), lambda flat: contrastive.batch_loss(flat.reshape(6, 2), None)[0]
    )
    np.testing.assert_allclose(gradient.ravel(), numeric, atol=1e-5)


def test_a_neighbour_is_another_image_among_the_nearest():
    reach = NearestNeighbors(n_neighbors=10).fit(IMAGES).kneighbors()[0][:, -1]
    apart = np.linalg.norm(partners("near neighbours") - IMAGES, axis=1)
    assert np.all((apart > 0) & (apart <= reach + 1e-9))


def test_classmates_share_a_label_and_strangers_seldom_do():
    label_of = {image.tobytes(): label for image, label in zip(IMAGES, LABELS, strict=True)}
    same, chance = (
        np.mean([label_of[image.tobytes()] for image in partners(name)] == LABELS)
        for name in ("classmates", "strangers")
    )
    assert same == 1 and chance < 0.2


def test_a_dot_moves_by_one_pixel_and_may_be_mirrored():
    dots = np.zeros((200, 14, 14))
    dots[:, 5, 3] = 1
    move = contrastive.pairings(dots.reshape(200, -1), LABELS)["shifted, mirrored"]
    places = {divmod(image.argmax(), 14) for image in move(ROWS, np.random.default_rng(0))}
    assert places == {(row, column) for row in (4, 5, 6) for column in (2, 3, 4, 9, 10, 11)}


def test_training_on_classmates_nears_the_least_loss():
    labels = LABELS % 2
    classmate = contrastive.pairings(IMAGES, labels)["classmates"]
    encode = contrastive.train(IMAGES, classmate, steps=150, rng=0)
    batch = np.vstack([IMAGES, classmate(ROWS, np.random.default_rng(1))])
    # A graph in two pieces has two eigenvalues of 1, so the least loss is -2.
    assert contrastive.batch_loss(encode(batch), None)[0] == pytest.approx(-2, abs=0.3)


def test_the_probe_on_the_whole_pool_is_scikit_learns():
    pool, test = (IMAGES[:100], LABELS[:100]), (IMAGES[100:], LABELS[100:])
    variance = pool[0].var(axis=0).sum()
    fits = (RidgeClassifier(alpha=p * variance).fit(*pool) for p in contrastive.PENALTIES)
    expected = min(1 - fit.score(*test) for fit in fits)
    assert contrastive.ridge_error(pool, test, m=100, rng=0) == pytest.approx(expected)
