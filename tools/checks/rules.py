"""Every rule, under the name by which docs/writing-a-chapter.md explains it."""

from collections.abc import Callable, Iterable

from tools.checks import boxes, cells, formulas, links, quotations
from tools.checks.chapter import Chapter, Faults

RULES: dict[str, Callable[[Chapter], Faults]] = {
    "imports": cells.imports_come_first_and_folded,
    "seed": cells.randomness_comes_from_the_seed,
    "named-failure": cells.whatever_raises_names_its_result,
    "folded-check": cells.a_folded_check_says_what_it_showed,
    "open-check": cells.an_open_derivation_stands_alone,
    "figure": cells.figures_are_folded_and_described,
    "clean-run": cells.every_cell_ran_cleanly,
    "exercise": cells.each_exercise_has_a_mark_a_hint_and_a_solution,
    "box-row": boxes.each_box_has_a_ledger_row,
    "row-check": boxes.each_row_points_at_a_check,
    "exact-check": boxes.each_proved_box_has_an_exact_check,
    "formula": formulas.each_formula_is_derived,
    "quotation": quotations.quotations_are_hidden_and_fit,
    "phrase": quotations.each_quotation_is_a_phrase_of_the_text,
    "decimal": quotations.each_decimal_is_quoted,
    "reference": links.each_reference_has_a_target,
    "term": links.each_term_is_defined_once,
    "main-line": links.a_main_line_proof_leans_on_main_lines,
    "contents": links.the_chapter_is_in_the_contents,
}


def broken_rules(chapter: Chapter, rules: Iterable[str] = RULES) -> list[str]:
    """One line for each fault, which names the chapter, the rule and the place."""
    return [
        f"{chapter.name}: [{rule}] {fault.where}: {fault.what}"
        for rule in rules
        for fault in RULES[rule](chapter)
    ]
