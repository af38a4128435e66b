"""Tie each quoted number to its own sentence, in the chapter, its ledger rows or the README."""

import ast
import re
from collections.abc import Iterator

from featbounds.lab.quotes import NOTE, QUOTED
from tools.checks.chapter import Cell, Chapter, Fault, Faults

_FORMULA_OR_CODE = re.compile(r"\$\$.*?\$\$|\$[^$]*\$|`+[^`]*`+|\]\([^)]*\)", re.DOTALL)
_DECIMAL = re.compile(r"\d+\.\d+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)+")
_UNQUOTED_SECTIONS = re.compile(r"^## (Further reading|Exercises)", re.MULTILINE)
_FINDINGS = re.compile(r"^## What the book finds\n(.*?)^## ", re.MULTILINE | re.DOTALL)


def phrases(chapter: Chapter) -> Iterator[tuple[Cell, str]]:
    for cell in chapter.code:
        for call in cell.calls("says"):
            yield cell, _plain(QUOTED.sub(r"\1", ast.literal_eval(call.args[0])))


def each_quotation_is_a_phrase_of_the_text(chapter: Chapter) -> Faults:
    text = "\n".join(map(chapter.prose_of, chapter.cells))
    documents = [_plain(document) for document in (text, _ledger_text(chapter), _readme(chapter))]
    for cell, phrase in phrases(chapter):
        counts = [len(_pattern(phrase).findall(document)) for document in documents]
        if not any(counts):
            yield Fault(cell, f"“{phrase}” is not in the chapter, its ledger rows or the README")
        elif max(counts) > 1:
            yield Fault(cell, f"“{phrase}” stands in several places: quote more of its sentence")


def each_decimal_is_quoted(chapter: Chapter) -> Faults:
    quoted = [phrase for _, phrase in phrases(chapter)]
    for context in _unquoted(_ledger_text(chapter), _DECIMAL, quoted):
        yield Fault("the ledger", f"no `says` covers the number in “{context}”")
    for cell in chapter.cells:
        text, *rest = _UNQUOTED_SECTIONS.split(chapter.prose_of(cell))
        for context in _unquoted(text, _DECIMAL, quoted):
            yield Fault(cell, f"no `says` covers the number in “{context}”")
        if rest:
            break


def quotations_are_hidden_and_fit(chapter: Chapter) -> Faults:
    for cell in chapter.code:
        for line in cell.printed.splitlines():
            if line.startswith(NOTE):
                yield Fault(cell, line)
        if cell.calls("says") or "quoted" in cell.tags:
            if not {"quoted", "remove-cell"} <= set(cell.tags):
                yield Fault(cell, "a cell of quotations has the tags quoted and remove-cell")
            inside = all(isinstance(part, ast.With) for part in ast.parse(cell.source).body)
            if not inside or cell.nodes(ast.Assert):
                yield Fault(cell, "all of it stands under `with prose()`, and it asserts nothing")


def unquoted_findings(chapters: list[Chapter]) -> list[str]:
    """The numbers among the README's findings that no chapter quotes."""
    (findings,) = _FINDINGS.findall(_readme(chapters[0]))
    quoted = [phrase for chapter in chapters for _, phrase in phrases(chapter)]
    return list(_unquoted(findings, _NUMBER, quoted))


def _readme(chapter: Chapter) -> str:
    return (chapter.folder.parent / "README.md").read_text(encoding="utf-8")


def _ledger_text(chapter: Chapter) -> str:
    return "\n".join(row["true"] for row in chapter.rows)


def _plain(text: str) -> str:
    """The words of a text, without emphasis, dollar signs or line breaks."""
    text = text.replace("{,}", ",").replace(r"\%", "%")
    return " ".join(re.sub(r"[$*]", "", text).split())


def _pattern(phrase: str) -> re.Pattern[str]:
    """The phrase, where it is not part of a longer word or number."""
    return re.compile(rf"(?<!\w)(?<!\d[.,]){re.escape(phrase)}(?!\w|[.,]\d)")


def _unquoted(text: str, number: re.Pattern[str], quoted: list[str]) -> Iterator[str]:
    """The surroundings of each number that lies in no quoted phrase, formula or code."""
    plain = _plain(text)
    # A number that needs no quotation is blanked, at the same length, so that places agree.
    bare = _plain(_FORMULA_OR_CODE.sub(lambda part: re.sub(r"\d", "#", part[0]), text))
    spans = [match.span() for phrase in quoted for match in _pattern(phrase).finditer(plain)]
    for match in number.finditer(bare):
        if not any(start <= match.start() < end for start, end in spans):
            yield plain[max(0, match.start() - 30) : match.end() + 20]
