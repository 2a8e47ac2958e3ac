"""EM, accelerated. It climbs to the same maximum in ten or twenty steps where plain EM takes hundreds.

Each step is the expanded Newton step of newton.py, corrected by the last few steps (L-BFGS). One that
lowers the penalised likelihood is thrown away for a plain EM step, which never does.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mdtlab.curves.em import Expectation, Problem, m_step
from mdtlab.curves.newton import Newton, Warps, count_supple
from mdtlab.curves.shrinkage import Shrinkage

MEMORY = 7
LONGEST_STEP = 1.5  # root mean square, in log-odds; Newton's quadratic picture is no guide further than this
STALE = 0.25  # what was learnt of the curvature is out of date once a probability has moved this far


class Ascent:
    """The climb from given weights. `state` is the E-step at the best point so far."""

    def __init__(
        self,
        problem: Problem,
        weights: np.ndarray,
        shrinkage: Shrinkage,
        tolerance: float,
        max_passes: int,
        on_pass: Callable[[], object],
    ) -> None:
        self.problem, self.warps, self.on_pass = problem, Warps(problem), on_pass
        self.tolerance, self.passes_left = tolerance, max_passes
        self.tilt = np.zeros(len(problem.nodes))  # taken off log g(θ) in each E-step
        self.state, self.shrinkage = self._e_step(weights), shrinkage
        self.objective, self.gradient = self.state.penalised(shrinkage)
        # An M-step takes each θ as known, and so falls short. The fewer the items, the more so.
        self.stride = min(1.15 + 10 / len(weights), 2.2)
        # Recent steps, each with the fall in the gradient that came with it.
        self.memory: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=MEMORY)
        self.moves = [1.0, 1.0]  # each step's largest change in a probability
        self._drift = np.inf  # their sum since `newton` was worked out
        self._n_supple = 0

    @property
    def is_spent(self) -> bool:
        return self.passes_left <= 0

    @property
    def newton(self) -> Newton:
        if self._drift > STALE:
            # Never fewer shapes than before, or a λ that is being learnt could go back and forth.
            self._n_supple = max(self._n_supple, count_supple(self.problem, self.state, self.shrinkage))
            self._newton = Newton(self.problem, self.warps, self.state, self.shrinkage, self._n_supple)
            self._drift = 0.0
        return self._newton

    def change_shrinkage(self, new: Shrinkage) -> None:
        """Go on from here under a prior that is being learnt."""
        if self.memory:
            old = self.shrinkage
            added = replace(new, penalty=new.penalty - old.penalty, precision=new.precision - old.precision)
            changes = added.times(np.stack([change for change, _ in self.memory], axis=2))
            for k, (_, flattened) in enumerate(self.memory):
                flattened += changes[:, :, k]
        self.objective, self.gradient = self.state.penalised(new)
        # Where a prior outweighs the data an M-step does not fall short.
        self.shrinkage, self.stride, self._drift = new, 1.0, np.inf

    def change_tilt(self, new: np.ndarray) -> None:
        """The next E-step will show the effect. Until then, allow for it roughly."""
        self.objective -= self.state.examinees @ (new - self.tilt)
        self.tilt = new
        # A tilt that curves upwards holds the examinees in place. Counting that twice prevents swings.
        bend = np.diff(new, 2).clip(min=0) / (self.problem.nodes[1] - self.problem.nodes[0]) ** 2
        h = self.warps.h[1:-1]
        self.newton.stiffen(2 * h.T @ ((self.state.examinees[1:-1] * bend)[:, None] * h))

    def climb(self) -> tuple[list[float], bool]:
        """Step until every probability is within about `tolerance` of its final value.

        Returns the objective at each step, and whether that was reached.
        """
        history = [self.objective]
        while not self.is_spent:
            direction, (before, last) = self.direction(), self.moves[-2:]
            if last < 10 * self.tolerance:
                # How far the next step would go is known without a pass through the data.
                table = self.problem.curves(self.state.weights + direction).table
                ahead = np.abs(table - self.state.table).max()
                # Steps that keep shrinking at this rate add up to ahead / (1 − rate).
                rate = min(max(ahead / (last or 1), last / (before or 1), 0.3), 0.85)
                if ahead / (1 - rate) < self.tolerance:
                    return history, True
            self.step(direction)
            history.append(self.objective)
        return history, False

    def direction(self) -> np.ndarray:
        """Newton's step, inside the two loops of L-BFGS."""
        gradient, corrections = self.gradient.copy(), []
        for change, flattened in reversed(self.memory):
            bend = np.vdot(change, flattened)
            if bend > 0:
                share = np.vdot(change, gradient) / bend
                gradient -= share * flattened
                corrections.append((change, flattened, bend, share))
        step = self.newton.step(self.stride * gradient if corrections else gradient)
        for change, flattened, bend, share in reversed(corrections):
            step += (share - np.vdot(flattened, step) / bend) * change
        # The shapes are orthonormal, so the length of a row is the root mean square of its function.
        length = np.sqrt(np.einsum("fk,fk->f", step, step))
        return step * (LONGEST_STEP / np.maximum(length, LONGEST_STEP))[:, None]

    def step(self, direction: np.ndarray) -> float:
        """Take one step, and return the largest change in a probability."""
        old = self.state
        # A fall this small may be the E-step's rounding, which reaches a few units in the last place.
        rounding = 4 * float(np.finfo(self.problem.indicators.dtype).eps) * abs(self.objective)
        for length in (1.0, 0.3, 0.0):
            weights = (
                old.weights + length * direction if length else m_step(self.problem, old, self.shrinkage)
            )
            new = self._e_step(weights)
            objective, gradient = new.penalised(self.shrinkage)
            if objective >= self.objective - rounding:
                break
        moved = float(np.abs(new.table - old.table).max())
        self.memory.append((new.weights - old.weights, self.gradient - gradient))
        if length == 0 or moved > STALE:
            self.memory.clear()
        self.state, self.objective, self.gradient = new, objective, gradient
        self.moves.append(moved)
        self._drift += moved
        return moved

    def _e_step(self, weights: np.ndarray) -> Expectation:
        self.passes_left -= 1
        self.on_pass()
        return self.problem.e_step(weights, self.tilt)
