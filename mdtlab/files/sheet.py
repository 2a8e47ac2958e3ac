"""A file's cells as columns of text, with a record of what was left out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdtlab import exam
from mdtlab.errors import InputError, listed
from mdtlab.exam import LeftOut
from mdtlab.files import vocabulary
from mdtlab.files.text import as_number, as_text, is_nothing, tidy

MAX_BYTES = 2_000_000_000  # of a file, and of a workbook once unpacked
_OUT_OF = re.compile(r"(--|-?\d+[.,]?\d*) ?/ ?(\d+[.,]?\d*)")


class NoExamError(InputError):
    """The cells are no exam at all, as on a workbook's sheet of instructions."""


def check_size(rows: int, columns: int) -> None:
    if rows * columns > exam.MAX_RESPONSES:
        raise InputError(
            f"{rows:,} rows × {columns:,} columns are past the limit of {exam.MAX_RESPONSES:,} responses. "
            "Save only the rows and columns in use, or a sample of the examinees."
        )


class Cells(NamedTuple):
    """A column's distinct texts, and which of them each cell holds."""

    texts: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Any) -> "Cells":
        codes, texts = pd.factorize(np.asarray(cells, dtype=object))
        return cls(texts, codes)


@dataclass(eq=False)
class Column:
    """Cell r is `texts[codes[r]]`. Work is done once for each distinct text, which makes reading quick."""

    texts: np.ndarray
    codes: np.ndarray
    rows: np.ndarray  # where each cell stands in the file, from 1
    number: int  # from 1
    header: str = ""
    is_topic: bool = False  # the header is an item's, although it has a label's word

    @classmethod
    def of(cls, cells: Any, rows: np.ndarray, number: int, header: str = "") -> "Column":
        texts, codes = cells if isinstance(cells, Cells) else Cells.of(cells)
        column = cls(texts, codes, rows, number, header)
        joined = f"|{'|'.join(texts)}|"  # one look at all texts spares a tidy column the work
        spaced = '"' in joined or (" " in joined and any(sign in joined for sign in ("  ", " |", "| ")))
        if spaced or not (joined.isprintable() and unicodedata.is_normalized("NFKC", joined)):
            column.rewrite(tidy)
        return column

    def __str__(self) -> str:
        return f"column {listed([self.header[:60]]) if self.header else self.number}"

    def __getitem__(self, position: Any) -> Any:
        return self.texts[self.codes[position]]

    @property
    def role(self) -> str | None:
        return None if self.is_topic else vocabulary.role(self.header)

    def place(self, position: int) -> str:
        return f"Row {self.rows[position]}, {self}"

    def rewrite(self, change: Callable[[str], str]) -> None:
        changed = [change(text) for text in self.texts]
        if changed != self.texts.tolist():
            new: dict[str, int] = {}
            merged = np.array([new.setdefault(text, len(new)) for text in changed], dtype=self.codes.dtype)
            self.texts, self.codes = np.array(list(new), dtype=object), merged.take(self.codes)

    def replace(self, changes: Mapping[str, str]) -> None:
        self.rewrite(lambda text: changes.get(text, text))

    def map(self, function: Callable[[str], Any], dtype: type = bool) -> np.ndarray:
        """`function` of every cell."""
        return np.array([function(text) for text in self.texts], dtype=dtype).take(self.codes)

    def filled(self) -> np.ndarray:
        return ~self.holds("")

    def holds(self, text: str) -> np.ndarray:
        """Which cells are exactly `text`."""
        (found,) = (self.texts == text).nonzero()
        return self.codes == int(found[0]) if len(found) else np.zeros(len(self.codes), dtype=bool)

    def numbers(self) -> np.ndarray:
        return self.map(as_number, float)

    def counts(self) -> dict[str, int]:
        """How often each text occurs."""
        if len(self.texts) < 10:  # several times quicker than bincount
            tally = [int(np.count_nonzero(self.codes == code)) for code in range(len(self.texts))]
        else:
            tally = np.bincount(self.codes, minlength=len(self.texts)).tolist()
        return {text: n for text, n in zip(self.texts.tolist(), tally, strict=True) if n}

    def sample(self, size: int = 400) -> "Column":
        """Evenly spread cells: enough to tell what kind of column this is."""
        step = max(1, len(self.codes) // size)
        codes = self.codes[::step]
        used = np.flatnonzero(np.bincount(codes))
        return Column(self.texts[used], used.searchsorted(codes), self.rows[::step], self.number, self.header)


@dataclass(eq=False)
class Sheet:
    """The stages of reading change a sheet in place, and note what they did."""

    columns: list[Column]
    rows: np.ndarray  # their numbers in the file
    lengths: np.ndarray | None = None  # cells by row of the file, where a CSV file's rows differ
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @classmethod
    def of(cls, columns: Iterable[Any], rows: np.ndarray) -> "Sheet":
        """These columns of text, without the rows and columns that are empty."""
        sheet = cls([Column.of(cells, rows, n) for n, cells in enumerate(columns, 1)], rows)
        sheet.columns = [column for column in sheet.columns if any(column.texts)]
        sheet.drop(sheet.count_filled(sheet.columns) == 0)
        return sheet

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, position: int) -> list[str]:
        return [column[position] for column in self.columns]

    def head(self, size: int) -> list[tuple[str, ...]]:
        """The first rows."""
        return list(zip(*(column[:size].tolist() for column in self.columns), strict=True))

    def with_role(self, *roles: str | None) -> list[Column]:
        """The columns whose headers have one of these roles. None stands for those that may be items."""
        return [column for column in self.columns if column.role in roles]

    def count_filled(self, columns: Sequence[Column]) -> np.ndarray:
        counts = np.zeros(len(self), dtype=np.int16)
        for column in columns:
            counts += column.filled()
        return counts

    def drop(self, which: Any, reason: str | None = None) -> None:
        """Remove rows, by position or mask. With a reason, they are recorded as left out."""
        keep = np.ones(len(self), dtype=bool)
        keep[which] = False
        gone = np.flatnonzero(~keep)
        if reason:
            labels = self.with_role(*vocabulary.IDENTITY) + self.columns[:1]
            for position in gone:
                label = next((f" ({c[position][:40]})" for c in labels if len(c[position]) > 1), "")
                self.left_out.append(LeftOut(f"row {self.rows[position]}{label}", reason))
        if len(gone):
            kept = slice(len(gone), None) if gone[-1] == len(gone) - 1 else keep  # a slice copies nothing
            before, self.rows = self.rows, self.rows[kept]
            for column in self.columns:
                column.codes = column.codes[kept]
                column.rows = self.rows if column.rows is before else column.rows[kept]

    def matching(self, pattern: str) -> list[tuple[Column, re.Match[str]]]:
        """The columns whose whole header fits a regular expression, in any letter case."""
        fits = re.compile(pattern, re.IGNORECASE).fullmatch
        return [(column, match) for column in self.columns if (match := fits(column.header))]

    def named(self, pattern: str) -> list[Column]:
        return [column for column, _ in self.matching(pattern)]

    def get(self, pattern: str) -> Column | None:
        return next(iter(self.named(pattern)), None)

    def get_each(self, *patterns: str) -> list[Column]:
        """The first column of each pattern that has one."""
        return [column for pattern in patterns if (column := self.get(pattern))]

    def find(self, name: Any, option: str) -> Column:
        """The column that an option names, by its header or else by its number."""
        found = [column for column in self.named(re.escape(as_text(name))) if column.header]
        found = [c for c in found if c.header == name] or found
        found = found or [c for c in self.columns if as_text(name) in (str(c.number), str(c))]
        if len(found) != 1:
            raise InputError(
                f"{option}= names {listed([name])}, but the file has {len(found) or 'no'} such columns. Give "
                f"one of {listed((c.header or c.number for c in self.columns), 12)}, or a number from 1."
            )
        return found[0]


