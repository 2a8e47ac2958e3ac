"""From the items' cells to points."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from mdtlab.errors import listed
from mdtlab.files.answers import check_key, chosen_options, needs_key
from mdtlab.files.options import Options
from mdtlab.files.sheet import Column, Layout, Sheet
from mdtlab.files.text import NOT_ASKED, as_number, is_nothing, is_word


class Scored(NamedTuple):
    points: pd.DataFrame
    answers: dict[str, Column]  # the options chosen, each in one spelling
    key: dict[str, str]
    values: dict[str, np.ndarray]  # the distinct scores of each item whose points were given


def score(sheet: Sheet, layout: Layout, asked: Options) -> Scored:
    values = _distinct_points(sheet, layout)
    chosen = {name: chosen_options(c, layout.key.get(name, "")) for name, c in layout.answers.items()}
    keyed = {name: pair for name, pair in chosen.items() if name not in layout.points}
    check_key(keyed, layout.answers.values(), asked.options, sheet.notes)
    items = layout.item_columns(sheet)
    scores = np.empty((len(items), len(sheet)))
    key = {}
    for row, (name, column) in zip(scores, items.items(), strict=True):
        if name in keyed:
            column, accepted = keyed[name]
            worth = layout.max_points.get(name, 1.0)
            points = [np.nan if text == NOT_ASKED else worth * (text in accepted) for text in column.texts]
        else:
            points = [as_number(text) for text in column.texts]
        np.array(points, dtype=float).take(column.codes, out=row, mode="clip")  # "clip" spares a copy
        if name in chosen:
            options, accepted = chosen[name]
            if accepted := accepted or _best_answer(options, row, layout.max_points.get(name, np.inf)):
                key[name] = " or ".join(accepted)
    table = pd.DataFrame(scores.T, columns=list(items), copy=False)
    return Scored(table, {name: options for name, (options, _) in chosen.items()}, key, values)


def _best_answer(options: Column, points: np.ndarray, full_marks: float) -> list[str]:
    """An export shows its key by what earned full marks, if that is always the same."""
    best = set(options[points >= full_marks])
    return list(best - {""}) if len(best) == 1 else []


def _distinct_points(sheet: Sheet, layout: Layout) -> dict[str, np.ndarray]:
    """The distinct scores of each item. Text that is no score is refused."""
    marked: Counter[str] = Counter()
    values = {}
    for name, column in layout.points.items():
        counts = column.counts()
        if any(is_word(text) for text in counts):
            raise needs_key(column)
        marked.update({text: n for text, n in counts.items() if is_nothing(text) and text != NOT_ASKED})
        values[name] = np.array(sorted({as_number(text) for text in counts if not is_nothing(text)}))
    if marked:
        signs = listed(text for text in marked if text)
        kinds = " or ".join(filter(None, ["are empty" * ("" in marked), signs and f"hold {signs}"]))
        sheet.notes.append(f"Cells that {kinds} are missing, not 0: there are {marked.total():,}.")
    return values
