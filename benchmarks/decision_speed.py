"""Decision theory's speed, beside scikit-learn's CategoricalNB where that does the same job."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.naive_bayes import CategoricalNB

import mdtlab
from benchmarks.common import print_table, side_by_side

SHAPES = [(30, 5), (200, 10), (400, 100), (5000, 20), (100_000, 100), (1_000_000, 10)]
SCORES_AN_ITEM = [2, 3, 4, 6, 11]
STUDY_SIZES = [25, 50, 100, 200, 500, 1000, 2000]
LEVEL_NAMES = np.array(["minimal", "basic", "proficient", "advanced", "distinguished"])


def ours(responses: Any, levels: Any) -> object:
    return mdtlab.calibrate(responses, levels).posterior(responses)


def theirs(responses: Any, levels: Any) -> object:
    return CategoricalNB(alpha=0.5).fit(responses, levels).predict_proba(responses)


def classification_rows() -> Iterator[list[str]]:
    for n_examinees, n_items in SHAPES:
        drawn = mdtlab.simulate.partial_credit_exam(n_examinees, n_items)
        table = drawn.exam.scores
        levels = np.searchsorted([-1, -0.3, 0.3, 1], drawn.truth)
        floats = np.ascontiguousarray(table)
        forms = [
            (floats.astype(int), levels),
            (floats, levels),
            (table, pd.Series(levels, table.index)),
            (table, pd.Series(LEVEL_NAMES[levels], table.index)),
        ]
        cells = []
        for form in forms:
            rounds = 3 if table.size > 1e6 else 31
            mine, peer = side_by_side(partial(ours, *form), partial(theirs, *form), rounds=rounds)
            cells.append(f"{1e3 * mine:.2f} ms, {peer / mine:.1f}×")
        yield [f"{n_examinees:,} × {n_items}", *cells]


def width_rows() -> Iterator[list[str]]:
    """By the scores that an item has. Two levels is the case in which the peer is quickest."""
    rng = np.random.default_rng(0)
    for shape in [(500, 20), (10_000, 50), (200_000, 20)]:
        cells = []
        for n_scores in SCORES_AN_ITEM:
            form = rng.integers(n_scores, size=shape), rng.integers(2, size=shape[0])
            mine, peer = side_by_side(partial(ours, *form), partial(theirs, *form), rounds=9)
            cells.append(f"{peer / mine:.1f}×")
        yield [f"{shape[0]:,} × {shape[1]}", *cells]


def study_with_scikit_learn(scores: np.ndarray, levels: np.ndarray) -> list[tuple[float, np.ndarray]]:
    rng, results = np.random.default_rng(0), []
    trial, pool = np.split(rng.permutation(len(scores)), [1000])
    trial_scores, trial_levels, n_categories = scores[trial], levels[trial], scores.max(axis=0) + 1
    for size in STUDY_SIZES:
        for _ in range(100):
            rows = rng.choice(pool, size, replace=False)
            model = CategoricalNB(alpha=0.5, min_categories=n_categories).fit(scores[rows], levels[rows])
            decided = model.predict(trial_scores)
            results.append((np.mean(decided == trial_levels), np.bincount(decided)))
    return results


def study_rows() -> Iterator[list[str]]:
    for exam in (mdtlab.simulate.maryland_stand_in().exam, mdtlab.simulate.mastery_exam(5000, 60).exam):
        scores, levels = exam.scores.to_numpy(dtype=int), np.asarray(exam.levels)
        mine, peer = side_by_side(
            lambda scores=scores, levels=levels: mdtlab.calibration_study(scores, levels, STUDY_SIZES).table,
            partial(study_with_scikit_learn, scores, levels),
            rounds=3,
        )
        yield [f"{len(exam):,} × {len(exam.items)}", f"{mine:.3f}", f"{peer:.2f}", f"{peer / mine:.0f}×"]


def feature_rows() -> Iterator[list[str]]:
    exam, long = mdtlab.simulate.maryland_stand_in().exam, mdtlab.simulate.mastery_exam(2000, 100).exam
    model, study = mdtlab.calibrate(exam), mdtlab.calibration_study(exam, repeats=20)
    expected, test = mdtlab.expected_performance(model), mdtlab.AdaptiveTest(mdtlab.calibrate(long))
    gaps = exam.scores.mask(np.random.default_rng(0).random(exam.scores.shape) < 0.2)
    calls = {
        "`calibrate` and `posterior`, 15,386 × 10 with 20% missing": lambda: ours(gaps, exam.levels),
        "`cross_validate`, 15,386 × 10": lambda: mdtlab.cross_validate(exam).accuracy,
        "`level_shares`, 15,386 from 1,000": lambda: mdtlab.level_shares(exam, exam.sample(1000)),
        "`latent_classes`, 15,386 × 10, 3 states": lambda: mdtlab.latent_classes(exam, 3),
        "`latent_classes`, 2,000 × 100, 2 states": lambda: mdtlab.latent_classes(long),
        "`AdaptiveTest.run`, 2,000 × 100": lambda: test.run(long),
        "`best_items`, 20 of 100": lambda: mdtlab.best_items(test.model, 20),
        "One adaptive step with its candidates": lambda: test.start().answer(1).candidates,
        "One pilot of 1,000 and its accuracy": lambda: study.pilot(1000).evaluation.accuracy,
        "Another pseudocount, 7 sizes × 20 repeats": lambda: study.rerun(pseudocount=1).table,
        "Other costs, 20,000 patterns": lambda: expected.with_costs(None).error_rates,
    }
    for name, call in calls.items():
        yield [name, f"{1e3 * side_by_side(call, rounds=3)[0]:.1f}"]


if __name__ == "__main__":
    print_table(
        "`calibrate` plus `posterior`, and how many times faster than `CategoricalNB`",
        ["Examinees × items", "Integer array", "Float array", "DataFrame", "DataFrame, text levels"],
        classification_rows(),
    )
    print_table(
        "The same with two levels, by the number of scores an item",
        ["Examinees × items", *map(str, SCORES_AN_ITEM)],
        width_rows(),
    )
    print_table(
        "`calibration_study`, 700 rounds",
        ["Simulated exam", "mdtlab (s)", "scikit-learn loop (s)", "Faster"],
        study_rows(),
    )
    print_table("The rest of decision theory", ["Call", "ms"], feature_rows())
