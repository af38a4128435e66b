"""Progress bars and threads."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import featbounds as fb
from featbounds._core import pairs
from featbounds._core.progress import one_blas_thread

FEATURES, LABELS = np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 3


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


@pytest.mark.parametrize("enabled", [False, True])
@pytest.mark.parametrize("kind", [Terminal, Notebook, io.StringIO, type(None)])
def test_a_bar_shows_only_where_someone_watches(monkeypatch, enabled, kind):
    monkeypatch.setattr("featbounds._core.progress.DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", kind())
    fb.show_progress(enabled)
    assert fb.learning_curve(FEATURES, LABELS).n_rows == 300
    written = sys.stderr.getvalue() if sys.stderr else ""
    assert ("ranking neighbours" in written) == (enabled and kind in (Terminal, Notebook))


def test_threads_give_the_same_numbers(monkeypatch):
    def numbers():
        result = fb.report(FEATURES, LABELS)
        noise = fb.compare({"a": FEATURES, "b": FEATURES**2}, LABELS).difference("a", "b")
        return result.to_dict(), result.curve.error.tolist(), noise

    pools = []
    monkeypatch.setattr(pairs, "_STRIP_VALUES", 10_000)
    with threadpool_limits(1):
        alone = numbers()
        monkeypatch.setattr(pairs, "_THREADED_ROWS", 0)
        monkeypatch.setattr(
            pairs, "ThreadPoolExecutor", lambda n: pools.append(n) or ThreadPoolExecutor(3)
        )
        assert numbers() == alone and len(pools) > 4


def test_overlapping_calls_restore_the_users_threads_whichever_ends_first():
    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        assert (first.__enter__(), second.__enter__()) == (2, 2)
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda seed: fb.certify(FEATURES, LABELS, rng=seed), range(8)))
        assert blas_threads() == {2}
