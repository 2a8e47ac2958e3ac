"""Where there is no response: codes for a missing score, absent examinees, unused items and short rows."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from mdtlab.errors import InputError, listed
from mdtlab.files.options import as_list
from mdtlab.files.sheet import Column, Layout, Sheet
from mdtlab.files.text import NOT_ASKED, as_number, as_text, is_nothing
from mdtlab.files.vocabulary import CODES


def take_blanks(sheet: Sheet, layout: Layout, missing: Any) -> None:
    if missing is not None:
        _blank_codes(sheet, layout.item_columns(sheet), missing)
    _drop_absent(sheet, layout)
    _check_row_lengths(sheet, list(layout.item_columns(sheet).values()))


def _blank_codes(sheet: Sheet, columns: Mapping[str, Column], missing: Any) -> None:
    """Take the values in `missing`, for all items or by item, out of the columns."""
    by_item = isinstance(missing, Mapping)
    wanted = (
        {as_text(name): missing[name] for name in missing} if by_item else dict.fromkeys(columns, missing)
    )
    if not set(wanted) <= set(columns):
        raise InputError(f"missing= names {listed(missing)}, but the items are {listed(columns)}.")
    removed: Counter[str] = Counter()
    for name, column in columns.items():
        codes = {as_text(code).lower() for code in as_list(wanted.get(name, []))}
        numbers = {as_number(code) for code in codes}
        counts = column.counts()
        hit = {text for text in counts if text.lower() in codes or as_number(text) in numbers - {np.nan}}
        top = max((n for n in map(as_number, set(counts) - hit) if n not in CODES and n > 0), default=0)
        real = {text for text in hit if 9 <= as_number(text) <= top + 1} if not by_item else set()
        if real:
            sheet.notes.append(
                f"{listed(real)} stays a score in {name}, whose scores reach {top:g}. "
                "To change that, give missing= by item."
            )
        removed.update({text: counts[text] for text in hit - real})
        column.replace(dict.fromkeys(hit - real, NOT_ASKED))
    if removed:
        sheet.notes.append(f"{removed.total():,} cells with {listed(removed)} are missing, as asked.")


def _drop_absent(sheet: Sheet, layout: Layout) -> None:
    """Leave out examinees without any response, and items without any score."""
    if not sheet:
        raise InputError("The file has no finished attempt. Export it again once the exam has been taken.")
    present = np.zeros(len(sheet), dtype=bool)
    for name, column in layout.item_columns(sheet).items():
        key = layout.key.get(name, "").lower() if name not in layout.points else ""
        if not present.all():
            present |= column.map(partial(_is_response, key=key))
        if name in layout.points and is_nothing(column[0]) and all(map(is_nothing, column.counts())):
            layout.reasons[layout.points.pop(name)] = "nobody has a score on it"
            layout.answers.pop(name, None)
    sheet.drop(~present, "it has no responses")
    if not sheet or not (layout.points or layout.answers):
        raise InputError("No examinee in the file has a score. Export it again once the exam is marked.")


def _is_response(text: str, key: str) -> bool:
    """An answer such as "NA" or "absent" is one if the key has it."""
    return not is_nothing(text) or bool(key and text.lower() == key)


def _check_row_lengths(sheet: Sheet, items: list[Column]) -> None:
    """A row that ends early may have lost a cell anywhere, unless its writer always trims empty ends."""
    if sheet.lengths is None:
        return
    last = max(items, key=lambda column: column.number)
    short = sheet.lengths[sheet.rows] < last.number
    if short.sum() == 1 or (short.any() and not last.filled()[~short].all()):
        row = sheet.rows[short.argmax()]
        raise InputError(
            f"Row {row} ends after {sheet.lengths[row]} cells, before {last}, so a cell may be lost. "
            f"Complete it, with empty cells if need be, or leave it out with skip_rows=[{row}]."
        )
    if short.any():
        sheet.notes.append(f"Rows {listed(sheet.rows[short])} end early; their last cells count as empty.")
