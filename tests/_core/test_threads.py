"""Threads change no number, and the user's setting comes back."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import ThreadpoolController, threadpool_limits

import featbounds as fb
from featbounds._core import pairs, threads

FEATURES, LABELS = np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 3

# The first caller to arrive is the first to leave, and its thread stays alive.
OVERLAPPING_CALLS = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from threadpoolctl import threadpool_info
import featbounds as fb
from featbounds._core.threads import one_blas_thread

def setting():
    return {lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"}

before = setting()
with ThreadPoolExecutor(1) as a, ThreadPoolExecutor(1) as b:
    first, second = one_blas_thread(), one_blas_thread()
    assert a.submit(first.__enter__).result() == b.submit(second.__enter__).result()
    assert setting() <= {1}
    a.submit(first.__exit__, None, None, None).result()
    b.submit(second.__exit__, None, None, None).result()
    assert setting() == before
x, y = np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 3
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda seed: fb.fit_head(x, y, rng=seed), range(8)))
    assert setting() == before
"""


def test_overlapping_calls_on_a_pool_restore_the_users_setting():
    two = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", OVERLAPPING_CALLS], env=two, check=True)


def test_a_blas_that_cannot_be_seen_leaves_every_core_to_the_workers(monkeypatch):
    monkeypatch.setattr(threads, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    with threads.one_blas_thread() as workers:
        assert workers == 6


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
        assert numbers() == alone and len(pools) > 2
