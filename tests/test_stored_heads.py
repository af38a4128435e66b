"""A `Head` that an earlier release pickled loads, and answers as it did.

The file was written by that release. Never write it again with a later one.
"""

import pickle
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored" / "heads-0.2.0.pickle"


@pytest.mark.parametrize("kind", ["plain", "normalized", "named", "drawn"])
def test_a_stored_head_gives_the_answers_that_it_gave(kind):
    stored = pickle.loads(STORED.read_bytes())[kind]
    head = stored["head"]
    assert head.predict(stored["rows"]).tolist() == stored["answers"]
    assert head.bound == stored["bound"]
    assert "Linear head from" in str(head)
