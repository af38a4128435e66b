"""Results that answer questions in sentences: as text, in a notebook, and as a saved file."""

import json
import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from featbounds._core.results import Result, Table, as_html, paragraph

FORMAT_VERSION = 2  # of saved JSON: it rises when a key is removed or changes its meaning
_ADVICE_FOR_CALLERS = re.compile(r"(?<=\.) [^.]*\bpass \w+=.*", re.IGNORECASE)  # ends a caution

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; margin: 0 }
main { max-width: 44em; margin: 1.5em auto; padding: 0 1em; overflow-wrap: break-word }
h1 { font-size: 1.6em; line-height: 1.2 }
h2 { font-size: 1.2em; margin: 1.6em 0 0.3em }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
tr { border-bottom: 1px solid #ddd }
.caution { border-left: 4px solid #E69F00; background: #FFF6E5; padding: 0.4em 0.7em }
.note, footer, figure { font-size: 14px; color: #444 }
footer { margin-top: 2.5em }
figure { margin: 1em 0; break-inside: avoid }
svg { overflow: visible; flex: none }
.plot { display: block; width: calc(100% - 64px); height: 240px; margin: 12px 20px 24px 44px }
.plot text { font-size: 13px; fill: #444 }
.grid { stroke: #E2E2E2 }
.axis { margin: 0; text-align: center }
figure ul { padding: 0; margin: 0.5em 0 }
figure li { display: flex; gap: 0.6em; align-items: baseline; overflow-wrap: anywhere }
"""
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>{style}</style>
<main><h1>{title}</h1>
{body}
<footer>Made with featbounds {version}.</footer></main></html>"""


class Section(NamedTuple):
    """A question, its answer, and what the answer rests on."""

    question: str  # empty for the opening
    answer: str
    cautions: Sequence[str] = ()
    table: Table | None = None
    note: str = ""  # how to read the table
    chart: str = ""  # HTML, for the saved page alone

    def text(self) -> str:
        parts = [paragraph(self.question), paragraph(self.answer)]
        parts += [paragraph(f"Caution: {caution}") for caution in self.cautions]
        parts += [self.table.text() if self.table else "", paragraph(self.note)]
        return "\n".join(filter(None, parts))

    def html(self, *, page: bool) -> str:
        heading = "<h2>{}</h2>" if page else "<p><b>{}</b></p>"
        cautions = [_ADVICE_FOR_CALLERS.sub("", c) if page else c for c in self.cautions]
        parts = [
            heading.format(as_html(self.question)) if self.question else "",
            f"<p>{as_html(self.answer)}</p>",
            *(f'<p class="caution">Caution: {as_html(caution)}</p>' for caution in cautions),
            self.table.html() if self.table else "",
            f'<p class="note">{as_html(self.note)}</p>' if self.note else "",
            self.chart,
        ]
        return "\n".join(filter(None, parts))


def sections_text(sections: Sequence[Section]) -> str:
    return "\n\n".join(section.text() for section in sections)


def sections_html(sections: Sequence[Section]) -> str:
    body = "\n".join(section.html(page=False) for section in sections)
    return f'<div class="featbounds tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


class Summary(Result, ABC):
    """A result that also shows as HTML and can be saved."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def _sections(self, *, page: bool) -> list[Section]:
        """With `page`, they are for a reader who has nothing else: whole, and free of Python."""

    def save(self, path: str | Path, *, title: str | None = None) -> None:
        """Write a page that needs no other file (.html), or the numbers (.json).

        If the writing fails, a file that was already at `path` is left as it was.

        Args:
            path: Its ending chooses the format. JSON holds `to_dict()`, and also `format_version`,
                `featbounds_version` and `title`.
            title: The page's heading.
        """
        title = self._title() if title is None else str(title)
        suffix, release = Path(path).suffix.lower(), version("featbounds")
        if suffix == ".json":
            stamp = {"format_version": FORMAT_VERSION, "featbounds_version": release}
            text = json.dumps({**stamp, "title": title, **self.to_dict()}, indent=1)
        elif suffix in (".html", ".htm"):
            body = "\n".join(section.html(page=True) for section in self._sections(page=True))
            text = _PAGE.format(title=escape(title), style=_STYLE, body=body, version=release)
        else:
            raise ValueError(f"path must end in .html or .json, got {str(path)!r}")
        _replace(Path(path).resolve(), f"{text}\n".encode(errors="backslashreplace"))

    def __str__(self) -> str:
        return sections_text(self._sections(page=False))

    def _repr_html_(self) -> str:
        return sections_html(self._sections(page=False))

    def _origin(self) -> dict[str, Any]:
        return {
            "n_rows": self.n_rows,
            "n_total": self.n_total,
            "n_groups": self.n_groups,
            "n_sources": self.n_sources,
            "normalize": self.normalize,
            "cautions": self.cautions,
        }


def plain(value: Any) -> Any:
    """The value as JSON holds it: lists, plain numbers, None for NaN, and otherwise text."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not np.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)


def _replace(path: Path, content: bytes) -> None:
    """Write beside the file, and take its place only when all is on the disk."""
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder) / path.name
        draft.touch()
        if path.exists():
            shutil.copymode(path, draft)  # so a read-only file still refuses the write
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
