"""Finding a sheet's header: under a title, in numbers, or not there at all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from mdtlab.errors import InputError, check_whole
from mdtlab.files import vocabulary
from mdtlab.files.sheet import NoExamError, Sheet
from mdtlab.files.text import as_number, is_nothing, is_word


def take_header(sheet: Sheet, header: int | bool | None = None) -> None:
    """Name the columns, and remove the header and what stands above it."""
    top = _Top(sheet)
    if header is None or isinstance(header, bool):
        start = top.first_full_row()
        if header is not False:
            start = top.best_header(start)
        named = top.is_header(start) if header is None else header
    else:
        start, named = int(np.searchsorted(sheet.rows, check_whole("header", header, 1))), True
        if header not in sheet.rows:
            raise InputError(f"header={header} names an empty row. Give the header's row, counted from 1.")
    if not named:
        # With no header to go by, only a row without numbers can be a title.
        start = next((r for r in range(start) if not _is_title(top.rows[r])), start)
    # A key or the points possible may stand above the header.
    above = [r for r in range(start) if not (named and r < len(top.rows) and _is_special(top.rows[r]))]
    sheet.drop(above, "it stands above the table")
    if named:
        _name_columns(sheet, start - len(above))
        if 0 < start <= len(top.rows):
            _name_parts(sheet, top.rows[start - 1])
    else:
        sheet.notes.append(f"The file has no header, so row {sheet.rows[0]} is data (header= changes that).")
    if not sheet:
        raise NoExamError("The file has a header but no examinees. Export it again with its rows.")
    sheet.columns = [column for column in sheet.columns if column.header or column.filled().any()]


def _is_title(row: Sequence[str]) -> bool:
    return is_word(next(cell for cell in row if cell)) and sum(map(bool, row)) <= 2


def _is_special(row: Sequence[str]) -> bool:
    """Whether a row is labelled as the key or the points possible."""
    cells = [cell for cell in row if cell]
    return 2 * len(cells) > len(row) > 3 and vocabulary.row_kind(cells[0]) in ("key", "max")


def _name_columns(sheet: Sheet, position: int) -> None:
    names, number = sheet.row(position), sheet.rows[position]
    sheet.drop([position])
    if sheet.lengths is not None and sheet:
        width = sheet.lengths[number]
        spilled = sheet.count_filled([column for column in sheet.columns if column.number > width]) > 0
        first = sheet.columns[0]
        if spilled.all() and len(first.counts()) == len(sheet) and not vocabulary.role(names[0]):
            names = ["", *names[:-1]]  # R writes no header over its row names
        elif spilled.any():
            row = sheet.rows[spilled.argmax()]
            raise InputError(
                f"Row {row} has {sheet.lengths[row]} cells but the header in row {number} has {width}. "
                "Remove the extra cell, or put quotation marks round a cell that holds the separator."
            )
    again = np.ones(len(sheet), dtype=bool)
    for column, name in zip(sheet.columns, names, strict=True):
        column.header = name
        if again.any():
            again &= column.holds(name)
    if any(map(is_word, names)):
        sheet.drop(again, "it repeats the header")
    for _ in range(3):
        if len(sheet) <= 4 or not _Top(sheet).is_second_header():
            break
        sheet.drop([0], "it is a second header row")


def _name_parts(sheet: Sheet, upper: Sequence[str]) -> None:
    """Where headers repeat (a, b, a, b), put the merged cells of the row above before them."""
    names = [column.header for column in sheet.columns]
    merged: Iterable[str] = accumulate(upper, lambda left, cell: cell or left)
    joined = [
        f"{over} {name}".strip() if 0 < len(name) <= 3 else name
        for over, name in zip(merged, names, strict=True)
    ]
    if len(set(names)) < len(names) == len(set(joined)) and sum(map(bool, upper)) > 1:
        for column, name in zip(sheet.columns, joined, strict=True):
            column.header = name


def _is_known_header(cell: str, below: Counter[str]) -> bool:
    """Whether a cell is like "Q1" or "Student ID", and the cells beneath it are not."""
    if stem := vocabulary.stem(cell):
        return vocabulary.is_question_number(cell) and stem not in map(vocabulary.stem, below)
    names_people = vocabulary.role(cell) in vocabulary.IDENTITY and vocabulary.is_plain_label(cell)
    return names_people and cell.lower() not in below


class _Top:
    """A sheet's first rows. A header's cells are those that are unlike the cells beneath them."""

    def __init__(self, sheet: Sheet) -> None:
        self.rows = sheet.head(60)

    def first_full_row(self) -> int:
        filled = [len(row) - row.count("") for row in self.rows]
        usual = sorted(filled)[len(filled) * 3 // 4]
        full = [r for r, count in enumerate(filled) if 2 * count > usual]
        key_comes_first = len(full) > 1 and _is_special(self.rows[full[0]]) and self.is_header(full[1])
        return full[1] if key_comes_first else full[0]

    def beneath(self, r: int) -> list[Counter[str]]:
        """By column: the texts under row `r`, in lower case, and how often each occurs."""
        others = [row for row in self.rows[r + 1 :] if row != self.rows[r]]
        columns = [Counter(map(str.lower, cells)) for _, *cells in zip(self.rows[r], *others, strict=True)]
        for counts in columns:
            for text in list(filter(is_nothing, counts)):
                del counts[text]
        return columns

    def labels(self, r: int) -> list[bool]:
        """For each column that can tell, as one of names cannot: is its cell a word unlike those beneath?"""
        verdicts = []
        for cell, below in zip(self.rows[r], self.beneath(r), strict=True):
            texts = [text for text in below if is_word(text)]
            like_letters = len(cell) == 1 and any(len(text) == 1 for text in texts)
            new = is_word(cell) and cell.lower() not in below and not like_letters
            all_differ = 2 * len(texts) > max(below.total(), 1) and all(len(text) > 1 for text in texts)
            if cell and below and not (all_differ and new):
                verdicts.append(new)
        return verdicts

    def is_numbering(self, r: int) -> bool:
        """Whether the row's numbers name items rather than score them."""
        cells = [(as_number(cell), i) for i, cell in enumerate(self.rows[r])]
        cells = [(number, i) for number, i in cells if not np.isnan(number)]
        numbers = [number for number, _ in cells]
        if len(numbers) < 3 or len(set(numbers)) < len(numbers):
            return False
        if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
            return True
        below = self.beneath(r)
        tops = [max((n for n in map(as_number, below[i]) if not np.isnan(n)), default=0) for _, i in cells]
        return bool(np.mean(np.greater(numbers, 2 * np.array(tops))) >= 0.5)

    def best_header(self, start: int) -> int:
        """The row at `start`, unless one just below it is a header that names more columns."""
        names = [len(set(row) - {""}) for row in self.rows]
        best, most = start, names[start] + (self.rows[start][0] == "")  # IDs often have no header
        for r in range(start + 1, min(start + 12, len(self.rows) - 1)):
            if names[r] > most and self.is_header(r) and (self.is_numbering(r) or all(self.labels(r))):
                best, most = r, names[r]
        return best

    def is_header(self, r: int) -> bool:
        if any(map(_is_known_header, self.rows[r], self.beneath(r))):
            return True
        if not (verdicts := self.labels(r)):
            return all(is_word(cell) for cell in self.rows[r] if cell)
        return 2 * sum(verdicts) >= len(verdicts) or self.is_numbering(r)

    def is_second_header(self) -> bool:
        if any(map(vocabulary.row_kind, set(self.rows[0]))):
            return False
        verdicts = self.labels(0)
        return len(verdicts) > 1 and all(verdicts)
