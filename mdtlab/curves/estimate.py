"""From coded responses to an estimate: set EM up, start it, choose λ, and run it to the end."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from mdtlab import kernel
from mdtlab.coding import Coded
from mdtlab.curves.ascent import Ascent
from mdtlab.curves.basis import SplineBasis
from mdtlab.curves.em import Expectation, Problem
from mdtlab.curves.folding import CLUMPED, displaced, is_folded, turns_back
from mdtlab.curves.items import make_batches
from mdtlab.curves.newton import Newton, Warps
from mdtlab.curves.penalty import Penalty, get_penalty, ranked_shapes
from mdtlab.curves.pooling import FIRST_SMOOTHING, learn_prior
from mdtlab.curves.prior import log_density, log_weights, quadrature_nodes
from mdtlab.curves.shrinkage import Shrinkage
from mdtlab.indicators import Indicators

TOLERANCE, MAX_PASSES = 2e-4, 300
SAFE_SMOOTHING = 1.0  # few exams fold at this λ
PILOT_SIZE = 50_000
NO_BENDS = 1e6  # a λ that leaves nothing but the penalty's own family


@dataclass(frozen=True, eq=False)
class Settings:
    """The choices of `fit_curves`, checked. `smoothing` is None when λ is to come from the data."""

    smoothing: float | None = None
    shared_prior: bool = True
    basis: SplineBasis = field(default_factory=SplineBasis)
    penalty: Penalty = field(default_factory=lambda: get_penalty("prototype"))
    log_prior: np.ndarray = field(default_factory=lambda: log_density("normal"))
    tolerance: float = TOLERANCE
    max_passes: int = MAX_PASSES


@dataclass(frozen=True, eq=False)
class Estimate:
    """Where EM ended, with all that standard errors and further steps need."""

    coded: Coded
    settings: Settings
    problem: Problem
    state: Expectation
    shrinkage: Shrinkage
    smoothing: float
    history: tuple[float, ...]
    converged: bool
    held_back: bool = False  # λ was kept up so that the expected score rises
    given_counts: np.ndarray | None = None  # where other items fixed the examinees' places

    @cached_property
    def newton(self) -> Newton:
        return Newton(
            self.problem, Warps(self.problem), self.state, self.shrinkage, self.settings.basis.n_basis
        )

    @property
    def log_table(self) -> np.ndarray:
        """log P(response | θ) at the nodes."""
        return np.log(np.maximum(self.state.table, 1e-300))

    @cached_property
    def counts(self) -> np.ndarray:
        """The expected responses, items × categories × nodes."""
        if self.given_counts is not None:
            return self.given_counts
        return kernel.expected_counts(self.problem.indicators, self.log_table, self.problem.log_prior)[0]

    def coefficients(self) -> np.ndarray:
        """The B-spline coefficients of the centred log-odds, items × categories × n_basis."""
        shapes, _ = ranked_shapes(self.settings.penalty, self.settings.basis)
        return self.problem.coefficients(self.state.weights) @ shapes.T


def set_up(coded: Coded, points: np.ndarray, settings: Settings, nodes: np.ndarray | None = None) -> Problem:
    nodes = quadrature_nodes(coded.n_categories) if nodes is None else nodes
    # Single precision is twice as fast, and its rounding is far below the usual tolerance.
    indicators = Indicators(coded, np.float32 if settings.tolerance >= 1e-4 else np.float64, merge=True)
    batches = make_batches(points, coded.n_categories)
    shapes = _at_nodes(settings.penalty, settings.basis, tuple(nodes.tolist()))
    return Problem(indicators, batches, points, nodes, log_weights(settings.log_prior, nodes), *shapes)


@lru_cache(maxsize=16)
def _at_nodes(penalty: Penalty, basis: SplineBasis, nodes: tuple[float, ...]) -> tuple[np.ndarray, ...]:
    shapes, roughness = ranked_shapes(penalty, basis)
    straight = np.linalg.solve(shapes, np.vander(basis.centres, 2, increasing=True)).T
    return basis(nodes) @ shapes, basis(nodes, 1) @ shapes, roughness, straight


def starting_weights(problem: Problem) -> np.ndarray:
    """Straight log-odds of equal slope, under which a posterior depends on the total score alone.

    The likelihood cannot tell θ from −θ, and a careless start can end with the curves folded over.
    """
    one_state = np.zeros((*problem.points.shape, 1))  # which everyone is in
    counts, *_ = kernel.expected_counts(problem.indicators, one_state, np.zeros(1))
    prior = np.exp(problem.log_prior)
    centre = prior @ problem.nodes
    level, theta = problem.straight
    standard = (theta - centre * level) / np.sqrt(prior @ (problem.nodes - centre) ** 2)
    weights = np.empty((problem.batches[-1].rows.stop, len(level)))
    for batch in problem.batches:
        # The overall log-odds, stretched a little because averaging over θ flattens them.
        overall = 2 * batch.contrasts.transpose(0, 2, 1) @ np.log(batch.select(counts) + 0.5)
        batch.part(weights)[:] = 1.2 * overall * level
        batch.part(weights)[:, 0] += np.outer(batch.scored * batch.steepness, standard)
    return weights


def estimate(
    coded: Coded, points: np.ndarray, settings: Settings, on_pass: Callable[[], object] = int
) -> Estimate:
    """Fit the curves. `on_pass` is called before each pass through the data."""
    problem, automatic = set_up(coded, points, settings), settings.smoothing is None

    def run(start: np.ndarray, least: float) -> Estimate:
        smoothing = max(FIRST_SMOOTHING, least) if settings.smoothing is None else settings.smoothing
        penalty = problem.roughness_penalty(smoothing)
        ascent = Ascent(problem, start, penalty, settings.tolerance, settings.max_passes, on_pass)
        if settings.shared_prior:
            smoothing = learn_prior(ascent, smoothing, least if automatic else None)
        if automatic and smoothing < FIRST_SMOOTHING and is_folded(problem, ascent.state):
            history, converged, state = [ascent.objective], False, ascent.state  # not worth finishing
        else:
            history, converged = ascent.climb()
            state = problem.e_step(ascent.state.weights) if ascent.tilt.any() else ascent.state
        found = (state, ascent.shrinkage, smoothing, tuple(history), converged)
        return Estimate(coded, settings, problem, *found, held_back=automatic and smoothing == least)

    start = starting_weights(problem)
    if problem.indicators.codes.shape[1] > 4 * PILOT_SIZE:  # a rough fit to a few saves passes through all
        few = coded.take(slice(None, None, len(coded.codes) // PILOT_SIZE))
        pilot = estimate(few, points, replace(settings, tolerance=0.005), on_pass)
        if not pilot.held_back:
            start = pilot.state.weights
    result = run(start, 0.0)
    score, prior = problem.expected_score(result.state), np.exp(problem.log_prior)
    if prior @ ((score - prior @ score) * problem.nodes) < 0:  # it came out mirrored
        mirrored = result.state.weights @ problem.shapes[::-1].T
        start = np.linalg.lstsq(problem.shapes, mirrored.T, rcond=None)[0].T
        result = run(start, 0.0)
    while automatic and result.smoothing < FIRST_SMOOTHING and is_folded(problem, result.state):
        # A second fold, or clumps, show a real second skill and not noise in the tails. Small steps won't do.
        real = result.held_back or displaced(problem, result.state) > CLUMPED
        result = run(start, max(4 * result.smoothing, SAFE_SMOOTHING if real else 0))
    if automatic and settings.penalty.name == "prototype" and turns_back(problem, result.state, by=0.1):
        # Two distinct skills can fold even the prototype, which has one bend. Straight lines have none.
        straight = replace(settings, penalty=get_penalty("lines"), smoothing=NO_BENDS)
        return replace(estimate(coded, points, straight, on_pass), held_back=True)
    return result
