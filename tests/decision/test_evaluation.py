import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from mdtlab import InputError, calibrate, cross_validate, evaluate, expected_performance, simulate
from tests.decision import slow

MODEL = slow.random_model(2, 5)
COSTS = np.array([[0, 1, 4], [2, 0, 1], [5, 3, 0]])


def test_metrics_equal_scikit_learn():
    exam = MODEL.simulate(500)
    result, decided = evaluate(MODEL, exam, costs=COSTS), MODEL.classify(exam, COSTS)
    counts = confusion_matrix(exam.levels, decided)
    assert result.decisions.equals(decided)
    assert np.array_equal(result.confusion, counts)
    assert result.kappa == pytest.approx(cohen_kappa_score(exam.levels, decided))
    assert result.expected_cost == pytest.approx((counts * COSTS).sum() / 500)
    rates = confusion_matrix(exam.levels, decided, normalize="true")
    assert_allclose(result.error_rates, 1 - np.diag(rates))
    assert result.with_costs(None).accuracy == pytest.approx(
        np.mean(MODEL.classify(exam) == list(exam.levels))
    )


@pytest.mark.filterwarnings("ignore::mdtlab.ImpossiblePatternWarning")
@pytest.mark.parametrize("pseudocount", [0, 0.5])
def test_leave_one_out_equals_refitting_a_class_of_25(pseudocount):
    scores, levels = slow.with_gaps(MODEL, 25, 3)
    levels = ["alone", None, *levels[2:]]
    result, impossible = cross_validate(scores, levels, pseudocount), 0
    for a in range(25):
        model = calibrate(scores, [*levels[:a], None, *levels[a + 1 :]], pseudocount)
        expected = model.posterior(scores.iloc[a]).reindex(columns=result.states, fill_value=0)
        assert_allclose(result.posterior.iloc[[a]], expected, atol=1e-9)
        impossible += model.impossible(scores.iloc[a]).item()
    assert result.n_impossible == impossible
    assert result.confusion.to_numpy().sum() == 24


def test_a_model_is_never_judged_on_its_own_calibration_sample():
    rng = np.random.default_rng(0)
    noise, levels = rng.integers(0, 2, (40, 300)), np.arange(40) % 2
    model = calibrate(noise, levels)
    assert np.mean(model.classify(noise) == levels) > 0.95
    assert evaluate(model, noise, levels).accuracy == cross_validate(noise, levels).accuracy < 0.7


def test_a_level_that_calibration_lacked_counts_as_errors():
    exam = MODEL.simulate(200)
    result = evaluate(calibrate(exam.take(exam.levels != "b")), exam)
    assert list(result.states) == ["a", "b", "c"]
    assert result.error_rates["b"] == 1
    with pytest.raises(InputError, match="spelled the same"):
        evaluate(MODEL, exam, exam.levels.str.upper())


def test_expected_performance_against_all_patterns():
    joint = np.zeros((3, 3))
    for pattern in slow.patterns(MODEL):
        joint[:, np.argmin(slow.joint(MODEL, pattern) @ COSTS)] += slow.joint(MODEL, pattern)
    assert_allclose(expected_performance(MODEL, COSTS).confusion, joint)
    assert expected_performance(MODEL).overconfidence == pytest.approx(0)


def test_simulated_performance_and_consistency_match_two_sittings():
    model, same, right = slow.random_model(0, 10), 0, 0
    for k, state in enumerate(model.states):
        decided = model.classify(model.with_priors(np.eye(3)[k]).simulate(10_000)).to_numpy()
        same += model.prior[k] * np.mean(decided[::2] == decided[1::2])
        right += model.prior[k] * np.mean(decided == state)
    expected = expected_performance(model)
    assert "simulated" in expected.basis
    assert_allclose([expected.accuracy, expected.consistency], [right, same], atol=0.01)


def test_reliability_shows_the_overconfidence_of_repeated_items():
    exam = simulate.mastery_exam(5000, 5).exam
    honest, repeated = cross_validate(exam), cross_validate(np.tile(exam.scores, 4), list(exam.levels))
    assert_allclose(honest.reliability(5)["confidence"], honest.reliability(5)["accuracy"], atol=0.04)
    assert honest.reliability()["weight"].sum() == pytest.approx(1)
    assert repeated.overconfidence > 0.1
