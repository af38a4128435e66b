import numpy as np

from featbounds import datasets
from featbounds.lab import quotes, tasks


def test_shipped_rows_keep_their_direction_and_label():
    found = tasks.embeddings(None, n_rows=50)["fashion", "pixels"]
    encoders, labels = datasets.embeddings("fashion")
    lengths = np.linalg.norm(encoders["pixels"][:50], axis=1, keepdims=True)
    np.testing.assert_allclose(found.features * lengths, encoders["pixels"][:50])
    assert np.array_equal(found.labels, labels[:50])


def test_the_readers_rows_replace_all_the_shipped_ones(monkeypatch):
    monkeypatch.setattr(quotes, "_compare", True)  # restores it afterwards
    own = [[3.5], [-2.5], [4.5], [-1.5]], ["up", "down", "up", "down"]
    ((features, labels),) = tasks.embeddings(own, n_rows=3).values()
    assert len(labels) == 3 and np.abs(features).min() > 1
    assert np.array_equal(labels, features[:, 0] > 0)
