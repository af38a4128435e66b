"""The numbers that a figure plots, in a form that a notebook stores and a test compares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.category import StrCategoryLocator
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import FixedLocator

__all__ = ["differences", "record"]

LONGEST = 96  # a longer series is stored as the means and deviations of LONGEST / 2 stretches
TOLERANCE = 2e-3  # as a share of a series' range, which is about a pixel

_WORDS = "reads: "  # opens an entry that is compared as text

Record = dict[str, str]


def record(figure: Figure) -> Record:
    """Each axis, and each coordinate of each visible series, by name.

    Nothing in it depends on fonts or layout.

    Example:
        >>> from matplotlib.figure import Figure
        >>> figure = Figure()
        >>> _ = figure.subplots().plot([0, 1], [2, 3], label="risk")
        >>> record(figure)["panel 1, line 1 (risk), y"]
        '2: 2 3'
    """
    panels = [panel for ax in figure.axes for panel in (ax, *ax.child_axes)]
    return {
        f"panel {k}, {name}": _WORDS + values if isinstance(values, str) else _summary(values)
        for k, panel in enumerate(panels, 1)
        if panel.get_visible()
        for name, values in (*_axes(panel), *_series(panel))
    }


def differences(stored: Record, fresh: Record) -> list[str]:
    """One line for each series that has appeared, gone, or moved by more than the tolerance."""
    found = [f"{name} is new" for name in fresh if name not in stored]
    for name, summary in stored.items():
        if name not in fresh:
            found.append(f"{name} is gone")
        elif change := _change(summary, fresh[name]):
            found.append(f"{name} {change}")
    return found


def _axes(ax: Any) -> Iterator[tuple[str, Any]]:
    """Each axis's scale and direction, its limits, and the tick labels that were set by hand."""
    # Limits that stretch to keep a fixed aspect depend on the layout.
    stretched = ax.get_aspect() != "auto" and ax.get_adjustable() == "datalim"
    for axis in (ax.xaxis, ax.yaxis):
        name = f"{axis.axis_name} axis"
        words = [axis.get_scale(), *(["inverted"] if axis.get_inverted() else [])]
        if isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator):
            places = axis.get_majorticklocs()
            labels = axis.get_major_formatter().format_ticks(places)
            words += [str(label) for _, label in sorted(zip(places, labels, strict=True))]
        yield name, " | ".join(words)
        if not stretched:
            yield f"{name}, limits", _on_scale(axis, np.array(axis.get_view_interval()))


def _shown(artist: Any) -> bool:
    if not artist.get_visible() or np.all(artist.get_alpha() == 0):
        return False
    if isinstance(artist, Line2D):
        has_line = artist.get_linestyle() != "None" and artist.get_linewidth() > 0
        return has_line or artist.get_marker() not in ("None", "none", "", " ")
    return True


def _numbered(artists: Any) -> list[tuple[int, Any]]:
    return [(k, artist) for k, artist in enumerate(artists, 1) if _shown(artist)]


def _series(ax: Any) -> Iterator[tuple[str, Any]]:
    for k, line in _numbered(ax.lines):
        yield from _coordinates(ax, _name("line", k, line), [line.get_xydata()])
    for k, collection in _numbered(ax.collections):
        name = _name(
            "points" if isinstance(collection, PathCollection) else "region", k, collection
        )
        yield from _coordinates(ax, name, _vertices(collection))
        if collection.get_array() is not None:
            yield f"{name}, colour", collection.get_array()
    groups = [group for group in ax.containers if isinstance(group, BarContainer)]
    for k, bars in enumerate(groups, 1):
        corners = [bar.get_bbox().get_points() for bar in bars if _shown(bar)]
        yield from _coordinates(ax, _name("bars", k, bars), corners)
    in_bars = {bar for bars in groups for bar in bars}
    outlines = [  # an arrow's outline is measured in pixels
        shape.get_patch_transform().transform(shape.get_path().vertices)
        for shape in ax.patches
        if _shown(shape) and shape not in in_bars and not isinstance(shape, FancyArrowPatch)
    ]
    yield from _coordinates(ax, "shapes", outlines)
    for k, image in _numbered(ax.images):
        yield _name("image", k, image), image.get_array()


def _name(kind: str, number: int, artist: Any) -> str:
    label = artist.get_label() or "_"
    return f"{kind} {number}" if label.startswith("_") else f"{kind} {number} ({label})"


def _vertices(collection: Collection) -> list[Any]:
    if isinstance(collection, QuadMesh):
        return list(np.asarray(collection.get_coordinates()))
    if hasattr(collection, "U"):  # a field of arrows
        return [collection.get_offsets(), np.c_[collection.U, collection.V]]  # type: ignore[attr-defined]
    if isinstance(collection, PathCollection):
        return [collection.get_offsets()]
    return [path.vertices for path in collection.get_paths()]


def _coordinates(ax: Any, name: str, parts: list[Any]) -> Iterator[tuple[str, Any]]:
    if parts:
        for axis, values in zip((ax.xaxis, ax.yaxis), np.concatenate(parts).T, strict=True):
            yield f"{name}, {axis.axis_name}", _on_scale(axis, values)


def _on_scale(axis: Any, values: Any) -> Any:
    """Values on an axis's own scale, so that a logarithmic one compares ratios."""
    scaled = axis.get_transform().transform(values)
    # The foot of a bar is at 0. Its stand-in for ln 0 would dwarf every other value.
    return np.where(values > 0, scaled, np.nan) if axis.get_scale() == "log" else scaled


def _summary(values: Any) -> str:
    flat: np.ndarray = np.ma.masked_invalid(np.ma.asarray(values, dtype=float)).compressed()
    kept = flat
    if len(flat) > LONGEST:
        stretches = np.array_split(flat, LONGEST // 2)
        kept = np.ravel([(stretch.mean(), stretch.std()) for stretch in stretches], order="F")
    return f"{len(flat)}: " + " ".join(f"{round(value, 12) + 0:.5g}" for value in kept)


def _change(stored: str, fresh: str) -> str | None:
    if stored.startswith(_WORDS):
        return None if fresh == stored else f"{fresh}, in place of {stored.removeprefix(_WORDS)}"
    (count, before), (new_count, after) = (text.split(":") for text in (stored, fresh))
    if count != new_count:
        return f"has {new_count} values in place of {count}"
    old, new = (np.array(text.split(), dtype=float) for text in (before, after))
    if not len(old):
        return None
    rounding = 2e-4 * np.abs(old).max() + 1e-9
    moved = np.abs(new - old).max()
    return f"moved by {moved:.3g}" if moved > TOLERANCE * np.ptp(old) + rounding else None
