"""Try something in a copy of this process, which shares all that has been computed so far."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

TIMED_OUT = "timed out"


def error_of(trial: Callable[[], object], cpu_seconds: float) -> str | None:
    """Run a trial in a silent copy of this process. Return what it raised, or None."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
            trial()
            os._exit(0)
        except BaseException as error:
            text = "\n".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])])
            os.write(writing, text.encode())
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, encoding="utf-8") as pipe:
        message = pipe.read()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: None, -signal.SIGPROF: TIMED_OUT}.get(code, message or f"exit code {code}")


def each_in_a_fork(work: Callable[[str], T], jobs: list[str], workers: int) -> Iterator[T]:
    """The result of each job, in order. No job sees what another left behind."""
    with multiprocessing.get_context("fork").Pool(workers, maxtasksperchild=1) as pool:
        yield from pool.imap(work, jobs)
