"""Labels and groups: from the user's values to numbers from 0, and back."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from numbers import Real
from reprlib import repr as brief
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from featbounds._core.containers import as_array, is_missing
from featbounds._core.types import Array

_WRITTEN_MISSING = {"", "nan", "<na>"}  # what an empty cell becomes when a column is made text
_NUMPY_TYPES = {bool, int, float, str, bytes, np.datetime64, np.timedelta64}  # kept unchanged
_MOST_FRACTIONS = 20  # ratings in half stars are classes; many more values are a measurement


class Encoded(NamedTuple):
    """A column of labels or groups."""

    codes: Array  # (n,) positions in `classes`
    classes: tuple[Any, ...]  # sorted, each in its most common spelling
    respelled: dict[Any, Any]  # each other spelling, and the class that it stands for
    written: tuple[Any, ...]  # every spelling
    spellings: Array  # (n,) positions in `written`


def encode_labels(labels: Any) -> Encoded:
    """Number the classes, and refuse values that name no class."""
    encoded = _encode("label", _label_column(labels))
    _refuse_measurements(encoded)
    _refuse_unlabelled(encoded)
    return encoded


def read_labels(labels: Any) -> tuple[Array, tuple[Any, ...]]:
    """Each label's position among the sorted distinct labels, and those labels."""
    encoded = encode_labels(labels)
    return encoded.codes, encoded.classes


def read_groups(groups: Any) -> Array:
    """Each row's group, numbered from 0. With several columns, each combination is a group."""
    table = _as_column("groups", groups)
    if table.ndim not in (1, 2):
        raise ValueError(f"groups must hold one value per row, got shape {table.shape}")
    members = np.zeros(len(table), np.intp)
    for column in np.atleast_2d(table.T):
        part = _encode("group", column)
        _, members = np.unique(members * len(part.classes) + part.codes, return_inverse=True)
    return members


def name_labels(classes: tuple[Any, ...], codes: Array) -> Array:
    """The user's own labels for these positions in `classes`."""
    types = set(map(type, classes))
    if len(types) == 1 and types <= _NUMPY_TYPES:
        return np.array(classes)[codes]
    return np.fromiter(classes, dtype=object)[codes]


def find_labels(labels: Any, classes: Iterable[Any]) -> Array:
    """Each label's position among a model's classes, or -1 if it is none of them."""
    encoded = _encode("label", _label_column(labels))
    exact = {label: place for place, label in enumerate(classes)}
    alike = {_word(_spelling(label)): place for label, place in exact.items()}
    places = [exact.get(label, alike.get(_word(_spelling(label)), -1)) for label in encoded.written]
    return np.array(places, dtype=np.intp)[encoded.spellings]


def _label_column(labels: Any) -> Array:
    column = _as_column("labels", labels)
    if column.ndim != 1:
        advice = "; if they are one-hot, pass labels.argmax(axis=1)" if column.ndim == 2 else ""
        raise ValueError(f"labels must hold one value per row, got shape {column.shape}{advice}")
    return column


def _as_column(name: str, given: Any) -> Array:
    """An array of the values. NumPy would turn a list's tuples, enums or mixed types into text."""
    if isinstance(given, list | tuple) and not any(map(_is_array, given)):
        return np.fromiter(given, dtype=object, count=len(given))
    array = as_array(name, given)
    return array[:, 0] if array.shape[1:] == (1,) else array


def _is_array(value: Any) -> bool:
    """Whether a value only holds the label. A tuple of several parts is a label itself."""
    if isinstance(value, tuple):
        return len(value) == 1
    return isinstance(value, list) or (hasattr(value, "__array__") and not np.isscalar(value))


def _values(column: Array) -> list[Any]:
    return list(column) if column.dtype.kind in "mM" else column.tolist()  # it makes times integers


