"""Calibration with no levels at all: latent classes, fitted by EM."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mdtlab import kernel
from mdtlab.coding import Coded, is_category
from mdtlab.decision.by_hand import names_of
from mdtlab.decision.calibration import MAX_STATES, check_pseudocount, encode_declared, smooth
from mdtlab.decision.model import DecisionModel, floored_log
from mdtlab.errors import InputError, check_whole
from mdtlab.exam import Responses
from mdtlab.indicators import Indicators
from mdtlab.summary import Summarised

SEARCH_SIZE = 3000  # the starts are compared on at most this many examinees
MAX_CYCLES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class LatentClasses(Summarised):
    """The best of several EM runs. The states of `model` go from the lowest expected score to the highest."""

    model: DecisionModel
    log_likelihood: float
    bic: float  # −2 log-likelihood + parameters × log examinees; the lower, the better the number of states
    converged: bool

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        text = f"Latent classes: log-likelihood {self.log_likelihood:,.1f}, BIC {self.bic:,.1f}."
        table = pd.DataFrame({"share": self.model.priors, "expected_score": self.model.expected_scores.sum()})
        return text + ("" if self.converged else " EM had not converged: try fewer states."), table


class _Fit(NamedTuple):
    table: np.ndarray
    prior: np.ndarray
    objective: float = -np.inf  # what EM raises: the log-likelihood, plus the pseudocounts' share of it
    converged: bool = False


def latent_classes(
    responses: Responses,
    states: Any = 2,
    pseudocount: float = 0.5,
    starts: int = 10,
    seed: int = 0,
    categories: Any = None,
) -> LatentClasses:
    """Maximise Σ_a log Σ_k P(m_k) Π_i P(z_ai | m_k): calibrate on the posteriors, recompute them, repeat.

    `states` is a number, or names from low to high. The first start splits the examinees by score and the
    others are random. The classes are whatever best explains the responses, which need not be mastery.

    >>> from mdtlab.simulate import mastery_exam
    >>> exam = mastery_exam(2000, shares=[0.3, 0.7]).exam
    >>> latent_classes(exam, ["low", "high"]).model.priors.round(1).tolist()
    [0.3, 0.7]
    """
    if not np.iterable(states):
        states = list(range(1, check_whole("states", states, 2, MAX_STATES) + 1))
    states, pseudocount = names_of(states, "states"), check_pseudocount(pseudocount)
    n_states = check_whole("The number of states", len(states), 2, MAX_STATES)
    coded = encode_declared(responses, categories)
    coded = coded.take(coded.n_scored > 0)
    n_examinees, n_parameters = len(coded.codes), n_states * (coded.n_categories - 1).sum() + n_states - 1
    if n_examinees < n_states:
        raise InputError(
            f"Only {n_examinees} examinees have a score, for {n_states} states. Give more examinees."
        )

    rng = np.random.default_rng(check_whole("seed", seed))
    search = coded.take(rng.permutation(n_examinees)[:SEARCH_SIZE]) if n_examinees > SEARCH_SIZE else coded
    runs = [
        _em(search, _start(search, n_states, rng if start else None), pseudocount, 1e-5)
        for start in range(check_whole("starts", starts, 1, 1000))
    ]
    best = _em(coded, max(runs, key=lambda run: run.objective), pseudocount, 1e-10)

    model = DecisionModel.unchecked(best.table, best.prior, coded.categories, coded.items, states)
    order = np.argsort(model.expected_scores.sum().to_numpy(), kind="stable")
    ordered = DecisionModel.unchecked(
        best.table[:, :, order], best.prior[order], coded.categories, coded.items, states
    )
    _, log_marginal = kernel.posterior(coded, floored_log(best.table), kernel.log_of(best.prior))
    log_likelihood = float(log_marginal.sum())
    bic = float(-2 * log_likelihood + n_parameters * np.log(n_examinees))
    return LatentClasses(ordered, log_likelihood, bic, best.converged)


def _start(coded: Coded, n_states: int, rng: np.random.Generator | None) -> _Fit:
    """Equal groups by mean response or, given a generator, states like a few random examinees each."""
    if rng is None:
        rank = (np.maximum(coded.codes, 0).sum(axis=1) / coded.n_scored).argsort(kind="stable").argsort()
        weights = np.eye(n_states)[rank * n_states // len(rank)]
    else:
        weights = 1.0 * (rng.random((len(coded.codes), n_states)).argsort(axis=0) < 3)
    return _Fit(smooth(kernel.count(coded, weights), coded, 1), np.full(n_states, 1 / n_states))


def _em(coded: Coded, start: _Fit, pseudocount: float, tolerance: float) -> _Fit:
    """EM until the objective gains less than `tolerance` an examinee, sped up by squared extrapolation."""
    indicators, used = Indicators(coded, merge=True), is_category(coded.categories)

    def step(now: np.ndarray) -> tuple[np.ndarray, float]:
        """One E-step and M-step. The prior travels as the last row, under the table's used rows."""
        log_table = np.zeros(start.table.shape)
        log_table[used] = log_p = floored_log(now[:-1])
        counts, sizes, log_likelihood = kernel.expected_counts(indicators, log_table, kernel.log_of(now[-1]))
        new = np.vstack([smooth(counts, coded, pseudocount)[used], sizes / sizes.sum()])
        return new, log_likelihood + pseudocount * log_p.sum()

    now, last, converged = np.vstack([start.table[used], start.prior]), -np.inf, False
    for _ in range(MAX_CYCLES):
        once, _ = step(now)
        twice, objective = step(once)
        converged = objective - last < tolerance * len(coded.codes)
        before, now, last = now, twice, objective
        if converged:
            break
        # Leap along the parabola through the three points, less far if a probability would go below 0.
        change, bend = once - before, twice - 2 * once + before
        stride = np.clip(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-300), 1, 100)
        for length in (stride, (1 + stride) / 2, (3 + stride) / 4):
            leap = before + 2 * length * change + length**2 * bend
            if leap.min() >= 0:
                settled, reached = step(leap)
                now = settled if reached >= objective else twice
                break
    table = np.zeros(start.table.shape)
    table[used] = now[:-1]
    return _Fit(table, now[-1], last, converged)
