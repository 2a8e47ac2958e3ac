"""Telling a plain table's items from its IDs, groups, dates and totals.

Headers decide first, then values. A column that neither settles is refused, never guessed at.
A column is `labelled` if its header has a role, such as "Name" or "Total", and `free` if it may be an item.
The `core` are the free columns that clearly are items, and the other free ones are `doubtful`.
"""

from collections import Counter
from itertools import combinations

import numpy as np

from mdtlab.errors import InputError, listed
from mdtlab.files import vocabulary
from mdtlab.files.answers import needs_key
from mdtlab.files.profile import Profile
from mdtlab.files.sheet import Column, Layout, NoExamError, Sheet
from mdtlab.files.totals import follows, summed_run


def find_items(sheet: Sheet, layout: Layout, claimed: list[Column], keyed: bool) -> list[Column]:
    """The columns that are items. Totals, IDs and reasons are recorded in `layout`."""
    _mark_topics(sheet)
    profiles = [Profile(column) for column in sheet.columns if column not in claimed]
    labelled = [p for p in profiles if p.role]
    free = _candidates(profiles, layout, keyed)
    series = _labelled_series(labelled, keyed)
    are_marks = bool(series) and series[0].role == "total" and not keyed  # "Q1 score" beside "Q1 answer"
    answers = [p for p in free if are_marks and vocabulary.mentions(p.header, vocabulary.ANSWER)]
    if len(series) > sum(p.numeric or keyed for p in free if p not in answers):
        layout.reasons |= {p.column: "it holds answers, whose scores are given" for p in answers}
        free = [p for p in profiles if p in series or (p in free and p not in answers)]
        labelled = [p for p in labelled if p not in series]
    if not keyed:
        free = _scores_only(free, layout, beside_scores=bool(series) and series[0] in free)
    free = _without_sums(free, layout)
    core = _numbered(free) or _block(free, labelled, profiles, keyed)
    totals = [p for p in profiles if p not in core and (p.role == "total" or p.column in layout.totals)]
    if core:
        doubtful = [p for p in free if p not in core] + _topics_beside(core, labelled, keyed)
        core += _settle(doubtful, core, [p for p in totals if p not in doubtful], layout)
    if not core or (len(core) == 1 and not keyed and core[0].stem is None):
        raise NoExamError(
            f"No items were found among the columns {listed(c.header or c.number for c in sheet.columns)}. "
            "Export the scores question by question, or name the items with items=."
        )
    return [p.column for p in profiles if p in core]


def _candidates(profiles: list[Profile], layout: Layout, keyed: bool) -> list[Profile]:
    """The columns without a label's header, less those that are empty or hold dates or IDs."""
    series, free = set(_in_series(profiles)), []
    for p in (p for p in profiles if not p.role):
        numbered = p in series
        if not p.size and not (keyed and numbered):
            layout.reasons[p.column] = "it is empty"
        elif not numbered and p.is_date():
            layout.reasons[p.column] = "it holds dates or times"
        elif not numbered and not vocabulary.is_open_question(p.header) and p.is_id(p is profiles[0]):
            layout.ids.append(p.column)
        else:
            free.append(p)
    return free


def _mark_topics(sheet: Sheet) -> None:
    """ "Q1 Time" is a question about time, unless Q1 has another column."""
    numbers = {
        c: vocabulary.words(c.header)[len(stem.split())]
        for c in sheet.columns
        if (stem := vocabulary.stem(c.header)) is not None and (not stem or stem in vocabulary.QUESTION)
    }
    columns = Counter(numbers.values())
    for column, number in numbers.items():
        column.is_topic = columns[number] == 1 and vocabulary.is_question_number(column.header)


def _topics_beside(core: list[Profile], labelled: list[Profile], keyed: bool) -> list[Profile]:
    """Beside items with free names, "Time" or "Percent" may be one more, if it holds scores like theirs."""
    if keyed or _numbered(core) or not any(p.header for p in core):
        return []
    by_number, total = {p.column.number: p for p in labelled if p not in core}, _summed(core)
    found = []
    for number, step in ((core[0].column.number, -1), (core[-1].column.number, 1)):
        while (p := by_number.get(number := number + step)) and p.numeric and _fits(p, core):
            flag = vocabulary.mentions(p.header, vocabulary.FLAGS)
            if flag or 0 not in p.values or p.role == "id" or follows(p.numbers, total):
                break
            found.append(p)
    return found


