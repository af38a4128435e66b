import json
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import featbounds as fb


def words(result):
    return " ".join(str(result).split())


def clusters(n, names=("a", "b", "c"), seed=0):
    classes = np.arange(n) % len(names)
    noise = np.random.default_rng(seed).standard_normal((n, 4))
    return noise + 9 * np.eye(4)[classes], np.array(names, object)[classes]


def test_good_features_get_a_guarantee_and_shuffled_labels_a_vacuous_one():
    features, labels = clusters(900)
    good = fb.report(features, labels)
    bad = fb.report(features, np.random.default_rng(0).permutation(labels))
    assert good.to_dict()["estimates"]["alignment"] > 0.99 and good.suspects == ()
    assert good.to_dict()["guarantees"]["head_bound"]["value"] < 0.02
    assert bad.to_dict()["estimates"]["alignment"] == pytest.approx(1 / 3, abs=0.01)
    assert "(no better than guessing)" in words(bad) and good.cautions == ()
    assert "no better than guessing" not in str(good)
    assert "does not clearly beat guessing" in words(bad) and "nine tenths" in words(good)


@pytest.mark.parametrize(("scale", "offset"), [(1e-150, 0), (1e150, 0), (1, 1e6)])
def test_scale_and_offset_change_only_the_distances(scale, offset):
    features, labels = clusters(300)
    labels[:20] = "a"
    plain, moved = fb.report(features, labels), fb.report(features * scale + offset, labels)
    assert moved.radius == pytest.approx(plain.radius * scale)
    assert moved.head.bound == plain.head.bound
    assert [s[:3] for s in moved.suspects] == [s[:3] for s in plain.suspects]
    assert moved.linear_curve.error == pytest.approx(plain.linear_curve.error, abs=1e-3)


def test_planted_mistakes_are_listed_by_their_original_index():
    features, labels = clusters(3000)
    wrong = np.arange(0, 3000, 60)
    labels[wrong] = "b"
    result = fb.report(features, labels, max_rows=1000)
    checked = np.flatnonzero(~np.isnan(result.label_check.scores))
    assert len(checked) == 1000 and {s.row for s in result.suspects} == set(wrong) & set(checked)
    assert {(s.label, s.suggested) for s in result.suspects} == {("b", "a")}
    assert "1,000 of the 3,000 rows" in str(result)


def test_a_small_clean_class_is_not_suspected():
    features, labels = clusters(200, names=("a", "b"))
    features[:3] += [0, 0, 30, 0]
    features[1] += [9, -9, 0, 0]
    labels[:3] = "rare"
    assert fb.report(features, labels).suspects == ()


@pytest.mark.parametrize("names", ["ab", "abc"])
def test_the_numbers_are_those_of_the_single_measurements(names):
    features, labels = clusters(120, tuple(names))
    features = features[:, 3:] + features[:, :1] / 4
    result = fb.report(features, labels, delta=0.2)
    estimates, guarantees = (result.to_dict()[part] for part in ("estimates", "guarantees"))
    same = pdist(np.unique(labels, return_inverse=True)[1][:, None]) == 0
    assert estimates["chance_alignment"] == pytest.approx(same.mean())
    assert estimates["alignment"] == pytest.approx(same[pdist(features) <= result.radius].mean())
    assert guarantees["head_bound"]["value"] == fb.fit_head(features, labels, delta=0.2).bound
    assert result.suspects == fb.check_labels(features, labels).suspects
    linear = fb.learning_curve(features, labels, head="linear")
    assert [point["error"] for point in estimates["linear_curve"]] == linear.error.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_printed_error_bound_is_rounded_up(seed):
    features, labels = clusters(100, seed=seed)
    result = fb.report(features[:, :1], labels)
    assert 0 <= float(re.search(r"(\S+) or less", words(result))[1]) - result.head.bound < 0.001


def test_the_json_holds_the_promise_that_is_printed_and_no_other():
    result = fb.report(*clusters(300))
    (promise,) = result.to_dict()["guarantees"].values()
    assert f"{np.ceil(1000 * promise['value']) / 1000:.3f} or less on {promise['about']}" in words(
        result
    )


def test_a_caution_stands_beside_the_number_that_it_qualifies(tmp_path):
    result = fb.report(np.arange(500.0) ** 1.1, np.arange(500) % 50 == 25, groups=range(500))
    result.save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    promise = page.split("<h2>What can I promise?")[1].split("<h2>")[0]
    assert "or less" in promise and "490 of the 500 rows" in promise and "balanced=" not in page
    assert all(" ".join(caution.split()) in words(result) for caution in result.cautions)


def test_a_saved_report_lists_every_suspect_with_its_key(tmp_path):
    features, labels = clusters(900)
    labels[:120:3] = "b"
    frame = pd.DataFrame(features, index=[f"id-{row}" for row in range(900)])
    result = fb.report(frame, labels)
    result.save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    keys = [f"id-{suspect.row}" for suspect in result.suspects]
    assert sorted(keys) == sorted(frame.index[:120:3]) and "Rows count from 0" in page
    assert re.findall(r"id-\d+", page) == keys == [s["index"] for s in result.to_dict()["suspects"]]
    assert re.findall(r"id-\d+", str(result)) == keys[:5] and "Here are 5" in words(result)
    assert fb.report(frame.reset_index(drop=True), labels).suspect_index is None


def test_a_line_break_in_a_name_does_not_break_the_table():
    features, labels = clusters(100, names=("two\nlines", "one"))
    labels[0] = "one"
    assert "two lines" in str(fb.report(features, labels))


def test_it_renders_as_json_html_and_a_figure_with_names_kept_as_text():
    features, labels = clusters(300, names=("<b>x</b>", "$5_off", "c"))
    labels[0] = "$5_off"
    result = fb.report(features, labels)
    stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    sure = dict.fromkeys(("vote", "score"), pytest.approx(1, abs=0.05)) | {"index": None}
    assert stored["suspects"] == [{"row": 0, "label": "$5_off", "suggested": "<b>x</b>", **sure}]
    assert "&lt;b&gt;x" in result._repr_html_() and "<b>x" not in result._repr_html_()
    assert np.array_equal(result.plot().lines[0].get_ydata(), result.curve.error)


def test_a_memory_map_is_never_converted_whole(tmp_path):
    stored = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.float32, (100_000, 256))
    stored[:, 0] = np.random.default_rng(0).normal(size=100_000)
    tracemalloc.start()
    result = fb.report(stored, np.arange(100_000) % 2, max_rows=200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.n_rows, result.n_total) == (200, 100_000) and peak < stored.nbytes / 4


@pytest.mark.parametrize("given", [False, True])
def test_copies_of_noise_earn_no_promise_and_the_report_says_what_it_is_about(given, tmp_path):
    rng, source = np.random.default_rng(0), np.tile(np.arange(80), 4)
    noise = rng.normal(size=(80, 60))[source] + 0.01 * rng.normal(size=(320, 60))
    result = fb.report(noise, source % 2, groups=source if given else None)
    assert min(result.head.bound, result.linear_curve.error[-1], result.curve.error[-1]) > 0.35
    about = f"a row from a new {'group' if given else 'source'}"
    assert result.to_dict()["guarantees"]["head_bound"]["about"] == about
    result.save(tmp_path / "r.html")
    assert f"or less on {about}" in (tmp_path / "r.html").read_text(encoding="utf-8")
