"""Refusing scores that are not what they seem: codes, slips, options' numbers, or at odds with a total."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mdtlab.errors import InputError, listed
from mdtlab.files.numbered_options import refuse_option_numbers
from mdtlab.files.options import Options
from mdtlab.files.scoring import Scored
from mdtlab.files.sheet import Layout, Sheet
from mdtlab.files.text import as_text
from mdtlab.files.totals import check_totals
from mdtlab.files.vocabulary import CODES


def check_scores(sheet: Sheet, layout: Layout, scored: Scored, asked: Options) -> None:
    items, scores, values = list(scored.points), scored.points.to_numpy().T, scored.values
    if asked.total is not None:
        layout.totals = [] if asked.total is False else [asked.columns(sheet)["total"]]
    confirmed, contradiction = check_totals(sheet, layout, items, scores)
    if not (confirmed or layout.exported):
        all_are_scores = isinstance(asked.missing, list | tuple | set) and not asked.missing
        if not all_are_scores:
            _refuse_codes(layout, values, asked.missing)
        if asked.key is None and not layout.answers:
            refuse_option_numbers(sheet, layout, scored)
    if not (layout.exported or layout.answers) and asked.missing is None:
        _refuse_ticks_alone(layout, values, scores)
    # Platforms add adjustments to a total, and one from before key= or items= need not agree.
    excused = layout.exported or asked.key or (asked.items is not None and asked.total is None)
    if contradiction and not excused:
        raise InputError(
            f"{contradiction} Correct the row, name the items with items=, "
            "or give total=False to ignore the total."
        )
    if contradiction:
        sheet.notes.append(f"{contradiction} The item scores are used as they stand.")
    if any(given[0] < 0 for given in values.values()):
        sheet.notes.append("Negative scores are kept, as penalties.")


def _refuse_codes(layout: Layout, values: dict[str, np.ndarray], missing: Any) -> None:
    """Refuse a number that stands far from its item's other scores, such as a 9 among 0 and 1."""
    tops = [given[(given < 9) | (len(given) < 3)].max(initial=0) for given in values.values()]
    usual = float(np.median(tops or [1]))
    everything = set().union(*values.values())
    # Beside 0 and 1, a −1 may be a penalty or a code. With other negative scores it is a penalty.
    lone_minus_one = {n for n in everything if n < 0} == {-1} and everything >= {0, 1}
    settled = set(map(as_text, missing)) if isinstance(missing, Mapping) else set()
    for name in [name for name in values if name not in settled]:
        given, column, most = values[name], layout.points[name], layout.max_points.get(name)
        for value in given:
            if value < 0:
                odd = lone_minus_one or (value in CODES and (-value > given[-1] or given[-1] in CODES))
            else:
                odd = value > most if most else _stands_apart(value, given, usual, len(column.codes))
            if odd:
                others = listed(int(n) if n == int(n) else n for n in given if n != value) or "blank"
                raise InputError(
                    f"{column.place(int(np.argmax(column.numbers() == value)))} has {value:g}, while the "
                    + (f"item is worth {most:g}" if most else f"item's other scores are {others}")
                    + f". If it means no score, give missing={value:g}. If every number is a score, give "
                    "missing=[]. Otherwise correct it."
                )


def _stands_apart(value: float, given: np.ndarray, usual: float, n_examinees: int) -> bool:
    """`given` are the item's distinct scores, and `usual` is the top score of a typical item."""
    if value <= 4:
        return False
    if value not in CODES:  # a slip of the finger, such as 11 for 1
        below = given[given < value].max(initial=0)
        return bool(below > 0 and value >= 5 * max(below, usual) and np.count_nonzero(given >= value) <= 2)
    rest = max((n for n in given if n not in CODES), default=0)
    if value == 9 and rest == 0:  # all or nothing, where other items have weights too
        return usual <= 1
    # A small class may leave gaps in a scale.
    return bool(value > (1.7 if n_examinees >= 15 else 2) * max(rest, usual))


def _refuse_ticks_alone(layout: Layout, values: dict[str, np.ndarray], scores: np.ndarray) -> None:
    """Where only right answers are marked, empty cells as missing would give everyone full marks."""
    if all(list(given) == [1] for given in values.values()) and np.isnan(scores).mean() > 0.1:
        column = list(layout.points.values())[int(np.isnan(scores).any(axis=1).argmax())]
        raise InputError(
            f"{column.place(int(np.isnan(column.numbers()).argmax()))} is empty, and every score in the file "
            f"is 1. If empty cells are wrong answers, give key=[1] * {len(values)}. If they are missing, "
            "give missing=''."
        )
