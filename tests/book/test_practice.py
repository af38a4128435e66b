"""The two pages that a practitioner copies from: the API page and `your-embeddings`."""

import dataclasses
import doctest
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest

import featbounds as fb
from featbounds._core.results import Result

CHAPTERS = Path(__file__).parents[2] / "chapters"
PAGE = (CHAPTERS / "api.md").read_text(encoding="utf-8")
SECTIONS = {part.split("\n")[0]: part for part in PAGE.split("\n## ") if ".. auto" in part}
PYTHON = re.compile(r"```python\n(.*?)```", re.DOTALL)


def documented(text):
    for name in re.findall(r"^\.\. auto\w+:: ([\w.]+)", text, re.MULTILINE):
        found = resolve_name(name)
        members = [getattr(found, n) for n in found.__all__] if inspect.ismodule(found) else [found]
        yield from filter(callable, members)


def keys(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys, value.values()))
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


def test_every_public_function_and_class_is_on_the_page():
    modules = [path.stem for path in Path(fb.__file__).parent.glob("[a-z]*.py")]
    public = documented("\n".join(f".. automodule:: featbounds.{name}" for name in modules))
    assert {*public, fb.show_progress} == set(documented(PAGE))


@pytest.mark.parametrize("section", SECTIONS)
def test_examples_run_with_their_sections_imports_alone(section):
    names, runner = {}, doctest.DocTestRunner()
    exec(PYTHON.search(SECTIONS[section])[1], names)
    for found in documented(SECTIONS[section]):
        for example in doctest.DocTestFinder().find(found, globs=names):
            runner.run(example)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("section", SECTIONS)
def test_every_field_is_described(section):
    shared = {field.name for field in dataclasses.fields(Result)}
    assert all(f"`{name}`" in PAGE.split("### Cautions")[0] for name in shared)
    for kind in filter(inspect.isclass, documented(SECTIONS[section])):
        names = kind._fields if issubclass(kind, tuple) else kind.__dataclass_fields__
        text = kind.__doc__ + SECTIONS[section]
        for name in set(names) - shared:
            assert name[0] == "_" or f"`{name}`" in text or f"  {name}: " in text, (kind, name)


def test_the_tables_of_keys_are_complete_and_current():
    features = np.arange(100.0)
    labels = (features > 49) | (features == 7)
    results = fb.report(features, labels), fb.compare({"a": features}, labels)
    for name, result in zip(("report", "comparison"), results, strict=True):
        text = PAGE.split(f"### The keys of a {name}")[1].split("\n## ")[0]
        cells = re.findall(r"`(.*?)`", text[text.index("| Key") :])
        assert set(re.findall(r"\w+", " ".join(cells))) - {"None"} == keys(result.to_dict())


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_the_chapter_runs_on_digits_when_the_one_cell_is_replaced(monkeypatch):
    cells = nbformat.read(CHAPTERS / "your-embeddings.ipynb", as_version=4).cells
    digits = next(code for c in cells for code in PYTHON.findall(c.source) if "digits" in code)
    monkeypatch.setattr("featbounds.lab.figures.use_book_style", lambda: None)
    names = {}
    for cell in cells:
        if cell.cell_type == "code" and "quoted" not in cell.metadata.get("tags", []):
            exec(digits if "pictures = " in cell.source else cell.source, names)
            plt.close("all")
    assert names["result"].n_columns == 64 and names["comparison"].ranking == ["pixels", "top half"]
    assert names["head"].bound < 0.1 and "near-copies" in names["leaky"].cautions[0]
