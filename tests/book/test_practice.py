"""The two pages that a practitioner copies from: the API page and `your-embeddings`."""

import dataclasses
import doctest
import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import featbounds as fb
from featbounds._core.results import Result

CHAPTERS = Path(__file__).parents[2] / "chapters"
STORED = Path(__file__).parents[1] / "stored"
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
def test_examples_run_as_printed(section):
    runner = doctest.DocTestRunner()
    for found in documented(SECTIONS[section]):
        for example in doctest.DocTestFinder().find(found, globs={}):
            runner.run(example)
    assert runner.tries and not runner.failures


def test_every_function_says_what_it_returns_and_links_to_a_chapter():
    functions = set(filter(inspect.isfunction, documented(PAGE))) - {fb.show_progress}
    assert [f.__name__ for f in functions if "Returns:" not in f.__doc__] == []
    for function in functions - {fb.datasets.embeddings, fb.datasets.fashion_mnist}:
        linked = re.findall(r":doc:`[^`]*/chapters/([\w-]+)", function.__doc__)
        assert linked and all((CHAPTERS / f"{name}.ipynb").exists() for name in linked), function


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
        text = PAGE.split(f"### The keys of a {name}")[1].split("\n##")[0]
        cells = re.findall(r"`(.*?)`", text[text.index("| Key") :])
        assert set(re.findall(r"\w+", " ".join(cells))) - {"None"} == keys(result.to_dict())


@pytest.mark.parametrize("kind", ["report", "comparison"])
def test_the_page_explains_every_key_of_a_file_saved_in_format_1(kind):
    stored = json.loads((STORED / f"{kind}-1.json").read_text(encoding="utf-8"))
    text = PAGE.split(f"### The keys of a {kind}")[1].split("\n## ")[0]
    assert stored.pop("format_version") == 1
    assert keys(stored) <= set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", text))))


def test_a_key_of_format_1_that_is_still_saved_means_the_same():
    codes = np.arange(120) % 3  # the rows behind the stored files
    features = np.random.default_rng(0).standard_normal((120, 4)) + 4 * np.eye(4)[codes]
    labels = np.array(["cat", "dog", "émeu"])[np.r_[1, codes[1:]]]
    old, new = (
        json.loads((STORED / "report-1.json").read_bytes()),
        fb.report(features, labels).to_dict(),
    )
    for key in ("guess_error", "radius", "congregation", "alignment", "chance_alignment"):
        assert new["estimates"][key] == pytest.approx(old["estimates"][key])
    assert (
        new["classes"] == old["classes"] and new["suspects"][0]["row"] == old["suspects"][0]["row"]
    )
    old = json.loads((STORED / "comparison-1.json").read_bytes())
    new = fb.compare({"all": features, "first": features[:, :1]}, labels).to_dict()
    assert new["ranking"] == old["ranking"]
    assert new["encoders"][1]["behind_best"] == pytest.approx(old["encoders"][1]["behind_best"])


@pytest.mark.filterwarnings("ignore:.*non-interactive", "ignore:.*hasn't converged")
def test_the_chapter_and_its_scikit_learn_block_run_on_a_small_frame_of_vectors(
    monkeypatch, capsys
):
    features, codes = load_wine(return_X_y=True)
    frame = pd.DataFrame({"vector": list(features), "label": np.array(list("abc"))[codes]})
    cells = nbformat.read(CHAPTERS / "your-embeddings.ipynb", as_version=4).cells
    monkeypatch.setattr("featbounds.lab.figures.use_book_style", lambda: None)
    monkeypatch.setattr("featbounds.lab.settings.compare_with_text", lambda wanted: None)
    names = {"own": (frame[["vector"]], frame["label"])}
    for cell in cells:
        if cell.cell_type == "code" and "quoted" not in cell.metadata.get("tags", []):
            exec(cell.source.replace("OWN_DATA = None", "OWN_DATA = own"), names)
            plt.close("all")
    assert names["result"].classes == ("a", "b", "c") and names["head"].bound < 0.2
    exec(next(c for cell in cells for c in PYTHON.findall(cell.source) if "sklearn" in c), names)
    assert "a network of 2 layers with 3 scores" in capsys.readouterr().out
