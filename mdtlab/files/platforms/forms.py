"""Quizzes in Google Forms and Microsoft Forms: for each question, the answer, the points and feedback."""

from mdtlab.files.sheet import Layout, Sheet, by_name, take_out_of


def read(sheet: Sheet) -> Layout | None:
    answers = {column.number + 1: column for column in sheet.columns}
    marks = [
        (answers[column.number], column)
        for column, match in sheet.matching(r"(.+) \[Score\]|Points - (.+)")
        if column.number in answers and answers[column.number].header == (match[1] or match[2])
    ]
    if not marks:
        return None
    layout = Layout("a Forms export; a question that is not marked yet is missing", rounding=0.005)
    layout.totals = sheet.named("total (score|points)")
    layout.reasons = dict.fromkeys(sheet.named(r".+ \[Feedback\]|Feedback - .+"), "")
    most = {column: take_out_of(column) for column in [*layout.totals, *(points for _, points in marks)]}
    layout.reasons |= {points: "it is worth no points" for _, points in marks if most[points] == 0}
    marks = [(chosen, points) for chosen, points in marks if most[points] != 0]
    layout.answers = by_name((chosen.header, chosen) for chosen, _ in marks)
    layout.points = {chosen.header: points for chosen, points in marks}
    layout.max_points = {name: worth for name, points in layout.points.items() if (worth := most[points])}
    return layout
