"""Telling options that are numbered 1, 2, 3, … from points."""

import numpy as np

from mdtlab.errors import InputError
from mdtlab.files.sheet import Layout, Sheet
from mdtlab.screening import reliability


def refuse_option_numbers(
    sheet: Sheet, layout: Layout, values: dict[str, np.ndarray], scores: np.ndarray
) -> None:
    """Options numbered 1, 2, 3, … look like points, but do not rise and fall together as points do.

    What goes together instead is choosing each item's commonest option, which is usually the key.
    """
    everything = np.unique(np.concatenate([[], *values.values()]))
    top = everything[-1]
    if (
        len(values) < 3
        or (everything % 1).any()
        or not 2 <= top <= 9
        or everything[0] < 0
        or layout.max_points
    ):
        return
    sample = scores[:, :: len(sheet) // 2000 + 1].T
    if (sample == 1).mean() < 0.05:
        return
    if (sample == 0).mean() < 0.15:  # so few 0s may stand for no answer
        sample = np.where(sample == 0, np.nan, sample)
    tallies = np.array([(sample == n).sum(axis=0) for n in range(int(top) + 1)])
    commonest = tallies.argmax(axis=0)
    as_points = np.nan_to_num(reliability(sample), nan=1)
    as_options = reliability(np.where(np.isnan(sample), np.nan, sample == commonest))
    # Options are the same few on most items, and any of them may be the key.
    like_options = np.median((tallies > 0).sum(axis=0)) >= 3 and np.ptp(commonest) >= 2
    like_options &= np.mean((commonest > 0) & (commonest < top)) >= 0.2
    if len(sheet) >= 6 and (
        (everything[0] == 1 and as_points < 0.5) or (like_options and as_points < np.fmax(as_options, 0.15))
    ):
        raise InputError(
            f"From row {sheet.rows[0]}, {next(iter(layout.points.values()))} on, the items hold "
            f"{everything[0]:g} to {top:g}, and high numbers do not go together as points would. "
            "If they are options, give key=. If they are points, give key=False."
        )
    if like_options or everything[0] == 1:
        sheet.notes.append("The numbers were taken as points. If they stand for chosen options, give key=.")
