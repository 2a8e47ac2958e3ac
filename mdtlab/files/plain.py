"""A table that a teacher made: one row for each examinee, with scores or raw answers."""

import re
from typing import Any

from mdtlab.errors import InputError
from mdtlab.files import vocabulary
from mdtlab.files.items import find_items
from mdtlab.files.keys import Key
from mdtlab.files.options import as_list
from mdtlab.files.profile import Profile
from mdtlab.files.rows import take_special_rows
from mdtlab.files.sheet import Column, Layout, NoExamError, Sheet, by_name, take_out_of
from mdtlab.files.text import as_number, as_text

# "Q1 /2", "Q1 (max 2)" or "Q1 (2 pts)"
_STATED_MAX = re.compile(
    r"(?:^\S+(?: \d+)? / ?|\((?:max\.?|out of) ?|\((?=[\d.,]+ ?(?:pt|point|mark)s?\)))"
    r"(\d+[.,]?\d*)[ a-z]*\)?$",
    re.IGNORECASE,
)


def read(sheet: Sheet, items: Any, claimed: list[Column], key: Key | int | None) -> Layout:
    """`claimed` are the columns that options give another use. `key` may be a row's number or False."""
    layout = Layout("a table of scores", exported=False)
    special = take_special_rows(sheet, key if isinstance(key, int) and key is not False else None)
    if not sheet:
        raise NoExamError("The file has no examinees, only a key or summaries. Export it with its rows.")
    key_row = {} if key is False else special.get("key", {})
    given = key if isinstance(key, Key) else None
    has_key = bool(key_row or given)
    out_of = {} if has_key else {column: take_out_of(column) for column in sheet.with_role(None, "total")}
    if items is not None:
        columns = named_columns(sheet, items)
    else:
        columns = find_items(sheet, layout, claimed, keyed=has_key)
        named = [name.casefold() for name in given.names] if given else []
        keyed = [c for c in sheet.columns if c.header.casefold() in named and not c.header.isdigit()]
        keyed += [c for c in layout.reasons if key_row.get(c) and not Profile(c).numeric]
        columns = [c for c in sheet.columns if c in columns or (c in keyed and c not in claimed)]
    headed = any(column.header for column in columns)
    found = by_name((c.header or (str(c) if headed else f"Q{n}"), c) for n, c in enumerate(columns, 1))
    layout.totals = [
        c for c in sheet.columns if c not in columns and (c.role == "total" or c in layout.totals)
    ]
    for name, column in found.items():
        stated = _STATED_MAX.search(name)
        most = as_number(special.get("max", {}).get(column) or (stated[1] if stated else ""))
        most = out_of.get(column) or most
        if most > 0:
            layout.max_points[name] = most
    layout.points = found
    if given and items is not None and set(given.names) > set(found):  # items= chose among the key's items
        given = Key([given.answers[given.names.index(name)] for name in found])
    if has_key:
        _apply_key(layout, given or Key([key_row.get(column, "") for column in columns]), sheet)
    return layout


def _apply_key(layout: Layout, key: Key, sheet: Sheet) -> None:
    """Make the keyed items raw answers. Beside text answers, a numeric item with no key is marked by hand."""
    found = layout.points
    text = [name for name, column in found.items() if not Profile(column).numeric]
    names = key.match(text if not key.names and len(key.answers) == len(text) else list(found))
    layout.key = {name: answer for name, answer in zip(names, key.answers, strict=True) if answer}
    for name in [name for name in layout.key if text and name not in text]:
        if vocabulary.is_open_question(name) and as_number(layout.key[name]) > 0:  # its points, in a key row
            layout.max_points[name] = as_number(layout.key.pop(name))
    layout.max_points |= {name: most for name, most in zip(names, key.points, strict=False) if most > 0}
    for name in [name for name in found if name not in layout.key]:
        if name in text or not (text or vocabulary.is_open_question(name)):
            raise InputError(
                f"The key has no answer for {found[name]}. Complete the key row or key=, "
                "or leave the item out with items=."
            )
        sheet.notes.append(f"{name} has no key, so its numbers are taken as points.")
    layout.source = "raw answers with a key; an unanswered question scores 0"
    layout.answers = {name: column for name, column in found.items() if name in layout.key}
    layout.points = {name: column for name, column in found.items() if name not in layout.key}


def named_columns(sheet: Sheet, items: Any) -> list[Column]:
    """The columns in a list of names or numbers, where "Q1:Q8" stands for a stretch."""
    columns: list[Column] = []
    for name in as_list(items):
        if isinstance(name, Column):
            columns.append(name)
        elif as_text(name).count(":") == 1 and not sheet.get(re.escape(as_text(name))):
            first, last = (sheet.columns.index(sheet.find(end, "items")) for end in name.split(":"))
            columns += sheet.columns[min(first, last) : max(first, last) + 1]
        else:
            columns.append(sheet.find(name, "items"))
    if not columns:
        raise InputError("items= is empty. Name the items' columns, or leave it out.")
    return list(dict.fromkeys(columns))
