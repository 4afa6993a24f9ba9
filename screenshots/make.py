"""Makes the pictures in this folder, by using the real app on the demo.

usage: python -m screenshots.make      It needs the `dev` extra, and the font DejaVu Sans Mono.
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from gsd_tui.services.demo import demo_project
from tests.ui.driver import drive

FOLDER = Path(__file__).parent
SIZE = (116, 34)
FIX = 'def format_cents(cents):\n    return f"{cents / 100:.2f}"\n'


def save(user, name):
    assert "gsd-tui-demo" not in user.text(), f"{name} would show a temporary path"
    drawing = user.app.export_screenshot(title="gsd-tui").replace("Fira Code", "DejaVu Sans Mono")
    picture = resvg_py.svg_to_bytes(svg_string=drawing, sans_serif_family="DejaVu Sans")
    (FOLDER / f"{name}.png").write_bytes(bytes(picture))


async def tour(root):
    async with drive(root, size=(60, 20)) as user:
        save(user, "narrow")
    async with drive(root, size=SIZE) as user:
        await user.press("h")
        save(user, "workbench")
        await user.press("3", "j", "enter")
        save(user, "uat")
        await user.press("q", "1", "j", "j", "enter", "space")
        user.app.theme = "gsd-light"
        await user.settle()
        save(user, "document")
        user.app.theme = "gsd-dark"
        await user.press("escape", "r")
        (root / "tally" / "money.py").write_text(FIX)
        await user.press("r")
        # The popup's keys light up a moment after it has begun to take them.
        await user.pilot.pause(0.1)
        save(user, "approval")
        await user.press("y")
        assert any(line.startswith("COMPLETE") for line in user.logged()), user.text()
        save(user, "complete")


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        os.environ.pop("NO_COLOR", None)
        with demo_project("gsd") as root:
            asyncio.run(tour(root))


if __name__ == "__main__":
    main()
