"""A planning folder that is a link to a folder elsewhere.

A project can hold a link to any folder of the user's, so none is followed until the user has said so. The answer lies
in our state folder, and holds for as long as the link leads to the same place.
"""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.paths import PLANNING_FOLDERS
from gsd_tui.store.state import state_folder, write_atomically

_JUNCTION_TAG = 0xA0000003


class PlanningLink(NamedTuple):
    name: str
    target: Path


def is_junction(status: os.stat_result) -> bool:
    """On Windows, folders are most often linked by these, which Python does not count as links."""
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG


def is_link(path: str) -> bool:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    return stat.S_ISLNK(status.st_mode) or is_junction(status)


def planning_link(root: Path, name: str) -> PlanningLink | None:
    if name not in PLANNING_FOLDERS or not (is_link(f"{root}/{name}") and os.path.isdir(root / name)):
        return None
    return PlanningLink(name, Path(os.path.realpath(root / name)))


def followed_target(root: Path, name: str) -> Path | None:
    """Where the planning folder of this name really is, if it is a link that the user has agreed to."""
    link = planning_link(root, name)
    answer = _answer_file(root, name) if link else None
    return link.target if link and answer and answer.is_file() and answer.read_bytes() == bytes(link.target) else None


def unfollowed_link(root: Path, name: str) -> PlanningLink | None:
    """The link that the user is still to be asked about."""
    return None if followed_target(root, name) else planning_link(root, name)


def follow(root: Path, link: PlanningLink) -> None:
    write_atomically(_answer_file(root, link.name), bytes(link.target))


def _answer_file(root: Path, name: str) -> Path:
    return state_folder(root) / "followed-links" / name
