import nbformat
import pytest

from tests.book.sites import *  # noqa: F403
from tests.book.sites import ROOT
from tools.run.execution import SLOW

NOTEBOOKS = sorted((ROOT / "chapters").glob("*.ipynb"))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start the longest files first, so that the workers finish together."""
    first = {name: k for k, name in enumerate(["test_site", *SLOW])}
    items.sort(key=lambda item: first.get(item.path.stem, len(first)))


@pytest.fixture(scope="session", params=NOTEBOOKS, ids=lambda path: path.stem)
def chapter(request):
    """Each chapter's name and cells."""
    return request.param.stem, nbformat.read(request.param, as_version=4).cells
