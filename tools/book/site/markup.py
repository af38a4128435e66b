"""Changes to a page's HTML that the theme and its extensions have no setting for."""

import json
import re

from bs4 import BeautifulSoup, NavigableString, Tag

from tools.book.content import boxes, displays


def mend(body: BeautifulSoup) -> None:
    boxes.mend_html(body)
    for part in body.select("#exercise-content, #solution-content"):
        del part["id"]  # every box has the same one
    for link in body.select(".solution > .admonition-title a"):
        link.unwrap()  # a click on the title opens the solution
    for title in body.select(":is(.exercise, .solution) > .admonition-title"):
        for text in title.find_all(string=re.compile("★")):
            text.replace_with(re.sub(r" ?\((★+)\)\)$", r") \1", text))  # no bracket in a bracket
    for formula in body.select("span.math"):
        keep_punctuation(body, formula)
    for display in body.select("div.math"):
        offer_lines(display)
    for output in body.select(".cell_output pre"):
        measure_columns(output)
    for box in body.select(".admonition.dropdown"):
        fold(body, box)
    for cell in body.select(".cell:has(> details.hide)"):
        name_fold(cell)
    for label in body.select(".citation > .label"):
        label.decompose()  # the text cites by author and year
    for entry in body.select(".citation-list > .citation"):
        entry["role"] = "listitem"
    for k, paragraph in enumerate(body.select("section[id] > :is(p, ul, ol), .argument"), 1):
        paragraph.attrs.setdefault("id", f"p{k}")  # for a search result to land on
    for link in body.select(".figure-files a"):
        link.attrs |= {"download": "", "target": "_blank"}  # from disk, `download` is ignored


def keep_punctuation(body: BeautifulSoup, formula: Tag) -> None:
    """A browser may break the line after any formula, even before a comma."""
    after = formula.next_sibling
    if isinstance(after, NavigableString) and (marks := re.match(r"[.,:;?)’”-]+", after)):
        after.replace_with(after[marks.end() :])
        formula.wrap(body.new_tag("span", attrs={"class": "with-punctuation"})).append(marks[0])


def offer_lines(display: Tag) -> None:
    """Give `formulas.js` the lines to set if the formula does not fit whole."""
    tex = "".join(display.find_all(string=True, recursive=False)).strip()[2:-2]
    display["data-lines"] = json.dumps([line._asdict() for line in displays.lines(tex)])


def measure_columns(output: Tag) -> None:
    """Tell the style how wide a printed table is. It then shrinks the type before it wraps."""
    rows = [line.rstrip() for line in output.get_text().splitlines() if re.search(r"\S  +\S", line)]
    if len(rows) > 1:
        output["style"] = f"--columns: {max(map(len, rows))}"


def fold(body: BeautifulSoup, box: Tag) -> None:
    """Make a box a `details` element, which needs no script and which find-in-page can open."""
    title, *content = box.find_all(recursive=False)
    title.name = "summary"
    details = body.new_tag("details")
    details.extend([title, *content])
    box.append(details)
    classes = box.get_attribute_list("class")
    classes[classes.index("dropdown")] = "folded"


def name_fold(cell: Tag) -> None:
    """Say what a folded cell holds: a check, or only the code of what is shown below it."""
    tags = cell.get_attribute_list("class")
    check = "tag_hide-cell" in tags and any("check" in tag for tag in tags)
    for summary in cell.select(":scope > details.hide > summary"):
        del summary["aria-label"]  # it would hide the visible words from a screen reader
        for prompt in summary.select("p") if check else []:
            prompt.string = prompt.get_text().replace("the code", "the check")


def name_handout(body: BeautifulSoup) -> None:
    page = body.select("section")[0]
    page["class"] = " ".join([*page.get_attribute_list("class"), "handout"])


def name_sliders(body: BeautifulSoup) -> list[tuple[str, str]]:
    """Give each slider's knob an anchor. Return the anchors and names, for the skip links."""
    found = []
    for k, label in enumerate(body.select(".slider label"), 1):
        for knob in label.select("input"):
            knob["id"] = f"slider-{k}"
        found.append((f"slider-{k}", label.get_text().strip()))
    return found
