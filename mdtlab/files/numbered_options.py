"""Telling options that are numbered 1, 2, 3, … from points, by weighing the evidence for each reading.

Options: on each item one number, the key, stands out, and the same examinees tend to choose it.
Points: an item's numbers lie round a typical one or at the two ends, and the same examinees get high ones.
"""

import statistics
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import comb, gammaln, ndtri

from mdtlab.errors import InputError
from mdtlab.files.scoring import Scored
from mdtlab.files.sheet import Layout, Sheet
from mdtlab.files.vocabulary import is_open_question

ENOUGH = 200  # examinees
ABILITIES = ndtri(np.arange(0.5, 9) / 9)  # equally likely


def refuse_option_numbers(sheet: Sheet, layout: Layout, scored: Scored) -> None:
    items = _like_options(layout, scored.values)
    if len(items) < max(3, len(scored.values) / 2):
        return
    low, top = min(scored.values[name][0] for name in items), max(scored.values[name][-1] for name in items)
    if top < 3 and not (low == 1 < top and len(sheet) >= 6):  # true and false may be 1 and 2
        return
    log_odds = _log_odds_of_options(
        scored.points.iloc[:: len(sheet) // ENOUGH + 1][items].to_numpy(), int(top)
    )
    # Options mostly start at 1 and points at 0. Whichever is the unusual reading must be shown.
    clearly_points, clearly_options = log_odds < -np.log(20), log_odds > np.log(50)
    if clearly_options or (low == 1 and not clearly_points):
        raise InputError(
            f"From row {sheet.rows[0]}, {layout.points[items[0]]} on, the items hold {low:g} to "
            f"{top:g}. These may be the numbers of chosen options, since they do not clearly rise and fall "
            "together as points do. If they are options, give key=. If they are points, give key=False."
        )
    if low == 1 or not clearly_points:
        sheet.notes.append("The numbers were taken as points. If they stand for chosen options, give key=.")


def _like_options(layout: Layout, values: dict[str, np.ndarray]) -> list[str]:
    """The items that hold single digits, less any that stand out as marked by hand."""
    highest = min(9, statistics.median(given[-1] for given in values.values()) + 2)
    return [
        name
        for name, given in values.items()
        if set(given) <= set(range(int(highest) + 1))
        and not (name in layout.max_points or is_open_question(name))
    ]


def _log_odds_of_options(sample: np.ndarray, top: int) -> float:
    """log P(sample | options) − log P(sample | points), for examinees × items."""
    numbers = np.arange(top + 1)
    chosen = sample[..., None] == numbers  # examinees × items × numbers
    tallies = chosen.sum(axis=0)
    is_commonest = numbers == tallies.argmax(axis=1, keepdims=True)
    as_options = _log_mean([_fit(tallies, 15 * shapes) for shapes in _option_shapes(numbers)])
    as_options += _log_mean([_togetherness(chosen, is_commonest, slope) for slope in (0.2, 0.5)])
    as_points = _log_mean([_fit(tallies, 30 * shapes) for shapes in _point_shapes(numbers)])
    as_points += _log_mean([_togetherness(chosen, numbers, slope) for slope in (0.15, 0.5, 1)])
    return float(as_options - as_points)


def _option_shapes(numbers: np.ndarray) -> Iterator[np.ndarray]:
    """For each way of numbering options, the shares of the numbers that an item might have."""
    for first, unanswered in (1, 0), (1, 0.05), (0, 0):  # a 0 may stand for no answer
        guess = (numbers >= first) / len(numbers[first:])
        yield np.array(
            [
                knows * (numbers == key) + (1 - knows) * guess + unanswered * (numbers == 0)
                for key in numbers[first:]
                for knows in (0.15, 0.4, 0.65, 0.9)
            ]
        )


def _point_shapes(numbers: np.ndarray) -> Iterator[np.ndarray]:
    """The same for each way of marking: from 0 or 1, out of equal or unequal marks, mildly or sharply."""
    easiness = (0.15, 0.3, 0.45, 0.55, 0.65, 0.75, 0.85)
    for low in (0, 1):
        for full_marks in numbers[-1:], numbers[low + 1 :]:
            for sharpness in [0.02], [0.25], [0.55], [0.3, 0.6, 1]:
                full, p, all_or_nothing = np.reshape(np.meshgrid(full_marks, easiness, sharpness), (3, -1, 1))
                binomial = (
                    comb(full - low, numbers - low) * p ** (numbers - low) * (1 - p) ** (full - numbers)
                )
                ends = (1 - p) * (numbers == low) + p * (numbers == full)
                yield (1 - all_or_nothing) * binomial + all_or_nothing * ends


def _fit(tallies: np.ndarray, shapes: np.ndarray) -> float:
    """log P(tallies) if each item is near one of the shapes: Dirichlet-multinomial, with them as weights."""
    weights = shapes + 0.001
    after = tallies[:, None] + weights  # items × shapes × numbers
    return _log_mean(_log_beta(after) - _log_beta(weights)).sum()


def _togetherness(chosen: np.ndarray, worth: np.ndarray, slope: float) -> float:
    """How much likelier the sample is, in logs, if abler examinees choose the numbers of more `worth`."""
    shares = chosen.sum(axis=0) + 0.1
    shares /= shares.sum(axis=1, keepdims=True)
    worth = worth - (shares * worth).sum(axis=1, keepdims=True)
    worth /= np.sqrt((shares * worth**2).sum(axis=1, keepdims=True) + 0.05)
    tilt = slope * ABILITIES[:, None, None] * worth  # abilities × items × numbers
    tilt -= np.log((shares * np.exp(tilt)).sum(axis=2, keepdims=True))
    return _log_mean(np.tensordot(chosen, tilt, axes=([1, 2], [1, 2]))).sum()


def _log_beta(weights: np.ndarray) -> np.ndarray:
    return gammaln(weights).sum(axis=-1) - gammaln(weights.sum(axis=-1))


def _log_mean(logs: ArrayLike) -> np.ndarray:
    return np.logaddexp.reduce(logs, axis=-1) - np.log(np.shape(logs)[-1])
