"""Take the pictures of widgets.md in JupyterLab. Run it from the checkout: `python -m docs.make_gallery`.

Each picture is of the example that stands above it in the page.
"""

import argparse
import os
import re
from io import BytesIO
from pathlib import Path

from PIL import Image

import mdtlab.widgets
from tests.browser import harness

DOCS = Path(__file__).parent
EXAMPLE = re.compile(r"```python\n([^`]*)```\n\n!\[(\w+)[^\]]*\]\(images/(\w+)\.png\)")


def photograph(view: harness.View, path: Path, theme: str = "light", width: int = 1280) -> None:
    view.front.theme(theme)
    view.page.set_viewport_size({"width": width, "height": 2400})
    view.wait()
    view.front.settle(0.8)  # marks glide to their places after a change of size
    picture = Image.open(BytesIO(view.root.screenshot())).convert("RGB")
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.quantize(256).save(path, optimize=True)  # median cut, which keeps pale greys apart from white
    print(f"{path}: {path.stat().st_size / 1000:.0f} kB", flush=True)


def main() -> None:
    page = (DOCS / "widgets.md").read_text(encoding="utf-8")
    examples = {name: (code, stem) for code, name, stem in EXAMPLE.findall(page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--widgets", nargs="+", default=mdtlab.widgets.__all__, help="default: all")
    parser.add_argument("--inspect", type=Path, metavar="FOLDER", help="write there, also dark and 700 px")
    given = parser.parse_args()
    if missing := set(given.widgets) - set(examples):
        parser.error(f"widgets.md has no example with a picture for {', '.join(sorted(missing))}")

    with harness.front_end("lab") as lab:
        for name in given.widgets:
            code, stem = examples[name]
            view = lab.show(code)
            if view.failure:
                raise RuntimeError(f"{name}: {view.failure}")
            photograph(view, (given.inspect or DOCS / "images") / f"{stem}.png")
            if given.inspect:
                photograph(view, given.inspect / f"{stem}_700.png", width=700)
                photograph(view, given.inspect / f"{stem}_dark.png", theme="dark")


if __name__ == "__main__":
    os.environ["MDTLAB_OFFLINE"] = "1"
    main()
