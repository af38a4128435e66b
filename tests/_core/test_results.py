"""What every result shares."""

import pickle
from copy import deepcopy

import numpy as np
import pytest

import featbounds as fb

FEATURES, LABELS = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2


@pytest.mark.parametrize("copy", [lambda x: x, deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_arrays_stay_read_only_in_a_copy(copy):
    report = copy(fb.report(FEATURES, LABELS))
    floor = copy(fb.loss_floor(FEATURES, LABELS, lipschitz=1))
    for array in (report.head.weights, report.curve.error, floor.rows, floor.scorer.anchors):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
