"""The workbench from upload to download: in JupyterLab, and under Voilà as `mdtlab workbench` starts it."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from tests.analysis import exams
from tests.browser import harness
from tests.browser.conftest import require


def upload(view, path, label="Upload an exam", dropped=False):
    with view.page.expect_file_chooser() as chooser:
        view.root.get_by_role("button", name=label).click()
    chooser.value.set_files(path)
    view.root.get_by_text(path.name).first.wait_for()
    if dropped:
        view.page.evaluate("mdt.waiting.clear()")  # that message is never answered
    view.front.settle()


def download(view, name, folder):
    with view.page.expect_download() as started:
        view.root.get_by_role("link", name=f"Download {name}").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def from_upload_to_download(view, folder, steps):
    assert view.root.locator(".widget-upload").first.evaluate("b => getComputedStyle(b).fontSize") == "0px"
    assert view.root.get_by_text("Upload an exam", exact=True).is_visible()  # with no count of files
    table = exams.table(60)
    totals = table.sum(axis=1)
    table.iloc[3, 2] = 9
    table.insert(0, "Name", [exams.HOSTILE[n % 5] for n in range(60)])
    table["Section"] = ["A", "B"] * 30
    table.to_csv(path := folder / "quiz.csv")

    (large := folder / "large.csv").write_bytes(b"1,0\n" * 3_000_000)
    upload(view, large, dropped=True)
    assert "12,000,000 bytes, and an upload is limited to 10 MB" in view.failure

    upload(view, path)
    assert not view.failure
    assert "row 5" in view.root.locator(".mdt-urgent").inner_text().lower()
    view.click("No-score codes: 9")
    assert "60 examinees and 12 items" in view.sentence
    view.click("This is right: set the cut scores")
    assert "No cut score was given" in view.sentence
    view.type("Cut scores", "99")
    assert "above the full marks of 12" in view.failure
    view.type("Cut scores", "50%")
    view.click("scores 0")
    totals.iloc[3] = table.iloc[3, 1:-1].sum() - 9
    assert f"pass: {(totals >= 6).sum()} " in view.sentence
    view.wait()
    assert np.round(view.figure("totals").bars[0][:, [1, 3]].max(axis=1)).sum() == 60

    for step in steps:
        view.click(step)
        view.wait()
        drawn = view.figure()
        assert (drawn.lines or drawn.dots) and not view.failure, step
    view.click("8. Download")
    results = pd.read_excel(download(view, "results.xlsx", folder), dtype=object).set_index("Student ID")
    assert results["points"].to_dict() == totals.to_dict()
    assert results["name"].tolist() == table["Name"].tolist()
    report = download(view, "report.html", folder)
    assert report.name == "quiz-report.html"
    assert not view.root.locator("img[src=x]").count()

    page, requests = view.page.context.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(report.read_text(encoding="utf-8"))
    assert page.evaluate("document.images.length > 3 && [...document.images].every(i => i.naturalWidth)")
    assert page.get_by_text("<img src=x onerror=alert(1)>").count() >= 12
    assert all(url.startswith("data:") for url in requests)
    page.close()

    upload(view, path)  # the same file again starts afresh
    view.root.locator(".mdt-urgent").wait_for()
    view.click("No-score codes: none")


def test_in_jupyterlab_the_exam_and_the_fits_reach_python(lab, tmp_path):
    view = lab.show("Workbench()")
    from_upload_to_download(view, tmp_path, ["3. Items", "4. Curves", "5. Charts", "6. Levels", "7. Groups"])
    assert lab.ask("[w.cuts, w.exam.scores.iloc[3, 2], len(w.analysis.curves.items)]") == [None, 9, 12]


@contextmanager
def command(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    words = [sys.executable, "-m", "mdtlab", "workbench", "--no-browser", f"--port={port}"]
    private = {name: str(folder / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")}
    with subprocess.Popen(
        words, cwd=folder, env=os.environ | private, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield re.search(r"(http://127\.0\.0\.1:\d+)/\?token=(\w{48})", process.stdout.readline()).groups()
        finally:
            process.terminate()


def test_under_voila_only_the_printed_address_opens_it(browser, tmp_path):
    require(find_spec("voila"), "voila is not installed")
    sockets = set(Path("/tmp").glob("voila_*/*ipc*"))
    Path(tmp_path, "scan.png").write_bytes(b"private")
    with command(tmp_path) as (address, token), browser.new_context(viewport=harness.LAPTOP) as context:
        assert "/login" in context.request.get(address, max_redirects=0).headers["location"]
        assert not context.request.get(f"{address}/voila/files/scan.png").ok
        front = harness.FrontEnd("voila", tmp_path, address, token, context)
        front.page.goto(f"{address}/?token={token}")
        from_upload_to_download(front.view(), tmp_path, ["4. Curves"])
        assert not front.blocked
        if os.name == "posix":
            new = set(Path("/tmp").glob("voila_*/*ipc*")) - sockets
            assert new and all(path.parent.stat().st_mode & 0o077 == 0 for path in new)
