"""From a CSV or xlsx file to sheets of text."""

import codecs
import os
import re
from typing import IO, Any, TypeAlias

from mdtlab.errors import InputError
from mdtlab.files.delimited import read_delimited
from mdtlab.files.sheet import MAX_BYTES, Sheet
from mdtlab.files.workbook import read_workbook
from mdtlab.files.writing import FilePath, expanded

Source: TypeAlias = FilePath | bytes | bytearray | memoryview | IO[Any]

_EMPTY = "The file is empty. Export or save it again."
_OTHER_KINDS = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"%PDF": "a PDF document",
    rb"(?i)\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}


def read_sheets(source: Source, encoding: str | None = None) -> dict[str, Sheet]:
    """A file's sheets by name, which is "" for CSV. Its content tells its kind, whatever it is called."""
    data = read_bytes(source)
    if data in (b"", codecs.BOM_UTF8):
        raise InputError(_EMPTY)
    for start, kind in _OTHER_KINDS.items():
        if re.match(start, data):
            raise InputError(f"The file is {kind}. Save the table as CSV or as xlsx without a password.")
    sheets = read_workbook(data) if data.startswith(b"PK\x03\x04") else {"": read_delimited(data, encoding)}
    if not any(sheets.values()):
        raise InputError(_EMPTY)
    return {name: sheet for name, sheet in sheets.items() if sheet}


def read_bytes(source: Any) -> bytes:
    """The content of a path, an open file or bytes, within the size limit."""
    if isinstance(source, str | os.PathLike):
        try:
            path = expanded(source)
            _check_bytes(path.stat().st_size)
            return path.read_bytes()
        except InputError:
            raise
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"Could not open {str(source)[:200]!r}: {cause}. Check the path.") from None
    if hasattr(source, "read"):
        if getattr(source, "seekable", bool)():
            source.seek(0)  # so that it can be read again with other options
        source = source.read()
        source = source.encode() if isinstance(source, str) else source
    if not isinstance(source, bytes | bytearray | memoryview):
        raise InputError(f"Cannot read a {type(source).__name__}. Give a path, an open file or bytes.")
    _check_bytes(len(source))
    return bytes(source)


def _check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file's {size:,} bytes are past the limit of {MAX_BYTES:,}. Use a sample.")
