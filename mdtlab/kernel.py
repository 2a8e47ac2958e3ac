"""The two computations that both methods share: Bayes' rule, and counting.

A *table* is an array items × categories × states of P(response | state), padded where an item has fewer
categories than the widest. Decision theory has a few named states; item curves use a grid of θ values.

Both computations are a matrix product with the 0/1 matrix that says who gave which response.
"""

from collections.abc import Iterator

import numpy as np

from mdtlab.coding import Coded
from mdtlab.indicators import BLOCK_BYTES, Indicators


def log_of(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm, with log 0 = −∞ and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def _log_joint(
    indicators: Indicators, log_table: np.ndarray, log_prior: np.ndarray
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """log P(m_k) + Σ_i log P(z_i | m_k) for each block, states × examinees."""
    # A matrix product would turn 0 × −∞ into NaN, so impossible responses are counted apart.
    vetoes = None
    if log_table.min() + log_prior.min() == -np.inf:
        never, never_state = log_table == -np.inf, log_prior == -np.inf
        vetoes = indicators.from_table(never * 1.0, never_state)
        log_table, log_prior = np.where(never, 0.0, log_table), np.where(never_state, 0.0, log_prior)
    terms = indicators.from_table(log_table, log_prior)
    for rows, block in indicators.blocks(len(log_prior)):
        log_joint = terms @ block
        if vetoes is not None:
            log_joint[vetoes @ block > 0.5] = -np.inf
        yield rows, block, log_joint


def _each_block(
    coded: Coded, log_table: np.ndarray, log_prior: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """`_log_joint` by the quicker way. With fewer states than categories, that is to look each term up."""
    n_items, _, n_states = log_table.shape
    if n_states * n_items >= coded.n_categories.sum():
        yield from ((rows, joint) for rows, _, joint in _log_joint(Indicators(coded), log_table, log_prior))
        return
    padded = np.concatenate([log_table, np.zeros((n_items, 1, n_states))], axis=1)  # MISSING finds the zeros
    step = BLOCK_BYTES // (32 * n_states) + 1
    for start in range(0, len(coded.codes), step):
        given = coded.codes[start : start + step]
        log_joint = np.repeat(log_prior[None], len(given), axis=0)
        for log_p, codes in zip(padded, given.T, strict=True):
            log_joint += log_p.take(codes, axis=0)
        yield slice(start, start + step), log_joint.T.copy()


def _normalise(log_joint: np.ndarray, repeats: np.ndarray | float = 1) -> np.ndarray:
    """Turn log joint probabilities into posteriors times `repeats`, in place, and return log P(z)."""
    peak = log_joint.max(axis=0)
    with np.errstate(invalid="ignore"):
        log_joint -= peak  # so that thousands of items cannot underflow
    if log_joint.dtype == np.float32:
        log_joint.clip(-50, 0, out=log_joint)  # smaller weights count for nothing and are slow
    joint = np.exp(log_joint, out=log_joint)
    total = joint.sum(axis=0)
    joint *= repeats / total
    return np.fmax(peak + np.log(total), peak)  # which is −∞, not NaN, for an impossible pattern


def log_likelihood(coded: Coded, log_table: np.ndarray) -> np.ndarray:
    """log P(z | m_k) = Σ_i log P(z_i | m_k), examinees × states. A missing response adds nothing."""
    result = np.empty((log_table.shape[2], len(coded.codes)))
    for rows, log_joint in _each_block(coded, log_table, np.zeros(len(result))):
        result[:, rows] = log_joint
    return result.T


def posterior(coded: Coded, log_table: np.ndarray, log_prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bayes' rule: P(m_k | z) = P(m_k) Π_i P(z_i | m_k) / P(z).

    Returns the posteriors (examinees × states) and log P(z). A pattern that every state rules out has
    log P(z) = −∞ and a row of NaN, which the caller must report.

    >>> from mdtlab.coding import encode
    >>> table = np.array([[[0.8, 0.4], [0.2, 0.6]]])  # one item: P(wrong | state), P(right | state)
    >>> posterior(encode([[1]]), np.log(table), np.log([0.5, 0.5]))[0].round(2)
    array([[0.25, 0.75]])
    """
    result, log_marginal = np.empty((len(log_prior), len(coded.codes))), np.empty(len(coded.codes))
    for rows, joint in _each_block(coded, log_table, log_prior):
        log_marginal[rows] = _normalise(joint)
        result[:, rows] = joint
    return result.T, log_marginal


def posterior_blocks(coded: Coded, log_table: np.ndarray, log_prior: np.ndarray) -> Iterator[np.ndarray]:
    """`posterior` a block of examinees at a time, states × examinees, to save memory."""
    for _, joint in _each_block(coded, log_table, log_prior):
        _normalise(joint)
        yield joint


def count(coded: Coded, weights: np.ndarray) -> np.ndarray:
    """counts[i, c, k] = Σ_a weights[a, k] over the examinees a who gave response c to item i.

    Weights of 0 and 1 (or False and True) count examinees of known state; posteriors give expected counts.
    """
    indicators = Indicators(coded)
    sums = np.zeros((len(indicators.item) + 1, weights.shape[1]))
    for rows, block in indicators.blocks(weights.shape[1]):
        sums += block @ weights[rows].astype(float, copy=False)
    return np.maximum(indicators.to_table(sums), 0)  # rounding may leave −1e-16


def tally(codes: np.ndarray, level: np.ndarray, n_categories: int, n_states: int) -> np.ndarray:
    """`count` for examinees who are each wholly in one state, with `codes` items × examinees.

    All their other weights are 0, and skipping those is several times quicker.
    """
    shape = (n_states + 1, n_categories + 1)  # a first row and column collect the blanks, which are −1
    cell = ((level + 1) * shape[1] + 1).astype(np.min_scalar_type(-shape[0] * shape[1]))
    cells = np.array([np.bincount(cell + item, minlength=shape[0] * shape[1]) for item in codes])
    return cells.reshape(-1, *shape)[:, 1:, 1:].swapaxes(1, 2)


def expected_counts(
    indicators: Indicators, log_table: np.ndarray, log_prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The E-step: `count` weighted by `posterior`, without ever holding all the posteriors.

    Returns the expected counts, the expected number of examinees in each state, and Σ_a log P(z_a).
    """
    sums, log_marginal = np.zeros((len(indicators.item) + 1, len(log_prior))), 0.0
    for rows, block, joint in _log_joint(indicators, log_table, log_prior):
        log_marginal += _weigh(indicators, rows, joint)
        sums += block @ joint.T
    return np.maximum(indicators.to_table(sums), 0), sums[-1], log_marginal


def expected_sums(
    indicators: Indicators,
    coefficients: np.ndarray,
    shapes: np.ndarray,
    log_totals: np.ndarray,
    log_prior: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """`expected_counts` for a smooth table: log_table[i] = coefficients[i] @ shapes.T − log_totals[i].

    The products then run over a few shapes in place of many states. Returns counts @ shapes, the expected
    number in each state who answered each item, the same for all examinees, and Σ_a log P(z_a).
    """
    n_given, n_shapes = indicators.n_given, shapes.shape[1]
    with_gaps = indicators.item[n_given:]
    # An examinee is charged every item's total, and gets back those of the items left blank.
    parts = [shapes.T, log_totals[with_gaps], log_prior - log_totals.sum(axis=0, keepdims=True)]
    by_state: np.ndarray = np.concatenate(parts, dtype=indicators.dtype)
    terms = indicators.from_table(coefficients)
    sums, log_marginal = np.zeros((len(indicators.item) + 1, n_shapes)), 0.0
    blank = np.zeros((len(with_gaps) + 1, len(log_prior)))
    for rows, block in indicators.blocks(len(log_prior)):
        joint = by_state.T @ np.concatenate([terms @ block, block[n_given:]])
        log_marginal += _weigh(indicators, rows, joint)
        sums += block @ (by_state[:n_shapes] @ joint).T
        blank += block[n_given:] @ joint.T
    answered = np.repeat(blank[-1:], len(log_totals), axis=0)  # the last row counts everyone
    answered[with_gaps] = np.maximum(blank[-1] - blank[:-1], 0)
    return indicators.to_table(sums), answered, blank[-1], log_marginal


def _weigh(indicators: Indicators, rows: slice, log_joint: np.ndarray) -> float:
    """Turn log joint probabilities into expected examinees, in place, and return Σ_a log P(z_a)."""
    if indicators.repeats is None:
        return float(_normalise(log_joint).sum(dtype=float))
    return float(_normalise(log_joint, indicators.repeats[rows]).astype(float) @ indicators.repeats[rows])
