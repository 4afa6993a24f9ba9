"""Making a scratch copy, and the record of what it started from."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.paths import is_denied, is_under, normalised
from gsd_tui.runners import contents
from gsd_tui.runners.contents import FileState
from gsd_tui.runners.isolation import copying, history
from gsd_tui.runners.isolation.agent_config import is_agent_config
from gsd_tui.runners.isolation.dependencies import is_dependency_folder
from gsd_tui.runners.isolation.ignoring import keep_rules
from gsd_tui.store.state import state_home

# Inside a scratch folder.
WORK, RULES, OBJECTS, RECORD = "work", "rules", "objects", "baseline.json"
PLANNING_FOLDERS = (".planning", "planning", ".opencode/cache")


class Baseline(BaseModel):
    """`files` holds each state as one string, which is several times quicker to store than a list."""

    root: str
    files: dict[str, str]
    named: list[str]
    dependencies: list[str]
    ruled_folders: list[str]
    prefix: str


def packed(state: FileState) -> str:
    return f"{state.executable:d} {state.stamp} {state.digest}"


def unpacked(text: str) -> FileState:
    executable, stamp, digest = text.split(" ", 2)
    return FileState(digest, executable == "1", stamp)


def make_copy(root: Path, folder: Path, also: Iterable[str]) -> tuple[Baseline, dict[str, FileState]]:
    """Gives the baseline, and the states of the real files, withheld ones included."""
    work = folder / WORK
    work.mkdir()
    (folder / OBJECTS).mkdir()
    named = sorted({plain for path in also if (plain := normalised(path)) and plain != "."})
    repository = history.repository_of(root)
    with ThreadPoolExecutor(1) as pool:
        made = pool.submit(history.make_repository, root, repository, work, folder / OBJECTS)
        listed = _listed(root, folder, named)
        copied = copying.copy_files(root, work, _without_withheld(listed, named))
    made.result()
    states = {path: each.original for path, each in copied.items()}
    if repository:
        history.hide_absence(work, set(listed) - states.keys())
    folders = copying.folders_of(states)
    others = _other_folders(root, folders, states)
    written_to = copying.folders_of(name + "/" for name in named if not is_denied(name))
    baseline = Baseline.model_construct(
        root=str(root),
        files={path: packed(each.copy) for path, each in copied.items()},
        named=named,
        dependencies=[other for other in others if other not in written_to and is_dependency_folder(root, other)],
        ruled_folders=keep_rules(root, [*folders, *others], repository, folder / RULES),
        prefix=repository.prefix if repository else "",
    )
    withheld = {path: copying.state_of(str(root / path)) for path in listed if path not in states}
    return baseline, states | {path: state for path, state in withheld.items() if state}


def is_withheld(path: str, named: list[str]) -> bool:
    if is_agent_config(path):
        return is_denied(path) or not any(is_under(path, name) for name in named)
    return is_denied(path, named=True)


def _without_withheld(paths: list[str], named: list[str]) -> list[str]:
    """Below the top, only a denied name withholds a file, and folders and names recur, so each is judged once."""
    denied = cache(is_denied)

    def is_doubtful(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return not folder or path.startswith(".") or denied(folder) or denied(name)

    return [path for path in paths if not (is_doubtful(path) and is_withheld(path, named))]


def _listed(root: Path, folder: Path, named: list[str]) -> list[str]:
    paths = set(contents.project_files(root))
    visible = copying.folders_of(paths) if named else set()
    for name in named:
        # A folder that the project shows anyway does not bring its build output along.
        if (name not in visible or is_planning(name)) and not copying.is_below_link(root, name):
            paths.update(path for path, _ in copying.everything_in(root, name, contents.LEFTOVERS))
    for own in (folder, state_home().resolve()):
        if own.is_relative_to(root):
            inside = own.relative_to(root).as_posix()
            paths = {path for path in paths if not is_under(path, inside)}
    return sorted(paths)


def is_planning(path: str) -> bool:
    return any(is_under(path.lower(), folder) for folder in PLANNING_FOLDERS)


def _other_folders(root: Path, folders: set[str], copied: dict[str, FileState]) -> list[str]:
    """The topmost real folders of which nothing was copied."""
    found = []
    for folder in ("", *(folder + "/" for folder in folders)):
        with suppress(OSError), os.scandir(f"{root}/{folder}") as scan:
            found += [folder + entry.name for entry in scan if entry.is_dir()]
    return sorted(path for path in found if path not in folders and path not in copied and not _is_secret(path))


def _is_secret(folder: str) -> bool:
    return is_denied(folder) and folder.rpartition("/")[2] != "node_modules"
