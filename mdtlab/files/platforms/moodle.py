"""Moodle's Grades report of a quiz. Only its headers' shapes are relied on, so any language reads."""

import re

import numpy as np

from mdtlab.errors import InputError
from mdtlab.files.sheet import Layout, Sheet, by_name
from mdtlab.files.text import as_number, is_word

_UNFINISHED = ("in progress", "never submitted", "overdue")


def read(sheet: Sheet) -> Layout | None:
    questions = sheet.matching(r"[^\d/]{1,9} (\d+) /(\d+[.,]?\d*)")
    grade, state = sheet.get(r"[^\d/]+[^ \d/]/\d+[.,]?\d*"), sheet.get("state|status")
    if grade and sheet.get(r"response 1"):
        raise InputError("The file is Moodle's Responses report, which has no marks. Export Grades instead.")
    if not questions or not (grade or state):
        return None
    layout = Layout("a Moodle export; '-' in a finished attempt scores 0", totals=[grade] if grade else [])
    # A row of averages has its label, and neither a state nor dates.
    about = sheet.columns[: sheet.columns.index(grade or questions[0][0])]
    if len(about) > 2:
        sheet.drop(sheet.count_filled(about) <= 1, "it is an average")
    if state:
        sheet.drop(state.map(lambda text: text.lower() in _UNFINISHED), "the attempt was not finished")
    if grade:
        sheet.drop(grade.holds("-"), "the attempt was not finished")
    waiting = grade.map(is_word) if grade else np.zeros(len(sheet), dtype=bool)  # "Not yet graded"
    kept = []
    for column, match in questions:
        pending = [*filter(is_word, set(column[waiting]) - set(column[~waiting])), "Requires grading"]
        column.replace(dict.fromkeys(pending, "") | {"-": "0"})
        if as_number(match[2]) == 0:
            layout.reasons[column] = "it is worth no points"
        else:
            kept.append((f"Q{match[1]}", column))
            layout.max_points[f"Q{match[1]}"] = as_number(match[2])
    layout.points = by_name(kept)
    layout.rounding = 0.5 / 10 ** len(re.sub(r"^\d+\D?", "", questions[0][1][2]))
    return layout
