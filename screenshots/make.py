"""Makes the pictures in this folder, by using the real app on the demo.

usage: python -m screenshots.make      It needs the `dev` extra, and the font DejaVu Sans Mono.
"""

import asyncio
import os
import tempfile
from pathlib import Path

import resvg_py

from gsd_tui.services.demo import demo_project
from gsd_tui.services.run_index import read_run_index
from tests.ui.driver import drive

FOLDER = Path(__file__).parent
SIZE = (116, 36)


def save(user, name):
    assert "gsd-tui-demo" not in user.text(), f"{name} would show a temporary path"
    drawing = user.app.export_screenshot(title="gsd-tui").replace("Fira Code", "DejaVu Sans Mono")
    picture = resvg_py.svg_to_bytes(svg_string=drawing, sans_serif_family="DejaVu Sans")
    (FOLDER / f"{name}.png").write_bytes(bytes(picture))


def states(root):
    return {run.task: run.state for run in read_run_index(root).runs.values()}


async def tour(root):
    async with drive(root, size=(60, 20)) as user:
        save(user, "narrow")
    async with drive(root, size=SIZE) as user:
        user.app.theme = "gsd-light"
        await user.press("enter")
        save(user, "document")
    async with drive(root, size=SIZE, watch=True) as user:
        user.app.theme = "gsd-dark"
        await user.press("R")
        save(user, "sheet")
        await user.press("space", "y")
        await user.until(lambda: states(root).get("03-02") == "held")
        await user.see("1 held")
        await user.press("j", "k")
        save(user, "workbench")
        await user.press("D")
        await user.see("▲")
        save(user, "review")
        await user.press("m")
        await user.type("Fix the code, and leave the test as it was.\n")
        await user.until(lambda: set(states(root).values()) == {"landed"})
        await user.see("failed before this change")
        await user.see("nothing waits")
        save(user, "landed")
        await user.press("q")
        await user.see("Result")
        save(user, "complete")
        await user.press("u")
        save(user, "uat")


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home)
        os.environ.pop("NO_COLOR", None)
        with demo_project("gsd") as root:
            asyncio.run(tour(root))


if __name__ == "__main__":
    main()
