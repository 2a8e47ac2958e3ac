"""Responses and levels as numbers, the form that the kernels work on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdtlab.errors import InputError, listed
from mdtlab.exam import (
    MAX_RESPONSES,
    Exam,
    Responses,
    by_examinee,
    is_unlabelled,
    refuse_infinities,
    score_table,
)

MISSING = -1
MAX_CATEGORIES = 101  # enough for whole percentages


@dataclass(frozen=True, eq=False)
class Coded:
    """`codes[a, i]` is c when examinee a gave response `categories[i][c]` to item i, or MISSING."""

    codes: np.ndarray  # int8, examinees × items, stored item by item
    categories: tuple[np.ndarray, ...]
    examinees: pd.Index
    items: pd.Index

    @cached_property
    def n_categories(self) -> np.ndarray:
        return np.array([len(values) for values in self.categories])

    @property
    def n_scored(self) -> np.ndarray:
        """How many responses each examinee has."""
        return np.count_nonzero(self.codes != MISSING, axis=1)

    def take(self, rows: Any) -> "Coded":
        """Some examinees, by position or mask. The categories stay, even those that nobody here gave."""
        return replace(
            self, codes=np.ascontiguousarray(self.codes.T[:, rows]).T, examinees=self.examinees[rows]
        )

    def select(self, columns: Any) -> "Coded":
        """Some items, by position or mask."""
        chosen = np.arange(len(self.items))[columns]
        categories = tuple(self.categories[i] for i in chosen)
        return Coded(self.codes.T[chosen].T, categories, self.examinees, self.items[chosen])


class _Table(NamedTuple):
    scores: np.ndarray
    examinees: pd.Index
    columns: pd.Index


def is_category(categories: Sequence[np.ndarray]) -> np.ndarray:
    """Which places of a padded table, items × categories, stand for a score."""
    sizes = np.array([len(values) for values in categories])
    return np.arange(sizes.max()) < sizes[:, None]


def encode(
    responses: Responses, items: pd.Index | None = None, categories: Sequence[np.ndarray] | None = None
) -> Coded:
    """Number each item's scores from low to high. A model passes its own `items` and `categories`.

    >>> coded = encode([[0, 1], [2, 3], [2, np.nan]])
    >>> coded.codes.tolist(), [values.tolist() for values in coded.categories]
    ([[0, 0], [1, 1], [1, -1]], [[0.0, 2.0], [1.0, 3.0]])
    """
    table = _labelled(responses, items)
    codes, values = _factorize(table)
    seen = _seen(codes, len(values))
    if categories is None:
        stated = responses.max_points if isinstance(responses, Exam) else None
        full_marks = {} if stated is None else stated.dropna().to_dict()
        categories = [
            _categories(item, values[found], full_marks.get(item))
            for item, found in zip(table.columns.tolist(), seen, strict=True)
        ]
    return _renumber(codes, values, seen, tuple(categories), table)


def _labelled(responses: Responses, items: pd.Index | None) -> _Table:
    """The checked scores and their labels, in the order of `items` if given."""
    # Plain numbers need no more checks, which on a small exam would take longer than all the arithmetic.
    if type(responses) is np.ndarray and _is_plain(responses):
        rows, columns = responses.shape
        if items is None or len(items) == columns:
            return _Table(responses, pd.RangeIndex(rows), pd.RangeIndex(columns) if items is None else items)
    # A DataFrame is checked once its items are picked out, so that its other columns may hold anything.
    is_frame = isinstance(responses, pd.DataFrame) and responses.columns.is_unique
    table: pd.DataFrame = responses if is_frame else score_table(responses)
    if items is not None and not table.columns.equals(items):
        # Columns named 0, 1, 2 look like an array's, but they are names if the model has 2, 0, 1.
        named = isinstance(responses, Exam | pd.DataFrame | pd.Series | Mapping)
        table = table[items] if named and set(items) == set(table.columns) else match_items(table, items)
    scores = table.to_numpy()
    return _Table(scores if _is_plain(scores) else score_table(table).to_numpy(), table.index, table.columns)


def _is_plain(scores: np.ndarray) -> bool:
    return scores.ndim == 2 and scores.dtype.kind in "biuf" and 0 < scores.size <= MAX_RESPONSES


def match_items(table: pd.DataFrame, items: pd.Index) -> pd.DataFrame:
    """The table's columns in a model's order: by name, or by position where one side has no names."""
    if table.columns.equals(items):
        return table
    if is_unlabelled(table.columns) or (is_unlabelled(items) and not items.isin(table.columns).any()):
        if table.shape[1] != len(items):
            raise InputError(
                f"The responses have {table.shape[1]} items but the model has {len(items)}. "
                "Give one response for each, with NaN for an item that was not asked."
            )
        return table.set_axis(items, axis=1)
    absent = items[~items.isin(table.columns)]
    if len(absent):
        raise InputError(
            f"The responses have no item {listed(absent)}; they have {listed(table.columns)}. "
            "Rename the columns to match, or add a column of NaN for an item that was not asked."
        )
    return table[items]


def _renumber(
    codes: np.ndarray,
    values: np.ndarray,
    seen: np.ndarray,
    categories: tuple[np.ndarray, ...],
    table: _Table,
) -> Coded:
    """Turn positions in `values`, which all items share, into positions in each item's categories."""
    shared = values.tolist()
    for i, own in enumerate(map(np.ndarray.tolist, categories)):
        if own == shared:
            continue
        position = {value: c for c, value in enumerate(own)}
        found = seen[i].nonzero()[0].tolist()
        new = [position.get(shared[v], MISSING) for v in found]
        if MISSING in new:
            unknown = found[new.index(MISSING)]
            raise InputError(
                f"Item {listed([table.columns[i]])} has {listed([shared[unknown]])} for examinee "
                f"{listed([table.examinees[np.argmax(codes[i] == unknown)]])}, but the model knows only "
                f"{listed(own)}. Correct it, make it NaN, or fit the model on data that include it "
                "(calibrate also takes categories=)."
            )
        if new != found:
            lookup = np.full(len(values) + 1, MISSING, dtype=np.int8)
            lookup[found] = new
            codes[i] = lookup[codes[i]]
    return Coded(codes.astype(np.int8, copy=False).T, categories, table.examinees, table.columns)


