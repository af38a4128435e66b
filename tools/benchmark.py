"""Put the package beside scikit-learn, cleanlab, faiss and an earlier release of itself.

    pip install ".[benchmark]"
    python tools/benchmark.py curve head unprepared sources labels awkward measure
    python tools/benchmark.py speed                   # writes 1 GB to --folder, then removes it

Each prints Markdown for docs/performance.md. To run any but `head` on an earlier release, put its
checkout on PYTHONPATH. Every method gets one thread, and times are CPU seconds, so that other work
on the machine matters little. Only `measure`, which runs on all cores, is timed by the clock.
"""

import argparse
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from cleanlab.rank import get_label_quality_scores
from scipy.stats import beta, norm
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import pairwise_distances_chunked
from sklearn.model_selection import ShuffleSplit, cross_val_predict, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import featbounds as fb

Array = np.ndarray
ROWS, RADII, STRIP = 20_000, 64, 512


def timed(method: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.process_time()
    return method(*arguments, **options), time.process_time() - start


def heading(*names: str) -> None:
    print("\n| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|")


def row(*cells: Any) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def tasks() -> Iterator[tuple[str, dict[str, Array], Array]]:
    for task in fb.datasets.TASK_CLASSES:
        yield task, *fb.datasets.embeddings(task)


def tuned(features: Array, labels: Array, top: int = 4) -> LogisticRegressionCV:
    """The usual recipe: scikit-learn's logistic regression, with C chosen by cross-validation.

    C runs over the powers of ten up to `top`, in units of one over the total variance.
    """
    strengths = np.logspace(0, top, top + 1) / features.var(axis=0).sum()
    return LogisticRegressionCV(Cs=strengths, cv=3, scoring="accuracy").fit(features, labels)


def benchmark_curve() -> None:
    """Forecast from 1,000 rows, and test the recipe on the other 1,000."""
    heading("Task", "Labels", "Median gap, linear", "Nearest neighbour", "Regret of the first")
    gaps = []
    for task, encoders, labels in tasks():
        for m, draws in ((100, 8), (300, 4), (800, 2)):
            random = np.random.default_rng(m)
            sets = [random.permutation(1000)[:m] for _ in range(draws)]
            truth = {
                name: 1
                - np.mean([tuned(x[s], labels[s]).score(x[1000:], labels[1000:]) for s in sets])
                for name, x in encoders.items()
            }
            seen = {name: x[:1000] for name, x in encoders.items()}
            linear = fb.compare(seen, labels[:1000], m=m, head="linear")
            nearest = fb.compare(seen, labels[:1000], m=m)
            off = [[abs(c.errors[name] - truth[name]) for name in truth] for c in (linear, nearest)]
            gaps.append(off)
            row(task, m, *np.median(off, axis=1), truth[linear.ranking[0]] - min(truth.values()))
    row("all", "", *np.median(gaps, axis=(0, 2)), "")

    heading("Task", "Linear curve, seconds", "scikit-learn", "Ratio")
    sizes, splits = [30, 100, 300, 1000, 1600], ShuffleSplit(10, test_size=0.2, random_state=0)
    for task, encoders, labels in tasks():
        ours = theirs = 0.0
        for x in encoders.values():
            ours += timed(fb.learning_curve, x, labels, sizes, head="linear", repeats=10)[1]
            model = LogisticRegression()
            theirs += timed(learning_curve, model, x, labels, train_sizes=sizes, cv=splits)[1]
        row(task, ours, theirs, f"{theirs / ours:.1f}")


def benchmark_head() -> None:
    """Give each method 1,400 rows, and test on the other 600. The recipes share our split."""
    # Imported here, since the other benchmarks also run on releases that lack this module.
    from featbounds._core.sample import read_sample

    heading("Task", "`fit_head`", "Tuned recipe", "Default recipe", "`certify(...).draw()`")
    everything = []
    for task, encoders, labels in tasks():
        found = []
        for x in encoders.values():
            for seed in range(4):
                given, fresh = np.split(np.random.default_rng(seed).permutation(2000), [1400])
                head = fb.fit_head(x[given], labels[given], rng=seed)
                heads = [(head, head.bound)]
                sample = read_sample(
                    x[given], labels[given], normalize=False, max_rows=None, rng=seed
                )
                held, seen = np.split(given[sample.stream().permutation(1400)], [head.m])
                for fit in (tuned, LogisticRegression().fit):
                    model = fit(x[seen], labels[seen])
                    wrong = np.sum(model.predict(x[held]) != labels[held])
                    heads.append((model, beta.ppf(0.95, wrong + 1, len(held) - wrong)))
                drawn = fb.certify(x[given], labels[given], rng=seed).draw()
                heads.append((drawn, drawn.bound))
                found.append([(b, np.mean(h.predict(x[fresh]) != labels[fresh])) for h, b in heads])
        everything += found
        row(task, *(f"{bound:.3f}, {error:.3f}" for bound, error in np.mean(found, axis=0)))
    row("all", *(f"{bound:.3f}, {error:.3f}" for bound, error in np.mean(everything, axis=0)))


def steep_spectrum() -> tuple[Array, Array]:
    """768 rotated Gaussian columns with spreads 1/k, labelled by a plane in the unscaled ones."""
    random = np.random.default_rng(0)
    unscaled = random.normal(size=(10_000, 768))
    labels = unscaled @ random.normal(size=768) > 0
    rotation, _ = np.linalg.qr(random.normal(size=(768, 768)))
    return unscaled / np.arange(1, 769) @ rotation, labels


def benchmark_unprepared() -> None:
    """The error on a third of the rows, when each method trains on 60% of the others."""
    heading("Rows", "Splits", "`fit_head`", "Recipe, raw", "Recipe, standardized")
    sets = {
        "wine": ([load_wine(return_X_y=True)], 20),
        "breast cancer": ([load_breast_cancer(return_X_y=True)], 10),
        "digits": ([load_digits(return_X_y=True)], 6),
        "steep spectrum": ([steep_spectrum()], 1),
        "the 15 shipped sets": ([(x, y) for _, xs, y in tasks() for x in xs.values()], 2),
    }
    for name, (problems, splits) in sets.items():
        errors = []
        for (x, y), seed in product(problems, range(splits)):
            fresh, given = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) // 3])
            head = fb.fit_head(x[given], y[given], rng=seed)
            seen = given[head.m :]
            scaler = StandardScaler().fit(x[seen])
            standardized = make_pipeline(scaler, tuned(scaler.transform(x[seen]), y[seen], top=8))
            models = head, tuned(x[seen], y[seen], top=8), standardized
            errors.append([np.mean(model.predict(x[fresh]) != y[fresh]) for model in models])
        row(name, splits, *np.mean(errors, axis=0))


