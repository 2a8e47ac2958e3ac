"""Plain EM, one step at a time, for watching it work."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mdtlab import kernel
from mdtlab.curves.em import m_step
from mdtlab.curves.estimate import Estimate, set_up, starting_weights
from mdtlab.curves.fit import check_settings
from mdtlab.curves.fitted import Curves
from mdtlab.curves.penalty import AnyPenalty
from mdtlab.curves.prior import Prior
from mdtlab.curves.responses import check_size, code_for_fit
from mdtlab.errors import check_choice, check_number, check_whole
from mdtlab.exam import Responses, positions_of
from mdtlab.summary import Summarised


@dataclass(frozen=True, eq=False, repr=False)
class EMStep(Summarised):
    """Some curves, and the E-step under them. `next()` takes the M-step, and the E-step after it."""

    estimate: Estimate

    @cached_property
    def curves(self) -> Curves:
        return Curves.from_estimate(self.estimate)

    @property
    def history(self) -> pd.Series:
        """The penalised log marginal likelihood at the start and after each M-step."""
        return self.curves.history

    def posterior(self, row: int) -> pd.Series:
        """The posterior over the nodes of the examinee at position `row`."""
        fit = self.estimate
        row = check_whole("row", row, -len(fit.coded.codes), len(fit.coded.codes) - 1)
        weights, _ = kernel.posterior(fit.coded.take([row]), fit.log_table, fit.problem.log_prior)
        return pd.Series(weights[0], pd.Index(fit.problem.nodes, name="theta"), name=fit.coded.examinees[row])

    def counts(self, item: Hashable) -> pd.DataFrame:
        """At each node, how many are expected to have `answered` and to be `right`, and the `proportion`."""
        (i,), counts = positions_of([item], self.curves.items), self.estimate.counts
        answered, right = counts[i].sum(axis=0), self.curves.credit[i] @ counts[i]
        columns = {"answered": answered, "right": right, "proportion": right / np.maximum(answered, 1e-300)}
        return pd.DataFrame(columns, pd.Index(self.estimate.problem.nodes, name="theta"))

    def next(self) -> "EMStep":
        fit = self.estimate
        state = fit.problem.e_step(m_step(fit.problem, fit.state, fit.shrinkage))
        converged = bool(np.abs(state.table - fit.state.table).max() < 1e-4)
        history = (*fit.history, state.penalised(fit.shrinkage)[0])
        return EMStep(replace(fit, state=state, history=history, converged=converged))

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        history = self.estimate.history
        return f"EM after {len(history) - 1} steps: the penalised log-likelihood is {history[-1]:,.2f}.", None


def start_em(
    responses: Responses,
    smoothing: float = 50,
    start: str = "total_score",
    *,
    n_basis: int = 13,
    penalty: AnyPenalty = "prototype",
    prior: Prior = "normal",
) -> EMStep:
    """EM before its first step. `start` is "total_score", as in `fit_curves`, or "alike": one gentle curve
    for all items. The other choices are as in `fit_curves`.

    >>> from mdtlab.datasets import lsat7
    >>> start_em(lsat7()).next().next().history.is_monotonic_increasing
    True
    """
    check_choice("start", start, ["total_score", "alike"])
    smoothing = check_number("smoothing (λ)", smoothing, 0)
    settings = check_settings(smoothing, n_basis, penalty, prior=prior, tolerance=1e-5)
    coded, points = code_for_fit(responses, options=False)
    check_size(coded)
    problem = set_up(coded, points, settings)
    weights, shrinkage = starting_weights(problem), problem.roughness_penalty(smoothing)
    if start == "alike":
        weights[:] = 0
        for batch in problem.batches:
            batch.part(weights)[:, 0] = 0.3 * problem.straight[1]
    state = problem.e_step(weights)
    return EMStep(
        Estimate(
            coded, settings, problem, state, shrinkage, smoothing, (state.penalised(shrinkage)[0],), False
        )
    )