def _labelled_series(labelled: list[Profile], keyed: bool) -> list[Profile]:
    """Items may all have a label's word in their headers: "Q1 score", "No. 2", "Algebra points"."""
    usable = [p for p in labelled if p.role != "date" and (p.numeric or keyed)]
    kinds = [(p.role, p.stem) for p in usable]
    series = [p for p in usable if p.stem is not None and kinds.count((p.role, p.stem)) > 1]
    series = series or [p for p in usable if p.role == "total" and not vocabulary.is_plain_label(p.header)]
    series = [p for p in series if p.role == "total"] or series
    return series if len(series) > 1 else []


def _scores_only(free: list[Profile], layout: Layout, beside_scores: bool) -> list[Profile]:
    """Without a key, text is no item. But answers that lack their scores must not just vanish."""
    numeric, text = [p for p in free if p.numeric], [p for p in free if not p.numeric]
    answers = [p for p in _in_series(free) if not p.numeric]
    repeating = [p for p in text if len(p.counts) < p.size or max(map(len, p.counts)) == 1]
    named = set() if _in_series(numeric) else {p.column.number for p in numeric}
    answers += [
        p for p in repeating if len(p.counts) < 6 and {p.column.number + d for d in (-2, -1, 1, 2)} <= named
    ]
    if (answers or len(repeating) > max(2, len(numeric))) and not beside_scores:
        raise needs_key((answers or repeating)[0].column)
    layout.reasons |= {p.column: "it holds text" for p in text}
    return numeric


def _without_sums(free: list[Profile], layout: Layout) -> list[Profile]:
    """Remove totals and subtotals under any name, the smallest first."""
    usual_top = np.median([p.top for p in free]) if free else 0
    family = _numbered(free)
    for p in sorted(
        (p for p in free if p.numeric and p.top > usual_top and len(p.values) > 2),
        key=lambda p: p.given.mean(),
    ):
        others = [q for q in free if q.numeric and q is not p]
        run = summed_run(p.numbers, np.array([q.numbers for q in others])) if others else None
        # In a small class, an item can equal a short sum by chance.
        varied = p.size * np.log2(len(p.values)) >= 16 and len(p.values) > 4
        if run and (varied or p.size * (run.stop - run.start) >= (40 if p in family else 15)):
            free = [q for q in free if q is not p]
            layout.totals.append(p.column)
            layout.reasons[p.column] = f"it is the sum of {others[run][0].column} to {others[run][-1].column}"
    return free


def _in_series(profiles: list[Profile]) -> list[Profile]:
    stems = Counter(p.stem for p in profiles)
    numbered = [p for p in profiles if p.stem is not None]
    return [p for p in numbered if stems[p.stem] > 1 or vocabulary.is_question_number(p.header)]


def _numbered(free: list[Profile]) -> list[Profile]:
    """The columns numbered in series, such as Q1, Q2, …, if they are most of the candidates."""
    series = _in_series(free)
    if 2 * len(series) < len(free) or not series:
        return []
    # A second series may hold more items, or the results of other tests.
    main = Counter(p.stem for p in series).most_common(1)[0][0]
    top = max(20, *(3 * p.top for p in series if p.stem == main))
    series = [
        p
        for p in series
        if p.stem == main
        or (p.top <= top and p.stem not in vocabulary.ASSESSMENTS)
        or vocabulary.is_open_question(p.header)
    ]
    # Beside "Q1", "Q1 confidence" is something else about the same question.
    headers = {vocabulary.words(p.header) for p in series}
    extra = [p for p in series if (w := vocabulary.words(p.header))[:-1] in headers and len(w[-1]) > 3]
    extra = extra if len(extra) > 2 else []
    first, last = series[0].column.number, series[-1].column.number
    inside = [p for p in free if p in series or (first < p.column.number < last and _fits(p, series))]
    return [p for p in inside if p not in extra]


def _summed(items: list[Profile]) -> np.ndarray:
    return np.nansum([p.numbers for p in items], axis=0)


def _fits(p: Profile, items: list[Profile]) -> bool:
    """Whether a column's values are like those of the items."""
    pool = set().union(*(item.values for item in items if item is not p))
    return 2 * len(p.values & pool) > len(p.values) and (not p.numeric or p.top <= max(q.top for q in items))