def dependent_rows(
    random: np.random.Generator, *, noise: float, shuffled: bool
) -> tuple[Array, Array, Array]:
    """Eight noisy rows from each of 150 sources, with their labels and their sources.

    A source of class ±1 is standard normal in 64 columns, about ±1 in the first.
    """
    sources = np.repeat(np.arange(150), 8)
    sources = random.permutation(sources) if shuffled else sources
    labels = random.choice([-1, 1], 150)[sources]
    features = random.normal(size=(150, 64))[sources] + noise * random.normal(
        size=(len(labels), 64)
    )
    features[:, 0] += labels
    return features, labels, sources


def true_error(head: fb.Head, noise: float) -> float:
    """The exact error on a row from a new source of `dependent_rows`."""
    slope, bias = head.weights[1] - head.weights[0], head.biases[1] - head.biases[0]
    margins = np.array([slope[0] + bias, slope[0] - bias])
    return float(norm.sf(margins / (np.hypot(1, noise) * np.linalg.norm(slope))).mean())


def benchmark_sources(trials: int = 40) -> None:
    """How often the bound at δ = 0.05 is below the exact error."""
    heading("Rows", "True groups", "Found sources", "No sources", "Sources found, of 150")
    for noise, shuffled in [
        (0, True),
        (0.1, True),
        (0.5, True),
        (1, True),
        (1, False),
        (2, False),
        (3, False),
    ]:
        failures, found = np.zeros(3, int), []
        for trial in range(trials):
            random = np.random.default_rng(trial)
            features, labels, sources = dependent_rows(random, noise=noise, shuffled=shuffled)
            choices = sources, None, np.arange(len(labels))
            heads = [fb.fit_head(features, labels, groups=groups, rng=trial) for groups in choices]
            failures += [head.bound < true_error(head, noise) for head in heads]
            found.append(heads[1].m / 0.4)
        kind = f"Noise {noise}, {'shuffled' if shuffled else 'in order'}"
        row(kind, *(f"{count} of {trials}" for count in failures), f"{np.median(found):.0f}")


