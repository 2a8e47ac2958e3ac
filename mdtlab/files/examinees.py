"""Who each row is: IDs, repeated attempts, groups and other details."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from mdtlab.errors import InputError, listed
from mdtlab.files.sheet import Column, Layout, Sheet
from mdtlab.files.text import is_nothing
from mdtlab.files.vocabulary import IDENTITY


def id_columns(sheet: Sheet, layout: Layout, others: list[Column]) -> list[list[Column]]:
    """What could label the examinees, best first. First and last names count as one."""
    if layout.exported and layout.ids:
        others = [c for c in others if c in layout.ids or c.role != "id"]
    ids = [c for c in layout.ids if layout.exported] + [c for c in others if c.role == "id"]
    # "Quiz ID" is the same for all, and an ID that some lack comes after one that all have.
    ids = [c for c in ids if len(sheet) < 4 or len(c.sample().texts) > 1]
    ids.sort(key=lambda c: not _has_digit(c) and c not in layout.ids)  # a "Student" may be a name
    ids.sort(key=lambda c: (not c.filled().all(), len(c.sample().texts) < 0.3 * min(len(sheet), 400)))
    names = [c for c in others if c.role == "name" and (len(sheet) < 3 or len(c.sample().texts) > 1)]
    counters = [c for c in others if c.role == "counter" and len(c.counts()) > 0.8 * len(sheet)]
    unnamed = sorted([c for c in layout.ids if c not in ids] + counters, key=lambda c: c[0] in ("0", "1"))
    serial = [c for c in unnamed if c[0] in ("0", "1") or (names and not _has_digit(c))]
    singles = ids + [c for c in unnamed if c not in serial] + [c for c in others if c.role == "email"]
    choices = [[c] for c in singles] + [names] * bool(names) + [[c] for c in serial]
    return [columns for columns in choices if 2 * np.count_nonzero(sheet.count_filled(columns)) >= len(sheet)]


def _has_digit(column: Column) -> bool:
    return any(map(str.isdigit, column[0]))


def labels(sheet: Sheet, choices: list[list[Column]]) -> pd.Index:
    """The IDs as text. A blank one gives way to the next choice, or to the row's number."""
    if not choices:
        sheet.notes.append("The file has no IDs, so the examinees are numbered from 1.")
        return pd.RangeIndex(1, len(sheet) + 1, name="examinee")

    def joined(columns: list[Column]) -> np.ndarray:
        if len(columns) == 1:
            return columns[0][:]
        return np.array([" ".join(p).strip() for p in zip(*(c[:] for c in columns), strict=True)], object)

    ids = joined(choices[0])
    sheet.notes.append(f"The IDs are from {' and '.join(map(str, choices[0]))}.")
    blank = sheet.count_filled(choices[0]) == 0
    if blank.any():
        for stand_in in [*map(joined, choices[1:]), np.array([f"row {row}" for row in sheet.rows], object)]:
            ids = np.where(ids == "", stand_in, ids)
        sheet.notes.append(
            f"For a blank ID (row {listed(sheet.rows[blank])}), {listed(ids[blank])} stands in."
        )
    return pd.Index(ids, name=" ".join(c.header for c in choices[0]).strip() or "examinee")


def all_differ(columns: list[Column]) -> bool:
    """A quick proof that IDs are unique, from their codes alone."""
    return bool(len(columns) == 1 and columns[0].filled().all() and np.bincount(columns[0].codes).max() == 1)


def one_attempt(
    sheet: Sheet, ids: pd.Index, source: list[Column], totals: np.ndarray, attempts: str | None
) -> tuple[pd.Index, np.ndarray]:
    """The IDs, told apart if all attempts are kept, and which rows to keep."""
    keep = np.ones(len(ids), dtype=bool)
    if attempts is None:
        repeated = ids[ids.duplicated()].unique()
        raise InputError(
            f"Rows {listed(sheet.rows[ids == repeated[0]])} all have {listed(repeated[:1])} in "
            + " and ".join(map(str, source))
            + (f", and {len(repeated) - 1:,} more IDs repeat" if len(repeated) > 1 else "")
            + ". Give attempts='first', 'last' or 'best' to keep one row each, attempts='all' to keep "
            "every row, or id= to name another column."
        )
    when, basis = _order_in_time(sheet)
    order = np.argsort(-totals if attempts == "best" else when, kind="stable")
    if attempts == "all":
        turn = pd.Series(order).groupby(ids[order].to_numpy()).cumcount().to_numpy()[np.argsort(order)]
        sheet.notes.append(f"Every attempt counts as an examinee. Later ones, by {basis}, are numbered.")
        named = [f"{name} ({n + 1})" if n else name for name, n in zip(ids, turn, strict=True)]
        return pd.Index(named, name=ids.name), keep
    keep[order] = ~ids[order].duplicated(keep="last" if attempts == "last" else "first")
    sheet.notes.append(f"The {attempts} attempt counts, by {'total' if attempts == 'best' else basis}.")
    return ids, keep


def _order_in_time(sheet: Sheet) -> tuple[np.ndarray, str]:
    for column in sheet.with_role("attempt"):
        if not np.isnan(column.numbers()).any():
            return column.numbers(), str(column)
    for column in sheet.with_role("date"):
        # 03/04/2026 may be March or April, so only unambiguous dates count.
        if re.search(r"^\d{4}-|[A-Za-z]{3}.* \d{4}", column[0]):
            dates = pd.to_datetime(column[:], format="mixed", errors="coerce", utc=True)
            if not dates.hasnans:
                return dates.tz_localize(None).to_numpy(), str(column)
    return sheet.rows, "the order of the rows"


def detail(column: Column, as_label: bool = False) -> pd.Series:
    """A column as numbers if it holds only those, or else as text. A label gets its commonest spelling."""
    if column.role not in (*IDENTITY, "counter"):
        given = [text for text in column.sample().texts if not is_nothing(text)]
        if given and all(re.fullmatch(r"-?(0|[1-9]\d{0,5})([.,]\d+)?", text) for text in given):
            numbers = column.numbers()
            if (np.isnan(numbers) == column.map(is_nothing)).all():
                return pd.Series(numbers if (numbers % 1 != 0).any() else numbers.astype(int))
    texts = column.texts
    if as_label:
        usual = {text.casefold(): text for text, _ in Counter(column.counts()).most_common()[::-1]}
        texts = np.array(
            ["" if is_nothing(t) and t != "NA" else usual.get(t.casefold()) for t in texts], object
        )
    return pd.Series(np.where(texts == "", np.nan, texts).take(column.codes), dtype=object)
