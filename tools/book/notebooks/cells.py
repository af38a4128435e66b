"""A chapter's code cells as a reader gets them."""

import base64
import io
import re

from bs4 import BeautifulSoup
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output
from PIL import Image

FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}


def still(slider: str) -> list[NotebookNode]:
    """A slider's first picture. Until it is run, Jupyter would show all its frames at once."""
    frame = BeautifulSoup(slider, "html.parser").select(".slider-frame:not([hidden])")[0]
    picture, png = str(frame.select("img")[0]["src"]).partition(",")[2], io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(picture))).save(png, "png", compress_level=3)
    data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": "<Slider>"}
    note = f"{frame.text}\nRun the notebook to get a slider here.\n"
    return [new_output("display_data", data), new_output("stream", text=note)]


def code_cell(cell: NotebookNode) -> NotebookNode:
    tags = cell.metadata.get("tags", [])
    source = cell.source
    if "quoted" in tags:  # a folded cell shows its first line
        source = f"# Does the text still fit this run?\n{source}"
    plain = new_code_cell(source)
    plain.metadata["tags"] = [tag for tag in tags if tag not in FOLDED]
    if FOLDED.intersection(tags):
        plain.metadata["jupyter"] = {"source_hidden": True}
    for output in cell.outputs:
        html = output.get("data", {}).get("text/html", "")
        if 'class="slider"' in html:
            plain.outputs += still(html)
        elif "data" in output:
            # A check's record is for the build, and JupyterLab might show it in place of the TeX.
            data = {kind: value for kind, value in output.data.items() if "json" not in kind}
            shown = {kind: about for kind, about in output.metadata.items() if kind in data}
            plain.outputs.append(new_output("display_data", data, metadata=shown))
        else:
            plain.outputs.append(output)
    return plain


def grouped(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    """For each cell on the site, what a reader gets: it and the omitted cells after it.

    They get nothing of a solution, nor an omitted cell right after one, which quotes from it.
    """
    groups: list[list[NotebookNode]] = []
    opening: list[NotebookNode] = []  # omitted cells before the first that is shown
    inside = just_after = False
    for cell in cells:
        if cell.cell_type == "markdown":
            for gate in re.findall(r"\{solution-(start|end)\}", cell.source):
                inside = gate == "start"
            just_after = bool(re.search(r"\{solution-end\}[\s:`]*$", cell.source))
        elif "remove-cell" not in cell.metadata.get("tags", []):
            groups.append([] if inside else [*opening, cell])
            opening, just_after = [], False
        elif not (inside or just_after):
            next((group for group in reversed(groups) if group), opening).append(cell)
    return groups
