"""The Student Analysis report of Canvas's New Quizzes: the answer stands just before `EarnedPoints`."""

from itertools import pairwise

from mdtlab.files.sheet import Layout, Sheet


def read(sheet: Sheet) -> Layout | None:
    pairs = [pair for pair in pairwise(sheet.columns) if pair[1].header.lower() == "earnedpoints"]
    if not pairs or not sheet.get("itemtype"):
        return None
    layout = Layout("a Canvas New Quizzes export; a question without points is missing", rounding=0.005)
    layout.ids = sheet.get_each("sisid", "id")
    layout.totals = sheet.named("overallscore")
    layout.reasons = dict.fromkeys(sheet.named("itemid|itemtype|status"), "")
    for n, (answers, points) in enumerate(pairs, 1):
        layout.answers[f"{n}: {answers.header}"], layout.points[f"{n}: {answers.header}"] = answers, points
    return layout
