"""A fresh copy of a bundled project, to try things on."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gsd_tui.store.state import state_folder

_DEMOS = Path(__file__).resolve().parent.parent / "demos"


@contextmanager
def demo_project(layout: str) -> Iterator[Path]:
    """The copy, and what we remembered about it, are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="gsd-tui-demo-", ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        source = _DEMOS / f"{layout}-project"
        # One time for all files: the order of copying must not make a verification look older than its summaries.
        copied_at = time.time() - 60
        for path in source.rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                target = root / path.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
                os.utime(target, (copied_at, copied_at))
        try:
            yield root
        finally:
            shutil.rmtree(state_folder(root), ignore_errors=True)
