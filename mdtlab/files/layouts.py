"""Which layout a sheet has: a platform's export, or a table that a teacher made."""

from dataclasses import replace

import numpy as np

from mdtlab.errors import InputError
from mdtlab.files import plain, platforms, reshaping, vocabulary
from mdtlab.files.keys import Key, key_from_sheet
from mdtlab.files.options import Options, as_list
from mdtlab.files.rows import take_special_rows
from mdtlab.files.sheet import Layout, Sheet
from mdtlab.files.text import NOT_ASKED


def find_layout(sheet: Sheet, asked: Options) -> Layout:
    layout = platforms.read(sheet)
    if not layout:
        return _plain_layout(sheet, asked)
    take_special_rows(sheet, None)  # such as totals that were added by hand
    _adjust_export(layout, asked)
    return layout


def _plain_layout(sheet: Sheet, asked: Options) -> Layout:
    key = asked.key
    if asked.key is False:
        for column in sheet.with_role(None):
            column.rewrite(vocabulary.truth_as_points)
    if asked.spare_key:
        key = key_from_sheet(asked.spare_key)
    items = asked.items
    long = reshaping.widen(sheet, asked.columns(sheet).get("id"), asked.attempts, bool(key))
    if long:
        items = long.items if items is None else items
        key = long.key if key is None else key
    else:
        reshaping.turn(sheet)
    if asked.spare_key and isinstance(key, Key):
        chosen = {text.casefold() for column in sheet.with_role(None) for text in column.texts}
        is_scored = np.mean([answer.casefold() in chosen for answer in key.answers]) < 0.5
        key = None if is_scored else key
        sheet.notes.append(f"The workbook's sheet with a key is {'not needed' if is_scored else 'used'}.")
    layout = plain.read(sheet, items, list(asked.columns(sheet).values()), key)
    if long:
        layout.ids = sheet.columns[:1]
    return layout


def _adjust_export(layout: Layout, asked: Options) -> None:
    """Apply key= and items= to a platform's export. With a key, the answers are scored afresh."""
    if isinstance(asked.key, Key):
        if not layout.answers:
            raise InputError(f"The file is {layout.source}, which has no answers to score. Leave out key=.")
        for name, answer in zip(asked.key.match(list(layout.points)), asked.key.answers, strict=True):
            if answer:
                if name not in layout.answers:
                    raise InputError(f"The key of {name} differs by version. Leave the item out of key=.")
                marks, answers = layout.points.pop(name), layout.answers[name]
                layout.max_points.setdefault(name, np.nanmax(marks.numbers(), initial=0) or 1.0)
                layout.key[name], layout.reasons[marks] = answer, "key= scores the item afresh"
                answers.codes = np.where(marks.filled(), answers.codes, len(answers.texts))
                answers.texts = np.array([*answers.texts, NOT_ASKED], dtype=object)
    if asked.items is not None:
        columns = layout.answers | layout.points
        by_name = Sheet([replace(column, header=name) for name, column in columns.items()], np.arange(0))
        names = {column.header: name for name, column in columns.items()}
        items = [names.get(item, item) for item in as_list(asked.items)]
        wanted = [column.header for column in plain.named_columns(by_name, items)]
        layout.points = {name: column for name, column in layout.points.items() if name in wanted}
        layout.answers = {name: column for name, column in layout.answers.items() if name in wanted}
        layout.totals = []
