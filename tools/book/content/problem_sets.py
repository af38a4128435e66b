"""A problem set: exercises by number and title. `site/sheets.py` makes its sheet."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.docutils import SphinxDirective

from tools.book.content import layout


class ProblemSet(SphinxDirective):
    """The argument is the set's title, and the content holds the labels of its exercises."""

    required_arguments = 1
    final_argument_whitespace = True
    has_content = True

    def run(self) -> list[nodes.Node]:
        (title,) = self.arguments
        sheet = nodes.reference(
            "", "The sheet to print", refuri=f"sheet-{nodes.make_id(title)}.html", internal=True
        )
        link = addnodes.only("", nodes.paragraph("", "", sheet), expr="format_html")
        link[0]["classes"].append("sheet-link")
        exercises = nodes.bullet_list()
        for label in " ".join(self.content).split():
            number = layout.xref(self.env.docname, "std:numref", label)
            self.set_source_info(number)
            exercises += nodes.list_item("", nodes.paragraph("", "", number, exercise=label))
        heading = nodes.rubric("", title)
        return [nodes.container("", heading, exercises, link, classes=["problem-set"])]


class NameExercises(SphinxPostTransform):
    default_priority = 3  # before Sphinx resolves references

    def run(self, **_: Any) -> None:
        known = getattr(self.env, "sphinx_exercise_registry", {})
        for line in self.document.findall(nodes.paragraph):
            if exercise := known.get(line.get("exercise")):
                for title in exercise["node"][0][1:]:
                    line += [nodes.Text(": "), *title.deepcopy().children]


def setup(app: Sphinx) -> None:
    app.add_directive("book-problem-set", ProblemSet)
    app.add_post_transform(NameExercises)
