"""An analysis in plain words, for a teacher who knows no psychometrics."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from mdtlab.analysis.result import Analysis

SMALL_CLASS, SMALL_LEVEL = 100, 5


class Finding(NamedTuple):
    title: str
    text: str
    urgent: bool = False  # marks may be wrong until somebody looks


def findings_of(analysis: "Analysis") -> Iterator[Finding]:
    for part in (_overview, _full_marks, _keys, _blanks, _second_looks, _items, _groups, _precision):
        yield from part(analysis)
    parts = ["curves", "decision", "curve_levels"] + ([] if analysis.exam.groups is None else ["groups"])
    if reasons := [analysis.skipped[part] for part in parts if part in analysis.skipped]:
        yield Finding("What this exam cannot show", " ".join(reasons))


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "item"), counted(1200, "item")
    ('1 item', '1,200 items')
    """
    return f"{number:,} {noun}{'s' * (int(number) != 1)}"


def named(names: Iterable[Any], most: int = 8) -> str:
    """
    >>> named(["Q1", "Q2", "Q3"]), named(range(5), most=2)
    ('Q1, Q2 and Q3', '0, 1 and 3 more')
    """
    texts = [str(name) for name in names]
    shown = [text if len(text) <= 60 else f"{text[:59]}…" for text in texts[:most]]
    shown += [f"{len(texts) - most:,} more"] * (len(texts) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def levels_sentence(analysis: "Analysis") -> str:
    """Who is in which level, and by what rule."""
    if analysis.levels is None:
        return analysis.skipped["levels"]
    sizes = analysis.levels.value_counts(sort=False)
    shares = [f"{level}: {size:,} ({size / sizes.sum():.0%})" for level, size in sizes.items()]
    rule = "The levels are those recorded with the exam"
    if cuts := analysis.cuts:
        points = f"{named(f'{cut:g}' for cut in cuts.points(analysis.full_marks))} points"
        points = "1 point" if points == "1 points" else points
        rule = f"With {'a cut score' if len(cuts.values) == 1 else 'cut scores'} of "
        rule += f"{named(cuts.given)} ({points})" if cuts.percent else points
        return f"{rule}, the counts are {named(shares, 12)}."
    return f"{rule}. The counts are {named(shares, 12)}."


def _overview(analysis: "Analysis") -> Iterator[Finding]:
    exam, table = analysis.exam, analysis.results
    totals = table["prorated" if "prorated" in table else "points"].dropna()
    yield Finding(
        "The results",
        f"{counted(len(totals), 'examinee')} took {counted(len(exam.items), 'item')}. "
        f"{'Prorated totals' if 'prorated' in table else 'Totals'} run from {totals.min():.4g} to "
        f"{totals.max():.4g} out of {analysis.full_marks:g}, with a mean of {totals.mean():.1f}. "
        + levels_sentence(analysis),
    )


def _full_marks(analysis: "Analysis") -> Iterator[Finding]:
    exam = analysis.exam
    unstated = exam.scores.drop(columns=[] if exam.max_points is None else exam.max_points.dropna().index)
    if len(guessed := unstated.columns[~(unstated.isin([0, 1]) | unstated.isna()).all()]):
        yield Finding(
            "Check the full marks",
            f"The exam does not state the full marks of {named(guessed)}, so the best score on each was "
            "taken. If nobody reached the real maximum, percentages are too high. A row labelled Points in "
            "the file states them.",
            bool(analysis.cuts and analysis.cuts.percent),
        )


def _keys(analysis: "Analysis") -> Iterator[Finding]:
    suggested = analysis.screening.table.sort_values("item_rest")["suggested_key"].dropna()
    if len(suggested):
        yield Finding(
            "Check the answer key",
            "Another option behaves like the right answer in "
            f"{named(f'item {item} (option {option})' for item, option in suggested.items())}. Reread before "
            "you release the marks. Nothing was re-marked: if a key is wrong, correct it and analyse again.",
            True,
        )


def _blanks(analysis: "Analysis") -> Iterator[Finding]:
    table, present, sentences, urgent = analysis.results, analysis.present, [], False
    if "prorated" in table:
        fewer = present & (table["items"] < len(analysis.exam.items))
        sentences.append(
            f"Some scores are missing for {counted(fewer.sum(), 'examinee')}. A blank was not counted as "
            "wrong: each total was scaled up from the items that have a score. "
            f"One result rests on only {counted(table['items'][present].min(), 'item')}."
        )
        if "raw_level" in table and (moved := present & (table["raw_level"] != table["level"])).any():
            urgent = True
            sentences.append(
                f"If blanks should score 0, the level changes for {counted(moved.sum(), 'examinee')}: "
                f"{named(table.index[moved])}. The results give both levels."
            )
    if analysis.blanks == "zero":
        sentences.append("Blanks scored 0, as asked.")
    if not present.all():
        sentences.append(f"With no score at all, and so no result: {named(table.index[~present])}.")
    if len(analysis.unused_items):
        sentences.append(f"Left out, since nobody has a score on it: item {named(analysis.unused_items)}.")
    if sentences:
        yield Finding("Blanks", " ".join(sentences), urgent)


def second_look_sentence(analysis: "Analysis") -> str:
    """How far the two methods bear out the levels. Empty if neither could be used."""
    methods = [method for method in (analysis.decision, analysis.curve_levels) if method is not None]
    if not methods:
        return ""
    doubted, source = analysis.second_looks, "their total gives" if analysis.cuts else "is recorded"
    who = "at least one of the two methods" if len(methods) == 2 else "the one method that could be used"
    if not len(doubted):
        return f"The pattern of answers puts nobody in another level than {source}."
    text = f"Going by the pattern of answers, {who} puts {counted(len(doubted), 'examinee')} "
    text += f"in another level than {source}."
    if len(methods) == 2:
        text += f" The methods differ from each other on {len(analysis.disagreements):,}."
    return text


def _second_looks(analysis: "Analysis") -> Iterator[Finding]:
    if text := second_look_sentence(analysis):
        if len(analysis.second_looks):
            text += f" No level has been changed. To reread: {named(analysis.second_looks.index)}."
        if analysis.levels is not None and analysis.decision is not None:
            sizes = analysis.levels.value_counts(sort=False)
            if len(rare := sizes.index[sizes < SMALL_LEVEL]):
                text += (
                    f" Decision theory has too few examples of the level {named(rare)} to recognise it well."
                )
        yield Finding("Who deserves a second look", text)


def items_sentence(analysis: "Analysis") -> str:
    flags, n_items = analysis.screening.flags, len(analysis.exam.items)
    if len(flags):
        return f"Worth rereading, of {counted(n_items, 'item')}: {named(flags.index, 12)}."
    if analysis.present.sum() < SMALL_CLASS:
        return "No item was flagged. In a class this small, a faulty one can still go unnoticed."
    return "No item was flagged."


def _items(analysis: "Analysis") -> Iterator[Finding]:
    yield Finding("The items", items_sentence(analysis))


def _groups(analysis: "Analysis") -> Iterator[Finding]:
    if (groups := analysis.groups) is not None and analysis.exam.groups is not None:
        first, second = (
            f"group {group} ({counted(size, 'examinee')})" for group, size in groups.sizes.items()
        )
        text = f"Among equally able members of {first} and {second}, "
        if len(groups.flagged):
            text += (
                f"there is a gap on {counted(len(groups.flagged), 'item')}: {named(groups.flagged)}. "
                "A gap may come from the wording, the teaching or the version sat, so it does not "
                "prove unfairness."
            )
        else:
            text += "no item shows a gap beyond chance."
            if min(groups.sizes.values()) < SMALL_CLASS:
                text += " Groups this small reveal only very large gaps."
        if others := sorted(set(map(str, analysis.exam.groups.dropna())) - set(map(str, groups.groups))):
            text += f" Not compared: group {named(others)}."
        if not groups.converged:
            text += " The comparison did not converge, so it is rough."
        yield Finding("Groups", text)


def _precision(analysis: "Analysis") -> Iterator[Finding]:
    alpha, curves, sentences = analysis.screening.reliability, analysis.curves, []
    if not np.isnan(alpha):
        meaning = (
            "Another exam like this one would rank the class in much the same way"
            if round(alpha, 2) >= 0.8
            else "Another exam like this one would rank the class in roughly the same way"
            if round(alpha, 2) >= 0.6
            else "That is low: another exam like this one could rank the class quite differently, so do not "
            "rest an important decision on this one alone"
        )
        sentences.append(f"Reliability is {alpha:.2f}, where 1 is perfect. {meaning}.")
    if curves is not None:
        margin = (analysis.results["high"] - analysis.results["low"]).median() / 2
        sentences.append(f"It measures a typical examinee to within about {margin:.1f} points either way.")
        if analysis.present.sum() < SMALL_CLASS:
            sentences.append("The class is small, so take the curves, ranges and probabilities as rough.")
        sentences += curves.notes
    if sentences:
        yield Finding("How precise the exam is", " ".join(sentences))
