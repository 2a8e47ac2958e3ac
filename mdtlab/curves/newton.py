"""Newton's equations for all the curves, allowing for the fact that nobody's θ is known.

Plain EM is slow along one kind of change: sliding or stretching θ under all the curves at once. Each
M-step holds the examinees in place, although they would move along with the curves. Letting a smooth warp
θ → θ + h(θ) join the unknowns (parameter expansion) puts that right, for steps and for standard errors.
The mean of a shared prior also moves along with the curves, and joins the unknowns in the same way.
"""

from functools import cached_property

import numpy as np

from mdtlab.curves.em import DAMPING, Expectation, Problem, curvature, information
from mdtlab.curves.shrinkage import SharedShrinkage, Shrinkage

N_WARPS = 4
STIFF = 0.03  # a shape is stiff if the data can weigh only this much against its penalty


class Warps:
    """The warps h(θ) at the nodes, and how firmly the prior g(θ) resists each."""

    def __init__(self, problem: Problem) -> None:
        self.h = np.vander(problem.nodes / problem.nodes[-1], N_WARPS, increasing=True)
        # A warp carries examinees from node to node, and none past the ends.
        prior = np.exp(problem.log_prior)[:, None]
        flow = np.zeros((len(prior) + 1, N_WARPS))
        flow[1:-1] = np.sqrt(prior[1:] * prior[:-1]) * (self.h[1:] + self.h[:-1]) / 2
        change = (flow[1:] - flow[:-1]) / (problem.nodes[1] - problem.nodes[0])
        self.resistance = problem.indicators.n_examinees * change.T @ (change / prior)
        self.with_shapes = (problem.shapes[:, :, None] * self.h[:, None, :]).reshape(len(prior), -1)


class Newton:
    """The inverse curvature at one point: a small matrix for each item, plus the unknowns that all share.

    `variances` (P Q), `information` and `inverses` hold one array for each batch of items. They cover the
    first `n_shapes` shapes. Any others must be so stiff that their penalty is all that counts.
    """

    def __init__(
        self, problem: Problem, warps: Warps, state: Expectation, shrinkage: Shrinkage, n_shapes: int
    ) -> None:
        self.batches, self.variances, self.information, self.inverses = problem.batches, [], [], []
        self.n_shapes, self._stiff_penalty = n_shapes, shrinkage.penalty[n_shapes:]
        slopes = state.weights @ problem.slopes.T
        pull = np.empty_like(slopes)
        for batch in problem.batches:
            of_one, of_all = problem.variances(batch, state)
            np.einsum("ijlq,ilq->ijq", of_all, batch.part(slopes), out=batch.part(pull))
            self.variances.append(of_one)
            self.information.append(information(of_all, problem.shapes[:, :n_shapes]))
            self.inverses.append(np.linalg.inv(curvature(batch, self.information[-1], shrinkage)))
        coupling = (pull @ warps.with_shapes[:, : n_shapes * N_WARPS]).reshape(len(pull), -1, N_WARPS)
        test_information = np.einsum("fq,fq->q", pull, slopes)
        stiffness = warps.resistance + warps.h.T @ (test_information[:, None] * warps.h)
        if isinstance(shrinkage, SharedShrinkage):
            coupling, stiffness = _with_shared_mean(coupling, stiffness, shrinkage)
        self.follow = self._by_item(coupling)  # how the weights follow each shared unknown
        self._follow = self.follow.reshape(-1, len(stiffness))
        self._stiffness = stiffness - coupling.reshape(self._follow.shape).T @ self._follow

    def stiffen(self, resistance: np.ndarray) -> None:
        """Add to the warps' resistance, before any step is taken."""
        self._stiffness[:N_WARPS, :N_WARPS] += resistance

    @cached_property
    def shared_covariance(self) -> np.ndarray:
        return np.linalg.inv(self._stiffness)

    def step(self, gradient: np.ndarray) -> np.ndarray:
        supple = gradient[:, : self.n_shapes].copy()
        shared = self._follow @ (self.shared_covariance @ (supple.ravel() @ self._follow))
        stiff = gradient[:, self.n_shapes :] / self._stiff_penalty
        return np.concatenate([self._by_item(supple) + shared.reshape(supple.shape), stiff], axis=1)

    def covariances(self) -> list[np.ndarray]:
        """The inverses by pair of functions, items × (C − 1) × (C − 1) × shapes × shapes."""
        return [
            inverse.reshape(len(inverse), *(batch.n_categories - 1, self.n_shapes) * 2).swapaxes(2, 3)
            for batch, inverse in zip(self.batches, self.inverses, strict=True)
        ]

    def function_covariances(self) -> np.ndarray:
        """Their diagonal blocks, functions × shapes × shapes."""
        blocks = [np.einsum("ijjkl->ijkl", own) for own in self.covariances()]
        return np.concatenate([own.reshape(-1, self.n_shapes, self.n_shapes) for own in blocks])

    def _by_item(self, sides: np.ndarray) -> np.ndarray:
        """Solve each item's own equations, as an M-step does. `sides` is functions × shapes (× any)."""
        solved = np.empty_like(sides)
        for batch, inverse in zip(self.batches, self.inverses, strict=True):
            own = sides[batch.rows]
            solved[batch.rows] = (inverse @ own.reshape(*inverse.shape[:2], -1)).reshape(own.shape)
        return solved


def count_supple(problem: Problem, state: Expectation, shrinkage: Shrinkage) -> int:
    """The shapes up to the last that is not stiff. Learning λ takes at least two rough ones."""
    most_information = (state.examinees / 4 + DAMPING) @ problem.shapes**2
    last = np.flatnonzero(most_information > STIFF * shrinkage.penalty)[-1]
    return min(max(int(last) + 1, shrinkage.m + 2), len(problem.roughness))


def _with_shared_mean(
    coupling: np.ndarray, stiffness: np.ndarray, shrinkage: SharedShrinkage
) -> tuple[np.ndarray, np.ndarray]:
    """The warps' coupling to the weights, and their stiffness, with the prior's mean added after them."""
    m = shrinkage.m
    both, stiffer = np.zeros((*coupling.shape[:2], N_WARPS + m)), np.zeros((N_WARPS + m, N_WARPS + m))
    both[:, :, :N_WARPS], both[:, :m, N_WARPS:] = coupling, shrinkage.scale * shrinkage.precision
    stiffer[:N_WARPS, :N_WARPS], stiffer[N_WARPS:, N_WARPS:] = stiffness, shrinkage.common_precision
    return both, stiffer
