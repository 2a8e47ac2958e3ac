"""smoothing="auto": let the exam itself say how smooth, and how alike, its items are.

The roughness penalty is a normal prior on the rough shapes' weights. It leaves the prototype's weights
free, and in a small class those overfit. So they get a normal prior too, shared among the items. Its mean,
its covariance and λ are all set to raise the marginal likelihood (Laplace's approximation to it).
"""

import numpy as np

from mdtlab.curves.ascent import Ascent
from mdtlab.curves.em import Problem
from mdtlab.curves.folding import is_folding
from mdtlab.curves.shrinkage import SharedShrinkage

# What is assumed before the exam is seen, in log-odds, and how many items' worth of evidence it counts as.
LEVEL_SD, SLOPE_SD, BEND_SD, PRIOR_ITEMS = 1.0, 0.3, 0.1, 3.0
FIRST_SMOOTHING, USUAL_SMOOTHING = 3.0, 100.0  # the latter leaves wiggles of about 0.01 in log-odds
LONGEST_CHANGE = 1.5  # of a log variance, in one round
EARLY_ROUNDS = 6  # too soon to tell a fold from a poor start
MAX_ROUNDS = 60  # where scores order the examinees perfectly, the prior would widen for ever


class Pooling:
    """The shared prior of one exam, as it is learnt. m is the number of prototype functions.

    Functions are of two kinds, each with an m × m covariance. An item's first (kind 0) runs with its points.
    Any others set apart categories in no particular order, so their mean is 0.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.m = problem, int(np.count_nonzero(problem.roughness == 0))
        self.steepness, self.kind = np.ones(len(problem.owner)), np.ones(len(problem.owner), dtype=int)
        for batch in problem.batches:
            batch.part(self.steepness)[:, 0], batch.part(self.kind)[:, 0] = batch.steepness, ~batch.scored
        is_first = self.kind == 0
        self.n_sharing = np.count_nonzero(is_first) + 1
        self.share = is_first / self.steepness / self.n_sharing
        self.scale = (is_first * self.steepness)[:, None, None]
        self.mean = np.outer(self.scale, problem.straight[1] * (problem.roughness == 0))
        level, slope = problem.straight[:, : self.m]
        self.assumed = LEVEL_SD**2 * np.outer(level, level) + SLOPE_SD**2 * np.outer(slope, slope)
        self.assumed += BEND_SD**2 * np.eye(self.m)
        self.covariances = np.array([self.assumed] * (self.kind.max() + 1))

    def shrinkage(self, smoothing: float) -> SharedShrinkage:
        penalty, own = self.problem.roughness_penalty(smoothing).penalty, np.linalg.inv(self.covariances)
        precision = own[self.kind] / self.steepness[:, None, None] ** 2
        return SharedShrinkage(penalty, precision, self.mean, self.share, self.scale, self.n_sharing * own[0])

    def learn_covariances(self, apart: np.ndarray, doubt: np.ndarray, caution: float) -> None:
        """Explain better the weights that are this far `apart` from their mean, with covariances `doubt`."""
        for kind, root in enumerate(np.linalg.cholesky(self.covariances)):
            m, own = self.m, self.kind == kind
            unit, steepness = np.linalg.inv(root).T, self.steepness[own, None]
            standard = apart[own, :m] / steepness @ unit
            known = np.eye(m) - unit.T @ (doubt[own, :m, :m] / steepness[:, None] ** 2) @ unit
            ratio = _better_covariance(standard, known, unit.T @ self.assumed @ unit, PRIOR_ITEMS, caution)
            self.covariances[kind] = root @ ratio @ root.T

    def better_smoothing(
        self, smoothing: float, apart: np.ndarray, doubt: np.ndarray, caution: float
    ) -> float:
        """The same for the rough weights, which are one sample with variances 1 / (2λ · roughness)."""
        rough = slice(self.m, doubt.shape[1])
        precision = 2 * smoothing * self.problem.roughness[rough]
        standard = (apart[:, rough] * np.sqrt(precision)).reshape(-1, 1)
        known = (1 - precision * np.einsum("fkk->fk", doubt)[:, rough]).reshape(-1, 1, 1)
        assumed = np.array([[smoothing / USUAL_SMOOTHING]])
        return smoothing / _better_covariance(standard, known, assumed, 1, caution).item()


def _better_covariance(
    standard: np.ndarray, known: np.ndarray, assumed: np.ndarray, n_assumed: float, caution: float
) -> np.ndarray:
    """A Newton step for the logarithm of a prior's covariance, in units that make it the identity now.

    `standard` (n × m) holds estimates less their mean, and `known` (n × m × m) the share of each that comes
    from the data. At the best covariance the squares seen equal those expected, which add up to `known`.
    `caution`, from 0 to 1, shortens the step while the estimates are still moving.
    """
    m, squares = len(assumed), standard[:, :, None] * standard[:, None, :]
    one = np.eye(m)
    seen, expected = standard.T @ standard + n_assumed * assumed, known.sum(axis=0) + n_assumed * one
    # Minus the second derivative is a sum of Kronecker products: one for each estimate, and one for the rest.
    rest = expected - seen + n_assumed * (2 * assumed - one) + caution * (seen + expected) / 2
    terms = known.reshape(-1, m * m).T @ (2 * squares - known).reshape(-1, m * m) + np.outer(one, rest)
    bends, ways = np.linalg.eigh((terms + terms.T).reshape(m, m, m, m).swapaxes(1, 2).reshape(m * m, -1) / 2)
    step = ways @ ((seen - expected).ravel() @ ways / np.maximum(np.abs(bends), n_assumed / 2))
    changes, axes = np.linalg.eigh(step.reshape(m, m))
    return axes * np.exp(changes.clip(-LONGEST_CHANGE, LONGEST_CHANGE)) @ axes.T


def cost_of_doubt(ascent: Ascent) -> np.ndarray:
    """What an examinee at each node loses in log-likelihood because the curves there are uncertain.

    Stretching θ makes all curves smoother and more alike, so the prior's mode favours it and would flatten
    every curve. But it also sends examinees out to where little is known, which the marginal likelihood
    counts against it: by Σ_i ½ P Q Var W_i(θ). Only the variance changes in a stretch, so only its
    derivative is added up.
    """
    problem, state, newton = ascent.problem, ascent.state, ascent.newton
    answering = state.answered.sum(axis=1) / state.examinees.sum()
    shapes, slopes = problem.shapes[:, : newton.n_shapes], problem.slopes[:, : newton.n_shapes]
    shapes_by_slopes = (shapes[:, :, None] * slopes[:, None, :]).reshape(len(shapes), -1)
    rise = np.zeros(len(problem.nodes))
    for batch, covariances, variances in zip(
        problem.batches, newton.covariances(), newton.variances, strict=True
    ):
        half_slopes = covariances.reshape(-1, shapes_by_slopes.shape[1]) @ shapes_by_slopes.T
        rise += np.einsum(
            "i,ijlq,ijlq->q", answering[batch.items], variances, half_slopes.reshape(variances.shape)
        )
    cost = (rise.cumsum() - rise / 2) * (problem.nodes[1] - problem.nodes[0])
    return cost - cost.min()


def learn_prior(ascent: Ascent, smoothing: float, least: float | None) -> float:
    """Step the curves and update the prior in turn until both settle, and return λ.

    λ is learnt too, and kept at `least` or above, unless that is None.
    """
    pooling, first = Pooling(ascent.problem), smoothing
    # The more items there are for each examinee, the longer small steps go on adding up.
    small = ascent.tolerance * max(3 - 4 * len(pooling.kind) / ascent.problem.indicators.n_examinees, 1)
    for n_rounds in range(1, MAX_ROUNDS + 1):
        ascent.change_shrinkage(pooling.shrinkage(smoothing))
        ascent.change_tilt(cost_of_doubt(ascent))
        before, doubt = ascent.state, ascent.newton.function_covariances()
        moved = ascent.step(ascent.direction())
        settled = max(moved, ascent.moves[-2] / 3) < small
        folded = (
            n_rounds > EARLY_ROUNDS and smoothing < first and is_folding(ascent.problem, before, ascent.state)
        )
        if settled or folded or n_rounds == MAX_ROUNDS or ascent.is_spent:
            break
        apart = ascent.state.weights - ascent.shrinkage.held(ascent.state.weights).mean
        pooling.learn_covariances(apart, doubt, moved)
        if least is not None:
            smoothing = max(pooling.better_smoothing(smoothing, apart, doubt, moved), least)
    return smoothing
