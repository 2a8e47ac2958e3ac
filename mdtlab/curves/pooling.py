"""smoothing="auto": let the exam itself say how smooth, and how alike, its items are.

The roughness penalty is a normal prior on the rough shapes' weights. It leaves the prototype's weights
free, and in a small class those overfit. So they get a normal prior too, shared among the items. Its mean,
its covariance and λ are all set to raise the marginal likelihood (Laplace's approximation to it).
"""

from typing import NamedTuple

import numpy as np

from mdtlab.curves.ascent import Ascent
from mdtlab.curves.em import Expectation, Problem, Shrinkage
from mdtlab.curves.folding import is_folded
from mdtlab.curves.newton import Newton

# What is assumed before the exam is seen, in log-odds, and how many items' worth of evidence it counts as.
LEVEL_SD, SLOPE_SD, BEND_SD, PRIOR_ITEMS = 1.0, 0.3, 0.1, 3.0
FIRST_SMOOTHING, MOST_SMOOTHING = 3.0, 100.0  # the latter leaves wiggles of about 0.01 in log-odds
MAX_ROUNDS = 40


class Pool(NamedTuple):
    """λ and the shared prior. An item's first function runs with its points; any others set apart
    categories in no particular order, so they have mean 0 and a covariance of their own."""

    smoothing: float
    mean: np.ndarray
    covariances: np.ndarray  # of first functions and of the others, 2 × m × m

    def is_near(self, other: "Pool") -> bool:
        """Whether the two are too alike for the difference to show in the curves."""
        variances = np.einsum("gkk->gk", self.covariances) / np.einsum("gkk->gk", other.covariances)
        return bool(
            abs(self.smoothing - other.smoothing) <= 0.1 * other.smoothing
            and np.abs(variances - 1).max() < 0.05
            and np.abs(self.mean - other.mean).max() < 0.02
        )


class Pooling:
    """The arithmetic of the pool, for one exam. m is the number of prototype functions."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.m = problem, int(np.count_nonzero(problem.roughness == 0))
        self.scale = np.ones(problem.batches[-1].rows.stop)
        self.is_first = np.zeros(len(self.scale), dtype=bool)
        for batch in problem.batches:
            batch.part(self.scale)[:, 0], batch.part(self.is_first)[:, 0] = batch.steepness, batch.scored
        level, slope = problem.straight[:, : self.m]
        spread = LEVEL_SD**2 * np.outer(level, level) + SLOPE_SD**2 * np.outer(slope, slope)
        self.assumed = Pool(FIRST_SMOOTHING, slope, np.array([spread + BEND_SD**2 * np.eye(self.m)] * 2))
        # weights @ warping is how the weights change as θ slides (DW) and as it stretches (θ DW).
        root = np.exp(problem.log_prior / 2)[:, None]
        changes = root * np.array([problem.slopes, problem.nodes[:, None] * problem.slopes])
        self.warping = (np.linalg.pinv(root * problem.shapes) @ changes).transpose(0, 2, 1)

    def shrinkage(self, pool: Pool) -> Shrinkage:
        precision, mean, _ = self.problem.roughness_penalty(pool.smoothing)
        own = np.linalg.inv(pool.covariances)[np.where(self.is_first, 0, 1)]
        precision[:, : self.m, : self.m] = own / self.scale[:, None, None] ** 2
        mean[:, : self.m] = np.outer(self.scale * self.is_first, pool.mean)
        return Shrinkage(precision, mean)

    def update(self, pool: Pool, weights: np.ndarray, covariance: np.ndarray) -> Pool:
        """The pool that best explains weights known only to within `covariance`, function by function."""
        m, roughness = self.m, self.problem.roughness
        own = weights[:, :m] / self.scale[:, None]
        doubt = covariance[:, :m, :m] / self.scale[:, None, None] ** 2
        mean = (own[self.is_first].sum(axis=0) + self.assumed.mean) / (self.is_first.sum() + 1)
        apart = own - np.outer(self.is_first, mean)
        covariances = [
            (apart[kind].T @ apart[kind] + doubt[kind].sum(axis=0) + PRIOR_ITEMS * assumed)
            / (kind.sum() + PRIOR_ITEMS)
            for kind, assumed in zip([self.is_first, ~self.is_first], self.assumed.covariances, strict=True)
        ]
        # At the best λ, twice the penalty equals the degrees of freedom spent on rough shapes.
        freedom = (1 - 2 * pool.smoothing * (roughness * np.einsum("fkk->fk", covariance)))[:, m:].sum()
        smoothing = (freedom + 1) / (2 * (weights**2 @ roughness).sum() + 1 / MOST_SMOOTHING)
        return Pool(float(smoothing), mean, np.array(covariances))

    def drift(self, pool: Pool, state: Expectation) -> np.ndarray:
        """The change in the mean curve that brings the examinees' mean and SD to those of g(θ).

        In a small class the items cling to their mean and it to them, so left alone it would hardly move.
        """
        theta, prior = self.problem.nodes, np.exp(self.problem.log_prior)
        found = state.examinees / state.examinees.sum()
        stretch = np.sqrt((found @ (theta - found @ theta) ** 2) / (prior @ (theta - prior @ theta) ** 2))
        warp = [found @ theta - stretch * (prior @ theta), stretch - 1]
        return warp @ (pool.mean @ self.warping[:, : self.m, : self.m])

    def counterweight(self, ascent: Ascent, newton: Newton) -> np.ndarray:
        """The force that cancels the prior's pull on the origin and the unit of θ.

        Stretching θ makes all curves smoother and more alike, so the prior's mode favours it and would
        flatten every curve. The marginal likelihood does not: λ and the covariances would stretch to match.
        """
        weights, coupling = ascent.state.weights, newton.coupling[:, :, :2].reshape(-1, 2)
        warps = (weights @ self.warping).reshape(2, -1)
        pull = warps @ ascent.shrinkage.times(weights - ascent.shrinkage.mean).ravel()
        return (coupling @ np.linalg.lstsq(warps @ coupling, pull, rcond=None)[0]).reshape(weights.shape)


def learn_pool(ascent: Ascent, first: float, least: float, most: float) -> float:
    """Step the curves and update the pool in turn until it settles. Returns λ, from `least` to `most`."""
    pooling = Pooling(ascent.problem)
    pool = pooling.assumed._replace(smoothing=first)
    ascent.change_shrinkage(pooling.shrinkage(pool))
    for _ in range(MAX_ROUNDS):
        newton = ascent.newton()
        ascent.step(ascent.direction(newton))
        if pool.smoothing < first and is_folded(ascent.problem, ascent.state):
            break
        old, pool = pool, pooling.update(pool, ascent.state.weights, newton.function_covariances())
        smoothing = min(max(pool.smoothing, least), most)
        pool = pool._replace(smoothing=smoothing, mean=pool.mean + pooling.drift(pool, ascent.state))
        ascent.change_shrinkage(pooling.shrinkage(pool)._replace(push=pooling.counterweight(ascent, newton)))
        if pool.is_near(old):
            break
    return pool.smoothing
