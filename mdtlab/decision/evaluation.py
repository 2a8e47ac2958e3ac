"""How good the decisions are: on held-out examinees, by cross-validation, or if the model were true."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.special import softmax

from mdtlab import kernel
from mdtlab.coding import Coded
from mdtlab.decision.calibration import Sample, check_pseudocount, labelled_sample, read_levels
from mdtlab.decision.model import LOG_ZERO, DecisionModel
from mdtlab.decision.rules import as_decisions, cost_matrix, decide
from mdtlab.errors import InputError, check_whole, listed
from mdtlab.exam import Responses
from mdtlab.summary import Summarised, frozen

_Self = TypeVar("_Self", bound="Evaluation")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Summarised):
    """Decisions set against the levels. Every row gets a decision; rows with a blank level are not scored."""

    _posterior: np.ndarray  # rows × states
    _truth: np.ndarray  # rows × states: how much of each row is truly in each state
    _costs: np.ndarray
    examinees: pd.Index
    states: pd.Index
    basis: str  # what the figures rest on, in words
    n_impossible: int = 0  # patterns that every state ruled out

    def with_costs(self: _Self, costs: Any) -> _Self:
        """The same posteriors, decided under other costs[true][decided]."""
        return replace(self, _costs=cost_matrix(costs, self.states))

    @property
    def posterior(self) -> pd.DataFrame:
        """P(m_k | z), examinees × states."""
        return pd.DataFrame(self._posterior, self.examinees, self.states, copy=True)

    @property
    def decisions(self) -> pd.Series:
        """The least costly decision, by examinee."""
        return as_decisions(self._decided, self.states, self.examinees)

    @property
    def confusion(self) -> pd.DataFrame:
        """True states × decisions: counts of examinees, or probabilities under a model."""
        return pd.DataFrame(
            self._counts, self.states.rename("true"), self.states.rename("decided"), copy=True
        )

    @property
    def accuracy(self) -> float:
        """P(decision = level)."""
        return float(np.trace(self._joint))

    @property
    def kappa(self) -> float:
        """Cohen's κ = (accuracy − chance) / (1 − chance). It is 0 where chance alone always agrees."""
        chance = self._joint.sum(axis=0) @ self._joint.sum(axis=1)
        return float((self.accuracy - chance) / (1 - chance)) if chance < 1 - 1e-12 else 0.0

    @property
    def expected_cost(self) -> float:
        """Σ_k Σ_d costs[k][d] P(level k, decision d): the mean cost of an examinee."""
        return self.cost_under(self._costs)

    def cost_under(self, costs: Any) -> float:
        """The mean cost of these same decisions if other costs[true][decided] are the real ones."""
        return float((self._joint * cost_matrix(costs, self.states)).sum())

    @property
    def error_rates(self) -> pd.Series:
        """P(wrong decision | true state), for the states that somebody is in."""
        sizes = self._counts.sum(axis=1)
        found = sizes > 0
        return pd.Series(
            1 - np.diag(self._counts)[found] / sizes[found], self.states[found], name="error_rate"
        )

    @property
    def shares(self) -> pd.DataFrame:
        """By state: the actual share, and the share that counting decisions gives."""
        return pd.DataFrame(
            {"actual": self._joint.sum(axis=1), "counted": self._joint.sum(axis=0)}, self.states
        )

    def reliability(self, bins: int = 10) -> pd.DataFrame:
        """The points of a reliability diagram: how sure the likeliest state was, and how often it was right.

        One row for each occupied bin of equal width, indexed by its lower edge. `weight` is its share of the
        examinees. Where `confidence` exceeds `accuracy`, the posteriors are overconfident.
        """
        bins = check_whole("bins", bins, 1, 1000)
        likeliest, confidence = decide(self._posterior), self._posterior.max(axis=1)
        mass, right = self._truth.sum(axis=1), self._truth[np.arange(len(likeliest)), likeliest]
        place = np.minimum((confidence * bins + 1e-9).astype(int), bins - 1)
        sums = np.array([np.bincount(place, values, bins) for values in (mass * confidence, right, mass)])
        used = np.flatnonzero(sums[2])
        sure, correct, weight = sums[:, used]
        columns = {"confidence": sure / weight, "accuracy": correct / weight, "weight": weight / weight.sum()}
        return pd.DataFrame(columns, pd.Index(used / bins, name="from"))

    @property
    def overconfidence(self) -> float:
        """The mean posterior of the likeliest state, less how often that state is right."""
        whole = self.reliability(1).iloc[0]
        return float(whole["confidence"] - whole["accuracy"])

    @cached_property
    def _decided(self) -> np.ndarray:
        return decide(self._posterior, self._costs)

    @cached_property
    def _counts(self) -> np.ndarray:
        counts = [np.bincount(self._decided, mass, len(self.states)) for mass in self._truth.T]
        return frozen(np.array(counts, dtype=int if self._truth.dtype == bool else float))

    @property
    def _joint(self) -> np.ndarray:
        return self._counts / self._counts.sum()

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        text = f"Accuracy {self.accuracy:.3f}, kappa {self.kappa:.3f}, expected cost {self.expected_cost:.3g}"
        note = f"\nPatterns impossible in every state: {self.n_impossible:,}." if self.n_impossible else ""
        return f"{text} ({self.basis}).{note}", self.confusion


