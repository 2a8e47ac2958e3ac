"""Putting the scores together with all else that a sheet says about the examinees."""

import numpy as np
import pandas as pd

from mdtlab.exam import Exam, LeftOut
from mdtlab.files import examinees
from mdtlab.files.options import Options
from mdtlab.files.scoring import Scored
from mdtlab.files.sheet import Column, Layout, Sheet
from mdtlab.files.text import NOT_ASKED

_REASONS = {
    "attempt": "it counts attempts",
    "date": "it holds dates or times",
    "group": "it holds groups",
    "other": "it describes the examinee or the sitting",
    "email": "it holds addresses",
    "name": "it holds names",
    "total": "it is a total or a grade",
    "id": "it holds IDs",
    "counter": "it holds IDs or counts",
}


def assemble(sheet: Sheet, layout: Layout, scored: Scored, asked: Options) -> Exam:
    named = asked.columns(sheet)
    used = {*layout.points.values(), *layout.answers.values()}
    others = [c for c in sheet.columns if c not in used and layout.reasons.get(c) != ""]
    choices = examinees.id_columns(sheet, layout, others) if asked.id is not False else []
    choices = [[named["id"]], *choices] if "id" in named else choices
    ids, keep = examinees.labels(sheet, choices), np.ones(len(sheet), dtype=bool)
    if choices and not examinees.all_differ(choices[0]) and not ids.is_unique:
        totals = scored.points.sum(axis=1).to_numpy()
        ids, keep = examinees.one_attempt(sheet, ids, choices[0], totals, asked.attempts)
    others = [c for c in others if [c] not in choices[:1]]
    if asked.group is None and (
        group := _group_column(sheet, [c for c in others if c not in named.values()])
    ):
        named["group"] = group
    groups, levels = (_labels(sheet, layout, named.get(option), option, ids) for option in ("group", "level"))
    details = _details(sheet, layout, others)
    sheet.drop(~keep, f"it is not the {asked.attempts} attempt")
    items = scored.points.columns
    scored.points.index = ids
    exam = Exam(
        scored.points,
        name=asked.name,
        answers=_answers(scored.answers, ids, items) if scored.answers else None,
        key=pd.Series(scored.key, dtype=object).reindex(items) if scored.key else None,
        max_points=pd.Series(layout.max_points).reindex(items) if layout.max_points else None,
        groups=groups,
        levels=levels,
        details=details.set_axis(ids) if others else details,
        notes=(f"Read as {layout.source}.", *sheet.notes),
        left_out=tuple(sheet.left_out),
    )
    return exam if keep.all() else exam.take(keep)


def _group_column(sheet: Sheet, others: list[Column]) -> Column | None:
    groups = (c for c in others if c.role == "group" and 1 < len(set(c.counts()) - {""}) <= len(sheet) / 2)
    return next(groups, None)


def _labels(
    sheet: Sheet, layout: Layout, column: Column | None, kind: str, ids: pd.Index
) -> pd.Series | None:
    """The examinees' groups or levels."""
    if column is None:
        return None
    layout.reasons[column] = f"it holds the {kind}s"
    sheet.notes.append(f"The {kind}s are from {column}.")
    return examinees.detail(column, as_label=True).set_axis(ids).rename(column.header or kind)


def _details(sheet: Sheet, layout: Layout, others: list[Column]) -> pd.DataFrame:
    """The columns that are no items. Each is recorded as left out of the scores."""
    headers, details = [column.header for column in others], {}
    for column in others:
        role = column.role or ("id" if column in layout.ids else "")
        reason = layout.reasons.get(column) or _REASONS.get(role, "it is not among the items")
        sheet.left_out.append(LeftOut(str(column), reason))
        own_name = column.header and headers.count(column.header) == 1
        details[column.header if own_name else f"column {column.number}"] = examinees.detail(column)
    return pd.DataFrame(details)


def _answers(answers: dict[str, Column], ids: pd.Index, items: pd.Index) -> pd.DataFrame:
    table = np.full((len(items), len(ids)), np.nan, dtype=object)
    for name, column in answers.items():
        table[items.get_loc(name)] = column.map(lambda t: np.nan if t in ("", NOT_ASKED) else t, object)
    return pd.DataFrame(table.T, ids, items, dtype=object, copy=False)