def _encode(noun: str, column: Array) -> Encoded:
    values = _values(column)
    try:
        counts = Counter(values)
        _refuse_missing(noun, values, counts)
        usual = _usual_spellings(counts)
        classes = sorted(set(usual.values()), key=_sort_key)
    except TypeError as error:
        raise ValueError(f"{noun}s must be one number or string per row: {error}") from None
    position = {label: code for code, label in enumerate(classes)}
    code_of_spelling = np.array([position[spelling] for spelling in usual.values()], dtype=np.intp)
    number = {label: place for place, label in enumerate(usual)}
    spellings = np.fromiter(map(number.__getitem__, values), dtype=np.intp, count=len(values))
    return Encoded(
        codes=code_of_spelling[spellings],
        classes=tuple(map(_plain, classes)),
        respelled={label: spelling for label, spelling in usual.items() if label is not spelling},
        written=tuple(usual),
        spellings=spellings,
    )


def _usual_spellings(counts: Counter[Any]) -> dict[Any, Any]:
    """For each label, the most common label that is the same but for case, spacing or type."""
    if not any(isinstance(label, str | bytes) for label in counts):
        return {label: label for label in counts}
    meanings = {label: _spelling(label) for label in counts}
    words = {label: _word(text) for label, text in meanings.items()}
    # If nothing else tells the labels apart, as with "AA", "Aa" and "aa", then case is meant.
    if len(set(words.values())) > 1:
        meanings = words
    usual: dict[Any, Any] = {}
    for label in sorted(counts, key=lambda label: (not isinstance(label, Real), -counts[label])):
        usual.setdefault(meanings[label], label)
    return {label: usual[meanings[label]] for label in counts}


def _spelling(label: Any) -> Any:
    """A number or a text as plain text with single spaces. Any other label is left as it is."""
    if isinstance(label, bytes):
        label = label.decode(errors="surrogateescape")
    if isinstance(label, str):
        return " ".join(normalize("NFC", label).split())
    return str(label).removesuffix(".0") if isinstance(label, Real) else label


def _word(text: Any) -> Any:
    """A word in plain lower-case letters, with no full stop. "A" and "a" are letters, not words."""
    if not isinstance(text, str) or len(text) <= 1:
        return text
    return re.sub(r"(?<=\w)\.$", "", normalize("NFKC", text).lower())


def _sort_key(label: Any) -> tuple[bool, bool, Any]:
    value = label.value if isinstance(label, Enum) else label
    return isinstance(value, str), isinstance(value, bytes), value


def _plain(label: Any) -> Any:
    is_number_or_text = isinstance(label, np.generic) and label.dtype.kind not in "mM"
    return label.item() if is_number_or_text else label


def _refuse_missing(noun: str, values: list[Any], distinct: Iterable[Any]) -> None:
    for label in distinct:
        text = isinstance(label, str | bytes)
        if _spelling(label).lower() in _WRITTEN_MISSING if text else is_missing(label):
            row = next(row for row, value in enumerate(values) if value is label)
            way_on = f". Drop such rows or, if that is a real {noun}, rename it" if text else ""
            raise ValueError(f"the {noun} of row {row} is missing ({label!r}){way_on}")


def _refuse_measurements(labels: Encoded) -> None:
    n, k = len(labels.codes), len(labels.classes)
    fractional = any(isinstance(label, Real) and label % 1 for label in labels.classes)
    if fractional and (k == n or k > max(_MOST_FRACTIONS, n / 2)):
        raise ValueError(
            f"labels look continuous ({k} different non-integer values in {n} rows); "
            "they must name classes"
        )


def _refuse_unlabelled(labels: Encoded) -> None:
    """Beside 0, 1 and 2, a -1 is the usual mark for no label. Beside 0 and 1 it is a class."""
    texts = [str(_spelling(label)) for label in labels.classes]
    if len(texts) < 3 or not all(re.fullmatch(r"-?\d+", text) for text in texts):
        return
    numbers = list(map(int, texts))
    lowest, second, *_, highest = sorted(numbers)
    if lowest < 0 <= second and highest != -lowest:
        code = numbers.index(lowest)
        raise ValueError(
            f"row {np.argmax(labels.codes == code)} looks unlabelled: its label "
            f"{brief(labels.classes[code])} is the only negative one, beside {second} to "
            f"{highest}. Drop such rows or, if that is a class, add {-lowest} to every label"
        )
