"""A fresh copy of a bundled project, to try things on."""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gsd_tui.runners import git
from gsd_tui.runners.agents.catalog import DEMO_AGENT
from gsd_tui.services.batches.commands import stop_all
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.state import state_folder

_DEMOS = Path(__file__).resolve().parent.parent / "demos"
# The `python3` that Windows brings only opens its Store.
_PYTHON = b"python " if sys.platform == "win32" else b"python3 "
_IDENTITY = {"user.name": "Demo", "user.email": "demo@example.invalid", "commit.gpgsign": "false"}


@contextmanager
def demo_project(layout: str) -> Iterator[Path]:
    """The copy, and what we remembered about it, are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="gsd-tui-demo-", ignore_cleanup_errors=True) as folder:
        # The list of projects looks beside the open one, where the temporary folder holds much else.
        root = Path(folder).resolve() / layout
        _copy(_DEMOS / f"{layout}-project", root)
        with suppress(git.GitFailed):
            _commit_all(root)
        os.environ[DEMO_AGENT] = json.dumps([sys.executable, "-I", str(_DEMOS / "agent.py")])
        try:
            yield root
        finally:
            stop_all(Workspace(root))
            del os.environ[DEMO_AGENT]
            shutil.rmtree(state_folder(root), ignore_errors=True)


def _copy(source: Path, root: Path) -> None:
    # One time for all files: the order of copying must not make a verification look older than its summaries.
    copied_at = time.time() - 60
    for path in source.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            target = root / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(path.read_bytes().replace(b"python3 ", _PYTHON))
            os.utime(target, (copied_at, copied_at))
    (root / ".gitignore").write_text("__pycache__/\n")


def _commit_all(root: Path) -> None:
    git.call(root, "init", "--quiet", "--template=")
    # The user's own hooks and signing key have no business in a demo.
    for key, value in (_IDENTITY | {"core.hooksPath": ".git/hooks"}).items():
        git.call(root, "config", key, value)
    git.call(root, "add", "--all")
    git.call(root, "commit", "--quiet", "--message", "Start the demo")
