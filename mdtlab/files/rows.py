"""The rows of a plain table that are no examinee's: the key, the points possible and summaries."""

import math

import numpy as np

from mdtlab.errors import InputError, listed
from mdtlab.files import vocabulary
from mdtlab.files.sheet import Column, Sheet
from mdtlab.files.text import as_number, as_text, is_word

_REASONS = {"key": "it is the key", "max": "it gives the points possible", "summary": "it is a summary"}
_NAMES = ("max", "min", "dev", "sum", "sd")


def take_special_rows(sheet: Sheet, key_row: int | None) -> dict[str, dict[Column, str]]:
    """Remove those rows. Returns the cells of the "key" and "max" rows, where there are any."""
    labels = [c for c in sheet.columns if c is sheet.columns[0] or c.role in vocabulary.IDENTITY]
    labels += [c for c in sheet.columns[1:3] if c not in labels and not c.filled().all() and c.role]
    labels += [c for c in sheet.columns[1:2] if c not in labels and not labels[0].filled().all()]
    kinds = _labelled(sheet, labels)
    # "Correct" may head the key or a count of right answers.
    kinds |= {p: "summary" for p, kind in kinds.items() if kind == "key" and _sums_up(sheet, p, kinds)}
    _add_statistics(sheet, kinds)
    if len(sheet) > 3 and 0 not in kinds and _is_unlabelled_max(sheet):
        kinds[0] = "max"
    if key_row is not None:
        if key_row not in sheet.rows:
            raise InputError(f"key={key_row} names no row of answers. Count the file's rows from 1.")
        kinds[int(np.searchsorted(sheet.rows, key_row))] = "key"
    found: dict[str, dict[Column, str]] = {}
    for position, kind in sorted(kinds.items()):
        cells = {c: c[position] for c in sheet.columns if c not in labels or not _is_mark(c[position])}
        first = found.setdefault(kind, cells)
        if kind == "key" and any(first.get(c, "").lower() != cells[c].lower() for c in cells if not c.role):
            raise InputError(
                f"Row {sheet.rows[position]} is a second key that differs from the first. "
                "Keep one key, and put each version of the exam in its own file."
            )
    for position, kind in sorted(kinds.items())[::-1]:
        sheet.drop([position], _REASONS[kind])
    _drop_remarks(sheet)
    return found


def _is_mark(text: str) -> bool:
    """Whether a cell among the IDs could belong to a special row: blank, a label, or a dummy like 0000."""
    return not text or bool(vocabulary.row_kind(text)) or set(text) in ({"0"}, {"9"}, {"-"})


