from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mdtlab import Exam, datasets, screen_items
from mdtlab.exam import score_answers


def multiple_choice(n, seed, k=20, wrong_key=False):
    """A simulated exam whose right answers are all A. The key may say B for the first item."""
    rng = np.random.default_rng(seed)
    knows = 1.5 * (rng.normal(size=(n, 1)) - rng.normal(0, 0.7, k)) + rng.logistic(size=(n, k)) > 0
    answers = pd.DataFrame(np.where(knows, "A", rng.choice(list("ABCD"), (n, k))))
    key = pd.Series(["B" if wrong_key else "A"] + ["A"] * (k - 1))
    return Exam(score_answers(answers, key), answers=answers, key=key)


def test_statistics_match_the_textbook_formulas():
    scores = multiple_choice(80, 0, k=6).scores
    scores[6] = scores[[0, 1]].sum(axis=1) * 1.5  # partial credit
    screening, total = screen_items(scores), scores.sum(axis=1)
    np.testing.assert_allclose(screening.table["difficulty"], scores.mean() / scores.max())
    np.testing.assert_allclose(
        screening.table["item_rest"], [scores[i].corr(total - scores[i]) for i in scores]
    )
    assert screening.reliability == pytest.approx(7 / 6 * (1 - scores.var().sum() / total.var()))
    assert screening.options.loc[6, "count"].to_dict() == scores[6].value_counts().to_dict()
    stated = screen_items(Exam(scores, max_points=pd.Series({6: 6.0})))
    assert stated.table["difficulty"][6] == pytest.approx(scores[6].mean() / 6)


def test_options():
    exam = datasets.icar()
    item = exam.items[0]
    options, present = screen_items(exam).options.loc[item], exam.scores[item].notna()
    answers, rest = exam.answers[item][present].fillna("(blank)"), (exam.totals - exam.scores[item])[present]
    assert options["count"].to_dict() == answers.value_counts().to_dict()
    assert options["rest_score"].to_dict() == pytest.approx(rest.groupby(answers).mean().to_dict())
    assert options["correlation"]["2"] == pytest.approx(rest.corr(answers == "2"))
    assert list(options.index[options["is_key"]]) == [exam.key[item]]


def test_missing_scores_are_not_zeros():
    scores = multiple_choice(4000, 1).scores
    holes = scores.copy()
    holes.iloc[::2, 10:] = np.nan  # half the class gets half the items
    whole, part = screen_items(scores), screen_items(holes)
    np.testing.assert_allclose(part.table["difficulty"], holes.mean())
    np.testing.assert_allclose(part.table["item_rest"], whole.table["item_rest"], atol=0.05)
    covariance = holes.cov().to_numpy()
    assert part.reliability == pytest.approx(20 / 19 * (1 - np.trace(covariance) / covariance.sum()))
    assert list(part.table["examinees"]) == [4000] * 10 + [2000] * 10
    assert part.flags.empty


def test_items_that_do_not_vary():
    scores = multiple_choice(40, 2).scores
    screening = screen_items(scores.assign(easy=0.1, hard=0, unused=np.nan))
    starts = screening.flags.str.split().str[:2].str.join(" ")
    assert list(starts[["easy", "hard", "unused"]]) == ["Everyone got", "Nobody got", "Nobody has"]
    np.testing.assert_allclose(screening.table["item_rest"][:20], screen_items(scores).table["item_rest"])


@pytest.mark.parametrize("scores", [[[1]], [[1, 0, 1]], [[1], [0]], [[1, 0], [0, 1]], [[np.nan, np.nan]] * 2])
def test_undefined_reliability_is_explained(scores):
    screening = screen_items(scores)
    assert np.isnan(screening.reliability)
    assert "Reliability is undefined" in repr(screening)


def test_a_wrong_key_is_found_and_the_right_one_suggested():
    for seed in range(5):
        screening = screen_items(multiple_choice(150, seed, wrong_key=True))
        assert screening.table["suggested_key"].dropna().to_dict() == {0: "A"}
        assert "Check whether A is the right answer" in screening.flags[0]
    assert 0 in screen_items(multiple_choice(400, 0, wrong_key=True).scores).flags


def test_a_class_of_25():
    tables = [screen_items(multiple_choice(25, seed, wrong_key=True)).table for seed in range(40)]
    assert np.mean([table["suggested_key"][0] == "A" for table in tables]) > 0.6
    assert np.mean([table["flagged"][1:].mean() for table in tables]) < 0.025


def test_psych101(psych101):
    screening = screen_items(psych101)
    assert screening.flags.index[0] == 96
    assert len(screening.flags) < 15
    assert 96 in screen_items(psych101.scores).flags
    key = psych101.key.copy()
    key[4] = "1" if key[4] != "1" else "2"
    planted = screen_items(replace(psych101, scores=score_answers(psych101.answers, key), key=key))
    assert planted.table["suggested_key"][4] == psych101.key[4]


def test_names_stay_text():
    assert "<b>" not in screen_items(pd.DataFrame({"<b>": [1, 1], "Q2": [0, 1]}))._repr_html_()
