import json

import numpy as np
import pytest
from scipy.stats import binom

import featbounds as fb


def noisy(labels, rng, separation, columns=2):
    features = rng.standard_normal((len(labels), columns))
    features[:, 0] += separation * labels
    return features


def test_ranking_ignores_width_and_scale():
    rng, labels = np.random.default_rng(0), np.arange(300) % 2
    good = noisy(labels, rng, 4)
    encoders = {
        "poor": noisy(labels, rng, 1, 9) * 1e6,
        "good": good * 1e-6,
        "copy": np.tile(good, 3),
    }
    result = fb.compare(encoders, labels)
    assert result.ranking == ["good", "copy", "poor"]
    assert result.within_noise("good", "copy") and not result.within_noise("good", "poor")
    assert result.errors["poor"] == fb.learning_curve(encoders["poor"], labels, 20).error[0]
    assert json.loads(json.dumps(result.to_dict()))["encoders"][0]["within_noise_of"] == ["copy"]


def test_every_encoder_gets_the_same_sample_of_rows():
    labels = np.arange(500) % 2
    features = noisy(labels, np.random.default_rng(0), 1)
    result = fb.compare({"a": features, "b": features}, labels, max_rows=50)
    assert result.difference("a", "b") == (0, 0)


def test_equally_good_encoders_are_told_apart_about_one_time_in_twenty():
    rng, repeats, told_apart, scores = np.random.default_rng(0), 300, 0, []
    for _ in range(repeats):
        labels = rng.integers(0, 2, 150)
        result = fb.compare({name: noisy(labels, rng, 1.5) for name in "ab"}, labels, m=10)
        told_apart += not result.within_noise("a", "b")
        error, noise = result.difference("a", "b")
        scores.append(1.96 * error / noise)
    assert told_apart <= binom.ppf(0.995, repeats, 0.05)
    assert np.std(scores) == pytest.approx(1, abs=0.15)


def test_the_interval_errs_on_the_wide_side_with_nearly_all_labels():
    rng, gains = np.random.default_rng(0), []
    for _ in range(200):
        labels = rng.integers(0, 2, 100)
        result = fb.compare({name: noisy(labels, rng, 1.5) for name in "ab"}, labels, m=98)
        gains.append(result.difference("a", "b"))
    errors, noises = np.transpose(gains)
    assert 1.3 < noises.mean() / (1.96 * errors.std()) < 2.2


def test_the_table_shortens_runs_of_ties_and_gives_the_error_of_guessing():
    labels = np.arange(40) % 4 == 0
    text = str(fb.compare(dict.fromkeys("abcde", labels), labels, m=1))
    assert " 2-5 " in text and " 1, 3-5 " in text and "with 1 label," in text
    assert "largest class has error 0.250" in text
    assert "a has the lowest error, but these rows cannot tell it from b, c, d or e" in " ".join(
        text.split()
    )


def test_long_names_leave_the_plot_its_room():
    labels = np.arange(40) % 2
    names = [f"sentence-transformers/paraphrase-multilingual-{k}" for k in range(3)]
    ax = fb.compare(dict.fromkeys(names, labels), labels).plot()
    ax.figure.canvas.draw()
    assert ax.get_position().width > 0.5


def test_names_stay_text():
    labels = np.arange(20) % 2
    names = ["<b>x</b>", "$5_off", r"$\oops$", "_hidden"]
    result = fb.compare({name: labels * 1.0 for name in names}, labels)
    assert "&lt;b&gt;x&lt;/b&gt;" in result._repr_html_() and "<b>x" not in result._repr_html_()
    ax = result.plot()
    ax.figure.canvas.draw()  # raises if a name is read as mathematics
    shown = [text.get_text().replace(r"\$", "$") for text in ax.get_legend().get_texts()]
    assert shown[:4] == names


@pytest.mark.parametrize(
    ("features", "message"),
    [({}, "an empty dict"), (np.eye(4), "a ndarray"), ({"a": range(4), "b": [1]}, "encoder 'b'")],
)
def test_errors_name_the_encoder(features, message):
    with pytest.raises(ValueError, match=message):
        fb.compare(features, [0, 0, 1, 1])


@pytest.mark.parametrize("head", ["nearest", "linear"])
def test_balanced_errors_separate_an_encoder_from_noise_when_a_class_is_rare(head):
    rng, labels = np.random.default_rng(0), np.arange(2000) < 40
    encoders = {"noise": noisy(labels, rng, 0, 8), "real": noisy(labels, rng, 3, 8)}
    result = fb.compare(encoders, labels, head=head, balanced=True)
    assert (result.m, result.guess_error, result.ranking[0]) == (500, 0.5, "real")
    assert result.errors["noise"] == pytest.approx(0.5, abs=0.07)
    assert not result.within_noise("real", "noise") and str(result).startswith("Balanced")


def test_a_linear_head_sees_past_a_wide_direction_that_misleads_the_nearest_neighbour():
    rng, labels = np.random.default_rng(0), np.arange(600) % 2
    encoders = {"wide": noisy(labels, rng, 5, 9) * ([1] + 8 * [6]), "weak": noisy(labels, rng, 2.5)}
    assert fb.compare(encoders, labels, m=100).ranking == ["weak", "wide"]
    result = fb.compare(encoders, labels, m=100, head="linear")
    assert result.ranking == ["wide", "weak"] and result.to_dict()["head"] == "linear"


def test_linear_heads_share_their_training_sets():
    labels = np.arange(100) % 2
    features = noisy(labels, np.random.default_rng(0), 1)
    result = fb.compare({"a": features, "b": 4 * features}, labels, head="linear")
    assert result.difference("a", "b") == (0, 0)


def test_a_caution_about_one_encoder_names_it():
    labels = np.arange(200) % 2
    good = noisy(labels, np.random.default_rng(0), 3)
    spoiled = good.copy()
    spoiled[7] = 999_999
    cautions = fb.compare({"good": good, "spoiled": spoiled}, labels).cautions
    assert len(cautions) == 1 and cautions[0].startswith("for spoiled, row 7 is over 20 times")


@pytest.mark.parametrize("head", ["nearest", "linear"])
def test_copies_do_not_make_noise_look_good(head):
    rng, source = np.random.default_rng(0), np.tile(np.arange(80), 4)
    noise = rng.normal(size=(80, 60))[source] + 0.01 * rng.normal(size=(320, 60))
    result = fb.compare({"noise": noise}, source % 2, head=head)
    assert result.curves["noise"].error[-1] > 0.35 and result.to_dict()["n_sources"] == 80
    assert "on a row from a new source" in " ".join(str(result).split())