def _labelled(sheet: Sheet, labels: list[Column]) -> dict[int, str]:
    """The kind of each row that has a label such as "Key" or "Mean", by position."""
    kinds: dict[int, tuple[Column, str]] = {}
    for column in labels:
        for label in vocabulary.row_labels(column.texts):
            positions = np.flatnonzero(column.holds(label)).tolist()
            like_a_response = len(positions) > max(2, len(sheet) // 5) or label.lower() in vocabulary.MARKED
            if like_a_response and not (len(positions) == 1 and column.role):
                continue
            for position in positions:
                plain = label == "KEY" and column.role == "id"
                if plain or all(_is_mark(c[position]) for c in labels if c.role in vocabulary.IDENTITY):
                    kinds[position] = (column, str(vocabulary.row_kind(label)))
    return {p: kind for p, (column, kind) in kinds.items() if not _is_person(sheet, column, p, len(kinds))}


def _is_unlabelled_max(sheet: Sheet) -> bool:
    """Whether the first row is the only one without an ID, and nobody beats it on any item."""
    who = sheet.with_role(*vocabulary.IDENTITY)
    if not who or any(c[0] for c in who) or not sheet.count_filled(who)[1:].all():
        return False
    items = [c.numbers() for c in sheet.columns if c[0]]
    return all(numbers[0] > 0 and not (numbers > numbers[0]).any() for numbers in items)


def _is_person(sheet: Sheet, column: Column, position: int, n_special: int) -> bool:
    """Max, Min, Dev, Sum and SD are also people, in a column of first names or initials."""
    name = column[position].lower()
    if name not in _NAMES or np.mean([text.isalpha() for text in column.sample().texts]) < 0.5:
        return False
    if name not in ("max", "min"):  # a statistic has values that no examinee has
        items = [c for c in sheet.with_role(None) if c is not column]
        shared = [np.count_nonzero(c.codes == c.codes[position]) > 1 for c in items]
        return len(sheet) > 5 and bool(sum(shared) > 0.8 * len(shared))
    sign = 1 if name == "max" else -1
    for other in sheet.columns:
        numbers = sign * other.numbers()
        if (numbers > numbers[position]).mean() > (0 if n_special == 1 else 0.2):
            return True
    if n_special <= position < len(sheet) - n_special:
        return True
    if n_special > 1:
        return False
    raise InputError(
        f"{column.place(position)} has {listed([column[position]])}, which may be a person or a summary. "
        f"Add a surname, or leave the row out with skip_rows=[{sheet.rows[position]}]."
    )


def _drop_remarks(sheet: Sheet) -> None:
    while len(sheet) > 1 and len(sheet.columns) > 2:
        cells = [cell for cell in sheet.row(-1) if cell]
        if len(cells) > 1 or len(cells[0]) < 3 or not is_word(cells[0]):
            break
        sheet.drop([-1], "it has no scores")


def _add_statistics(sheet: Sheet, kinds: dict[int, str]) -> None:
    """Find summaries by their values: in the last rows, and in rows full of rare numbers such as 0.63."""
    columns = sheet.with_role(None)
    rare = np.zeros(len(sheet), dtype=np.int16)
    for column in (column for column in columns if len(column.texts) < 200):
        if fractions := [text for text in column.texts if as_number(text) % 1 > 0]:
            counts = column.counts()
            if few := {text for text in fractions if 0 < counts.get(text, 0) <= 3}:
                rare += column.map(few.__contains__)
    unusual = np.flatnonzero(rare)[-60:].tolist()
    for end in sorted({*unusual, *range(max(3, len(sheet) - 8), len(sheet))} - set(kinds)):
        cells = {column: column[end] for column in columns}
        percents = [c for c, cell in cells.items() if cell[-1:] == "%" and all(t[-1:] != "%" for t in c[:2])]
        finer = sum(as_number(cell) * 4 % 1 > 0 for cell in cells.values()) > len(cells) / 2
        if (
            (rare[end] and vocabulary.mentions(sheet.columns[0][end], vocabulary.MEANS))
            or (finer and kinds.get(end - 1) == "summary" and rare[end] > 2 * rare.mean())
            or len(percents) > len(columns) / 2
            or (end >= 3 and _sums_up(sheet, end, kinds))
        ):
            kinds[end] = "summary"


def _sums_up(sheet: Sheet, end: int, kinds: dict[int, str]) -> bool:
    """Whether a row holds one statistic of the examinees above it.

    The best examinee may have every maximum. So the values must be new, or the row must follow a summary.
    """
    above = np.ones(end, dtype=bool)
    above[[position for position in kinds if position < end]] = False
    columns = [c for c in sheet.with_role(None) if not math.isnan(as_number(c[end]))]
    near = np.flatnonzero(above[:2000])
    new = [c for c in columns if not np.count_nonzero(c.codes[near] == c.codes[end])]
    follows_one = kinds.get(end - 1) == "summary" and len(columns) > 1
    if len(new) < max(2, len(columns) / 2) and not follows_one:
        return False
    matches = [_statistics(c.numbers()[:end][above], c[end]) for c in columns]
    return bool(np.mean(matches, axis=0).max() >= (0.8 if 2 * len(new) >= len(columns) else 1))


def _statistics(numbers: np.ndarray, text: str) -> np.ndarray:
    """Which of the usual statistics of `numbers` round to `text`."""
    given = numbers[~np.isnan(numbers)] if not np.isnan(numbers).all() else np.array([np.nan])
    value = as_number(text)
    near = 0.51 * 10.0 ** -min(max(len(as_text(value).partition(".")[2]), 1), 6)
    means = np.array([given.mean(), given.sum() / max(len(numbers), 1)])
    others = [given.sum(), (given == 0).sum(), len(given), given.max(), given.min(), np.median(given)]
    percent = (abs(value - 100 * means) <= 0.51) & (given.max() <= 1)
    return np.append(abs(value - np.append(means, others)) <= near, percent)