class ExpectedPerformance(Evaluation):
    """What a model expects of its own decisions. Its rows are response patterns."""

    @property
    def consistency(self) -> float:
        """Σ_k P(m_k) Σ_d P(d | m_k)²: the chance of the same decision from two independent sittings."""
        prior = self._joint.sum(axis=1)
        return float(((self._joint**2).sum(axis=1)[prior > 0] / prior[prior > 0]).sum())


def evaluate(model: DecisionModel, responses: Responses, levels: Any = None, costs: Any = None) -> Evaluation:
    """The model's decisions for held-out examinees, set against their levels.

    Given the very examinees that it was calibrated on, a model would flatter itself, so they are
    cross-validated instead. A level that the calibration sample lacked is never the likeliest.

    >>> model = DecisionModel({"fail": 0.5, "pass": 0.5}, {"fail": [0.2], "pass": [0.9]})
    >>> evaluate(model, [[0], [1], [1], [1]], ["fail", "fail", "pass", "pass"]).accuracy
    0.75
    """
    coded = model.encode(responses)
    level, found = read_levels(responses, levels, coded.examinees)
    known = model.states.get_indexer(found) >= 0
    if not known.any() or (model.pseudocount is None and not known.all()):
        raise InputError(
            f"The levels are {listed(found) or 'all blank'} but the states are {listed(model.states)}. "
            "Give each examinee one of those, spelled the same way."
        )
    states = model.states.append(found[~known]) if not known.all() else model.states
    if len(states) == len(found) > len(model.states):
        states = found  # which has the missing levels in their proper places
    sample = Sample(coded, np.append(states.get_indexer(found), -1)[level], states)
    if known.all() and model.pseudocount is not None:
        again = sample.fit(model.pseudocount)
        if np.allclose(again.table, model.table, rtol=0, atol=1e-12):
            fixed_prior = None if np.allclose(again.prior, model.prior) else model.prior
            return leave_one_out(sample, model.pseudocount, costs, fixed_prior)
    return held_out(model, sample, costs)


def held_out(model: DecisionModel, sample: Sample, costs: Any) -> Evaluation:
    """`evaluate`, for examinees who are already encoded."""
    posterior = np.zeros((len(sample.level), len(sample.states)))
    posterior[:, sample.states.get_indexer(model.states)], impossible = model.bayes(sample.coded)
    return _against(sample, posterior, impossible, costs, "held-out")


def cross_validate(
    responses: Responses, levels: Any = None, pseudocount: float = 0.5, costs: Any = None
) -> Evaluation:
    """Leave-one-out: each examinee is classified by a model calibrated on all the others.

    It is exact, needs no seed, and wastes nobody in a small class.

    >>> cross_validate([[0, 0], [0, 0], [0, 0], [1, 1], [1, 1], [1, 1]], list("aaabbb")).accuracy
    1.0
    """
    return leave_one_out(labelled_sample(responses, levels), check_pseudocount(pseudocount), costs)


def leave_one_out(
    sample: Sample, pseudocount: float, costs: Any, prior: np.ndarray | None = None
) -> Evaluation:
    """`cross_validate`, for examinees who are already encoded. A given `prior` replaces the sample shares."""
    others = sample.sizes - sample.members
    log_prior = kernel.log_of(others / others.sum(axis=1, keepdims=True) if prior is None else prior)
    log_joint = sample.left_out_log_likelihood(pseudocount) + log_prior
    impossible = log_joint.max(axis=1) <= LOG_ZERO
    return _against(sample, softmax(log_joint, axis=1), impossible, costs, "cross-validated")


def _against(
    sample: Sample, posterior: np.ndarray, impossible: np.ndarray, costs: Any, how: str
) -> Evaluation:
    basis, matrix = f"{sample.sizes.sum():,} {how} examinees", cost_matrix(costs, sample.states)
    examinees = sample.coded.examinees
    return Evaluation(
        posterior, sample.members, matrix, examinees, sample.states, basis, int(impossible.sum())
    )


def expected_performance(
    model: DecisionModel, costs: Any = None, n_patterns: int = 20_000, seed: int = 0
) -> ExpectedPerformance:
    """P(m_k, decision d) = Σ_z P(z) P(m_k | z) over the patterns z that lead to d, if the model is true.

    The sum is exact for a test of at most `n_patterns` patterns. Otherwise that many are simulated.
    Items that are not independent within a state make the real figures differ: see `cross_validate`.

    >>> round(expected_performance(DecisionModel([0.5, 0.5], [[0.2], [0.9]])).accuracy, 2)
    0.85
    """
    sizes = [len(values) for values in model.categories]
    if math.prod(sizes) <= check_whole("n_patterns", n_patterns, 1):
        number = np.arange(math.prod(sizes))
        codes = (number // np.cumprod([1, *sizes[:-1]])[:, None] % np.c_[sizes]).astype(np.int8)
        coded = Coded(codes.T, model.categories, pd.RangeIndex(len(number)), model.items)
        truth = np.exp(kernel.log_likelihood(coded, kernel.log_of(model.table))) * model.prior
        posterior, basis = model.bayes(coded)[0], f"if the model is true; all {len(number):,} patterns"
    else:
        coded = model.draw(min(n_patterns, 5_000_000 // len(sizes) + 1), seed)[0]
        posterior = model.bayes(coded)[0]
        # Scaled so that each state has exactly its prior, which removes part of the simulation error.
        truth = posterior * model.prior / np.maximum(posterior.sum(axis=0), 1e-300)
        basis = f"if the model is true; {len(posterior):,} simulated patterns"
    matrix = cost_matrix(costs, model.states)
    return ExpectedPerformance(posterior, truth, matrix, coded.examinees, model.states, basis)
