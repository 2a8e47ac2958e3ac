"""What the weights pay for straying: the roughness penalty, alone or with a prior that the items share."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """The cost ½ Σ_k penalty_k w_k², plus a normal prior on each function's first m weights.

    The slides' has penalty = 2λ · roughness and m = 0. The prior is for shapes that have no roughness.
    """

    penalty: np.ndarray  # by shape
    precision: np.ndarray  # of the prior, functions × m × m
    mean: np.ndarray  # of the prior, functions × shapes, and 0 past m

    @property
    def m(self) -> int:
        return self.precision.shape[1]

    def times(self, changes: np.ndarray) -> np.ndarray:
        """The cost's second derivative times `changes`, which is functions × shapes × any."""
        product = self.penalty[:, None] * changes
        if self.m:
            product[:, : self.m] = self.precision @ self._own_part(changes[:, : self.m])
        return product

    def cost(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cost by function, and its gradient."""
        apart = weights - self.mean
        gradient = self.times(apart[:, :, None])[:, :, 0]
        return np.einsum("fk,fk->f", apart, gradient) / 2, gradient

    def held(self, weights: np.ndarray) -> "Shrinkage":
        """With whatever the functions share held where these weights put it, so that each stands alone."""
        mean, apart = self.mean.copy(), (weights - self.mean)[:, : self.m, None]
        mean[:, : self.m] += (apart - self._own_part(apart))[:, :, 0]
        return Shrinkage(self.penalty, self.precision, mean)

    def _own_part(self, changes: np.ndarray) -> np.ndarray:
        return changes


@dataclass(frozen=True, eq=False)
class SharedShrinkage(Shrinkage):
    """A prior whose mean is the items' own average, and moves with them.

    `mean` is then only what is assumed beforehand, which counts in that average as one more item.
    """

    share: np.ndarray  # each function's weight in the average
    scale: np.ndarray  # its mean as a multiple of the average, functions × 1 × 1
    common_precision: np.ndarray  # of the average, m × m

    def _own_part(self, changes: np.ndarray) -> np.ndarray:
        """The changes less what they move the mean by."""
        return changes - self.scale * np.einsum("f,fkn->kn", self.share, changes)
