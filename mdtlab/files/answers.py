"""Raw answers: one spelling for each, and whether the key is among them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mdtlab.errors import InputError, listed
from mdtlab.files import vocabulary
from mdtlab.files.keys import MARKS
from mdtlab.files.sheet import Column
from mdtlab.files.text import NOT_ASKED, as_number, as_text, is_nothing, is_word

_EITHER = re.compile(r"\s*\|\s*|\s+or\s+|(?<=^[a-z])/(?=[a-z]$)", re.IGNORECASE)


def spelled(text: str, letters: bool = False, any_order: bool = False) -> str:
    """One spelling for each answer. With `letters`, several marks become one word.

    >>> spelled("3.0"), spelled("wahr"), spelled("c, a", letters=True, any_order=True)
    ('3', 'TRUE', 'AC')
    """
    if letters and MARKS.fullmatch(text):
        marks = re.findall("[A-H]", text.upper())
        return "".join(sorted(marks) if any_order else marks)
    if text[-1:].isdigit() and not is_word(text):
        return as_text(as_number(text))
    return text.upper() if len(text) == 1 else vocabulary.TRUTH.get(text.lower(), text)


def chosen_options(column: Column, key: str) -> tuple[Column, list[str]]:
    """The answers, each in one spelling and blank where there is none, and those that the key accepts."""
    counts = column.counts()
    whole = key.casefold() in {text.casefold() for text in counts}
    accepted = [key] if whole and len(key) > 3 else [part for part in _EITHER.split(key) if part]
    marks = [text for text in counts if MARKS.fullmatch(text)]
    letters = 2 * sum(counts[text] for text in marks) > sum(n for t, n in counts.items() if not is_nothing(t))
    # In a question that asks for an order, everyone gives the same letters.
    any_order = letters and len({spelled(text, True, True) for text in marks}) > 1
    any_order &= len(key) < 4 or any(len(text) != len(key) for text in marks)
    accepted = [spelled(text, letters, any_order) for text in accepted]
    given = {spelled(text, letters, any_order) for text in counts} | set(accepted)
    usual = {"t": "TRUE", "f": "FALSE"} if given & {"TRUE", "FALSE"} else {}
    accepted = [usual.get(text.casefold(), text) for text in accepted]
    usual |= {text.casefold(): text for text in accepted}

    def option(text: str) -> str:
        if text not in counts or (is_nothing(text) and text.casefold() not in usual):
            return NOT_ASKED if text == NOT_ASKED else ""
        text = spelled(text, letters, any_order)
        return usual.setdefault(text.casefold(), text)

    options = replace(column)
    options.rewrite(option)
    return options, accepted


def check_key(
    chosen: Mapping[str, tuple[Column, list[str]]], answers: Iterable[Column], options: Any, notes: list[str]
) -> None:
    """Refuse a key that names an option which nobody could choose."""
    if not chosen:
        return
    offered = {text.casefold() for column, _ in chosen.values() for text in column.texts}
    offered |= {text.casefold() for column in answers for text in column.counts() if len(text) == 1}
    offered |= {spelled(as_text(option)).casefold() for option in (() if options is None else options)}
    for name, (column, accepted) in chosen.items():
        given = sorted(set(column.texts) - {"", NOT_ASKED})
        for answer in accepted:
            if answer.casefold() not in offered:
                either = f" To accept either mark, write {' or '.join(answer)!r}."
                raise InputError(
                    f"The key for {column} is {listed([answer])}, which nobody chose for any item; the "
                    f"answers there are {listed(given)}. Correct the key row or key=."
                    f"{either if len(answer) > 1 and MARKS.fullmatch(answer) else ''} "
                    f"If it was on offer, give options={[answer]}."
                )
        if not set(accepted) & set(given):
            notes.append(f"Nobody chose the key's answer to {name}, {listed(accepted)}.")


def needs_key(column: Column) -> InputError:
    """The error for a column that should hold scores but has text."""
    position = int(np.argmax(np.isnan(column.numbers()) & ~column.map(is_nothing)))
    if column[position].startswith("="):
        return InputError(
            f"{column.place(position)} has a formula that was never calculated. "
            "Open the workbook in a spreadsheet and save it again."
        )
    truth = " If it is a mark, give key=False." * vocabulary.truth_as_points(column[position]).isdigit()
    return InputError(
        f"{column.place(position)} has {listed([column[position][:60]])}, which is not a score. For raw "
        f"answers give key=, or add a row labelled KEY.{truth} If it means no score, give "
        f"missing={column[position][:60]!r}. If the column is no item, name the items with items=. "
        f"If the row is no examinee's, give skip_rows=[{column.rows[position]}]."
    )
