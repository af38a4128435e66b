"""A saved report and comparison, as a colleague's browser shows them."""

import numpy as np
import pandas as pd
import pytest

import featbounds as fb

SIZES = """() => ({
  overflow: [document.documentElement, ...document.querySelectorAll("table")]
    .map(element => element.scrollWidth - element.clientWidth),
  ticks: [...document.querySelectorAll(".plot text")]
    .map(text => text.getBoundingClientRect().height),
  plot: document.querySelector(".plot").getBoundingClientRect().width,
})"""


@pytest.mark.parametrize("width", [375, 1280])
def test_every_column_and_the_chart_can_be_read(browser, tmp_path, width):
    codes = np.arange(200) % 2
    features = np.random.default_rng(0).normal(size=(200, 2)) + 4 * codes[:, None]
    labels = np.array(["not_in_the_catalogue", "subjective"])[np.r_[1, codes[1:]]]
    frame = pd.DataFrame(features, index=[f"images/2024/{row:012}.jpg" for row in range(200)])
    names = [f"sentence-transformers/paraphrase_multilingual_mpnet_v{k}" for k in range(3)]
    page = browser.new_page(viewport={"width": width, "height": 700})
    for result in (fb.report(frame, labels), fb.compare(dict.fromkeys(names, features), labels)):
        result.save(tmp_path / "saved.html")
        page.goto((tmp_path / "saved.html").as_uri())
        sizes = page.evaluate(SIZES)
        assert max(sizes["overflow"]) <= 0 and min(sizes["ticks"]) >= 12 and sizes["plot"] > 270
    page.close()
