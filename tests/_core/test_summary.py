"""Saved pages and saved JSON."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import matplotlib.pyplot as plt
import numpy as np
import pytest

import featbounds as fb
from featbounds._core.chart import Line, chart

CODES = np.arange(120) % 2
FEATURES = np.random.default_rng(0).normal(size=(120, 2)) + 9 * CODES[:, None]
LABELS = np.array(["<b>x</b>", "é猫"], object)[CODES]
LABELS[0] = "é猫"


@pytest.fixture(scope="module", params=["report", "compare"])
def result(request):
    if request.param == "report":
        return fb.report(FEATURES, LABELS)
    return fb.compare({"<b>x</b>": FEATURES, "é猫": FEATURES}, LABELS)


def saved(result, path, **options):
    result.save(path, **options)
    return path.read_text(encoding="utf-8")


def test_json_holds_the_numbers_under_a_version(result, tmp_path):
    stamp = {"format_version": 2, "featbounds_version": fb.__version__, "title": "Pets"}
    assert json.loads(saved(result, tmp_path / "r.JSON", title="Pets")) == stamp | result.to_dict()


def test_a_page_has_a_title_and_needs_neither_another_file_nor_python(result, tmp_path):
    page = saved(result, tmp_path / "r.html", title="Cats & <dogs>")
    assert "<title>Cats &amp; &lt;dogs&gt;</title>" in page and "<h1>Cats &amp;" in page
    assert "é猫" in page and "&lt;b&gt;x" in page and "<b>x" not in page
    assert f"featbounds {fb.__version__}" in page and not re.search("src=|href=", page)
    prose = re.sub("<.*?>", " ", page.split("</style>")[1])
    assert not re.search(r"\w=| \.[a-z]|\w_\w|\bpass\b", prose, re.IGNORECASE)


def test_another_ending_is_refused(result, tmp_path):
    with pytest.raises(ValueError, match=r"\.html or \.json, got .*r\.txt"):
        result.save(tmp_path / "r.txt")


def test_the_page_neither_obeys_nor_changes_matplotlibs_settings(result, tmp_path):
    usual = saved(result, tmp_path / "r.html")
    with plt.style.context(["dark_background", {"text.usetex": True}]):
        before = dict(plt.rcParams)
        with ThreadPoolExecutor(4) as pool:
            pages = set(pool.map(lambda k: saved(result, tmp_path / f"{k}.html"), range(8)))
        assert pages == {usual} and dict(plt.rcParams) == before


def test_saving_loads_no_matplotlib_and_a_full_disk_leaves_the_old_file(tmp_path):
    script = """
import resource, sys, pytest, featbounds as fb
result = fb.report(range(20), [0, 1] * 10)
result.save("first.html")
assert "matplotlib" not in sys.modules
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
with pytest.raises(OSError, match="too large"):
    result.save("old.html")
"""
    (tmp_path / "old.html").write_text("old")
    subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "old.html").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first.html", "old.html"]


def test_a_name_that_utf8_cannot_hold_is_saved_escaped(tmp_path):
    result = fb.compare({"bad\udce9": FEATURES}, LABELS)
    assert r"bad\udce9" in saved(result, tmp_path / "r.html")


def test_saving_keeps_a_link_and_its_files_permissions(result, tmp_path):
    private, link = tmp_path / "private.json", tmp_path / "link.json"
    private.touch(mode=0o600)
    link.symlink_to(private)
    result.save(link)
    assert link.is_symlink() and private.stat().st_mode & 0o777 == 0o600
    assert json.loads(private.read_text())["n_rows"] == 120


def test_the_chart_puts_points_where_its_ticks_say():
    figure = chart([Line("a", np.array([1, 10, 100]), np.array([0.4, 0.1, 0]), "red")], "error")
    assert '<polyline points="0.00,0.00 50.00,75.00 100.00,100.00"' in figure
    assert re.search(r'x="50.00%"[^>]*>10<', figure) and re.search(r'y="75.00%"[^>]*>0.1<', figure)
