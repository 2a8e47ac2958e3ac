"""Canvas's Student Analysis report: for each question, the answer and then the points."""

import re
from itertools import pairwise

from mdtlab.files.sheet import Layout, Sheet
from mdtlab.files.text import as_number


def read(sheet: Sheet) -> Layout | None:
    pairs = [pair for pair in pairwise(sheet.columns) if re.match(r"\d+:", pair[0].header)]
    if 2 * sum(bool(re.fullmatch(r"[\d.,]+", points.header)) for _, points in pairs) <= len(pairs):
        return None
    # Canvas writes 0 for a question left unanswered, and nothing for one that it did not draw.
    layout = Layout("a Canvas export; a question that was not presented is missing", rounding=0.005)
    layout.ids = sheet.get_each("sis_id", "id")
    layout.totals = [sheet.get("score") or sheet.columns[-1]] if pairs[-1][1] is not sheet.columns[-1] else []
    for answers, points in pairs:
        if as_number(points.header) == 0 and not (points.numbers() > 0).any():
            layout.reasons |= {answers: "it is worth no points", points: ""}
        else:
            name = answers.header
            layout.answers[name], layout.points[name] = answers, points
            if as_number(points.header) > 0:
                layout.max_points[name] = as_number(points.header)
    return layout
