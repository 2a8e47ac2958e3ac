"""Priors and response probabilities as people type them, checked and turned into arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mdtlab.coding import MAX_CATEGORIES, is_category
from mdtlab.errors import InputError, check_finite, listed

LABELLED = (Mapping, pd.Series, pd.DataFrame)


def names_of(labels: Any, name: str) -> pd.Index:
    """State or item names as an index, each once."""
    if isinstance(labels, str) or not np.iterable(labels):
        raise InputError(f"The {name} are {listed([labels])}. Give a list of names.")
    names = labels if isinstance(labels, pd.Index) else pd.Index(list(labels), tupleize_cols=False)
    if names.empty:
        raise InputError(f"There are no {name}. Give at least one.")
    if names.has_duplicates:
        raise InputError(f"The {name} repeat {listed(names[names.duplicated()])}. Give each its own name.")
    return names


def in_order(values: Any, labels: pd.Index, name: str, kind: str = "state") -> list[Any]:
    """One entry for each label. A dict or Series is matched by label, a list by position."""
    if isinstance(values, LABELLED):
        keys = list(values.keys())
        if len(keys) != len(labels) or set(keys) != set(labels):
            raise InputError(
                f"{name} names {listed(keys) or 'nothing'} but the {kind}s are {listed(labels)}. "
                f"Give one entry for each {kind}, spelled the same way."
            )
        return [values[label] for label in labels]
    if isinstance(values, str) or not np.iterable(values):
        raise InputError(f"{name} is {listed([values])}. Give one entry for each {kind}: {listed(labels)}.")
    entries = list(values)
    if len(entries) != len(labels):
        raise InputError(
            f"{name} has {len(entries)} entries but there are {len(labels)} {kind}s: {listed(labels)}. "
            "Give one for each."
        )
    return entries


def numbers_for(values: Any, labels: pd.Index, name: str, kind: str = "state") -> np.ndarray:
    """One finite number for each label."""
    numbers = check_finite(name, in_order(values, labels, name, kind))
    if numbers.ndim != 1:
        raise InputError(f"{name} holds lists. Give a single number for each {kind}.")
    return numbers


def read_priors(priors: Any, states: pd.Index, name: str = "priors") -> np.ndarray:
    """P(m_k), in the order of `states`."""
    prior = numbers_for(priors, states, name)
    if (prior < 0).any() or abs(prior.sum() - 1) > 1e-6:
        raise InputError(
            f"{name} are {listed(prior)}, which sum to {prior.sum():g}. "
            "Give probabilities from 0 to 1 that sum to 1."
        )
    return prior


def read_states(priors: Any, by_state: Any) -> pd.Index:
    """The states' names from whichever argument has them, or else 0, 1, …"""
    for given in (priors, by_state):
        if isinstance(given, LABELLED):
            return names_of(given.keys(), "states")
    return names_of(range(check_finite("priors", priors).size), "states")


def read_p_right(p_right: Any, states: pd.Index, items: Any) -> tuple[np.ndarray, list[Any], pd.Index]:
    """The table, categories and items of a right/wrong test."""
    if isinstance(p_right, LABELLED) and not any(state in p_right for state in states):
        by_item = {
            item: in_order(row, states, f"p_right of {listed([item])}") for item, row in p_right.items()
        }
        p_right = [{item: row[k] for item, row in by_item.items()} for k in range(len(states))]
    rows: list[Any] = [row if np.iterable(row) else [row] for row in in_order(p_right, states, "p_right")]
    if items is None:
        items = next((row.keys() for row in rows if isinstance(row, LABELLED)), range(len(rows[0])))
    items = names_of(items, "items")
    right = np.transpose(
        [
            numbers_for(row, items, f"p_right of state {listed([state])}", "item")
            for state, row in zip(states, rows, strict=True)
        ]
    )
    outside = (right < 0) | (right > 1)
    if outside.any():
        i, k = np.argwhere(outside)[0]
        raise InputError(
            f"p_right is {right[i, k]:g} for item {listed([items[i]])} in state {listed([states[k]])}. "
            "Give a probability from 0 to 1."
        )
    return np.stack([1 - right, right], axis=1), [[0, 1]] * len(items), items


def by_item(probabilities: Any) -> dict[Any, Any]:
    """The general form as {item: its probabilities by state}."""
    if isinstance(probabilities, pd.DataFrame):
        if probabilities.index.nlevels != 2:
            raise InputError("probabilities needs a row for each (item, score) and a column for each state.")
        return {item: rows.droplevel(0) for item, rows in probabilities.groupby(level=0, sort=False)}
    if isinstance(probabilities, str) or not np.iterable(probabilities):
        raise InputError("probabilities must be given as {item: {state: [P(score 0), P(score 1), …]}}.")
    return dict(probabilities) if isinstance(probabilities, Mapping) else dict(enumerate(probabilities))


def read_probabilities(
    given: dict[Any, Any], states: pd.Index, items: Any
) -> tuple[np.ndarray, list[Any], pd.Index]:
    """The table, categories and items of a test with any number of scores an item."""
    categories, blocks = [], []
    for item, by_state in given.items():
        name = f"probabilities of item {listed([item])}"
        rows = in_order(by_state, states, name)
        labelled = isinstance(rows[0], LABELLED)
        scores = list(rows[0].keys()) if labelled else range(check_finite(name, rows[0]).size)
        categories.append(np.sort(check_finite(f"The scores of item {listed([item])}", scores)))
        blocks.append([numbers_for(row, pd.Index(categories[-1]), name, "score") for row in rows])
    items = names_of(given if items is None else items, "items")
    table = np.zeros((len(blocks), max(map(len, categories), default=0), len(states)))
    for i, block in enumerate(blocks):
        table[i, : len(categories[i])] = np.transpose(block)
    return table, categories, items


def read_categories(categories: Sequence[Any], items: pd.Index) -> tuple[np.ndarray, ...]:
    """Each item's possible scores, which must rise."""
    result = []
    for item, scores in zip(items, in_order(categories, items, "categories", "item"), strict=True):
        name = f"The scores of item {listed([item])}"
        values = check_finite(name, scores).round(6)  # as `encode` rounds responses
        if values.ndim != 1 or not 1 <= len(values) <= MAX_CATEGORIES or (np.diff(values) <= 0).any():
            raise InputError(
                f"{name} are {scores!r}. List up to {MAX_CATEGORIES}, each once, from low to high."
            )
        result.append(values)
    return tuple(result)


def read_table(table: Any, categories: Sequence[np.ndarray], items: pd.Index, states: pd.Index) -> np.ndarray:
    """P(z_i = c | m_k), items × categories × states, with 0 as the padding."""
    used, values = is_category(categories), check_finite("table", table)
    if values.ndim != 3 or values[:, : used.shape[1]].shape != (*used.shape, len(states)):
        raise InputError(
            f"table has shape {values.shape}. Give items × categories × states: {(*used.shape, len(states))}."
        )
    values = values[:, : used.shape[1]] * used[:, :, None]
    wrong = (values < 0).any(axis=1) | (abs(values.sum(axis=1) - 1) > 1e-6)
    if wrong.any():
        i, k = np.argwhere(wrong)[0]
        raise InputError(
            f"Item {listed([items[i]])} in state {listed([states[k]])} has probabilities "
            f"{listed(values[i, used[i], k])}, which sum to {values[i, :, k].sum():g}. "
            "Give probabilities from 0 to 1 that sum to 1."
        )
    return values
