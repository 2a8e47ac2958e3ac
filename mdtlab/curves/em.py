"""Marginal maximum likelihood by EM: maximise log ML − λ Σ_i ∫ (L W_i)² dθ.

The E-step spreads each examinee over a grid of θ values by Bayes' rule. The M-step treats the expected
counts as data, which leaves one small penalised logistic regression for each item.

`weights` has a row for each log-odds function and a column for each of the penalty's ranked shapes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mdtlab import kernel
from mdtlab.curves.items import ItemBatch

# Where everyone in some range of θ answers alike, the likelihood may have no maximum. Log-odds past this
# bound (probabilities within 10⁻¹³ of 0 or 1) then pay a quadratic cost; within it nothing is added.
LOG_ODDS_BOUND = 30.0
BOUND_COST = 0.01
HUGE_SMOOTHING = 1e15  # the fit is the prototype long before this, and far beyond it floats overflow
NO_SUCH_CATEGORY = -100.0  # the log-odds that pad an item with fewer categories than the widest
DAMPING = 1e-3  # keeps Newton's steps short where nobody answered; it does not move the maximum


class Shrinkage(NamedTuple):
    """The cost ½ Σ (w − mean)ᵀ precision (w − mean). The slides' has mean 0 and precision 2λ · roughness."""

    precision: np.ndarray  # functions × shapes × shapes
    mean: np.ndarray  # functions × shapes
    push: np.ndarray | float = 0.0  # a constant force on the weights, which only pooling.py uses

    def times(self, change: np.ndarray) -> np.ndarray:
        return (self.precision @ change[:, :, None])[:, :, 0]

    def cost(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cost of each function, and its gradient."""
        apart = weights - self.mean
        gradient = self.times(apart) - self.push
        return np.einsum("fk,fk->f", apart, gradient - self.push) / 2, gradient


class Expectation(NamedTuple):
    """What an E-step learns about one set of curves."""

    weights: np.ndarray
    table: np.ndarray  # P(response | θ), items × categories × nodes
    log_table: np.ndarray
    counts: np.ndarray  # expected responses, in the same shape
    examinees: np.ndarray  # expected examinees at each node
    log_likelihood: float  # log ML
    excess: np.ndarray  # how far each centred log-odds is past the bound; one 0 for each item if none is
    gradient: np.ndarray  # of log ML less the bound's cost, shaped like `weights`

    def penalised(self, shrinkage: Shrinkage) -> tuple[float, np.ndarray]:
        """The penalised log marginal likelihood, and its gradient."""
        cost, pull = shrinkage.cost(self.weights)
        past_bound = BOUND_COST * np.square(self.excess).sum() / 2
        return float(self.log_likelihood - cost.sum() - past_bound), self.gradient - pull


@dataclass(frozen=True, eq=False)
class Problem:
    """One exam, and all else that stays the same from step to step."""

    indicators: kernel.Indicators
    batches: list[ItemBatch]
    points: np.ndarray  # what each response is worth, items × categories
    nodes: np.ndarray
    log_prior: np.ndarray  # at the nodes
    shapes: np.ndarray  # nodes × shapes
    slopes: np.ndarray  # the shapes' derivatives
    roughness: np.ndarray  # by shape

    @cached_property
    def shape_products(self) -> np.ndarray:
        return (self.shapes[:, :, None] * self.shapes[:, None, :]).reshape(len(self.nodes), -1)

    @cached_property
    def owner(self) -> np.ndarray:
        """The item that each row of the weights belongs to."""
        return np.concatenate([np.repeat(batch.items, batch.n_categories - 1) for batch in self.batches])

    @cached_property
    def straight(self) -> np.ndarray:
        """The weights of the functions 1 and θ, 2 × shapes."""
        return np.linalg.lstsq(self.shapes, np.vander(self.nodes, 2, increasing=True), rcond=None)[0].T

    def roughness_penalty(self, smoothing: float) -> Shrinkage:
        size = (self.batches[-1].rows.stop, len(self.roughness))
        precision = np.diag(2 * min(smoothing, HUGE_SMOOTHING) * self.roughness)
        return Shrinkage(np.tile(precision, (size[0], 1, 1)), np.zeros(size))

    def log_odds(self, weights: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        """The centred log-odds Σ_k weight_k · shape_k, items × categories × len(shapes)."""
        by_category = kernel.zero_table(*self.points.shape, weights.shape[1])
        for batch in self.batches:
            by_category[batch.items, : batch.n_categories] = batch.contrasts @ batch.part(weights)
        return (by_category.swapaxes(0, 1) @ shapes.T).swapaxes(0, 1)

    def curves(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """P(response | θ) at the nodes, its logarithm, and the log-odds' excess over the bound."""
        log_odds, excess = self.log_odds(weights, self.shapes), np.zeros((len(self.points), 1, 1))
        if max(log_odds.max(), -log_odds.min()) > LOG_ODDS_BOUND / 2:
            excess = np.zeros_like(log_odds)
            for batch in self.batches:
                bound, own = LOG_ODDS_BOUND / 2 * batch.steepness[:, None, None], batch.counts(log_odds)
                excess[batch.items, : batch.n_categories] = own - own.clip(-bound, bound)
            log_odds -= log_odds.max(axis=1, keepdims=True)  # or e^V might overflow
        for batch in self.batches[:-1]:
            log_odds[batch.items, batch.n_categories :] = NO_SUCH_CATEGORY
        odds = np.exp(log_odds)
        total = odds.sum(axis=1, keepdims=True)
        odds *= 1 / total
        log_odds -= np.log(total)
        return odds, log_odds, excess

    def e_step(self, weights: np.ndarray, held: Expectation | None = None) -> Expectation:
        """Expected counts under the curves with these weights. Given `held`, its counts are kept."""
        table, log_table, excess = self.curves(weights)
        if held is None:
            counts, examinees, log_ml = kernel.expected_counts(self.indicators, log_table, self.log_prior)
        else:
            counts, examinees, log_ml = held.counts, held.examinees, held.log_likelihood
        # As in any logistic regression, the gradient sums observed minus expected responses.
        residuals = counts - counts.sum(axis=1, keepdims=True) * table
        if excess.any():
            residuals -= BOUND_COST * excess
        by_category = (residuals.swapaxes(0, 1) @ self.shapes).swapaxes(0, 1)
        gradient = np.empty_like(weights)
        for batch in self.batches:
            np.einsum("icj,ick->ijk", batch.contrasts, batch.counts(by_category), out=batch.part(gradient))
        return Expectation(weights, table, log_table, counts, examinees, log_ml, excess, gradient)

    def expected_score(self, state: Expectation) -> np.ndarray:
        """At the nodes."""
        return np.einsum("ic,icq->q", self.points, state.table)

    def variances(self, batch: ItemBatch, state: Expectation) -> np.ndarray:
        """n P Q at each node or, with more categories, its matrix: items × (C − 1) × (C − 1) × nodes."""
        table, answered = batch.counts(state.table), batch.counts(state.counts).sum(axis=1, keepdims=True)
        mean = batch.contrasts.transpose(0, 2, 1) @ table
        square = batch.contrast_products @ (
            answered * table + BOUND_COST * (batch.counts(state.excess) != 0) + DAMPING
        )
        outer = mean[:, :, None] * (answered * mean)[:, None]
        return square.reshape(outer.shape) - outer

    def information(self, variances: np.ndarray) -> np.ndarray:
        """Σ_nodes n P Q · shape_k shape_l: what the counts say about each item's weights."""
        n_items, n_functions, n_shapes = len(variances), variances.shape[1], len(self.roughness)
        sums = variances.reshape(-1, len(self.nodes)) @ self.shape_products
        blocks = sums.reshape(n_items, n_functions, n_functions, n_shapes, n_shapes)
        return blocks.transpose(0, 1, 3, 2, 4).reshape(n_items, n_functions * n_shapes, -1)


def curvature(batch: ItemBatch, information: np.ndarray, shrinkage: Shrinkage) -> np.ndarray:
    """Information plus penalty: minus the second derivative of each item's M-step objective."""
    total, n_shapes = information.copy(), shrinkage.mean.shape[1]
    for j in range(batch.n_categories - 1):
        own = slice(j * n_shapes, (j + 1) * n_shapes)
        total[:, own, own] += batch.part(shrinkage.precision)[:, j]
    return total


def m_step(problem: Problem, state: Expectation, shrinkage: Shrinkage) -> np.ndarray:
    """One Newton step for every item, halved until that item's penalised fit to the counts is no worse."""
    _, gradient = state.penalised(shrinkage)
    step, owner = np.empty_like(gradient), problem.owner
    for batch in problem.batches:
        matrix = curvature(batch, problem.information(problem.variances(batch, state)), shrinkage)
        solved = np.linalg.solve(matrix, gradient[batch.rows].reshape(len(matrix), -1, 1))
        step[batch.rows] = solved.reshape(-1, step.shape[1])

    def fit_by_item(weights: np.ndarray) -> np.ndarray:
        _, log_table, excess = problem.curves(weights)
        fit = (state.counts * log_table - BOUND_COST * excess**2 / 2).sum(axis=(1, 2))
        return fit - np.bincount(owner, shrinkage.cost(weights)[0])

    before = fit_by_item(state.weights)
    for _ in range(30):
        worse = (fit_by_item(state.weights + step) < before - 1e-12 * np.abs(before))[owner]
        if not worse.any():
            break
        step[worse] /= 2
    return state.weights + step * ~worse[:, None]