def take_out_of(column: Column) -> float | None:
    """If every cell is like "3 / 4", out of the same number, keep the marks and return that number."""
    if not any("/" in text for text in column.texts):
        return None
    texts = [text for text in column.sample().texts if not is_nothing(text)]
    ends = {match and match[2] for match in map(_OUT_OF.fullmatch, texts)}
    end = ends.pop() if len(ends) == 1 else None
    if end:
        column.rewrite(lambda text: m[1] if (m := _OUT_OF.fullmatch(text)) and m[2] == end else text)
    return as_number(end) if end else None


@dataclass
class Layout:
    """What a reader found in a sheet. The dictionaries go by item name."""

    source: str  # completes "Read as …"
    points: dict[str, Column] = field(default_factory=dict)
    answers: dict[str, Column] = field(default_factory=dict)
    key: dict[str, str] = field(default_factory=dict)
    max_points: dict[str, float] = field(default_factory=dict)
    totals: list[Column] = field(default_factory=list)
    ids: list[Column] = field(default_factory=list)  # best first
    reasons: dict[Column, str] = field(default_factory=dict)  # why a column is no item; "" if it was used
    exported: bool = True  # a platform wrote these scores, so they hold no typing errors or codes
    rounding: float = 0.0  # how far each score may be from the one that went into the total

    def item_columns(self, sheet: Sheet) -> dict[str, Column]:
        """Each item's column of points, or else of answers, in the sheet's order."""
        order = {column: position for position, column in enumerate(sheet.columns)}
        return dict(sorted((self.answers | self.points).items(), key=lambda item: order[item[1]]))


def by_name(named: Iterable[tuple[str, Column]]) -> dict[str, Column]:
    items: dict[str, Column] = {}
    for name, column in named:
        if items.setdefault(name, column) is not column:
            raise InputError(
                f"Columns {items[name].number} and {column.number} are both named {listed([name])}. "
                "Give each item its own name, or choose the columns by number with items=."
            )
    return items
