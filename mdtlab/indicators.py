"""Who gave which response, as the 0/1 matrix that turns the kernel's sums into matrix products."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mdtlab.coding import MISSING, Coded

BLOCK_BYTES = 600_000  # examinees are taken in blocks that fit the processor's cache


def zero_table(n_items: int, n_categories: int, n_states: int) -> np.ndarray:
    """Stored category by category, which makes sums over an item's categories several times quicker."""
    return np.zeros((n_categories, n_items, n_states)).swapaxes(0, 1)


class Indicators:
    """The 0/1 matrix of who gave which response, made a block of examinees at a time.

    Category 0 gets no row, since it is what remains when the others are known. That halves the work for
    right/wrong items. A last row of ones carries whatever is the same for everyone.

    With `merge`, examinees who answered alike may share a column, and `repeats` says how many do.
    """

    def __init__(self, coded: Coded, dtype: type = np.float64, merge: bool = False) -> None:
        self.codes, self.dtype = coded.codes.T, dtype
        sizes = coded.n_categories
        self.n_examinees, self.shape = len(coded.codes), (len(sizes), int(sizes.max()))
        # One slot past the categories stands for "no response", where index MISSING = −1 finds it.
        used = np.arange(self.shape[1] + 1) < sizes[:, None]
        used[:, 0], used[:, MISSING] = False, self.codes.min(axis=1, initial=0) == MISSING
        slot, self.item = np.nonzero(used.T)
        self.category = np.where(slot == self.shape[1], MISSING, slot).astype(np.int8)
        self.n_given = np.count_nonzero(used[:, :MISSING])  # the rows for "no response" follow these
        self.repeats: np.ndarray | None = None
        # In a longer test few examinees answer alike.
        if merge and math.prod(choices := (used.sum(axis=1) + 1).tolist()) <= 100 * self.n_examinees:
            self.codes, repeats = _patterns(self.codes, choices)
            self.repeats = repeats.astype(dtype)

    def blocks(self, n_states: int) -> Iterator[tuple[slice, np.ndarray]]:
        """Pairs (examinees, their 0/1 matrix with one column for each)."""
        height = len(self.item) + 1
        step = max(256, BLOCK_BYTES // ((height + n_states) * np.dtype(self.dtype).itemsize))
        for start in range(0, self.codes.shape[1], step):
            rows = slice(start, start + step)
            gave = self.codes[self.item, rows] == self.category[:, None]
            block: np.ndarray = np.empty((height, gave.shape[1]), self.dtype)
            block[:-1], block[-1] = gave, 1
            yield rows, block

    def from_table(self, table: np.ndarray, constant: np.ndarray | float = 0.0) -> np.ndarray:
        """The matrix A for which A @ block is constant + Σ_i table[i, z_i], states × examinees."""
        chosen = table[self.item, self.category]
        chosen[self.n_given :] = 0
        chosen -= table[:, 0].take(self.item, axis=0)
        rows: np.ndarray = np.empty((len(chosen) + 1, table.shape[2]), self.dtype)
        rows[:-1], rows[-1] = chosen, table[:, 0].sum(axis=0) + constant
        return rows.T

    def to_table(self, sums: np.ndarray) -> np.ndarray:
        """Counts, items × categories × states, from the sum of block @ weights."""
        counts = zero_table(self.shape[0], self.shape[1] + 1, sums.shape[1])
        counts[self.item, self.category] = sums[:-1]
        counts[:, 0] = sums[-1] - counts[:, 1:].sum(axis=1)
        return counts[:, :-1]


def _patterns(codes: np.ndarray, choices: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The different columns of `codes`, and how often each occurs. Item i has `choices[i]` codes."""
    number = np.zeros(codes.shape[1], dtype=np.int64)
    for digit, base in zip(codes, choices, strict=True):
        number *= base
        number += digit
    pattern, different = pd.factorize(number)
    example = np.empty(len(different), dtype=np.intp)
    example[pattern] = np.arange(len(pattern))
    return codes.take(example, axis=1), np.bincount(pattern)
