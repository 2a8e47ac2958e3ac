"""`read_exam`: from the file that a teacher has to an `Exam`. `_read_sheet` has the stages in order."""

import os
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np

from mdtlab.errors import InputError, check_choice, listed
from mdtlab.exam import Exam, LeftOut
from mdtlab.files.assembling import assemble
from mdtlab.files.blanks import take_blanks
from mdtlab.files.cells import Source, read_sheets
from mdtlab.files.checks import check_scores
from mdtlab.files.header import take_header
from mdtlab.files.keys import as_key, key_sheet
from mdtlab.files.layouts import find_layout
from mdtlab.files.options import Options
from mdtlab.files.scoring import score
from mdtlab.files.sheet import NoExamError, Sheet


def read_exam(
    path: Source,
    key: Any = None,
    *,
    id: Any = None,
    items: Any = None,
    group: Any = None,
    level: Any = None,
    missing: Any = None,
    attempts: Literal["first", "last", "best", "all"] | None = None,
    total: Any = None,
    options: Any = None,
    sheet: str | int | None = None,
    header: int | bool | None = None,
    skip_rows: Any = (),
    encoding: str | None = None,
    name: str | None = None,
) -> Exam:
    """Read scores or raw answers from a CSV, TSV or xlsx file, or from a platform's export.

    Most files need no option. The exam's `notes` and `left_out` say how it was read, and what is in
    doubt raises an `InputError` that names the option to give. Columns go by header or by number,
    and rows, columns and sheets are counted from 1.

    path: a path, an open file, or a file's bytes (then `name` names the exam).
    key: the right answers as a list, "BCDA", a dictionary by item, a file or a row's number.
        False says that the cells are scores.
    id, group, level: the columns that hold these. False says that there is no such column.
    items: the items' columns, as a list or as "Q1:Q20".
    missing: values that mean no score, for all items or by item. [] says that every number is a score.
    attempts: which row counts where an ID repeats.
    total: the column to check the scores against. False skips the check.
    options: answers that were on offer although nobody chose them.
    sheet, header, skip_rows, encoding: where the table is. `header` is a row's number, or False.

    >>> exam = read_exam(b"id,Q1,Q2\\nKEY,A,C\\n007,a,B\\n008,A,c")
    >>> exam.totals.to_dict()
    {'007': 1.0, '008': 2.0}
    """
    if attempts is not None:
        check_choice("attempts", attempts, ["first", "last", "best", "all"])
    if key is not None and key is not False:
        key = int(key) if isinstance(key, Integral) else as_key(key, encoding)
    sheets = read_sheets(path, encoding)
    name = name or str(path if isinstance(path, str | os.PathLike) else getattr(path, "name", "Exam"))
    name = Path(name).stem if Path(name).suffix[1:].isalpha() else name
    asked = Options(key, id, items, group, level, missing, attempts, total, options, header, skip_rows, name)
    return _read_sheet(sheets[""], asked) if "" in sheets else _choose_sheet(sheets, sheet, asked)


def _read_sheet(sheet: Sheet, asked: Options) -> Exam:
    sheet.drop(np.isin(sheet.rows, np.atleast_1d(asked.skip_rows)), "skip_rows= names it")
    if not sheet or len(sheet.columns) < 2:
        raise NoExamError("The file holds no table. Separate its cells with commas, semicolons or tabs.")
    take_header(sheet, asked.header)
    layout = find_layout(sheet, asked)
    take_blanks(sheet, layout, asked.missing)
    scored = score(sheet, layout, asked)
    check_scores(sheet, layout, scored, asked)
    return assemble(sheet, layout, scored, asked)


def _choose_sheet(sheets: dict[str, Sheet], wanted: str | int | None, asked: Options) -> Exam:
    """Read the sheet asked for, or else the only one that holds an exam."""
    candidates = list(sheets)
    if wanted is not None:
        check_choice("sheet", wanted, [*sheets, *range(1, len(sheets) + 1)])
        candidates = [wanted if isinstance(wanted, str) else candidates[int(wanted) - 1]]
    own_key = key_sheet(sheets)
    if own_key and candidates != [own_key]:
        asked.spare_key = sheets[own_key] if asked.key is None else None
        candidates = [label for label in candidates if label != own_key]
    results: dict[str, Exam | InputError] = {}
    for label in candidates:
        try:
            results[label] = _read_sheet(sheets[label], asked)
        except InputError as error:
            results[label] = error
    exams = [label for label in candidates if not isinstance(results[label], NoExamError)]
    if len(exams) > 1:
        raise InputError(f"The sheets {listed(exams)} may each hold an exam. Choose one with sheet=.")
    chosen = max(exams or candidates, key=lambda label: len(sheets[label]))
    exam = results[chosen]
    if isinstance(exam, InputError):
        raise exam
    reason = "it holds no scores" if wanted is None else "sheet= names another"
    unused = [LeftOut(f"sheet {listed([label])}", reason) for label in sheets if label != chosen]
    notes = (*exam.notes, f"The exam is on sheet {listed([chosen])}.")
    return replace(exam, notes=notes, left_out=(*exam.left_out, *unused))
