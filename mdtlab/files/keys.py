"""Answer keys, in every form that they are given."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mdtlab.errors import InputError, listed
from mdtlab.files import vocabulary
from mdtlab.files.cells import read_sheets
from mdtlab.files.sheet import Sheet
from mdtlab.files.text import as_number, as_text

MARKS = re.compile(r"\(?[a-h]([ ,;+&]*[a-h])*[).]?", re.IGNORECASE)  # "b", "(B)", "A, C"


@dataclass
class Key:
    """The right answers in order, with their items' names and points where these were given."""

    answers: list[str]
    names: list[str] = field(default_factory=list)
    points: list[float] = field(default_factory=list)

    def match(self, items: list[str]) -> list[str]:
        """The item that each answer belongs to."""
        known = {name.casefold(): name for name in items} | {name: name for name in items}
        found = [known.get(name) or known.get(name.casefold()) for name in self.names]
        if self.names and all(found):
            return [str(name) for name in found]
        if self.names and (any(found) or self.names != [str(n + 1) for n in range(len(self.names))]):
            unknown = [name for name, item in zip(self.names, found, strict=True) if not item]
            raise InputError(
                f"The key names {listed(unknown)}, but the items are {listed(items)}. Correct key=."
            )
        if len(self.answers) != len(items):
            raise InputError(
                f"The key has {len(self.answers)} answers but the file has {len(items)} items, "
                f"{listed(items[:1])} to {listed(items[-1:])}. Correct key=, or name the items with items=."
            )
        return items


def as_key(key: Any, encoding: str | None = None) -> Key:
    """A key from a list, a string of letters, a dictionary or a file.

    >>> as_key("bCA").answers, as_key({"Q1": ["A", "C"]}).answers
    (['b', 'C', 'A'], ['A or C'])
    """
    if isinstance(key, pd.Series):
        key = list(key) if key.index.equals(pd.RangeIndex(len(key))) else key.to_dict()
    if isinstance(key, pd.DataFrame):
        key = key.to_csv(index=False).encode()
    if isinstance(key, Mapping):
        return Key([_entry(value) for value in key.values()], [as_text(name) for name in key])
    if isinstance(key, str) and not (os.path.isfile(key) or re.search(r"\.[a-zA-Z]{3,4}$", key)):  # noqa: PTH113
        return _typed(key)
    if isinstance(key, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(key, "read"):
        sheets = read_sheets(key, encoding)
        return key_from_sheet(sheets[key_sheet(sheets) or next(iter(sheets))])
    if not np.iterable(key) or isinstance(key, set):
        raise InputError(f"key is {key!r}. Give a list, a string, a dictionary, a file or a row's number.")
    return Key([_entry(value) for value in key])


def _entry(value: Any) -> str:
    return " or ".join(map(as_text, value)) if isinstance(value, list | tuple | set) else as_text(value)


def _typed(text: str) -> Key:
    numbered = re.findall(r"(\w*\d)\s*[.):=\- ]\s*([A-Za-z]+)\b", text)
    if len(numbered) > 1:
        return Key([answer for _, answer in numbered], [name for name, _ in numbered])
    if re.search(r"[,;\n]", text.strip()):
        return Key([part.strip() for part in re.split(r"[,;\n]", text.strip())])
    parts = text.split()
    in_fives = len(parts) > 1 and {len(part) for part in parts[:-1]} == {5} and MARKS.fullmatch(text)
    return Key(list("".join(parts)) if len(parts) == 1 or in_fives else parts)


def key_sheet(sheets: Mapping[str, Sheet]) -> str | None:
    """The sheet whose name says that it is the key. "Answers" may as well be the examinees'."""
    named = (name for name in sheets if vocabulary.row_kind(name) == "key")
    return next((name for name in named if name.lower() not in ("answer", "answers")), None)


def key_from_sheet(sheet: Sheet) -> Key:
    """A key that runs down or across, with or without the items' names."""
    if len(sheet) > 50_000:
        raise InputError(
            f"The key file has {len(sheet):,} rows. Give key= a file of one answer for each item."
        )
    rows = sheet.head(len(sheet))
    while len(rows) > 1 and sum(map(bool, rows[0])) == 1 < sum(map(bool, rows[1])):
        del rows[0]  # a title
    down = len(rows) > len(rows[0]) or (len(rows) > 1 and _is_key_label(rows[0][-1]))
    lines = [list(line) for line in (zip(*rows, strict=True) if down else rows)]
    heads = [line[0] for line in lines]
    answers = next((line for line in lines[::-1] if _is_key_label(line[0])), None)
    points = next((line for line in lines if vocabulary.row_kind(line[0]) == "max"), None)
    versions = sum(vocabulary.row_kind(head) == "key" for head in heads)
    if versions > 1 or (answers is None and len(lines) > 2):
        raise InputError("The key file has no single key. Give key= a file of two columns, item and key.")
    skip = int(answers is not None or vocabulary.words(heads[0])[-1:] in [(q,) for q in vocabulary.QUESTION])
    answers = answers or lines[-1]
    if len(lines) == 1:
        typed = _typed("\n".join(answers[skip:]))
        return typed if typed.names or len(answers) == skip + 1 else Key(answers[skip:])
    names = [] if lines[0] is answers else lines[0][skip:]
    if len(set(names)) < len(names):
        raise InputError("The key file names an item twice. Give key= one answer for each item.")
    return Key(answers[skip:], names, [as_number(text) for text in (points or [])[skip:]])


def _is_key_label(text: str) -> bool:
    return vocabulary.row_kind(text) == "key" or text.lower() in vocabulary.ANSWER