def cleanlab_scores(features: Array, labels: Array) -> Array:
    chances = cross_val_predict(LogisticRegression(), features, labels, method="predict_proba")
    return -get_label_quality_scores(labels, chances)


def benchmark_labels() -> None:
    """Flip 1,800 of Fashion-MNIST's 60,000 labels, and count them among the worst 1,800 rows."""
    heading("Seed", "`check_labels`", "cleanlab", "Seconds", "cleanlab's seconds", "Ratio")
    images, truth = fb.datasets.fashion_mnist()
    images -= images.mean(axis=0)
    features = images @ np.linalg.eigh(images.T @ images)[1][:, -64:]
    for seed in range(3):
        random, labels = np.random.default_rng(seed), truth.copy()
        wrong = random.choice(len(labels), 1800, replace=False)
        labels[wrong] = (truth[wrong] + random.integers(1, 10, 1800)) % 10
        result, ours = timed(fb.check_labels, features, labels)
        scores, theirs = timed(cleanlab_scores, features, labels)
        found = (np.isin(np.argsort(-s)[:1800], wrong).mean() for s in (result.scores, scores))
        row(seed, *found, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}")


def benchmark_awkward() -> None:
    """The time on rows that are full of ties, over the time on ordinary ones."""
    heading("Call", "Rows", "Time over that of ordinary rows")
    plain, labels = np.random.default_rng(0).normal(size=(1000, 768)), np.arange(1000) % 10
    huge = plain.copy()
    huge[3, 3] = 1e9

    def seconds(features: Array) -> float:
        return min(timed(fb.learning_curve, features, labels)[1] for _ in range(3))

    kinds = {"half are copies": np.tile(plain[:500], (2, 1)), "binary": plain > 0}
    for name, features in {
        **kinds,
        "binary times 0.1": (plain > 0) / 10,
        "a huge cell": huge,
    }.items():
        row("`learning_curve`", name, f"{seconds(features) / seconds(plain):.1f}")
    features, labels = clusters(4000, 16, 10, seed=0)
    mixed, ordered = (
        timed(fb.loss_floor, features[rows], labels[rows], lipschitz=0.01)[1]
        for rows in (np.arange(4000), np.argsort(labels))
    )
    row("`loss_floor`", "sorted by label", f"{ordered / mixed:.1f}")


def clusters(n: int, columns: int, classes: int, seed: int) -> tuple[Array, Array]:
    """Overlapping float32 Gaussian classes, whose centres do not depend on the seed."""
    centres = np.random.default_rng(0).standard_normal((classes, columns), np.float32)
    rng = np.random.default_rng([1, seed])
    labels = rng.integers(classes, size=n)
    return rng.standard_normal((n, columns), np.float32) + centres[labels] / 2, labels


def histograms(strips: Iterable[Array], labels: Array, **bins: Any) -> Array:
    """Cumulative counts of all pairs and of same-label pairs, from strips of the full matrix."""
    counts, start = np.zeros((2, RADII), np.int64), 0
    for strip in strips:
        same = labels[start : start + len(strip), None] == labels
        counts += [np.histogram(values, **bins)[0] for values in (strip, strip[same])]
        start += len(strip)
    return (counts.cumsum(axis=1) - len(labels)) // 2


def faiss_strips(features: Array) -> Iterable[Array]:
    for start in range(0, len(features), STRIP):
        yield np.maximum(faiss.pairwise_distances(features[start : start + STRIP], features), 0)


def faiss_upper(features: Array, labels: Array, top: float) -> Array:
    """The fastest use of faiss that we found: half the matrix, and equal bins by one cast."""
    counts = np.zeros(2 * RADII + 2, np.int64)
    for start in range(0, len(features), STRIP):
        rows = slice(start, start + STRIP)
        for columns, weight in ((rows, 1), (slice(start + STRIP, None), 2)):
            squares = faiss.pairwise_distances(features[rows], features[columns])
            bins = np.clip(squares * (RADII / top), 0, RADII).astype(np.uint8) * 2
            bins += labels[rows, None] == labels[columns]
            counts += weight * np.bincount(bins.ravel(), minlength=len(counts))
    other, same = counts.reshape(-1, 2).cumsum(axis=0)[:-1].T
    return (np.array([other + same, same]) - len(labels)) // 2


def bare_product(features: Array) -> None:
    """The float64 products of the upper triangle, and nothing else."""
    wide = features.astype(float)
    for start in range(0, len(wide), STRIP):
        _ = wide[start : start + STRIP] @ wide[start:].T


