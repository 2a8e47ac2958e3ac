"""Analyse an exam's file, and write a report, a table of results and a notebook.

For quiz.csv these are quiz-report.html, quiz-results.xlsx and quiz-analysis.ipynb.
Example: mdtlab report quiz.csv --cuts 60%
"""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from mdtlab import Analysis, analyse, read_exam
from mdtlab.analysis.cuts import read_cuts
from mdtlab.errors import InputError
from mdtlab.files.typed import ADDITIVE, OPTIONS, read_options, reworded, split
from mdtlab.files.writing import check_writable, expanded, write_files


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, help="scores or raw answers as CSV, TSV or xlsx, or a platform's export")
    add("--cuts", help="the pass mark, or each level's lowest total: 8 or 50%%,80%% (default: no levels)")
    add("--names", help="the levels' names from low to high: fail,pass,merit")
    add("--blanks", choices=["missing", "zero"], default="missing", help="a blank score (default: missing)")
    add("--compare", metavar="A,B", help="the two groups to compare (default: the two largest)")
    add("-o", "--out", type=Path, default=Path(), metavar="FOLDER", help="where to write (default: here)")
    add("--table", choices=["xlsx", "csv"], default="xlsx", help="the results' format (default: xlsx)")
    add("--overwrite", action="store_true", help="replace the files of an earlier run")
    add("-q", "--quiet", action="store_true", help="show no progress")
    group = parser.add_argument_group(
        "reading the file", "Most files need none. A message says which to give."
    )
    for name, (_, about) in OPTIONS.items():
        about += ". It may also be a file" * (name == "key")
        group.add_argument(_flag(name), action="append", metavar="TEXT", help=about)


def run(arguments: Namespace) -> None:
    try:
        _report(arguments)
    except InputError as error:
        message = str(error).replace("or ask to overwrite it", "or give --overwrite")
        message = message.replace("Choose another name,", "Choose another folder with --out,")
        message = reworded(
            message, lambda name, text: f"{_flag(name)} {shlex.quote(text)}" if text else _flag(name)
        )
        raise InputError(message.replace("Save as .csv", "Give --table csv")) from None


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _report(arguments: Namespace) -> None:
    def progress(step: str) -> None:
        if not arguments.quiet:
            print(f"{step} ...", flush=True)

    file, suffix = expanded(arguments.file), f".{arguments.table}"
    endings = ["report.html", f"results{suffix}", "analysis.ipynb"]
    paths = check_writable(
        [arguments.out / f"{file.stem}-{ending}" for ending in endings], arguments.overwrite
    )
    if paths[0].parent.exists() and not paths[0].parent.is_dir():
        raise InputError(f"{arguments.out} is a file. Name a folder with --out.")
    options = _reading_options(arguments)
    cuts = read_cuts(arguments.cuts)
    choices = {
        "cuts": cuts and cuts.given,
        "names": split(arguments.names) if arguments.names else None,
        "blanks": arguments.blanks,
        "compare": split(arguments.compare) if arguments.compare else None,
    }

    progress(f"Reading {file.name}")
    analysis = analyse(read_exam(file, **options), **choices, progress=progress)

    from mdtlab.widgets.report import notebook_text, report_html, results_bytes

    report = report_html(analysis, progress)
    progress("Writing the files")
    contents: list[str | bytes] = [
        report,
        results_bytes(analysis, suffix),
        notebook_text(file, options, choices),
    ]
    write_files(dict(zip(paths, contents, strict=True)), arguments.overwrite)
    _summarise(analysis, paths)


def _reading_options(arguments: Namespace) -> dict[str, Any]:
    typed = {name: getattr(arguments, name) or [""] for name in OPTIONS}
    options = read_options(
        {name: ",".join(texts) if name in ADDITIVE else texts[-1] for name, texts in typed.items()}
    )
    if os.path.isfile(key := expanded(typed["key"][-1])):  # noqa: PTH113 (Path.is_file raises on a long key)
        options["key"] = str(key.absolute())  # so that the notebook finds it from any folder
    return options


def _summarise(analysis: Analysis, paths: list[Path]) -> None:
    overview, *rest = analysis.findings
    lines = [overview.text + " To set a pass mark, give --cuts." * (analysis.levels is None)]
    lines += [f"{title}. {text}" for title, text, urgent in rest if urgent]
    if analysis.raw_levels is not None:
        lines.append("To score blanks as 0, give --blanks zero.")
    for line in [*lines, f"Wrote {', '.join(map(str, paths))}"]:
        # Names from the file must not steer the terminal, or stop one that lacks their letters.
        encoding = sys.stdout.encoding or "utf-8"
        print("".join(filter(str.isprintable, line)).encode(encoding, "replace").decode(encoding))
