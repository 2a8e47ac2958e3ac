"""Adaptive testing: ask the most useful item, update the posterior, and stop when it is clear enough."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from mdtlab import kernel
from mdtlab.coding import MISSING, encode
from mdtlab.decision.by_hand import numbers_for
from mdtlab.decision.model import LOG_ZERO, DecisionModel, report_impossible
from mdtlab.decision.rules import TIE, as_decisions, cost_matrix, decide, decision_regions
from mdtlab.decision.selection import RULES, Criteria
from mdtlab.errors import InputError, check_choice, check_number, check_whole, listed
from mdtlab.exam import Responses, positions_of
from mdtlab.summary import Summarised

REASONS = np.array(["", "bound reached", "item limit", "no items left"], dtype=object)
RUNNING, BOUND_REACHED, ITEM_LIMIT, NO_ITEMS_LEFT = range(len(REASONS))


class _Verdict(NamedTuple):
    """Where some examinees' tests stand."""

    posterior: np.ndarray  # examinees × states
    decided: np.ndarray  # the decision if the test ended now
    reason: np.ndarray  # why it does end, as a position in REASONS


@dataclass(frozen=True, eq=False, repr=False)
class AdaptiveTest(Summarised):
    """A model, a rule for the next item, and a rule for stopping.

    `rule` picks the item with the greatest expected fall in "entropy", the least expected "cost", or the
    greatest "separation" of the two likeliest states. "order" takes the items as they come.

    The test stops when the posterior of the least costly decision reaches `threshold`. With `wald=(α, β)` it
    stops instead when the likelihood ratio of the second state to the first is ≥ (1 − β)/α or ≤ β/(1 − α),
    and decides accordingly; with more states, when one passes that test against every other.

    >>> model = DecisionModel({"fail": 0.5, "pass": 0.5}, {"fail": [0.4, 0.1], "pass": [0.6, 0.9]})
    >>> step = AdaptiveTest(model, threshold=0.85).start()
    >>> step.next_item, step.answer(1).done, step.answer(1).decision
    (1, True, 'pass')
    """

    model: DecisionModel
    rule: str = "entropy"
    threshold: float = 0.9999
    wald: tuple[float, float] | None = None
    costs: Any = None
    min_items: int = 1
    max_items: int | None = None
    _criteria: Criteria = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.model, DecisionModel):
            raise InputError("An adaptive test needs a DecisionModel. Make one with calibrate.")
        check_choice("rule", self.rule, [*RULES, "order"])
        check_number("threshold", self.threshold, 0, 1)
        check_whole("min_items", self.min_items)
        if self.max_items is not None:
            check_whole("max_items", self.max_items, self.min_items)
        if self.wald is not None:
            rates = numbers_for(self.wald, pd.Index(["alpha", "beta"]), "wald", "error rate")
            if rates.min() <= 0 or rates.sum() >= 1:
                raise InputError(
                    f"wald is {self.wald!r}. Give two error rates above 0 that sum to less than 1."
                )
            object.__setattr__(self, "wald", tuple(rates.tolist()))
        criteria = Criteria(self.model, cost_matrix(self.costs, self.model.states))
        object.__setattr__(self, "_criteria", criteria)

    @property
    def _log_ratio_bounds(self) -> tuple[float, float] | None:
        """Wald's log(β/(1 − α)) and log((1 − β)/α), or None under a posterior threshold."""
        if self.wald is None:
            return None
        alpha, beta = self.wald
        return float(np.log(beta / (1 - alpha))), float(np.log((1 - beta) / alpha))

    @property
    def bounds(self) -> pd.Series | None:
        """The posterior at which the test stops for each state.

        None for Wald's rule with more than two states, where no single posterior marks the stop.
        """
        states, prior = self.model.states, self.model.prior
        if self._log_ratio_bounds is not None:
            if len(states) > 2:
                return None
            log_odds = np.diff(kernel.log_of(prior)) + self._log_ratio_bounds
            return pd.Series(expit(log_odds * [-1, 1]), states, name="bound")
        bounds = pd.Series(float(self.threshold), states, name="bound")
        if len(states) == 2:  # lopsided costs can ask for more than the threshold does
            for state, corners in decision_regions(states, self._criteria.costs).items():
                bounds.loc[[state == other for other in states]] = max(self.threshold, corners[state].min())
        return bounds

    def start(self) -> "Step":
        """One examinee's test, before the first item."""
        return Step(self, np.ones(len(self.model.items), dtype=bool), (), ())

    def replay(self, response: Responses) -> "Step":
        """The last step of one real examinee's test. Only items that they have a score for are offered."""
        codes = self.model.encode_one(response).codes
        asked = self._administer(codes)[0][0]
        asked = asked[asked != MISSING]
        return Step(self, codes[0] != MISSING, tuple(asked.tolist()), tuple(codes[0, asked].tolist()))

    def run(self, responses: Responses) -> "AdaptiveRun":
        """`replay` for a whole population at once."""
        coded = self.model.encode(responses)
        block = 1 + 100_000 // self.model.table[:, :, 0].size  # examinees that fit the cache together
        parts = [
            self._administer(coded.codes[start : start + block])
            for start in range(0, len(coded.codes), block)
        ]
        asked, log_likelihood, decided, reason = map(np.concatenate, zip(*parts, strict=True))
        log_joint = log_likelihood + kernel.log_of(self.model.prior)
        report_impossible(log_joint.max(axis=1) <= LOG_ZERO, coded.examinees)
        return AdaptiveRun(self.model, coded.examinees, asked, softmax(log_joint, axis=1), decided, reason)

    def _administer(self, codes: np.ndarray) -> tuple[np.ndarray, ...]:
        """Test these examinees in step. Returns the items asked, log-likelihoods, decisions and reasons."""
        free, asked = np.ascontiguousarray(codes != MISSING), np.full(codes.shape, MISSING, dtype=np.int32)
        log_likelihood = np.zeros((len(codes), len(self.model.states)), order="F")
        active, decided, reason = np.arange(len(codes)), np.zeros(len(codes), int), np.zeros(len(codes), int)
        n_free = free.sum(axis=1)
        for n_asked in range(codes.shape[1] + 1):
            verdict = self._judge(log_likelihood[active], n_asked, n_free[active] - n_asked)
            decided[active], reason[active] = verdict.decided, verdict.reason
            running = verdict.reason == RUNNING
            active, posterior = active[running], verdict.posterior[running]
            if not active.size:
                break
            asked[active, n_asked] = item = self._choose(posterior, free[active])
            free[active, item] = False
            log_likelihood[active] += self.model.evidence(item, codes[active, item])
        return asked, log_likelihood, decided, reason

    def _choose(self, posterior: np.ndarray, free: np.ndarray) -> np.ndarray:
        if self.rule == "order":
            return free.argmax(axis=1)
        return self._criteria.choose(self.rule, posterior, free)

    def _judge(self, log_likelihood: np.ndarray, n_asked: int, n_left: np.ndarray) -> _Verdict:
        """Apply the stopping rule."""
        prior = self.model.prior
        posterior = softmax(np.asfortranarray(log_likelihood) + kernel.log_of(prior), axis=1)
        decided = decide(posterior, self._criteria.costs)
        if self._log_ratio_bounds is None:
            # Comparing what is left keeps a threshold of 1 from being reached by rounding.
            doubt = np.where(np.arange(len(prior)) == decided[:, None], 0, posterior).sum(axis=1)
            clear = doubt <= (1 - self.threshold) * (1 + TIE)
        else:
            low, high = self._log_ratio_bounds
            live = np.where(prior > 0, log_likelihood, -np.inf)
            leader = decide(live)[:, None]
            needed = np.select([np.arange(len(prior)) < leader, np.arange(len(prior)) > leader], [high, -low])
            clear = (live.max(axis=1, keepdims=True) - live >= needed - TIE).all(axis=1)
            decided = np.where(clear, leader[:, 0], decided)
        at_limit = self.max_items is not None and n_asked >= self.max_items
        reason = np.where(n_left == 0, NO_ITEMS_LEFT, ITEM_LIMIT if at_limit else RUNNING)
        reason[clear & (n_asked >= self.min_items)] = BOUND_REACHED
        return _Verdict(posterior, decided, reason)

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        stop = f"Wald's bounds for (α, β) = {self.wald}" if self.wald else f"posterior {self.threshold:g}"
        n_items = len(self.model.items)
        return f"Adaptive test from {n_items:,} items, chosen by {self.rule}, until {stop}.", None


