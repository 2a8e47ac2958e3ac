"""smoothing="auto": λ, the shared prior, and the guard against folds."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from benchmarks.parametric import fit_logistic
from mdtlab import datasets, fit_curves, simulate
from mdtlab.curves import pooling
from mdtlab.curves.ascent import Ascent
from mdtlab.curves.estimate import starting_weights

THETA = np.linspace(-2, 2, 21)


def test_the_automatic_fit_predicts_far_better_from_a_small_class():
    exam = datasets.math_exam()
    pilot, rest = exam.take(np.arange(729) % 18 == 0), exam.take(np.arange(729) % 18 > 0)
    automatic, fixed = (fit_curves(pilot, own).log_likelihood(rest).sum() for own in ("auto", 1))
    logistic = fit_logistic(pilot.scores.to_numpy(), guessing=False).log_likelihood(rest.scores.to_numpy())
    assert automatic - max(fixed, logistic) > 0.015 * rest.scores.size


def test_the_automatic_fit_does_not_stretch_theta():
    scores = fit_curves(simulate.curve_exam(2000, 40, "irregular", seed=7).exam).scores()
    assert scores["mean"].mean() == pytest.approx(0, abs=0.05)
    assert (scores["mean"] ** 2 + scores["sd"] ** 2).mean() ** 0.5 == pytest.approx(1, abs=0.04)


def test_the_automatic_fit_does_not_fold_to_pick_up_a_second_skill(czmatura):
    curves = fit_curves(czmatura)
    assert "would fold" in curves.notes[0]
    assert np.diff(curves.expected_score(THETA)).min() > 0
    assert curves.scores()["score"].corr(czmatura.totals, method="spearman") > 0.97


@pytest.mark.parametrize("seed", range(4))
def test_an_exam_of_two_skills_is_still_ordered_by_overall_ability(seed):
    rng = np.random.default_rng(seed)
    skills = rng.multivariate_normal([0, 0], [[1, 0.4], [0.4, 1]], 600, method="cholesky")
    scores = 1.7 * skills.repeat(20, axis=1) - rng.normal(size=40) > rng.logistic(size=(600, 40))
    assert np.corrcoef(fit_curves(scores).scores()["score"], scores.sum(axis=1))[0, 1] > 0.9


@pytest.mark.parametrize(("n_examinees", "n_items"), [(40, 15), (40, 60), (25, 200)])
def test_a_small_class_recovers_the_true_slopes(n_examinees, n_items):
    # A plain joint mode would flatten them, by up to a half.
    theta, ratios = norm.ppf((np.arange(n_examinees) + 0.5) / n_examinees), []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        slopes, places = rng.lognormal(0, 0.3, n_items), rng.normal(size=n_items)
        right = rng.random((n_examinees, n_items)) < expit(slopes * (theta[:, None] / theta.std() - places))
        low, high = fit_curves(right).log_odds([-1, 1]).to_numpy()
        ratios.append((high - low).mean() / 2 / slopes.mean())
    assert np.mean(ratios) == pytest.approx(1, abs=0.06)
    np.testing.assert_allclose(ratios, 1, atol=0.2)


@pytest.mark.parametrize(("size", "shape"), [((300, 20), "3pl"), ((1500, 25), "irregular")])
def test_the_learnt_prior_is_where_slow_em_updates_would_leave_it(size, shape):
    curves = fit_curves(simulate.curve_exam(*size, shape, seed=5).exam)
    fit = curves.fit
    prior, weights = fit.shrinkage.held(fit.state.weights), fit.state.weights
    doubt, apart = fit.newton.function_covariances(), weights - prior.mean
    assumed = pooling.Pooling(fit.problem).assumed
    squares = apart[:, :3].T @ apart[:, :3] + doubt[:, :3, :3].sum(axis=0) + pooling.PRIOR_ITEMS * assumed
    np.testing.assert_allclose(
        prior.precision[0] @ squares / (len(weights) + pooling.PRIOR_ITEMS), np.eye(3), atol=0.02
    )
    # At the best λ, twice the penalty equals the degrees of freedom spent on rough shapes.
    spent = (1 - prior.penalty * np.einsum("fkk->fk", doubt))[:, 3:].sum()
    paid = curves.smoothing * (2 * curves.roughness.sum() + 1 / pooling.USUAL_SMOOTHING)
    assert paid == pytest.approx(spent + 1, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_the_objective_never_falls_under_a_shared_prior(seed):
    exam = simulate.curve_exam(30 * 3**seed, 10, "irregular", missing=0.1, seed=seed).exam
    problem = fit_curves(exam, 50, tolerance=1e-6).fit.problem
    prior = pooling.Pooling(problem).shrinkage(3)
    ascent = Ascent(problem, starting_weights(problem), prior, 1e-6, 80, int)
    history, converged = ascent.climb()
    assert converged and np.diff(history).min() > -1e-9 and history[-1] > history[0]


def test_the_shared_prior_goes_with_any_given_smoothing():
    huge, large = (fit_curves(datasets.lsat7(), own, shared_prior=True) for own in (1e300, 1e8))
    np.testing.assert_allclose(huge.probability(THETA), large.probability(THETA), atol=1e-4)


def test_a_long_exam_of_irregular_items_is_not_taken_for_a_fold():
    drawn = simulate.curve_exam(1000, 100, "irregular", seed=1)
    curves = fit_curves(drawn.exam)
    assert curves.notes == () and curves.smoothing < 0.1
    assert (
        np.sqrt(((curves.probability(THETA) - drawn.probability(THETA).to_numpy()) ** 2).mean(axis=None))
        < 0.05
    )


@pytest.mark.parametrize("penalty", ["prototype", "lines", "parabolas", [np.ones_like]])
@pytest.mark.parametrize("kind", ["noise", "perfect order", "three items"])
def test_exams_that_say_little_or_too_much_still_get_curves(kind, penalty):
    rng = np.random.default_rng(0)
    scores = {
        "noise": rng.integers(0, 2, (40, 30)),
        "perfect order": rng.normal(size=(40, 1)) > rng.normal(size=30),
        "three items": simulate.curve_exam(30, 3, seed=0).exam.scores.to_numpy(),
    }[kind]
    curves = fit_curves(scores, penalty=penalty)
    average = norm.pdf(grid := np.linspace(-4, 4, 81)) @ curves.probability(grid).to_numpy() / 10
    np.testing.assert_allclose(average, scores.mean(axis=0), atol=0.17)
