"""From the bytes of a CSV or TSV file to a sheet of text."""

import csv
import io
import re
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from mdtlab.errors import InputError
from mdtlab.files.sheet import Cells, Sheet, check_size
from mdtlab.files.writing import SHEET_COLUMNS

HEAD = 200  # the rows that show how wide the table is, and which columns hold only short cells


def read_delimited(data: bytes, encoding: str | None) -> Sheet:
    from bs4 import UnicodeDammit
    from clevercsv import Detector

    try:
        given: Any = data.decode(encoding) if encoding else data
    except (UnicodeError, LookupError, TypeError):
        raise InputError(f"The file is not {encoding} text. Give another encoding=, or none.") from None
    # A few accented names are too little to tell code pages apart, so the usual two come first.
    decoded = UnicodeDammit(given, user_encodings=["utf-8", "cp1252"])
    text = (decoded.unicode_markup or "").removeprefix("\ufeff").replace("\0", "").rstrip("\x1a")
    if len(re.findall("[\x01-\x08\x0e-\x19]", text[:2000])) > 2:
        raise InputError("The file is neither text nor an xlsx workbook. Save the table as CSV or xlsx.")
    if not text or text.isspace():
        return Sheet([], np.arange(0))
    dialect = Detector().detect(_sample(text), delimiters=list("\t;|,"))
    sheet = _sheet(text, (dialect and dialect.delimiter) or ",")
    if not (decoded.original_encoding or "utf").startswith("utf"):
        guess = "Western European" if decoded.original_encoding == "cp1252" else decoded.original_encoding
        sheet.notes.append(f"The text was taken as {guess}. If names look wrong, give encoding=.")
    return sheet


def _sample(text: str) -> str:
    """The rows that show the separator, without their quoted text, which may run over many lines."""
    rows = re.sub('"[^"]*"', "x", text[:300_000]).strip().splitlines()[:20]
    if len(rows) == 20 and min(map(len, rows[-4:])) > 80:  # wide rows are slow to examine, and say more
        rows = rows[-4:]
    return "\n".join(rows)[-20_000:]


def _sheet(text: str, separator: str) -> Sheet:
    data = text.encode()
    lengths = _row_lengths(data, separator)
    try:
        lines = io.StringIO(text[:1_000_000], newline="")
        head = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD))
        width = max(map(len, head))
        check_size(len(lengths) - 1, width)
        if width > SHEET_COLUMNS:
            raise InputError(f"The file is past the limit of {SHEET_COLUMNS:,} columns. Use fewer items.")
        if lengths.max() > width:
            raise InputError(
                f"Row {np.argmax(lengths > width)} has too many cells. Correct it, or export it again."
            )
        columns = _columns(data, separator, list(zip_longest(*head, fillvalue="")))
    except (csv.Error, pd.errors.ParserError) as error:
        row = re.search(r"starting at row (\d+)", str(error))
        where = f" in row {int(row[1]) + 1}" if row else ""
        raise InputError(
            f"A quotation mark is never closed{where}. Correct it, or export it again."
        ) from None
    sheet = Sheet.of(columns, np.arange(1, len(columns[0].codes) + 1))
    sheet.lengths = lengths if len(lengths) == len(columns[0].codes) + 1 else None
    return sheet


def _row_lengths(data: bytes, separator: str) -> np.ndarray:
    """Cells by row number. pandas pads short rows without a word."""
    if b'"' in data:  # a quotation mark counts only at the start of a cell
        start = re.escape(separator.encode()) + rb"\r\n"
        data = re.sub(rb'"(?<![^%s ]")[^"]*(?:""[^"]*)*"' % start, b"x", data)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    signs = data.translate(None, bytes(set(range(256)) - {ord(separator), ord("\n")}))
    ends = np.flatnonzero(np.frombuffer(signs, np.uint8) == ord("\n"))
    ends = ends if data.endswith(b"\n") else np.append(ends, len(signs))
    return np.diff(ends, prepend=[-1, -1])


def _columns(data: bytes, separator: str, head: list[tuple[str, ...]]) -> list[Cells]:
    """Scores and letters are parsed as a few bytes each, as quickly as numbers but with their spelling."""

    def parse(types: dict[int, Any], **options: Any) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            names=range(len(head)),
            index_col=False,
            dtype=types,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=b'"' in data and b' "' in data,  # slow, and only quoted cells need it
            **options,
        )

    below = [set(cells[HEAD // 2 :]) for cells in head]
    longest = [max(map(len, texts)) if 0 < len(texts) < 50 else 8 for texts in below]
    types = {i: np.dtype("S4" if n < 4 else "S8" if n < 8 else "O") for i, n in enumerate(longest)}
    table = parse(types)
    columns = [
        Cells.of(cells) if types[i].kind == "O" else _few(cells, types[i], head[i])
        for i, cells in table.items()
    ]
    if longer := [i for i, column in enumerate(columns) if column is None]:
        table = parse(dict.fromkeys(longer, object), usecols=longer, low_memory=False)
    return [column or Cells.of(table[i]) for i, column in enumerate(columns)]


def _few(cells: pd.Series, dtype: np.dtype, head: tuple[str, ...]) -> Cells | None:
    """A column from its head and its cells' first bytes. None if one may be longer, or they are many."""
    head = head[: HEAD // 2]
    packed = np.ascontiguousarray(cells.to_numpy()[len(head) :], dtype=dtype)
    values = packed.view(f"u{packed.itemsize}")
    texts: list[str] = []
    codes, left = np.zeros(len(values), np.uint8), np.ones(len(values), bool)
    while left[first := left.argmax()]:
        if len(packed[first]) == packed.itemsize or len(texts) == 120:
            return None
        texts.append(packed[first].decode())
        left &= values != values[first]
        codes += left.view(np.uint8)  # so a cell's code is the number of texts that came before its own
    top = Cells.of([*texts, *head])
    return Cells(top.texts, np.concatenate([top.codes[len(texts) :].astype(np.uint8), codes]))
