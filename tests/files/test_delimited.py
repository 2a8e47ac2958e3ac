"""Below its head, a CSV file is parsed by a quicker route, which must give the same cells."""

import csv
import io

import numpy as np
import pytest

from mdtlab import InputError, read_exam
from mdtlab.files.delimited import read_delimited
from mdtlab.files.text import tidy

USUAL = [["0", "1"], ["0.5", "", "1.0"], ["A", "b", "é"], ["TRUE", "FALSE"], ["007", "7", "7.0"]]
RARE = [
    "0.25",
    "0.333333333",
    "ééé",
    "李李李",
    "NA",
    " 1",
    'a "b"',
    "a\nb",
    "1,5",
    "1;5",
    "1234567",
    "12345678",
]


@pytest.mark.parametrize("seed", range(12))
def test_the_cells_are_those_that_the_csv_module_wrote(seed):
    rng = np.random.default_rng(seed)
    n = [99, 100, 101, 200, 201, 700][seed % 6]
    columns = [[f"{i:05}" for i in range(n)], [str(max(0, i - 300)) for i in range(n)]]
    columns += [rng.choice(values, n).tolist() for values in USUAL * 2]
    for column in columns[2::2]:
        column[rng.integers(n)], column[-1] = rng.choice(RARE, 2).tolist()
    file = io.StringIO()
    writer = csv.writer(file, delimiter=",;\t"[seed % 3], lineterminator="\r\n", quoting=seed % 2)
    writer.writerows(zip(*columns, strict=True))
    sheet = read_delimited(file.getvalue().encode(), None)
    assert [list(column[:]) for column in sheet.columns] == [list(map(tidy, cells)) for cells in columns]
    assert list(sheet.lengths[1:]) == [len(columns)] * n


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x,1,0,1,1", "Row 302 has too many"),
        ("x,1", "Row 302 ends after 2"),
        ('x,"1,0,1', "closed in row 302"),
    ],
)
def test_a_broken_row_far_down_is_named(line, cause):
    lines = ["id,Q1,Q2,Q3", *(f"s{i},{i % 2},1,0" for i in range(400))]
    lines[301] = line
    with pytest.raises(InputError, match=cause):
        read_exam("\n".join(lines).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_names_keep_their_letters(encoding):
    exam = read_exam("Name,Q1,Q2\nZoë Šimek,1,0\nÑu,0,1\n".encode(encoding))
    assert list(exam.scores.index) == ["Zoë Šimek", "Ñu"]


@pytest.mark.parametrize("encoding", ["cp1251", "Windows-1251", "UTF8", "utf-8-sig", "utf-16", "utf_16_le"])
def test_an_encoding_that_is_given_is_used(encoding):
    exam = read_exam("Name,Q1,Q2\nЮля,1,0\nЯна,0,1\n".encode(encoding), encoding=encoding)
    assert list(exam.scores.index) == ["Юля", "Яна"]


@pytest.mark.parametrize(
    "question", ["long, text " * 50, "one, two\nthree, four\n" * 3], ids=["long", "lines"]
)
def test_question_texts_do_not_hide_the_separator(question):
    scores = np.random.default_rng(0).integers(0, 2, (12, 40))
    file = io.StringIO()
    header = ["id", *(f"Q{i} {question}" for i in range(40))]
    csv.writer(file, delimiter=";").writerows([header, *([f"s{r}", *row] for r, row in enumerate(scores))])
    np.testing.assert_array_equal(read_exam(file.getvalue().encode()).scores, scores)