@dataclass(frozen=True, eq=False, repr=False)
class Step(Summarised):
    """One examinee's adaptive test at one moment. `answer` gives the next step and leaves this one alone."""

    test: AdaptiveTest
    _offered: np.ndarray  # by item
    _asked: tuple[int, ...]
    _codes: tuple[int, ...]

    def answer(self, score: float | None, item: Hashable = None) -> "Step":
        """The step after this score on `next_item`, or on another item. None or NaN skips the item."""
        model = self.test.model
        if item is None and self.done:
            raise InputError(f"The test is over ({self.reason}). To ask more all the same, name the item.")
        position = int(positions_of([self.next_item if item is None else item], model.items)[0])
        if not self._free[position]:
            raise InputError(
                f"Item {listed([item])} was already asked or skipped. Choose one of `candidates`."
            )
        code = encode([[score]], model.items[[position]], [model.categories[position]]).codes.item()
        if code == MISSING:
            return replace(self, _offered=self._offered & (np.arange(len(model.items)) != position))
        return replace(self, _asked=(*self._asked, position), _codes=(*self._codes, code))

    def after(self, n_items: int) -> "Step":
        """The test as it stood after its first `n_items` answers."""
        n_items = check_whole("n_items", n_items, 0, self.n_items)
        return replace(self, _asked=self._asked[:n_items], _codes=self._codes[:n_items])

    @property
    def n_items(self) -> int:
        """How many items have been answered."""
        return len(self._asked)

    @property
    def answers(self) -> pd.Series:
        """The scores so far, by item, in the order asked."""
        model = self.test.model
        scores = [model.categories[i][code] for i, code in zip(self._asked, self._codes, strict=True)]
        return pd.Series(scores, model.items[list(self._asked)], name="score", dtype=float)

    @property
    def path(self) -> pd.DataFrame:
        """The posterior at the start (row "prior") and after each answer."""
        model = self.test.model
        posteriors = softmax(self._log_likelihoods + kernel.log_of(model.prior), axis=1)
        return pd.DataFrame(posteriors, ["prior", *self.answers.index], model.states)

    @property
    def posterior(self) -> pd.Series:
        """P(m_k | the answers so far)."""
        return pd.Series(self._verdict.posterior[0], self.test.model.states, name="posterior", copy=True)

    @property
    def decision(self) -> Any:
        """The decision if the test ended now."""
        return self.test.model.states.tolist()[self._verdict.decided[0]]

    @property
    def reason(self) -> str:
        """Why the test is over: "bound reached", "item limit" or "no items left". Empty until then."""
        return REASONS[self._verdict.reason[0]]

    @property
    def done(self) -> bool:
        return bool(self.reason)

    @property
    def next_item(self) -> Any:
        """The item that the rule picks, or None when the test is over."""
        if self.done:
            return None
        position = self.test._choose(self._verdict.posterior, self._free[None])[0]
        return self.test.model.items.tolist()[position]

    @property
    def candidates(self) -> pd.DataFrame:
        """Each remaining item's expected fall in entropy, expected cost and separation, and `chosen`."""
        values = {rule: getattr(self.test._criteria, rule)(self._verdict.posterior)[0] for rule in RULES}
        items = self.test.model.items
        return pd.DataFrame({**values, "chosen": items.isin([self.next_item])}, items)[self._free]

    @cached_property
    def _free(self) -> np.ndarray:
        return self._offered & ~np.isin(np.arange(len(self._offered)), self._asked)

    @cached_property
    def _log_likelihoods(self) -> np.ndarray:
        # A first step without a response adds nothing, and stands for the start.
        items, codes = np.array([0, *self._asked]), np.array([MISSING, *self._codes])
        return self.test.model.evidence(items, codes).cumsum(axis=0)

    @cached_property
    def _verdict(self) -> _Verdict:
        return self.test._judge(self._log_likelihoods[-1:], self.n_items, self._free.sum(keepdims=True))

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        outlook = f"Decided {self.decision} ({self.reason})" if self.done else f"Next item: {self.next_item}"
        return f"{outlook}. Items answered: {self.n_items}.", self.path


