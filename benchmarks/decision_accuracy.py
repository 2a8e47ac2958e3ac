"""Rudner's figures beside ours, the corrected level shares, and adaptive tests."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

import mdtlab
from benchmarks.common import print_table
from mdtlab import Exam, datasets, simulate

SHARE_REPEATS = 100
SPLITS = 10


def downloaded(load: Callable[[], Exam]) -> Exam | None:
    with suppress(datasets.DownloadError):
        return load()
    print(f"\n{load.__name__} is not downloaded, so its figures are left out.")
    return None


def with_paper_shares(exam: Exam) -> Exam:
    """Levels cut on the IRT score at the paper's shares."""
    score = exam.details["IRTscore"]
    cuts = np.unique(np.quantile(score, np.cumsum(simulate.MARYLAND_SHARES)[:-1]))
    return replace(exam, levels=mdtlab.levels_from_cuts(score, cuts))


def study_figures(study: mdtlab.CalibrationStudy) -> list[str]:
    figures, details = study.table, study.details
    upper = study.merged({"satisfactory": study.states[2:]}).shares["satisfactory"]
    return [
        *(f"{figures.accuracy[size]:.1%} ({figures.accuracy_sd[size]:.1%})" for size in (100, 1000)),
        *(f"{100 * figures.max_diff[size]:.1f}" for size in (100, 1000)),
        f"{100 * figures.d[1000]:.1f}",
        f"{100 * details.max_diff_each[1000]:.1f}",
        f"{upper[200]:.1%}, {upper['actual']:.1%}",
    ]


def print_study(stand_in: simulate.Simulation, matura: Exam | None) -> None:
    rows = [
        "Agreement at 100 (SD)",
        "Agreement at 1,000 (SD)",
        "Max dif at 100, points",
        "Max dif at 1,000, points",
        "d at 1,000, points",
        "Max dif of a single calibration at 1,000, points",
        "Level 3 and above at 200: predicted, actual",
    ]
    for pseudocount in (0, 0.5):
        options = {"sizes": [100, 200, 1000], "pseudocount": pseudocount}
        study = mdtlab.calibration_study(stand_in.exam, true_levels=stand_in.true_levels, **options)
        columns = {
            "Paper": ["86%", "about 95%", "≤ 1.2", "≤ 1.2", "", "", "25.3%, 25.4%"],
            "Simulated stand-in, assigned levels": study_figures(study),
            "Simulated stand-in, true levels": study_figures(study.against_true),
        }
        if matura is not None:
            columns["CZmatura"] = study_figures(mdtlab.calibration_study(matura, **options))
        title = f"Rudner's study, pseudocount {pseudocount}"
        print_table(title, ["", *columns], zip(rows, *columns.values(), strict=True))
    agreement = np.mean(stand_in.exam.levels == stand_in.true_levels)
    print(f"\nThe IRT level is the true level for {agreement:.0%} of the stand-in. The paper cites 81%.")


def share_row(name: str, exam: Exam, shift: str, tilt: pd.Series) -> list[str]:
    """Calibrate on 1,000 at random, and draw a group of 1,000 from the rest with odds e^tilt."""
    rng, odds, results = np.random.default_rng(2003), np.exp(tilt.to_numpy()), []
    scores, levels = exam.scores.to_numpy(), np.asarray(exam.levels)
    for repeat in range(SHARE_REPEATS):
        pilot, rest = np.split(rng.permutation(len(exam)), [1000])
        group = rng.choice(rest, 1000, p=odds[rest] / odds[rest].sum())
        shares = mdtlab.level_shares(scores[group], scores[pilot], levels[pilot], seed=repeat)
        actual = (levels[group] == shares.index.to_numpy()[:, None]).mean(axis=1)
        errors = [abs(shares[method] - actual).max() for method in ("counted", "corrected")]
        results.append([*errors, np.mean((shares.low <= actual) & (actual <= shares.high))])
    counted, corrected, coverage = np.mean(results, axis=0)
    errors = [f"{100 * counted:.1f}", f"{100 * corrected:.1f}", f"{corrected / counted:.2f}"]
    return [name, shift, *errors, f"{coverage:.0%}"]


def share_rows(stand_in: simulate.Simulation, matura: Exam | None) -> Iterator[list[str]]:
    true = replace(stand_in.exam, levels=stand_in.true_levels)
    exams = [
        ("Simulated stand-in, assigned levels", stand_in.exam, stand_in.truth),
        ("Simulated stand-in, true levels", true, stand_in.truth),
        ("Simulated, locally independent", simulate.mastery_exam(15_000, 20, (0.2, 0.5, 0.3)).exam, None),
    ]
    if matura is not None:
        exams.append(("CZmatura", matura, matura.details["IRTscore"]))
    for name, exam, ability in exams:
        yield share_row(name, exam, "more high levels", 0.6 * exam.levels.astype(int))
        yield share_row(name, exam, "more low levels", -0.6 * exam.levels.astype(int))
        if ability is not None:
            yield share_row(name, exam, "all abler by 0.5 SD", 0.5 * ability / ability.std())


def adaptive_rows(exams: dict[str, Exam]) -> Iterator[list[str]]:
    settings = {
        "Default": {},
        '`rule="cost"`': {"rule": "cost"},
        '`rule="separation"`': {"rule": "separation"},
        "`threshold=0.99`": {"threshold": 0.99},
        "`wald=(0.01, 0.01)`": {"wald": (0.01, 0.01)},
    }
    for name, exam in exams.items():
        results = []
        for seed in range(SPLITS):
            held = np.random.default_rng(seed).random(len(exam)) < 0.25
            model, trial = mdtlab.calibrate(exam.take(~held)), exam.take(held)
            runs = [mdtlab.AdaptiveTest(model, **options).run(trial) for options in settings.values()]
            full, levels = mdtlab.evaluate(model, trial).accuracy, np.asarray(trial.levels)
            results.append([[full, np.mean(run.decisions == levels), run.n_items.mean()] for run in runs])
        for setting, (full, accuracy, length) in zip(settings, np.mean(results, axis=0), strict=True):
            yield [name, setting, f"{full:.1%}", f"{accuracy:.1%}", f"{length:.0f}"]


def long_exams() -> dict[str, Exam]:
    curves = simulate.curve_exam(2000, 100)
    exams = {
        "Simulated, locally independent, 3 states": simulate.mastery_exam(2000, 100, (0.2, 0.5, 0.3)).exam,
        "Simulated 3PL, true θ ≥ 0": replace(curves.exam, levels=mdtlab.levels_from_cuts(curves.truth, 0)),
    }
    for name, load, cut in [("Medical", datasets.medical, 50), ("Psych101", datasets.psych101, 60)]:
        if (exam := downloaded(load)) is not None:
            exams[f"{name}, pass at {cut}"] = replace(exam, levels=mdtlab.levels_from_cuts(exam, cut))
    return exams


if __name__ == "__main__":
    stand_in, matura = simulate.maryland_stand_in(), downloaded(datasets.czmatura)
    matura = None if matura is None else with_paper_shares(matura)
    print_study(stand_in, matura)
    print_table(
        f"Level shares: largest error in points, 1,000 calibration examinees, {SHARE_REPEATS} repeats",
        ["Exam", "The group has", "Counted", "Corrected", "Ratio", "Coverage of 95% intervals"],
        share_rows(stand_in, matura),
    )
    print_table(
        f"Adaptive tests on 100 items: a quarter of the examinees held out, {SPLITS} splits",
        ["Exam", "Test", "Full test's accuracy", "Accuracy", "Mean items"],
        adaptive_rows(long_exams()),
    )
