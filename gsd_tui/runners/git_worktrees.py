"""The other checkouts of a project's repository."""

from pathlib import Path

from gsd_tui.runners import git


def other_checkouts(root: Path) -> list[Path]:
    """The project's own folder in each of them, which need not be the top of the repository."""
    listed = git.answer(root, "worktree", "list", "--porcelain").split("\n")
    tops = [Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree ")]
    if len(tops) < 2:
        return []
    below = git.answer(root, "rev-parse", "--show-prefix")
    return [other for top in tops if (other := (top / below).resolve()) != root]