def measured(features: Array, labels: Array, radii: Array) -> Array:
    geometry = fb.measure(features, labels, radii, max_rows=None)
    return np.array([geometry.close_pairs, geometry.aligned_pairs])


def contenders(columns: int) -> dict[str, Callable[[], Any]]:
    features, labels = clusters(ROWS, columns, 10, seed=0)
    top = 3.0 * columns
    # Equal steps in the squared radius let the others use NumPy's faster histogram too.
    edges = np.linspace(0, top, RADII + 1)
    chunks = partial(pairwise_distances_chunked, features.astype(float), working_memory=128)
    return {
        "`measure`": lambda: measured(features, labels, np.sqrt(edges[1:])),
        "scikit-learn, any radii": lambda: histograms(chunks(), labels, bins=np.sqrt(edges)),
        "scikit-learn, equal bins": lambda: histograms(
            chunks(squared=True), labels, bins=RADII, range=(0, top)
        ),
        "faiss, any radii": lambda: histograms(faiss_strips(features), labels, bins=edges),
        "faiss, equal bins": lambda: histograms(
            faiss_strips(features), labels, bins=RADII, range=(0, top)
        ),
        "faiss, equal bins, upper triangle": lambda: faiss_upper(features, labels, top),
        "bare float64 product, upper triangle": lambda: bare_product(features),
    }


def benchmark_measure(repeats: int) -> None:
    heading("Columns", "Method", "Seconds", "Time over `measure`'s", "Largest miscount")
    for columns in (64, 768):
        methods = contenders(columns)
        seconds, results = dict.fromkeys(methods, np.inf), {}
        for _ in range(repeats):  # interleaved, so that a slow spell falls on all alike
            for name, method in methods.items():
                start = time.perf_counter()
                results[name] = method()
                seconds[name] = min(seconds[name], time.perf_counter() - start)
        for name, counts in results.items():
            off = "" if counts is None else np.abs(counts - results["`measure`"]).max()
            ratio = seconds[name] / seconds["`measure`"]
            row(columns, name, f"{seconds[name]:.2f}", f"{ratio:.2f}", off)


def peak_megabytes(call: Callable[[], Any]) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def benchmark_speed(folder: Path | None) -> None:
    """The time of each call on the shipped sets and on a large file, and `fit_head`'s memory."""
    heading("Call", "Rows", "Seconds")
    calls: list[Callable[..., Any]] = [fb.report, fb.fit_head]
    for call in calls:
        shipped = [timed(call, x, y)[1] for _, encoders, y in tasks() for x in encoders.values()]
        row(f"`{call.__name__}`", "a shipped set", float(np.mean(shipped)))
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        n, path = 1_000_000, Path(scratch) / "features.npy"
        stored, labels = (
            np.lib.format.open_memmap(path, "w+", np.float32, (n, 256)),
            np.empty(n, int),
        )
        for start in range(0, n, 10_000):
            rows = slice(start, start + 10_000)
            stored[rows], labels[rows] = clusters(10_000, 256, 10, seed=start)
        for call, sizes in zip(calls, [(100_000, n), (25_000, 100_000)], strict=True):
            for size in sizes:
                row(f"`{call.__name__}`", f"{size:,}", timed(call, stored[:size], labels[:size])[1])
        heading("Call", "Rows", "Peak allocated over the input's size")
        for size in (10_000, 100_000):
            peak = peak_megabytes(partial(fb.fit_head, stored[:size], labels[:size]))
            row("`fit_head`", f"{size:,}", f"{peak / (stored[:size].nbytes / 1e6):.1f}")


if __name__ == "__main__":
    benchmarks: dict[str, Callable[[], None]] = {
        "curve": benchmark_curve,
        "head": benchmark_head,
        "unprepared": benchmark_unprepared,
        "sources": benchmark_sources,
        "labels": benchmark_labels,
        "awkward": benchmark_awkward,
        "measure": lambda: benchmark_measure(args.repeats),
        "speed": lambda: benchmark_speed(args.folder),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=benchmarks)
    parser.add_argument("--repeats", type=int, default=2, help="measure shows the best of so many")
    parser.add_argument("--folder", type=Path, help="where the large files go")
    args: argparse.Namespace = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")  # its default solver stops at 100 steps
    for what in args.what:
        with threadpool_limits(None if what == "measure" else 1):
            benchmarks[what]()
