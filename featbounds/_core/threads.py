"""Borrow the threads of BLAS, and give them back."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_borrowed: int | None = None  # the user's number of threads, while a caller holds BLAS to one


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Hold BLAS to one thread, and yield the number of threads that the user allows.

    Of callers that overlap, the first sets the limit and the same one lifts it, since
    threadpoolctl lets no other thread do so. Those that outlast it finish with the user's setting.
    """
    global _borrowed
    limit = ExitStack()
    with _lock:
        first = _borrowed is None
        threads = _borrowed = _borrowed or _allowed_threads()
        if first:
            limit.enter_context(_blas().limit(limits=1))
    try:
        yield threads
    finally:
        if first:
            with _lock:
                limit.close()
                _borrowed = None


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _allowed_threads() -> int:
    """What BLAS may use. With one that threadpoolctl cannot see, such as Accelerate, every core."""
    counts = [library["num_threads"] for library in _blas().info()]
    return max(counts, default=os.cpu_count() or 1)
