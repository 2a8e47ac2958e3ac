"""Newton's equations for all the curves, allowing for the fact that nobody's θ is known.

Plain EM is slow along one kind of change: sliding or stretching θ under all the curves at once. Each
M-step holds the examinees in place, although they would move along with the curves. Letting a smooth warp
θ → θ + h(θ) join the unknowns (parameter expansion) puts that right, for steps and for standard errors.
"""

import numpy as np

from mdtlab.curves.em import DAMPING, Expectation, Problem, Shrinkage, curvature

N_WARPS = 4
STIFF = 10.0  # a shape is stiff if its penalty is this many times all that the data could say about it


class Warps:
    """The warps h(θ) at the nodes, and how firmly the prior g(θ) resists each."""

    def __init__(self, problem: Problem) -> None:
        self.h = np.polynomial.chebyshev.chebvander(problem.nodes / problem.nodes[-1], N_WARPS - 1)
        # A warp carries examinees from node to node, and none past the ends.
        prior = np.exp(problem.log_prior)[:, None]
        flow = np.sqrt(prior[1:] * prior[:-1]) * (self.h[1:] + self.h[:-1]) / 2
        change = np.diff(flow, axis=0, prepend=0, append=0) / (problem.nodes[1] - problem.nodes[0])
        self.resistance = problem.indicators.n_examinees * change.T @ (change / prior)
        self.with_shapes = (problem.shapes[:, :, None] * self.h[:, None, :]).reshape(len(prior), -1)


class Newton:
    """The inverse curvature at one point: a small matrix for each item, plus what the warps add.

    `information` and `inverses` hold one array for each batch of items.
    """

    def __init__(
        self, problem: Problem, warps: Warps, state: Expectation, shrinkage: Shrinkage, exact: bool = True
    ) -> None:
        penalty = shrinkage.precision[0].diagonal()
        stiff = (penalty > STIFF * (state.examinees / 4 + DAMPING) @ problem.shapes**2) & (
            problem.roughness > 0
        )
        n_free = len(stiff) if exact else len(stiff) - int(np.cumprod(stiff[::-1]).sum())
        self.batches, self.information, self.inverses = problem.batches, [], []
        slopes = state.weights @ problem.slopes.T
        pull = np.empty_like(slopes)
        for batch in problem.batches:
            variances = problem.variances(batch, state)
            batch.part(pull)[:] = (variances * batch.part(slopes)[:, None]).sum(axis=2)
            self.information.append(problem.information(variances))
            self.inverses.append(
                _inverse(curvature(batch, self.information[-1], shrinkage), len(stiff), n_free)
            )
        self.coupling = coupling = (pull @ warps.with_shapes).reshape(*state.weights.shape, N_WARPS)
        self.follow = self.by_item(coupling)  # how the weights follow each warp
        test_information = (pull * slopes).sum(axis=0)
        stiffness = warps.resistance + warps.h.T @ (test_information[:, None] * warps.h)
        stiffness -= coupling.reshape(-1, N_WARPS).T @ self.follow.reshape(-1, N_WARPS)
        self.warp_covariance = np.linalg.inv(stiffness)

    def by_item(self, sides: np.ndarray) -> np.ndarray:
        """Solve each item's own equations, as an M-step does. `sides` is functions × shapes (× any)."""
        solved = np.empty_like(sides)
        for batch, inverse in zip(self.batches, self.inverses, strict=True):
            own = sides[batch.rows]
            solved[batch.rows] = (inverse @ own.reshape(*inverse.shape[:2], -1)).reshape(own.shape)
        return solved

    def step(self, gradient: np.ndarray) -> np.ndarray:
        follow = self.follow.reshape(-1, N_WARPS)
        warp = self.warp_covariance @ (gradient.ravel() @ follow)
        return self.by_item(gradient) + (follow @ warp).reshape(gradient.shape)

    def function_covariances(self) -> np.ndarray:
        """The inverses' diagonal blocks, functions × shapes × shapes."""
        n_shapes = self.follow.shape[1]
        blocks = []
        for batch, inverse in zip(self.batches, self.inverses, strict=True):
            split = inverse.reshape(len(inverse), *(batch.n_categories - 1, n_shapes) * 2)
            blocks.append(np.einsum("ijkjl->ijkl", split).reshape(-1, n_shapes, n_shapes))
        return np.concatenate(blocks)


def _inverse(matrices: np.ndarray, n_shapes: int, n_free: int) -> np.ndarray:
    n, size = matrices.shape[:2]
    inverses = np.zeros_like(matrices)
    inverses.reshape(n, -1)[:, :: size + 1] = 1 / matrices.diagonal(axis1=1, axis2=2)
    split = (n, size // n_shapes, n_shapes, size // n_shapes, n_shapes)
    free = matrices.reshape(split)[:, :, :n_free, :, :n_free]
    inverses.reshape(split)[:, :, :n_free, :, :n_free] = np.linalg.inv(
        free.reshape(n, split[1] * n_free, -1)
    ).reshape(free.shape)
    return inverses
