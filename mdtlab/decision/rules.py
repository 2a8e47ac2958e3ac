"""From posteriors to decisions: the likeliest state, or the least expected cost."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mdtlab.decision.by_hand import in_order, names_of, numbers_for
from mdtlab.errors import InputError, check_choice, listed

TIE = 1e-9  # values this close differ only by rounding, which must not decide anything


def first_best(values: np.ndarray) -> np.ndarray:
    """Where the greatest value stands along the last axis. A tie goes to the first."""
    worse = values < values.max(axis=-1, keepdims=True) - TIE
    if values.shape[-1] > 12:
        return worse.argmin(axis=-1)
    # With few states, counting the leading worse values is several times quicker than argmin.
    leading = worse[..., 0].copy()
    position = leading.astype(np.int8)
    for k in range(1, values.shape[-1] - 1):
        leading &= worse[..., k]
        position += leading
    return position.astype(np.intp)


def cost_matrix(costs: Any, states: pd.Index) -> np.ndarray:
    """costs[true][decided] as an array in the order of `states`. None makes every mistake cost 1.

    Labelled costs are matched by label, and a dict may leave out the right decisions, which then cost 0.

    >>> cost_matrix({"pass": {"fail": 1}, "fail": {"pass": 3}}, pd.Index(["fail", "pass"])).tolist()
    [[0.0, 3.0], [1.0, 0.0]]
    """
    if costs is None:
        return 1 - np.eye(len(states))
    if isinstance(costs, pd.DataFrame):
        numbered = isinstance(costs.index, pd.RangeIndex) and set(costs.index) != set(states)
        if numbered and not isinstance(costs.columns, pd.RangeIndex):
            raise InputError(f"The rows of costs have no names. Index them by true state: {listed(states)}.")
        costs = costs.to_numpy() if numbered and costs.index.equals(costs.columns) else costs.T
    rows = []
    for true, row in zip(states, in_order(costs, states, "costs"), strict=True):
        filled = {true: 0, **row} if isinstance(row, Mapping) else row
        rows.append(numbers_for(filled, states, f"costs[{listed([true])}]"))
    return np.array(rows)


def decide(posterior: np.ndarray, costs: np.ndarray | None = None) -> np.ndarray:
    """argmin_d Σ_k costs[k, d] P(m_k | z) for each row, which without costs is argmax_k P(m_k | z)."""
    if costs is None:
        return first_best(posterior)
    return first_best(-posterior @ rescaled(costs))


def rescaled(costs: np.ndarray) -> np.ndarray:
    """Costs that lead to the same decisions, on a scale where TIE is small whatever their unit and spread."""
    regret = costs - costs.min(axis=1, keepdims=True)
    return regret / regret[regret > 0].min() if regret.any() else regret


def decisions(posterior: pd.DataFrame, costs: Any = None) -> pd.Series:
    """`decide`, for labelled posteriors and costs[true][decided] as people type them."""
    states = posterior.columns
    matrix = None if costs is None else cost_matrix(costs, states)
    return as_decisions(decide(posterior.to_numpy(), matrix), states, posterior.index)


def as_decisions(codes: np.ndarray, states: pd.Index, examinees: pd.Index) -> pd.Series:
    """State numbers as the states' names, by examinee."""
    return pd.Series(states.take(codes), examinees, name="decision")


def decision_regions(states: Any, costs: Any = None, among: Any = None) -> dict[Any, pd.DataFrame]:
    """The posteriors for which each decision is cheapest, as {decision: its corners × `among`}.

    `among` names the two or three states that share the probability; by default, all. With two, a region
    is the stretch between two corners. With three it is a polygon. A decision that never wins is left out.

    >>> decision_regions(["fail", "pass"], [[0, 3], [1, 0]])["pass"]["pass"].tolist()
    [0.75, 1.0]
    """
    states = names_of(states, "states")
    among = states if among is None else names_of(among, "states in among")
    if len(among) not in (2, 3):
        raise InputError(f"Regions cannot be drawn for {len(among)} states. Name two or three in among.")
    for state in among:
        check_choice("A state in among", state, states)
    matrix, regions = rescaled(cost_matrix(costs, states))[states.get_indexer(among)], {}
    for d, decision in enumerate(states):
        corners = np.eye(len(among))
        for other in range(len(states)):
            corners = _clip(corners, matrix[:, d] - matrix[:, other])
        # Without this, a decision that only ever ties would get a region.
        if len(corners) >= len(among) and decide(corners.mean(axis=0, keepdims=True), matrix)[0] == d:
            regions[decision] = pd.DataFrame(corners, columns=among)
    return regions


def _clip(corners: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """The part of a convex shape where posterior · excess ≤ 0."""
    values, kept = corners @ excess, []
    values[abs(values) < TIE] = 0
    for a, corner in enumerate(corners):
        b = (a + 1) % len(corners)
        if values[a] <= 0:
            kept.append(corner)
        if values[a] * values[b] < 0 and (b > 0 or len(corners) > 2):
            kept.append(corner + (corners[b] - corner) * values[a] / (values[a] - values[b]))
    return np.reshape(kept, (-1, len(excess)))
