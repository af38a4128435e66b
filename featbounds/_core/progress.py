"""What a long call borrows from the process: a progress bar, and the BLAS threads."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")

DELAY_SECONDS = 1.0
_enabled = True
_libraries, _lock, _limit = cache(ThreadpoolController), Lock(), ExitStack()
_borrowers: list[int] = []  # for each open `one_blas_thread`, the user's number of threads


def show_progress(enabled: bool) -> None:
    """Turn progress bars on or off. A terminal or a notebook shows one after a second's work."""
    global _enabled
    _enabled = enabled


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    notebook = type(sys.stderr).__module__.startswith("ipykernel")
    if _enabled and (notebook or getattr(sys.stderr, "isatty", bool)()):
        return tqdm(items, description, total, leave=False, delay=DELAY_SECONDS)
    return items


@contextmanager
def one_blas_thread() -> Iterator[int]:
    """Yield the user's number of BLAS threads. The last of overlapping callers restores it."""
    with _lock:
        blas = _libraries().select(user_api="blas")
        threads = max([1, *_borrowers, *(library["num_threads"] for library in blas.info())])
        if not _borrowers:
            _limit.enter_context(blas.limit(limits=1))
        _borrowers.append(threads)
    try:
        yield threads
    finally:
        with _lock:
            _borrowers.pop()
            if not _borrowers:
                _limit.close()