def _factorize(table: _Table) -> tuple[np.ndarray, np.ndarray]:
    """Codes (items × examinees) into one sorted list of the scores that may occur."""
    codes = _small_whole_numbers(table.scores)
    if codes is None:
        refuse_infinities(pd.DataFrame(*table))
        # Rounding makes 0.1 + 0.2 and 0.3 the same score.
        positions, values = pd.factorize(table.scores.T.astype(float).round(6).ravel(), sort=True)
        return positions.reshape(table.scores.T.shape), values
    low, high = int(codes.view(np.uint8).min()), int(codes.max())  # unsigned, so that blanks come last
    if 0 < low <= high:  # items scored from 1 would otherwise be renumbered one by one
        codes -= (codes != MISSING) * np.int8(low)
    return codes, np.arange(low, high + 1, dtype=float)


def _small_whole_numbers(scores: np.ndarray) -> np.ndarray | None:
    """The scores as their own codes (items × examinees), or None unless each is 0 to 127 or blank."""
    codes = np.empty(scores.shape[::-1], dtype=np.int8)
    step = max(64, 65_536 // scores.shape[1])  # examinees that fit the cache together
    for start in range(0, len(scores), step):
        block = scores[start : start + step]
        if block.dtype.kind != "f" and _all_below(block, 128):
            small = block.astype(np.int8)
        else:
            with np.errstate(invalid="ignore"):
                small = block.astype(np.int8)
            odd = (small != block) | (small < 0)
            if odd.any():
                if (odd != np.isnan(block)).any():
                    return None
                small |= odd * np.int8(MISSING)  # −1 has every bit set
        codes[:, start : start + step] = small.T
    return codes


def _seen(codes: np.ndarray, n_values: int) -> np.ndarray:
    """Which values occur, items × values."""
    if n_values <= 12:
        return np.array([(codes == v).any(axis=1) for v in range(n_values)], bool).reshape(-1, len(codes)).T
    return np.array([np.bincount(row[row >= 0], minlength=n_values) > 0 for row in codes])


def _categories(item: Any, given: np.ndarray, full_marks: float | None) -> np.ndarray:
    if len(given) > MAX_CATEGORIES:
        raise InputError(
            f"Item {listed([item])} has {len(given):,} different scores, and the limit is {MAX_CATEGORIES}. "
            "Drop the column if it is an ID or a total, or round the scores."
        )
    if len(given) > 1:
        return given
    # An item that everyone got right could have been got wrong, and the other way round.
    top = given[0] if given.any() else full_marks or 1.0
    return np.array(sorted([0.0, top]))


def label_codes(values: Any, examinees: pd.Index, name: str) -> tuple[np.ndarray, pd.Index]:
    """Levels or groups as codes 0, 1, … (−1 for a blank) and the labels that the codes stand for.

    The labels are those that occur: sorted, or in the order of an ordered Categorical.

    >>> codes, labels = label_codes(["b", " ", "a"], pd.RangeIndex(3), "levels")
    >>> codes.tolist(), list(labels)
    ([1, -1, 0], ['a', 'b'])
    """
    values = _lined_up(values, examinees, name)
    if isinstance(values, np.ndarray) and values.dtype.kind in "biu" and _all_below(values, 1024):
        numbers = values.astype(np.intp, copy=False)  # small whole numbers need no hashing or sorting
        occurs = np.bincount(numbers) > 0
        present = occurs.nonzero()[0].astype(bool if values.dtype == bool else np.intp)
        return (occurs.cumsum() - 1)[numbers], pd.Index(present, copy=False)
    codes, distinct = _distinct(values)
    found = distinct.tolist()
    labels = [label for label in found if str(label).strip()]
    if getattr(values.dtype, "ordered", False):
        labels = [label for label in values.dtype.categories.tolist() if label in labels]
    else:
        labels.sort(key=lambda label: (isinstance(label, str), label))
    code_of = {label: code for code, label in enumerate(labels)}
    new_code = np.array([code_of.get(label, -1) for label in found] + [-1])
    return new_code[codes], pd.Index(labels)


def _all_below(whole_numbers: np.ndarray, power_of_2: int) -> bool:
    """Whether all are 0 or more and below `power_of_2`, in one pass: no higher bit is set in any."""
    return 0 <= int(np.bitwise_or.reduce(whole_numbers, axis=None)) < power_of_2


def _distinct(values: Any) -> tuple[np.ndarray, Any]:
    """`pd.factorize`, with a quicker route for NumPy's text."""
    if values.dtype.kind == "U" and isinstance(values, np.ndarray):
        found = np.unique(values[:256])  # usually all of them, and sorting the rest would be slow
        codes = found.searchsorted(values)
        if (found.take(codes, mode="clip") == values).all():
            return codes, found
    return pd.factorize(values)


def _lined_up(values: Any, examinees: pd.Index, name: str) -> Any:
    """`by_examinee`, without the cost of a new Series for values that are already in order."""
    if isinstance(values, list):
        values = np.array(values, dtype=object)
    if type(values) is np.ndarray and values.shape == examinees.shape and values.dtype.kind in "biufUO":
        return values
    in_order = isinstance(values, pd.Series) and values.index.equals(examinees)
    return values if in_order else by_examinee(values, examinees, name)
