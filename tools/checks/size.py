"""How long a chapter is, for an author who aims at a main line that a student finishes."""

import re

from tools.checks.chapter import Chapter

_NOT_WORDS = re.compile(r"\$\$.*?\$\$|^\s*:\w+:.*?$|^:{3,}(\{[\w:-]+\})?", re.DOTALL | re.MULTILINE)
_FOLD = re.compile(r"^(:{3,})\{.*\n(?::.*\n)*?:class: .*dropdown(?s:.*?)^\1$", re.MULTILINE)


def words(text: str) -> int:
    """Displayed formulas and markup do not count, and an inline formula is one word."""
    return len(re.sub(r"\$[^$]+\$", "x", _NOT_WORDS.sub(" ", text)).split())


def size(chapter: Chapter) -> str:
    last, place = chapter.main_line_end
    texts = [chapter.prose_of(cell) for cell in chapter.cells]
    main_line = "\n".join(texts[:last] + [text[:place] for text in texts[last : last + 1]])
    in_view = [cell for cell in chapter.code if chapter.in_main_line(cell) and not cell.folded]
    lines = sum(bool(line.strip()) for cell in in_view for line in cell.source.splitlines())
    boxes = sum(box.in_main_line for box in chapter.boxes)
    all_words = sum(map(words, texts))
    return (
        f"{chapter.name}: main line of {words(_FOLD.sub('', main_line)):,} words, {boxes} boxes "
        f"and {lines} lines of code in view; in all {all_words:,} words, {len(chapter.boxes)} boxes"
    )
