"""Levels for those who have none: cut scores, and merging levels into fewer."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mdtlab.coding import label_codes
from mdtlab.decision.by_hand import names_of
from mdtlab.errors import InputError, check_choice, check_finite, listed
from mdtlab.exam import Exam, Responses, as_exam


def cut_table(responses: Responses, cuts: Any, names: Any = None, percent: bool = False) -> pd.DataFrame:
    """Each examinee's level and how it came about: total = points / possible × the exam's full marks.

    `possible` counts only the `items` that the examinee has a score for, so a missing response is not a
    wrong one. With no scores there is no total and no level. An item's full marks are the exam's
    `max_points`, or else the best score on it. `levels_from_cuts` describes the arguments.
    """
    exam = as_exam(responses)
    full_marks = exam.scores.max().where(lambda best: best > 0, 1.0)
    # An item that nobody has a score for is no part of the exam, unless its marks are stated.
    in_exam = exam.scores.notna().any()
    if exam.max_points is not None:
        stated = exam.max_points.reindex(exam.items)
        full_marks, in_exam = stated.fillna(full_marks), in_exam | stated.notna()
    full_marks = full_marks.astype(float) * in_exam
    top, possible = 100 if percent else full_marks.sum(), exam.scores.notna().astype(float) @ full_marks
    total = (exam.totals / possible.where(possible > 0) * top).round(9)
    bounds, names = check_cuts(cuts, names)
    if bounds[-1] > top:
        raise InputError(
            f"The cut score {bounds[-1]:g} is above the full marks of {top:g}. "
            "Give cuts in points, or in percent with percent=True."
        )
    if bounds[0] > 0 and bounds[-1] < 1 and top > 2:
        raise InputError(
            f"The cut score {bounds[-1]:g} is less than 1 out of {top:g}. "
            f"For a share of the marks, give {100 * bounds[-1]:g} with percent=True."
        )
    columns = {"points": exam.totals, "possible": possible, "items": exam.n_scored, "total": total}
    return pd.DataFrame({**columns, "level": _cut(total, bounds, names)})


def levels_from_cuts(responses: Responses, cuts: Any, names: Any = None, percent: bool = False) -> pd.Series:
    """Ordered levels, by examinee. Reaching a cut score, in points or `percent`, earns the level above it.

    `names` go from low to high: by default "fail" and "pass" for one cut, and 1, 2, … for more.
    Totals are prorated where responses are missing, with a warning; `cut_table` shows the working.
    A Series is taken as one ready score for each examinee, such as an IRT score.

    >>> levels_from_cuts([[1, 1, 0], [1, 0, 0]], cuts=2).tolist()
    ['pass', 'fail']
    """
    if isinstance(responses, pd.Series):
        if percent:
            raise InputError("A Series of scores has no full marks. Give the cuts on its own scale.")
        scores = Exam(responses.to_frame("score")).scores["score"]
        return _cut(scores, *check_cuts(cuts, names))
    table = cut_table(responses, cuts, names, percent)
    blank, fewer = table["level"].isna(), table["items"] < table["items"].max()
    if blank.any() or fewer.any():
        warnings.warn(
            f"Responses are missing: {(fewer & ~blank).sum():,} totals were prorated, and {blank.sum():,} "
            "examinees with no scores have no level. cut_table shows each one.",
            stacklevel=2,
        )
    return table["level"]


def merge_levels(levels: Any, groups: Mapping[Any, Any]) -> pd.Series:
    """The levels, with those in {new name: [old levels]} joined. Other levels stay as they are.

    >>> merge_levels([1, 2, 3, 4], {"satisfactory": [3, 4]}).tolist()
    [1, 2, 'satisfactory', 'satisfactory']
    """
    series = pd.Series(levels)
    codes, found = label_codes(series, series.index, "levels")
    new_code, merged = merged_states(found, groups)
    values = pd.Categorical.from_codes(np.append(new_code, -1)[codes], merged, ordered=True)
    return pd.Series(values, series.index, name="level")


def merged_states(states: pd.Index, groups: Mapping[Any, Any]) -> tuple[np.ndarray, pd.Index]:
    """Each state's position among the merged states, and their names."""
    if not isinstance(groups, Mapping):
        raise InputError("Give the levels to merge as {new name: [old levels]}.")
    new_name: dict[Any, Any] = {}
    for name, members in groups.items():
        for member in members if np.iterable(members) and not isinstance(members, str) else [members]:
            check_choice(f"A level in {listed([name])}", member, states)
            if new_name.setdefault(member, name) != name:
                raise InputError(f"The level {listed([member])} is in two groups. Put it in one.")
    return pd.factorize(pd.Index([new_name.get(state, state) for state in states]))


def check_cuts(cuts: Any, names: Any) -> tuple[np.ndarray, pd.Index]:
    """The cut scores, checked, and the names of the levels that they make."""
    bounds = np.atleast_1d(check_finite("cuts", cuts))
    if bounds.ndim != 1 or not bounds.size or (np.diff(bounds) <= 0).any():
        raise InputError(f"cuts is {cuts!r}. Give one or more different cut scores, from low to high.")
    if names is None:
        names = ["fail", "pass"] if len(bounds) == 1 else list(range(1, len(bounds) + 2))
    names = names_of(names, "names of the levels")
    if len(names) != len(bounds) + 1:
        raise InputError(f"The cuts make {len(bounds) + 1} levels but {len(names)} are named. Name each one.")
    return bounds, names


def _cut(scores: pd.Series, bounds: np.ndarray, names: pd.Index) -> pd.Series:
    codes = np.where(scores.isna(), -1, np.searchsorted(bounds, scores + 1e-9, side="right"))
    return pd.Series(pd.Categorical.from_codes(codes, names, ordered=True), scores.index, name="level")
