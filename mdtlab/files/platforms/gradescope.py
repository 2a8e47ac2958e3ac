"""Gradescope's scores of one assignment."""

from mdtlab.files.sheet import Layout, Sheet, by_name
from mdtlab.files.text import as_number


def read(sheet: Sheet) -> Layout | None:
    questions = sheet.matching(r"(.+) \((\d+[.,]?\d*) pts?\)")
    status, total = sheet.get("status"), sheet.get("total score")
    if not (questions and status and total):
        return None
    sheet.drop(status.map(lambda text: text.lower() == "missing"), "nothing was submitted")
    return Layout(
        "a Gradescope export; a question that is not marked yet is missing",
        points=by_name((match[1], column) for column, match in questions),
        max_points={match[1]: as_number(match[2]) for _, match in questions},
        totals=[total],
        ids=sheet.get_each("sid", "email"),
        rounding=0.005,
    )
