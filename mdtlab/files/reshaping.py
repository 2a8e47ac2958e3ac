"""Tables with a row for each response, or for each item, turned into a row for each examinee."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mdtlab.errors import InputError, listed
from mdtlab.exam import LeftOut
from mdtlab.files import vocabulary
from mdtlab.files.keys import Key
from mdtlab.files.profile import Profile
from mdtlab.files.sheet import Column, Sheet, check_size
from mdtlab.files.text import NOT_ASKED, is_word
from mdtlab.files.writing import SHEET_COLUMNS

_ITEM_WORDS = vocabulary.QUESTION | {"variable", "itemid", "questionid", "qid"}


def _names_items(column: Column) -> bool:
    found = set(vocabulary.words(column.header))
    return bool(found & _ITEM_WORDS) and found <= _ITEM_WORDS | {"id", "name", "no", "nr", "number", "#"}


def turn(sheet: Sheet) -> None:
    """Swap rows and columns, if the rows are the items."""
    first = sheet.columns[0]
    labels = first.sample().counts()
    numbered = np.mean([vocabulary.is_question_number(text) for text in labels]) >= 0.7
    numbered |= np.mean([bool(re.fullmatch(r"\d\d? ?\(?[a-h]\)?", text)) for text in labels]) >= 0.5  # 1a, 1b
    # In the corner, "Question" may head the numbers beside it rather than the names beneath it.
    numbers_beside = np.mean([c.header[:1].isdigit() for c in sheet.columns]) > 0.5
    beside = numbers_beside and is_word(first[len(sheet) // 2])
    headed = _names_items(first) and not (beside and sheet.get("1|1 ?a"))
    if not (numbered or headed) or max(labels.values()) > 1 or len(sheet) > SHEET_COLUMNS:
        return
    if len(sheet.columns) < 4 or any(vocabulary.is_question_number(c.header) for c in sheet.columns[1:]):
        return
    people = sheet.columns[1:]
    if sum(vocabulary.row_kind(c.header) == "summary" for c in people) * 2 >= len(people):
        return  # a table of item statistics
    rows = np.array([column.number for column in people])
    turned = [Column.of([c.header for c in people], rows, 1, "id")]
    for r, number in enumerate(sheet.rows):
        turned.append(Column.of([c[r] for c in people], rows, int(number), first[r]))
    sheet.columns, sheet.rows, sheet.lengths = turned, rows, None
    sheet.notes.append("The file has a row for each item, so its columns are called rows here.")


class Widened(NamedTuple):
    items: list[Column]
    key: Key | None  # the file's own


def widen(sheet: Sheet, person: Column | None, attempts: str | None, keyed: bool) -> Widened | None:
    """If the sheet has a row for each response, reshape it."""
    found = _long_columns(sheet, person, keyed)
    if not found:
        return None
    person, item, value, right = found
    summary = np.isin(person.texts, vocabulary.row_labels(person.texts)).take(person.codes) & ~item.filled()
    sheet.drop(summary | (sheet.count_filled([person, item, value]) < 2), "it holds no response")
    for column in (person, item):
        if not column.filled().all():
            raise InputError(f"{column.place(int(column.filled().argmin()))} is empty. Fill it in.")
    spellings: dict[str, str] = {}
    item.rewrite(lambda text: spellings.setdefault(text.casefold(), text))
    attempt = next(iter(sheet.with_role("attempt")), None)
    sitting = person.codes.astype(np.int64) * (len(attempt.texts) if attempt else 1)
    who, _ = pd.factorize(sitting + (attempt.codes if attempt else 0))
    what, names = pd.factorize(item.codes)
    check_size(who.max() + 1, len(names))
    source = _source_rows(sheet, who, what, (person, item, value), attempts)
    first = np.unique(who, return_index=True)[1]
    rows = sheet.rows[first]
    key = _own_key(right, what, item.texts[names].tolist()) if right else None
    texts, codes = np.array([*value.texts, NOT_ASKED], dtype=object), np.append(value.codes, len(value.texts))
    items = [
        Column(texts, codes[at], np.where(at < 0, rows, sheet.rows[at]), value.number, name)
        for name, at in zip(item.texts[names], source, strict=True)
    ]
    kept = []
    for column in sheet.columns:
        if column in (item, value, right):
            continue
        if (column.codes[first][who] == column.codes).all():
            kept.append(replace(column, codes=column.codes[first], rows=rows))
        else:
            sheet.left_out.append(LeftOut(str(column), "it varies within an examinee's rows"))
    kept.sort(key=lambda column: column.number != person.number)
    sheet.columns, sheet.rows, sheet.lengths = kept + items, rows, None
    sheet.notes.append(
        f"Each row is one response: {item} names the item and {value} holds the response. "
        "An item without a row is missing."
    )
    return Widened(items, key)


def _long_columns(
    sheet: Sheet, person: Column | None, keyed: bool
) -> tuple[Column, Column, Column, Column | None] | None:
    """The columns of the examinee, the item, the response and the right answer."""
    columns = sheet.columns
    if len(columns) < 3 or sum(vocabulary.is_question_number(c.header) for c in columns) > 1:
        return None
    named = [c for c in columns if _names_items(c)]
    named = named or [c for c in columns if all(map(vocabulary.is_question_number, c.sample(20).texts))]
    if not named and len(columns) == 3 and _is_grid(columns[0], columns[1]):
        named = columns[1:2]
    if not named or len(named[0].counts()) == len(sheet):
        return None
    rest = [c for c in columns if c not in named and c is not person]
    by_role = (c for role in ("id", "email", "name") for c in rest if c.role == role)
    person = person or next(by_role, rest[0] if rest else None)
    rest = [c for c in rest if c is not person]
    right = next((c for c in rest if vocabulary.row_kind(c.header) == "key" and _is_key(c, named[0])), None)
    rest = [c for c in rest if c is not right]
    for column in rest:
        if "correct" in vocabulary.words(column.header):
            column.rewrite(vocabulary.truth_as_points)
    scores = [c for c in rest if c.role == "total" and Profile(c).numeric and _varies_within(c, person)]
    scores = [c for c in scores if _varies_within(c, named[0])] or scores  # not the points on offer
    answers = [c for c in rest if vocabulary.mentions(c.header, vocabulary.ANSWER)]
    answers = [c for c in answers if c.role in (None, "total")]
    if scores and not keyed:
        values, right = sorted(scores, key=lambda c: "correct" in c.header.lower()), None
    else:
        values = answers or [c for c in rest if c.role in (None, "total")]
    if person is None or not values:
        return None
    if len(values) > 1 and not (scores or answers):
        raise InputError(
            f"Each row seems to be one response, but {values[0]} or {values[1]} may hold it. "
            "Name the right one 'score' or 'answer'."
        )
    return person, named[0], values[0], right


def _is_grid(person: Column, item: Column) -> bool:
    """Whether the rows are the pairs of some examinees and some items, each pair once."""
    n, n_people, n_items = len(person.codes), len(person.counts()), len(item.counts())
    if n < max(6, 2 * n_people) or pd.DataFrame({0: person.codes, 1: item.codes}).duplicated().any():
        return False
    return n >= 0.8 * n_people * n_items or all(map(is_word, item.sample().texts))


def _varies_within(column: Column, by: Column | None) -> bool:
    return by is not None and bool(pd.Series(column.codes).groupby(by.codes).nunique().max() > 1)


def _is_key(column: Column, item: Column) -> bool:
    return column.header.lower() not in ("answer", "answers", "correct") or (
        column.header.lower() == "correct" and not _varies_within(column, item)
    )


def _own_key(right: Column, what: np.ndarray, names: list[str]) -> Key:
    first = np.unique(what, return_index=True)[1]
    other = np.flatnonzero(right.codes[first][what] != right.codes)
    if len(other):
        raise InputError(
            f"{right.place(other[0])} gives item {listed([names[what[other[0]]]])} a second key. "
            "Put each version of the exam in its own file, or give key=."
        )
    return Key(right[first].tolist(), names)


def _source_rows(
    sheet: Sheet, who: np.ndarray, what: np.ndarray, columns: tuple[Column, ...], attempts: str | None
) -> np.ndarray:
    """Which row holds each response, items × examinees, or −1."""
    person, item, value = columns
    order = np.arange(len(sheet))
    if attempts in ("last", "best"):
        order = order[::-1] if attempts == "last" else np.argsort(-value.numbers(), kind="stable")
    pairs = (who * (what.max() + 1) + what)[order]
    again = pd.Series(pairs).duplicated().to_numpy()
    if again.any() and attempts in (None, "all"):
        second = int(again.argmax())
        raise InputError(
            f"Rows {sheet.rows[np.argmax(pairs == pairs[second])]} and {sheet.rows[second]} both have "
            f"{listed([person[second]])} in {person} and {listed([item[second]])} in {item}. "
            "Correct one, or give attempts='first', 'last' or 'best'."
        )
    sheet.left_out += [
        LeftOut(f"row {row}", f"it is not the {attempts} response") for row in sheet.rows[order[again]]
    ]
    source = np.full((what.max() + 1, who.max() + 1), -1)
    used = order[~again]
    source[what[used], who[used]] = used
    return source
