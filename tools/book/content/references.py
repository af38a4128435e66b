"""The style of the bibliography."""

from pybtex.plugin import register_plugin
from pybtex.style.formatting.plain import Style
from sphinx.application import Sphinx


class BySurname(Style):
    """References in the order in which a reader looks for "Bartlett et al. [2017]"."""

    default_name_style = "lastfirst"


def setup(app: Sphinx) -> None:
    register_plugin("pybtex.style.formatting", "by-surname", BySurname)
