"""The progress bar of a long call."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

DELAY_SECONDS = 1.0  # a bar that ends sooner would only flicker
_enabled = True


def show_progress(enabled: bool) -> None:
    """Turn progress bars on or off. A terminal or a notebook shows one after a second's work."""
    global _enabled
    _enabled = enabled


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """The same items, with a bar if someone is watching."""
    notebook = type(sys.stderr).__module__.startswith("ipykernel")
    terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    if _enabled and (notebook or terminal):
        return tqdm(items, desc=description, total=total, leave=False, delay=DELAY_SECONDS)
    return items
