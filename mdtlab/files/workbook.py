"""From the bytes of an xlsx workbook to sheets of text.

Quicker readers than openpyxl give values alone. They would lose the zeros of an ID that is formatted as
00000, and take a formula that was never calculated for a blank.
"""

import io
import re
import warnings
import zipfile
from itertools import zip_longest
from typing import Any

import numpy as np

from mdtlab.errors import InputError, listed
from mdtlab.files.sheet import MAX_BYTES, Sheet, check_size
from mdtlab.files.text import as_text
from mdtlab.files.writing import SHEET_ROWS

_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*(/>|>[^<]*</f>)(<v ?/>|<v></v>)?</c>')


def read_workbook(data: bytes) -> dict[str, Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which hold no scores
            unpacked = sum(part.file_size for part in archive.infolist())
            # Real workbooks shrink 5 to 20 times.
            if unpacked > min(MAX_BYTES, max(20_000_000, 50 * len(data))):
                raise InputError(
                    f"The workbook's {len(data):,} bytes unpack to {unpacked:,}, which is past the limit. "
                    "Save the sheet as CSV."
                )
            parts = (archive.read(name) for name in archive.namelist() if "worksheets/" in name)
            has_gaps = any(b"<f" in part and _UNCALCULATED.search(part) for part in parts)
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = load_workbook(io.BytesIO(data), read_only=True) if has_gaps else None
            shown = [page for page in book.worksheets if page.sheet_state == "visible"]
            return {page.title: _page(page, formulas and formulas[page.title]) for page in shown}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged archive fails in a dozen ways
        raise InputError(
            "The file is damaged, or an archive other than xlsx. Open it in a spreadsheet and save it again."
        ) from error


def _page(page: Any, formulas: Any) -> Sheet:
    check_size(page.max_row or 0, page.max_column or 0)
    for version in filter(None, (page, formulas)):
        version.reset_dimensions()  # some programs state too small an extent
    rows, width = {}, 0
    for number, (cells, typed) in enumerate(zip_longest(page.rows, formulas.values if formulas else ()), 1):
        width = max(width, len(cells))
        check_size(number, width)
        if number > SHEET_ROWS:
            raise InputError(f"Sheet {listed([page.title])} is past the limit of {SHEET_ROWS:,} rows.")
        # A formula that was never calculated shows as itself, so that it is not taken for a blank.
        row = [_cell(cell) or as_text(formula) for cell, formula in zip_longest(cells, typed or ())]
        if any(row):
            rows[number] = row
    return Sheet.of(zip_longest(*rows.values(), fillvalue=""), np.array(list(rows), dtype=int))


def _cell(cell: Any) -> str:
    if type(cell.value) is int and cell.has_style and not cell.number_format.strip("0"):
        return str(cell.value).zfill(len(cell.number_format))  # an ID that is shown with leading zeros
    return as_text(cell.value)
