"""How well the curves predict, recover the truth, cover it, find DIF and reproduce levels."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

import mdtlab
from benchmarks.common import print_table
from benchmarks.parametric import fit_logistic
from mdtlab import datasets, simulate

THETA = np.linspace(-2, 2, 21)


def real_exams() -> Iterator[tuple[str, np.ndarray]]:
    """Right/wrong scores, since the yardsticks know no partial credit: full marks count as right."""
    for load in (datasets.psych101, datasets.medical, datasets.czmatura, datasets.math_exam, datasets.icar):
        try:
            scores = load().scores.dropna()
        except datasets.DownloadError:
            continue
        yield load.__name__, (scores == scores.max()).to_numpy(dtype=float)


def held_out(scores: np.ndarray, size: int | None) -> list[str]:
    rng, totals, rounds = np.random.default_rng(0), np.zeros(5), 3 if size else 1
    for _ in range(rounds):
        fold = rng.permutation(len(scores)) % 5
        for k in range(5):
            seen, unseen = rng.permutation(scores[fold != k])[:size], scores[fold == k]
            totals[:2] += [mdtlab.fit_curves(seen, own).log_likelihood(unseen).sum() for own in ("auto", 1)]
            rivals = [fit_logistic(seen, False), fit_logistic(seen, True), fit_logistic(seen, False, limit=6)]
            totals[2:] += [rival.log_likelihood(unseen) for rival in rivals]
    auto, fixed, two, three, bounded = totals / scores.size / rounds
    gains = auto - max(two, three), auto - bounded
    return [f"{value:.4f}" for value in (fixed, two, three, auto)] + [f"{gain:+.4f}" for gain in gains]


def recovery(shape: str, n_items: int) -> list[object]:
    errors = []
    for seed in range(5):
        drawn = simulate.curve_exam(2000, n_items, shape, seed=100 + seed)
        fits = mdtlab.fit_curves(drawn.exam), fit_logistic(drawn.exam.scores.to_numpy(), guessing=False)
        truth = drawn.probability(THETA).to_numpy()
        errors.append([np.sqrt(np.mean((np.asarray(fit.probability(THETA)) - truth) ** 2)) for fit in fits])
    ours, theirs = np.mean(errors, axis=0)
    return [shape, n_items, f"{ours:.4f}", f"{theirs:.4f}", f"{ours / theirs:.2f}"]


def coverage(shape: str, n_examinees: int, n_items: int, smoothing: float | str) -> str:
    covered = []
    for seed in range(200, 230):
        if shape == "partial credit":
            drawn = simulate.partial_credit_exam(n_examinees, n_items, seed)
        else:
            drawn = simulate.curve_exam(n_examinees, n_items, shape, seed=seed)
        low, high = mdtlab.fit_curves(drawn.exam, smoothing).bands(THETA)
        covered.append((low <= drawn.probability(THETA)) & (drawn.probability(THETA) <= high))
    return f"{np.mean(covered):.1%}"


def differential(group_size: int, n_items: int) -> list[object]:
    false, found, dragged = [], [], []
    for seed in range(300, 340):
        alike, shifted = (
            mdtlab.compare_groups(simulate.two_group_exam(group_size, n_items, 0.7, shifts, seed=seed).exam)
            for shifts in ({}, {1: 1.0, 2: 1.0})
        )
        false.append(alike.table["flagged"])
        found.append(shifted.table["flagged"].iloc[:2])
        dragged.append(shifted.table["flagged"].iloc[2:])
    shares = np.mean(false), np.any(false, axis=1).mean(), np.mean(found), np.mean(dragged)
    return [group_size, n_items, *(f"{share:.1%}" for share in shares)]


def bridge() -> Iterator[list[str]]:
    exam = simulate.maryland_stand_in().exam
    curves, errors = mdtlab.fit_curves(exam), []
    for seed in range(40):
        pilot = exam.sample(100, seed)
        rest = exam.take(~exam.scores.index.isin(pilot.scores.index))
        levels = mdtlab.learn_cuts(curves, pilot)
        scores = dict(zip(curves.items, curves.categories, strict=True))
        rules = {
            "`calibrate`, pseudocount 0 (the paper's)": mdtlab.calibrate(pilot, None, 0, scores),
            "`calibrate`, pseudocount 0.5": mdtlab.calibrate(pilot, None, 0.5, scores),
            "Curves, by posterior mass": levels,
            "`DecisionModel` derived from the curves": levels.decision_model(),
        }
        errors.append(
            {name: np.mean(rule.classify(rest).to_numpy() != rest.levels) for name, rule in rules.items()}
        )
    for name, error in pd.DataFrame(errors).mean().items():
        yield [name, f"{error:.1%}"]


def main() -> None:
    warnings.simplefilter("ignore", mdtlab.ImpossiblePatternWarning)  # pseudocount 0 is sure to meet some
    print_table(
        "Held-out marginal log-likelihood per response",
        ["Exam", "Fitted on", "λ = 1", "2PL", "3PL", "auto", "auto − the better", "auto − bounded 2PL"],
        (
            [name, size or "4/5", *held_out(scores, size)]
            for size in (None, 40)
            for name, scores in real_exams()
        ),
    )
    print_table(
        "RMSE of P on −2 ≤ θ ≤ 2, 2,000 simulated examinees",
        ["True curves", "Items", "auto", "2PL", "Ratio"],
        (recovery(*case) for case in [("irregular", 20), ("irregular", 60), ("3pl", 30), ("2pl", 30)]),
    )
    sizes = [(40, 20), (400, 12), (2000, 40)]
    print_table(
        "Coverage of 95% bands on −2 ≤ θ ≤ 2",
        ["True curves", "λ", *(f"{rows:,} × {columns}" for rows, columns in sizes)],
        (
            [shape, smoothing, *(coverage(shape, *size, smoothing) for size in sizes)]
            for shape, smoothing in [
                ("2pl", "auto"),
                ("3pl", "auto"),
                ("3pl", 1),
                ("partial credit", "auto"),
                ("irregular", "auto"),
            ]
        ),
    )
    print_table(
        "Simulated groups 0.7 SD apart",
        [
            "Group size",
            "Items",
            "No DIF: items flagged",
            "No DIF: exams with a flag",
            "Shift of 1 found",
            "Other items flagged",
        ],
        (differential(*case) for case in [(30, 20), (200, 20), (2000, 10), (2000, 40)]),
    )
    print_table(
        "Disagreement with the stand-in's assigned levels, 100 labels", ["Method", "Disagreement"], bridge()
    )


if __name__ == "__main__":
    main()
