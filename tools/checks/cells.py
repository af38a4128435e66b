"""Rules for a chapter's code cells, figures and exercises."""

import ast
import builtins
import re
import sys

from featbounds.lab.chain import RECORD
from featbounds.lab.figures import PLOTTED
from tools.checks.chapter import Cell, Chapter, Fault, Faults

PROVERS = ("identity", "inequality", "agrees", "Chain", "Enumeration")
_INSTALLED = {"featbounds", "numpy", "scipy", "matplotlib", "sympy", "threadpoolctl"}
_VERDICTS = {
    "exercise-stub": "Not yet. The function returns nothing",
    "exercise-solution": "Correct",
    "exercise-mistake": "Not yet. For",
}


def imports_come_first_and_folded(chapter: Chapter) -> Faults:
    first = chapter.code[0]
    if not {"imports", "hide-cell"} <= set(first.tags):
        yield Fault(first, "the first code cell has the tags imports and hide-cell")
    for cell in chapter.code:
        modules = [alias.name for node in cell.nodes(ast.Import) for alias in node.names]
        modules += [node.module for node in cell.nodes(ast.ImportFrom)]
        for module in modules:
            if module.split(".")[0] not in _INSTALLED | sys.stdlib_module_names or "._" in module:
                yield Fault(cell, f"a downloaded notebook cannot rely on {module}")


def randomness_comes_from_the_seed(chapter: Chapter) -> Faults:
    settings = chapter.tagged("settings")
    if len(settings) != 1 or not re.search(r"^SEED = \d", settings[0].source, re.MULTILINE):
        yield Fault(chapter.code[0], "one cell has the tag settings, and it sets SEED")
    for cell in chapter.code:
        for call in cell.calls("default_rng"):
            if not call.args or isinstance(call.args[0], ast.Constant):
                yield Fault(cell, f"{ast.unparse(call)} does not depend on SEED")


def whatever_raises_names_its_result(chapter: Chapter) -> Faults:
    for cell in chapter.code:
        if not all(statement.msg for statement in cell.nodes(ast.Assert)):
            yield Fault(cell, "an assert has no message")
        for call in cell.calls(*PROVERS):
            named = "of" in [keyword.arg for keyword in call.keywords]
            if not named and not ast.unparse(call.func).startswith("np."):
                yield Fault(cell, f"{ast.unparse(call.func)} has no `of=`")


def a_folded_check_says_what_it_showed(chapter: Chapter) -> Faults:
    for cell in chapter.code:
        is_check = any(tag.startswith("check-") for tag in cell.tags)
        if is_check and "hide-cell" in cell.tags and not cell.printed.strip():
            yield Fault(cell, "it prints no sentence")


def an_open_derivation_stands_alone(chapter: Chapter) -> Faults:
    available = {*_defined(chapter.code[0]), *dir(builtins), "display"}
    for cell in chapter.code:
        if cell.calls("Chain") and not cell.folded:
            used = {name.id for name in cell.nodes(ast.Name)}
            if borrowed := sorted(used - available - _defined(cell)):
                yield Fault(cell, f"it takes {', '.join(borrowed)} from another cell")
        if cell.calls("Chain", "Enumeration") and not cell.shown(RECORD):
            yield Fault(cell, "it does not show its result: end with it, or call display")


def figures_are_folded_and_described(chapter: Chapter) -> Faults:
    for cell in chapter.code:
        drawn = [out for out in cell.node.outputs if PLOTTED in out.get("metadata", {})]
        if not drawn and not cell.shown("image/png"):
            continue
        if "hide-input" not in cell.tags or cell.nodes(ast.Assert):
            yield Fault(cell, "a plot has the tag hide-input, and asserts nothing")
        if len(drawn) != 1:
            yield Fault(cell, "a plot's cell draws one figure, after figures.use_book_style()")
        if not (cell.figure.get("name") and cell.figure.get("caption")):
            yield Fault(cell, "the figure needs a name and a caption")
        alt = cell.node.metadata.get("mystnb", {}).get("image", {}).get("alt")
        if cell.shown("image/png") and not alt:
            yield Fault(cell, "the figure needs alt text")


def every_cell_ran_cleanly(chapter: Chapter) -> Faults:
    for count, cell in enumerate(chapter.code, 1):
        if cell.node.execution_count != count:
            yield Fault(cell, "the cells were not run once each, in order: run make check")
            return
        outputs = cell.node.outputs
        if any(out.output_type == "error" or out.get("name") == "stderr" for out in outputs):
            yield Fault(cell, "it shows an error or a warning")
        if re.search(r"(?i)nbval|raises-exception|skip-execution", f"{cell.source} {cell.tags}"):
            yield Fault(cell, "it opts out of nbval")


def each_exercise_has_a_mark_a_hint_and_a_solution(chapter: Chapter) -> Faults:
    text = "\n".join(cell.source for cell in chapter.markdown)
    for exercise in text.split("{exercise}")[1:]:
        title = exercise.partition("\n")[0].strip()
        complete = ":class: hint dropdown" in exercise and "{solution-start}" in exercise
        if not (complete and re.search(r"\(★{1,3}\)$", title)):
            yield Fault(f"the exercise “{title}”", "it lacks its stars, its hint or its solution")
    for tag, verdict in _VERDICTS.items():
        for cell in chapter.tagged(tag):
            if not cell.printed.startswith(verdict):
                yield Fault(cell, f"a cell tagged {tag} must print “{verdict}”")


def _defined(cell: Cell) -> set[str]:
    names = {name.id for name in cell.nodes(ast.Name) if isinstance(name.ctx, ast.Store)}
    names |= {alias.asname or alias.name for alias in cell.nodes(ast.alias)}
    names |= {function.name for function in cell.nodes(ast.FunctionDef)}
    return names | {argument.arg for argument in cell.nodes(ast.arg)}
