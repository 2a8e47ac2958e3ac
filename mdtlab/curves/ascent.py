"""EM, accelerated. It climbs to the same maximum in ten or twenty steps where plain EM takes hundreds.

Each step is the expanded Newton step of newton.py, corrected by the last few steps (L-BFGS). One that
lowers the penalised likelihood is thrown away for a plain EM step, which never does.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from mdtlab.curves.em import Expectation, Problem, Shrinkage, m_step
from mdtlab.curves.newton import Newton, Warps

MEMORY = 6
LONGEST_STEP = 1.5  # root mean square, in log-odds; Newton's quadratic picture is no guide further than this
STALE = 0.25  # what was learnt of the curvature is out of date once a probability has moved this far


class Ascent:
    """The climb from given weights. `state` is the E-step at the best point so far."""

    def __init__(
        self, problem: Problem, weights: np.ndarray, shrinkage: Shrinkage, on_pass: Callable[[], object]
    ) -> None:
        self.problem, self.warps, self.on_pass = problem, Warps(problem), on_pass
        self.n_passes = 0  # through the data
        # An M-step takes each θ as known, and so falls short. The fewer the items, the more so.
        self.stride = min(1.15 + 10 / len(weights), 2.2)
        self.state, self.shrinkage = self._e_step(weights), shrinkage
        self.objective, self.gradient = self.state.penalised(shrinkage)
        # Recent steps, each with the fall in the gradient that came with it.
        self.memory: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=MEMORY)

    def change_shrinkage(self, new: Shrinkage) -> None:
        """Go on from here under another penalty."""
        change = Shrinkage(new.precision - self.shrinkage.precision, new.mean)
        for moved, flattened in self.memory:
            flattened += change.times(moved)
        self.shrinkage = new
        self.objective, self.gradient = self.state.penalised(new)

    def newton(self) -> Newton:
        return Newton(self.problem, self.warps, self.state, self.shrinkage, exact=False)

    def climb(self, tolerance: float, max_passes: int) -> tuple[list[float], bool]:
        """Step until every probability is within about `tolerance` of its final value.

        Returns the objective at each step, and whether that was reached.
        """
        history, moves, drift = [self.objective], [1.0, 1.0], np.inf
        while self.n_passes < max_passes:
            if drift > STALE:
                newton, drift = self.newton(), 0.0
            direction = self.direction(newton)
            if len(history) > 1 and moves[-1] < 10 * tolerance:
                # How far the next step would go is known without a pass through the data.
                table, *_ = self.problem.curves(self.state.weights + direction)
                ahead = np.abs(table - self.state.table).max()
                # Steps that keep shrinking at this rate add up to ahead / (1 − rate).
                rate = min(max(ahead / (moves[-1] or 1), moves[-1] / (moves[-2] or 1), 0.3), 0.85)
                if ahead / (1 - rate) < tolerance:
                    return history, True
            moves.append(self.step(direction))
            history.append(self.objective)
            drift += moves[-1]
        return history, False

    def direction(self, newton: Newton) -> np.ndarray:
        """Newton's step, inside the two loops of L-BFGS."""
        gradient, corrections = self.gradient.copy(), []
        for moved, flattened in reversed(self.memory):
            bend = np.vdot(moved, flattened)
            if bend > 0:
                share = np.vdot(moved, gradient) / bend
                gradient -= share * flattened
                corrections.append((moved, flattened, bend, share))
        step = newton.step(self.stride * gradient if corrections else gradient)
        for moved, flattened, bend, share in reversed(corrections):
            step += (share - np.vdot(flattened, step) / bend) * moved
        # The shapes are orthonormal, so the length of a row is the root mean square of its function.
        length = np.sqrt(np.einsum("fk,fk->f", step, step))
        return step * (LONGEST_STEP / np.maximum(length, LONGEST_STEP))[:, None]

    def step(self, direction: np.ndarray) -> float:
        """Take one step. Returns the largest change in a probability."""
        old = self.state
        rounding = float(np.finfo(self.problem.indicators.dtype).eps) * abs(self.objective)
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
        return moved

    def _e_step(self, weights: np.ndarray) -> Expectation:
        self.n_passes += 1
        self.on_pass()
        return self.problem.e_step(weights)