def _block(free: list[Profile], labelled: list[Profile], order: list[Profile], keyed: bool) -> list[Profile]:
    """Where items have free names or none: the longest stretch of columns, less any odd ones at its ends."""
    if not free:
        return []
    usual_top = np.median([p.top for p in free])
    usual = [p for p in free if p.top <= usual_top]
    stretches: list[list[Profile]] = [[]]
    for p in order:
        inside = usual[0].column.number < p.column.number < usual[-1].column.number
        # An item may be about "time" or "group theory".
        sentence = len(vocabulary.words(p.header)) > 3
        topic = p in labelled and (inside or not vocabulary.is_plain_label(p.header))
        if p in free or (
            topic and p.size and _fits(p, usual) and (keyed or 0 in p.values or inside or sentence)
        ):
            stretches[-1].append(p)
        elif p.size:
            stretches.append([])
    block = max(stretches, key=len)
    for end in range(max(3, len(block) - 5), len(block)):  # a percentage ends the items
        if block[end].top > usual_top and follows(block[end].numbers, _summed(block[:end])):
            block = block[:end]
            break
    alike = np.mean([p.top == usual_top for p in block]) >= 0.5

    def is_odd(p: Profile) -> bool:
        if keyed:
            short = np.median([max(map(len, q.counts), default=0) for q in block]) <= 5
            return bool(short) and not _fits(p, [q for q in block if q.top <= usual_top + 2])
        return p.top > usual_top * (1 if alike else 3)

    for end in (-1, 0):
        while len(block) > 2 and is_odd(block[end]):
            block.pop(end)
    return block


def _settle(
    doubtful: list[Profile], core: list[Profile], totals: list[Profile], layout: Layout
) -> list[Profile]:
    """Which of the columns that are unlike the clear items are items too."""
    layout.reasons |= {p.column: "it holds text unlike the answers" for p in doubtful if not p.numeric}
    doubtful = [p for p in doubtful if p.numeric]
    kept = [p for p in doubtful if vocabulary.is_open_question(p.header)]
    doubtful = [p for p in doubtful if p not in kept]

    # A total settles it, if it is the sum with just some of them.
    for total in totals if len(doubtful) <= 6 else []:
        for extra in (list(c) for n in range(len(doubtful) + 1) for c in combinations(doubtful, n)):
            if np.isclose(_summed(core + kept + extra), total.numbers, atol=0.011).mean() >= 0.8:
                reason = f"it is not counted in {total.column}"
                layout.reasons |= {p.column: reason for p in doubtful if p not in extra}
                return kept + extra
    numbered, top = bool(_numbered(core)), max(p.top for p in core)
    for p in doubtful:
        # Sections and the like are numbered from 1 and stand before the items.
        coded = p.column.number < core[0].column.number and p.values == set(range(1, len(p.values) + 1))
        graded = 0 in p.values or (p.given % 1).any() or (len(p.values) >= 5 and p.top >= 8)
        like_points = p.top <= 3 * top > 3 or (graded and p.top <= (20 if top <= 1 else 50))
        beside = any(abs(p.column.number - q.column.number) == 1 for q in core + kept)
        unlike = (
            (coded and (numbered or top <= 2))
            or p.given.min() > max(3 * top, 8)
            or not (numbered or beside or p.role or _fits(p, core))
        )
        may_be_topic = not p.role or (p.role != "other" and top <= 1)
        if any(follows(p.numbers, total) for total in [_summed(core + kept), *(t.numbers for t in totals)]):
            layout.totals.append(p.column)
            layout.reasons[p.column] = "it follows from the total score"
        elif p.column.number == 1 and len(p.values) == p.size > 3 and p.top > 3 * top:
            layout.ids.append(p.column)
        elif unlike:
            layout.reasons[p.column] = "it is unlike the items (items= can include it)"
        elif not numbered and core[0].numeric and like_points and may_be_topic:
            kept.append(p)
        elif not core[0].numeric and p.top > 1:
            layout.reasons[p.column] = "it holds numbers and has no key (items= can include it)"
        else:
            first, last = (q.header or q.column.number for q in (core[0], core[-1]))
            raise InputError(
                f"Is {p.column} an item? It holds numbers from {p.given.min():g} to {p.top:g}, as in row "
                f"{p.column.rows[0]}, but is unlike the other items. Name the items, as in "
                f"items='{first}:{last}', or say what it is with id=, group= or level=."
            )
    return kept
