"""Progress bars."""

import io
import sys

import numpy as np
import pytest

import featbounds as fb

FEATURES, LABELS = np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 3


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize("enabled", [False, True])
@pytest.mark.parametrize("kind", [Terminal, Notebook, io.StringIO, type(None)])
def test_a_bar_shows_only_where_someone_watches(monkeypatch, enabled, kind):
    monkeypatch.setattr("featbounds._core.progress.DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", kind())
    fb.show_progress(enabled)
    assert fb.learning_curve(FEATURES, LABELS).n_rows == 300
    written = sys.stderr.getvalue() if sys.stderr else ""
    assert ("ranking neighbours" in written) == (enabled and kind in (Terminal, Notebook))