@dataclass(frozen=True, eq=False, repr=False)
class AdaptiveRun(Summarised):
    """The adaptive tests of a whole population."""

    model: DecisionModel
    examinees: pd.Index
    _asked: np.ndarray  # examinees × steps, padded with MISSING
    _posterior: np.ndarray
    _decided: np.ndarray
    _reason: np.ndarray

    @property
    def decisions(self) -> pd.Series:
        return as_decisions(self._decided, self.model.states, self.examinees)

    @property
    def n_items(self) -> pd.Series:
        """The length of each examinee's test."""
        return pd.Series((self._asked != MISSING).sum(axis=1), self.examinees, name="items")

    @property
    def posterior(self) -> pd.DataFrame:
        """The posterior when each test stopped, examinees × states."""
        return pd.DataFrame(self._posterior, self.examinees, self.model.states, copy=True)

    @property
    def table(self) -> pd.DataFrame:
        """By examinee: the decision, the number of items, and why the test stopped."""
        columns = {
            "decision": self.decisions.array,
            "items": self.n_items.array,
            "reason": REASONS[self._reason],
        }
        return pd.DataFrame(columns, self.examinees)

    def _summary(self) -> tuple[str, pd.DataFrame | None]:
        mean = f"{self.n_items.mean():.1f} of {len(self.model.items):,} items"
        return f"{len(self.examinees):,} adaptive tests, of {mean} on average.", self.table
