"""The options of `read_exam` as people type them in a form or a command, and messages put the same way."""

import ast
import csv
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from mdtlab.errors import InputError

# By option: its label in a form, and what to type.
OPTIONS = {
    "key": (
        "Key",
        "the right answers: BCDA, Q1=B, Q2=C, or the key's row number; none if the cells are scores",
    ),
    "items": ("Items", "the items' columns: Q1:Q20, or Q1, Q2, Essay"),
    "id": ("ID column", "the column of IDs, by header or number; or none"),
    "group": ("Group column", "the column of groups to compare; or none"),
    "level": ("Level column", "a column of levels already given; or none"),
    "total": ("Total column", "the column to check the scores against; none for no check"),
    "missing": (
        "No-score codes",
        "values that mean no score: 9, 99, or Q3=9; none if every number is a score",
    ),
    "attempts": ("Attempts", "which row counts where an ID repeats: first, last, best or all"),
    "options": ("Unchosen options", "answers that were on offer although nobody chose them: E, F"),
    "sheet": ("Sheet", "the workbook's sheet, by name or number"),
    "header": ("Header row", "the header's row number; or none"),
    "skip_rows": ("Rows to skip", "row numbers to leave out: 2, 31"),
    "encoding": ("Encoding", "the text's encoding, such as cp1250"),
}
ADDITIVE = ("items", "missing", "options", "skip_rows")  # lists, to which a later message may add
_MAY_BE_NONE = ("key", "id", "group", "level", "total", "header", "missing")
_VALUE = r"""False|None|-?\d+(?:\.\d+)?|\[[^\]]*\]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_MENTION = re.compile(rf"(?<![\w'\"-])({'|'.join(OPTIONS)})=({_VALUE})?")


def split(text: str) -> list[str]:
    """The entries between commas. One that holds a comma goes in double quotes."""
    entries = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [entry.strip() for entry in entries if entry.strip()]


def joined(entries: Iterable[Any], separator: str = ",") -> str:
    """The text that `split` takes apart.

    >>> joined(["a", "b, c", 3])
    'a,"b, c",3'
    """
    texts = map(str, entries)
    return separator.join('"' + t.replace('"', '""') + '"' if "," in t or '"' in t else t for t in texts)


def read_options(typed: Mapping[str, str | None]) -> dict[str, Any]:
    """Arguments for `read_exam` from {option: text}. Blank ones are left out.

    >>> read_options({"key": "none", "items": "Q1:Q5, Essay", "missing": "Q3=9", "header": "2", "id": ""})
    {'key': False, 'items': ['Q1:Q5', 'Essay'], 'missing': {'Q3': ['9']}, 'header': 2}
    """
    return {name: _value(name, text.strip()) for name, text in typed.items() if text and text.strip()}


def _value(name: str, text: str) -> Any:
    if text.lower() in ("none", "false", "[]") and name in _MAY_BE_NONE:
        return [] if name == "missing" else False
    if name in ("key", "missing") and all("=" in entry[1:] for entry in split(text)):
        by_item: dict[str, list[str]] = {}
        for entry in split(text):
            item, _, value = entry.rpartition("=")
            by_item.setdefault(item.strip(), []).append(value.strip())
        return by_item
    if name in ("header", "skip_rows"):
        numbers = re.findall(r"[^\s,;]+", text)
        if not all(map(str.isdecimal, numbers)) or (name == "header" and len(numbers) != 1):
            raise InputError(f"{name}= is {text!r}. Give {OPTIONS[name][1]}.")
        return int(numbers[0]) if name == "header" else [int(number) for number in numbers]
    if name in ADDITIVE:
        return split(text)
    # A longer run of digits is a key whose options are numbered, or a sheet named after a year.
    if name in ("key", "sheet") and text.isdecimal() and len(text) <= 2:
        return int(text)
    return text.lower() if name == "attempts" else text


def reworded(message: str, say: Callable[[str, str], str]) -> str:
    """A message with each `option=value` as `say(option, what to type)`.

    >>> reworded("Give key=, or missing=[] or items='Q1:Q8'.", lambda name, text: f"--{name} {text}".strip())
    'Give --key, or --missing none or --items Q1:Q8.'
    """

    def as_typed(mention: re.Match[str]) -> str:
        try:
            value = ast.literal_eval(mention[2] or "''")
        except (ValueError, SyntaxError):
            return mention[0]
        if value is False or value is None or value == []:
            return say(mention[1], "none")
        return say(mention[1], joined(value if isinstance(value, list) else [value]))

    return _MENTION.sub(as_typed, message)
