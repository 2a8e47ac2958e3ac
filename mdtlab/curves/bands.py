"""Pointwise bands, from the curvature of the penalised likelihood.

The M-step's information treats each θ as known, and so is too large. Two corrections allow for that: the
information that each item loses (Louis's formula), and the doubt that all items share, about the θ scale
and any shared prior's mean.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from mdtlab import kernel
from mdtlab.curves.estimate import Estimate
from mdtlab.curves.penalty import ranked_shapes
from mdtlab.errors import check_number
from mdtlab.exam import Items, positions_of

if TYPE_CHECKING:
    from mdtlab.curves.fitted import Curves

MOST_EXAMINEES = 5000  # enough to tell what share of the information is lost
LEAST_KEPT = 0.05  # of the information in any direction; less means that the fit is not at a maximum


def limits(
    curves: "Curves", theta: Any, level: float, items: Items | None, log_odds: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """W ± z · se(W), so that the limits for P stay between 0 and 1."""
    z = ndtri((1 + check_number("level", level, 0.01, 0.9999)) / 2)
    chosen = np.arange(len(curves.items)) if items is None else positions_of(items, curves.items)
    settings, table, middle = curves.fit.settings, curves.table(theta), curves.log_odds(theta)
    shapes = settings.basis(theta) @ ranked_shapes(settings.penalty, settings.basis)[0]
    errors = np.zeros(middle.shape)
    for i, contrasts, covariance in _covariances(curves.fit, chosen):
        # dW/dV_c is the category's share of the credit won, less its share of the credit lost.
        own = np.maximum(table[i, : len(contrasts)].T, 1e-300)
        won, lost = own * curves.credit[i, : len(contrasts)], own * (1 - curves.credit[i, : len(contrasts)])
        by_function = (
            won / won.sum(axis=1, keepdims=True) - lost / lost.sum(axis=1, keepdims=True)
        ) @ contrasts
        gradient = (by_function[:, :, None] * shapes[:, None, :]).reshape(len(shapes), -1)
        errors[:, i] = np.sqrt(np.abs(((gradient @ covariance) * gradient).sum(axis=1)))
    low, high = (middle - z * errors).iloc[:, chosen], (middle + z * errors).iloc[:, chosen]
    return (low, high) if log_odds else (expit(low), expit(high))


def _covariances(fit: Estimate, chosen: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each chosen item's position, its contrasts, and the covariance of its weights."""
    problem, newton = fit.problem, fit.newton
    rows = np.random.default_rng(0).permutation(len(fit.coded.codes))[:MOST_EXAMINEES]
    sample = fit.coded.take(rows)
    posterior, _ = kernel.posterior(sample, fit.log_table, problem.log_prior)
    for batch, inverses in zip(problem.batches, newton.inverses, strict=True):
        for k in np.flatnonzero(np.isin(batch.items, chosen)):
            i, contrasts, covariance = batch.items[k], batch.contrasts[k], inverses[k]
            if fit.given_counts is None:
                lost = _lost_information(fit, i, contrasts, sample.codes[:, i], posterior)
                root = np.linalg.cholesky((covariance + covariance.T) / 2)
                shares, directions = np.linalg.eigh(root.T @ lost @ root * len(fit.coded.codes) / len(rows))
                widened = root @ directions / np.sqrt(np.maximum(1 - shares, LEAST_KEPT))
                follow = batch.part(newton.follow)[k].reshape(len(root), -1)
                covariance = widened @ widened.T + follow @ newton.shared_covariance @ follow.T
            yield i, contrasts, covariance


def _lost_information(
    fit: Estimate, i: int, contrasts: np.ndarray, codes: np.ndarray, posterior: np.ndarray
) -> np.ndarray:
    """Σ over examinees of the posterior covariance of their gradient for item i."""
    shapes, expected = fit.problem.shapes, fit.state.table[i, : len(contrasts)].T @ contrasts
    lost = np.zeros((contrasts.shape[1] * shapes.shape[1],) * 2)
    for c, observed in enumerate(contrasts):
        gradient = ((observed - expected)[:, :, None] * shapes[:, None, :]).reshape(len(shapes), -1)
        own = posterior[codes == c]
        means = own @ gradient
        lost += gradient.T @ (own.sum(axis=0)[:, None] * gradient) - means.T @ means
    return lost
