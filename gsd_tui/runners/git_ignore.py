"""What git ignores."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gsd_tui.runners import git
from gsd_tui.runners.git_folder import git_folder


def ignored_paths(top: Path, paths: Iterable[str]) -> set[str]:
    """Those that an ignore rule matches, tracked or not."""
    # The prefix keeps a name that starts with a colon from being read as pathspec magic.
    asked = git.nul_joined(f"./{path}" for path in paths)
    found = git.answer(top, "check-ignore", "--no-index", "-z", "--stdin", stdin=asked) if asked else ""
    return {path.removeprefix("./") for path in found.split("\0") if path}


def exclude_locally(root: Path, path: str) -> None:
    """Keeps one file out of `git status` through `info/exclude`, which is in no commit."""
    found = git_folder(root)
    if found is None or ignored_paths(root, [path]):
        return
    pattern = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", (root / path).relative_to(found.top).as_posix())
    rules = found.common / "info" / "exclude"
    with suppress(OSError):
        rules.parent.mkdir(exist_ok=True)
        with rules.open("a+b") as file:
            file.seek(0)
            if os.fsencode(pattern) not in file.read().splitlines():
                file.write(os.fsencode(f"\n# A log of gsd-tui\n{pattern}\n"))
