import base64
import re

import matplotlib.pyplot as plt
import pytest

from featbounds.lab.figures import EXPORT, VECTORS, slider


def draw(value):
    plt.subplots(figsize=(1, 1))[1].plot([0, value, 4], [0, 1, 0])
    return f"<b>{value}</b>"


def test_slider_shows_one_frame_and_keeps_text_as_text():
    made = slider(draw, [1, 2, 3], label="a<b", alt='"line"', start=1)
    html = made._repr_html_()
    assert len(set(made.images)) == 3 and plt.get_fignums() == []
    assert html.count('class="slider-frame" hidden') == 2 and 'value="1"' in html
    assert "<b" not in html and "&quot;line&quot;" in html


def test_slider_refuses_a_start_it_does_not_have():
    with pytest.raises(ValueError, match="got 3"):
        slider(draw, [1, 2, 3], label="a", alt="line", start=3)


def test_an_exported_frame_has_its_line_below_a_legend(monkeypatch):
    def with_legend(value):
        figure, ax = plt.subplots(figsize=(2, 2), layout="constrained")
        ax.plot([0, value], label="series")
        figure.legend(loc="outside lower center")
        return "readout"

    monkeypatch.setenv(EXPORT, "1")
    made = slider(with_legend, [1], label="a", alt="line")
    svg = base64.b64decode(made.metadata[VECTORS]["-frame-01.svg"]).decode()
    place = r"<!-- {} -->\s*<g transform=\"translate\([\d.]+ ([\d.]+)\)"
    legend, line = (float(re.search(place.format(text), svg)[1]) for text in ("series", "readout"))
    assert line > legend + plt.rcParams["font.size"]
