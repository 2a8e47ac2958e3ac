"""Recognising totals by their values, and checking the scores against a file's own total."""

import numpy as np

from mdtlab.errors import listed
from mdtlab.files import vocabulary
from mdtlab.files.sheet import Layout, Sheet
from mdtlab.files.text import as_text


def summed_run(total: np.ndarray, parts: np.ndarray) -> slice | None:
    """The neighbouring rows of `parts` (items × examinees), two or more, that add up to `total`."""
    # One weighted sum over the examinees stands for a whole column, so all runs are compared at once.
    weights = np.random.default_rng(0).random(len(total))
    running = np.concatenate([[0], np.cumsum(np.nan_to_num(parts) @ weights)])
    wanted = running + np.nan_to_num(total) @ weights
    order = np.argsort(running)
    ends = order[np.searchsorted(running[order], wanted - 1e-6).clip(max=len(order) - 1)]
    for start in np.flatnonzero((abs(running[ends] - wanted) < 1e-6) & (ends > np.arange(len(ends)) + 1)):
        run = slice(int(start), int(ends[start]))
        if np.allclose(np.nansum(parts[run], axis=0), np.nan_to_num(total)):
            return run
    return None


def follows(values: np.ndarray, total: np.ndarray) -> bool:
    """Whether `values` are the total or a grade made from it: a percentage, a rank, a mark from 6 to 1."""
    both = ~np.isnan(values + total)
    values, total = values[both], total[both].round(6)
    if len(set(values)) < 2 or len(set(total)) < 3:
        return False
    if np.isclose(values, total).mean() >= 0.7:
        return True
    order = np.argsort(total)
    steps = np.diff(values[order])
    in_order = ((steps >= 0).all() or (steps <= 0).all()) and not steps[np.diff(total[order]) == 0].any()
    return bool(in_order and (len(values) >= 12 or abs(np.corrcoef(values, total)[0, 1]) > 0.999))


def check_totals(sheet: Sheet, layout: Layout, items: list[str], scores: np.ndarray) -> tuple[bool, str]:
    """Whether a total confirms the scores (items × examinees). If one contradicts them, also where."""
    totals = {column: column.numbers() for column in layout.totals}
    totals = {column: stated for column, stated in totals.items() if not np.isnan(stated).all()}
    if not totals:
        return False, ""
    sums = np.zeros(len(sheet))
    for row in scores:
        np.add(sums, row, out=sums, where=~np.isnan(row))
    # Thirds of a point are written rounded.
    inexact = (np.nan_to_num(scores[:, :500]) * 4 % 1 > 0).any()
    slack = max(layout.rounding, 0.005 * inexact) * (len(items) + 1) + 1e-6
    differ = {column: abs(stated - sums) > slack for column, stated in totals.items()}
    column = min(differ, key=lambda c: differ[c].sum() / np.isfinite(totals[c]).sum())
    stated, wrong = totals[column], np.flatnonzero(differ[column])
    if not len(wrong):
        sheet.notes.append(f"The item scores add up to {column} in every row.")
        return True, ""
    nearly = len(wrong) <= 0.3 * np.isfinite(stated).sum()
    run = summed_run(stated, scores)
    if run and not layout.exported:
        sheet.notes.append(f"The total in {column} counts only {items[run.start]} to {items[run.stop - 1]}.")
        return False, ""
    if not nearly and follows(stated, sums) and not np.ptp((stated - sums)[wrong]) <= slack:
        sheet.notes.append(f"The item scores agree with {column}, which is on another scale.")
        return False, ""
    problem = (
        f"{column.place(wrong[0])} has {as_text(stated[wrong[0]])}, but the items add up to "
        f"{as_text(sums[wrong[0]].round(6))}."
    )
    if len(wrong) > 1:
        problem += f" The two differ in {len(wrong):,} rows: {listed(sheet.rows[wrong])}."
    if nearly or vocabulary.mentions(column.header, vocabulary.SUMS):
        return False, problem
    # A "grade" or "score" that is seldom the sum was never meant to be.
    sheet.notes.append(f"The item scores do not add up to {column}, which seems to count something else.")
    return False, ""
