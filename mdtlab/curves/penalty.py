"""Designer penalties: from a family of prototype functions to its operator L and roughness ∫ (LW)² dθ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import Chebyshev
from scipy.linalg import eigh

from mdtlab.curves.basis import LIMIT, ORDER, SplineBasis, theta_values
from mdtlab.curves.functions import softplus
from mdtlab.errors import InputError, check_choice

Function: TypeAlias = Callable[[np.ndarray], Any]


@dataclass(frozen=True, repr=False)
class Penalty:
    """LW = DᵐW + b_{m−1}(θ) Dᵐ⁻¹W + … + b₀(θ) W, the operator that sends m given functions to zero.

    Every mix of the functions counts as perfectly smooth. For the slides' family, b₂ = tanh(θ/2):

    >>> family = Penalty([lambda t: 1, lambda t: t, lambda t: np.log(1 + np.exp(t))])
    >>> abs(family.coefficients([1.0])).round(4), np.tanh(0.5).round(4).item()
    (array([[0.    , 0.    , 0.4621]]), 0.4621)
    """

    functions: Sequence[Function]
    name: str = "custom"

    def __post_init__(self) -> None:
        if not np.iterable(self.functions) or not all(map(callable, self.functions)):
            raise InputError("A penalty's family must be a list of functions of θ, such as [np.cos, np.sin].")
        object.__setattr__(self, "functions", tuple(self.functions))
        if not 1 <= self.order < ORDER:
            raise InputError(f"The family has {self.order} functions. Give from 1 to {ORDER - 1}.")
        self._check_wronskian()

    def __repr__(self) -> str:
        return f"Penalty {self.name!r}: an operator of order {self.order}"

    @property
    def order(self) -> int:
        return len(self.functions)

    def coefficients(self, theta: Any) -> np.ndarray:
        """b₀(θ) … b_{m−1}(θ), len(theta) × m. Setting L u = 0 for each function u gives m equations."""
        derivatives = self._derivatives(theta_values(theta).clip(-LIMIT, LIMIT))
        return np.linalg.solve(derivatives[:, :, :-1], -derivatives[:, :, -1:])[:, :, 0]

    def apply(self, function: Function, theta: Any) -> np.ndarray:
        """LW(θ) for any smooth function W, at −4 ≤ θ ≤ 4."""
        series, theta = _series(function, "The function"), theta_values(theta)
        if (abs(theta) > LIMIT).any():
            raise InputError(f"theta reaches {theta[abs(theta).argmax()]:g}. L is defined from −4 to 4 only.")
        return self._combine(theta, lambda j: series.deriv(j)(theta)[:, None])[:, 0]

    def on_basis(self, basis: SplineBasis, theta: Any) -> np.ndarray:
        """L B_k(θ), len(theta) × n_basis. Times the coefficients of a spline W, it is LW(θ)."""
        return self._combine(theta_values(theta), lambda j: basis(theta, j))

    def gram(self, basis: SplineBasis) -> np.ndarray:
        """R[k, l] = ∫ LB_k LB_l dθ, so that a spline with coefficients c has roughness cᵀRc."""
        theta, weights = basis.quadrature()
        operated = self.on_basis(basis, theta)
        return operated.T @ (weights[:, None] * operated)

    def _combine(self, theta: np.ndarray, derivative: Callable[[int], np.ndarray]) -> np.ndarray:
        b = self.coefficients(theta)
        return derivative(self.order) + sum(b[:, [j]] * derivative(j) for j in range(self.order))

    @cached_property
    def _differentiated(self) -> list[list[Chebyshev]]:
        family = [_series(u, f"Function {i + 1} of the family") for i, u in enumerate(self.functions)]
        return [[series.deriv(j) for j in range(self.order + 1)] for series in family]

    def _derivatives(self, theta: np.ndarray) -> np.ndarray:
        """Dʲu_i(θ) for j = 0 … m, len(theta) × m × (m + 1)."""
        return np.array([[d(theta) for d in row] for row in self._differentiated]).transpose(2, 0, 1)

    def _check_wronskian(self) -> None:
        theta, reach = np.linspace(-LIMIT, LIMIT, 2001), 100
        matrix = self._derivatives(theta)[:, :, :-1]
        wronskian = np.linalg.det(matrix)
        size = np.abs(wronskian)
        # It may cross zero, touch zero between two of these points, or be rounding error throughout.
        nearby = sliding_window_view(np.pad(size, reach), 2 * reach + 1).max(axis=1)
        noise = 1e-12 * np.linalg.norm(matrix, axis=2).prod(axis=1)
        vanishes = (wronskian * wronskian[0] <= 0) | (size <= 1e-4 * nearby) | (size <= noise)
        if vanishes.any():
            raise InputError(
                f"The family's Wronskian vanishes near θ = {theta[vanishes.argmax()]:.1f}, so no operator of "
                f"order {self.order} sends it to zero. Drop a function that is a mix of the others, or add "
                "the one that is lacking (1 and θ² need θ too)."
            )


def _series(function: Function, name: str) -> Chebyshev:
    """A polynomial that matches `function` to rounding error, and that can be differentiated exactly."""

    def values(theta: np.ndarray) -> np.ndarray:
        try:
            with np.errstate(all="ignore"):
                result = np.zeros_like(theta) + function(theta)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} fails on an array of θ ({error}). Write it with NumPy.") from error
        if not np.isfinite(result).all():
            raise InputError(f"{name} is not finite everywhere on [−4, 4]. Choose one that is.")
        return result

    series = Chebyshev.interpolate(values, 200, [-LIMIT, LIMIT])
    size = np.abs(series.coef).max()
    if np.abs(series.coef[-10:]).max() > 1e-9 * size:
        raise InputError(f"{name} has a jump or a sharp corner on [−4, 4]. Choose a smooth function.")
    return series.trim(3e-13 * size)


AnyPenalty: TypeAlias = str | Penalty | Sequence[Function]

FAMILIES: dict[str, tuple[Function, ...]] = {
    "prototype": (np.ones_like, np.positive, softplus),  # the slides': LW = D³W + tanh(θ/2) D²W
    "lines": (np.ones_like, np.positive),  # LW = D²W, whose limit is the 2PL
    "parabolas": (np.ones_like, np.positive, np.square),  # LW = D³W, which lets a curve have one peak
}


@lru_cache
def _named(name: str) -> Penalty:
    return Penalty(FAMILIES[name], name)


def get_penalty(penalty: AnyPenalty) -> Penalty:
    """The penalty called "prototype", "lines" or "parabolas", or that of a list of functions."""
    if isinstance(penalty, str):
        check_choice("penalty", penalty, FAMILIES)
        return _named(penalty)
    return penalty if isinstance(penalty, Penalty) else Penalty(penalty)


@lru_cache(maxsize=16)
def ranked_shapes(penalty: Penalty, basis: SplineBasis) -> tuple[np.ndarray, np.ndarray]:
    """The same splines, recombined into shapes from smooth to rough: (their coefficients, their roughness).

    A function with weights w on these shapes has roughness Σ_k roughness_k w_k². The first m shapes are the
    prototypes. All are orthonormal over a standard normal θ, which keeps Newton's method well conditioned.
    """
    theta, weights = basis.quadrature()
    splines = basis(theta)
    overlap = splines.T @ (splines * (weights * np.exp(-(theta**2) / 2) / np.sqrt(2 * np.pi))[:, None])
    roughness, shapes = eigh(penalty.gram(basis), overlap)
    # log(1 + e^θ) is not exactly a spline. Left a trace of roughness, it would not survive a huge λ.
    roughness[: penalty.order] = 0
    return shapes, roughness
