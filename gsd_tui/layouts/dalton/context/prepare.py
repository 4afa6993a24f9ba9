"""Controlled expansion: a manifest becomes at most 40 concrete files, all within the allowed roots."""

import heapq
import posixpath
import re
from collections.abc import Iterator, Sequence

from gsd_tui.layouts.dalton.context.globs import Listing, base_of, joined, listed, overlap
from gsd_tui.layouts.dalton.context.manifests import FALLBACK, Manifest, save_fallback, stated_manifest
from gsd_tui.layouts.dalton.context.workspace_map import WorkspaceMap, as_pattern
from gsd_tui.model.errors import IoViolation, UnreadableFile
from gsd_tui.model.paths import is_denied, is_glob, matches
from gsd_tui.model.work import MAX_RESOLVED_FILES, TaskContext
from gsd_tui.store.files import ProjectFiles

MAX_ENTRY_FILES = 10
# "authorize" needs no entry of its own.
_PREFERRED = ("access", "auth", "permission", "scope", "workspace", "member", "policy", "guard", "route", "api")
_ENTRY_FILE = re.compile(r"(?:index|main|app|server|mod|lib|__init__|__main__|\+page|\+layout|\+server)\.\w+")
_DENIED = (
    "No step may touch .git, node_modules, .env files or secrets, search the whole project, or leave it, "
    "by a path or by a link. Change the task's manifest."
)


def prepare(files: ProjectFiles, task_id: str, inline: tuple[str, ...], only: str, *, save: bool) -> TaskContext:
    manifest = stated_manifest(files, task_id, inline)
    workspace = WorkspaceMap(files)
    if manifest is None or _is_outdated(manifest, workspace):
        if save and not workspace.exists:
            workspace.create()
        manifest = Manifest(workspace.roots, FALLBACK)
        if save:
            save_fallback(files, task_id, manifest)
    patterns = _admitted(files, manifest.files, workspace)
    named = workspace.surfaces.kept((path for path in patterns if not is_glob(path)), only)
    found = _without(_surface(files, [*filter(is_glob, patterns)], workspace, only), named)
    chosen = named[:MAX_RESOLVED_FILES] + _best(found, max(0, MAX_RESOLVED_FILES - len(named)))
    cut = len(named) + sum(map(len, found.values())) - len(chosen)
    chosen = chosen or _entry_files(_surface(files, workspace.roots, workspace, only), patterns)
    return TaskContext(manifest.files, manifest.source, tuple(chosen), cut=cut, route=workspace.surfaces.route(chosen))


def _is_outdated(manifest: Manifest, workspace: WorkspaceMap) -> bool:
    """Whether it is a copy of a map whose roots have been replaced since."""
    is_copy = manifest.source == FALLBACK and all(map(is_glob, manifest.files))
    return is_copy and not all(_is_in_roots(glob, workspace.roots) for glob in manifest.files)


def _admitted(files: ProjectFiles, entries: Sequence[str], workspace: WorkspaceMap) -> list[str]:
    patterns = {entry: as_pattern(files, entry) for entry in entries if entry.strip()}
    targets = {entry: pattern and _behind_links(files, pattern) for entry, pattern in patterns.items()}
    denied = [entry for entry, target in targets.items() if target is None]
    outside = [
        entry
        for entry, target in targets.items()
        if target and not all(_is_in_roots(path, workspace.roots) for path in (target, patterns[entry] or ""))
    ]
    if denied or outside:
        hints = [hint for hint, paths in ((_DENIED, denied), (workspace.hint, outside)) if paths]
        raise IoViolation(denied + outside, " ".join(hints))
    return list(dict.fromkeys(filter(None, targets.values())))


def _behind_links(files: ProjectFiles, pattern: str) -> str | None:
    """An edit lands where a link leads, so that is what the task may change. None if it leads to no such place."""
    fixed = base_of(pattern) if is_glob(pattern) else pattern
    try:
        real = files.locate(fixed).relative_to(files.root).as_posix() if fixed else ""
    # A planning folder that is followed lies outside the root.
    except (UnreadableFile, ValueError):
        return None
    return real + pattern[len(fixed) :]


def _is_in_roots(pattern: str, roots: Sequence[str]) -> bool:
    if is_glob(pattern):
        return any(overlap(pattern, root) for root in roots)
    # What is denied and still here is an environment template, whose place is beside the project's root.
    return is_denied(pattern) or any(matches(pattern, root) for root in roots)


def _surface(files: ProjectFiles, globs: Sequence[str], workspace: WorkspaceMap, only: str) -> Listing:
    found = listed(files, globs, workspace.roots)
    return {folder: workspace.surfaces.kept_names(folder, names, only) for folder, names in found.items()}


def _without(found: Listing, paths: Sequence[str]) -> Listing:
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name in found.get(folder, ()):
            found[folder].remove(name)
    return found


def _best(found: Listing, count: int) -> list[str]:
    preferred = _first({folder: _preferred(folder, names) for folder, names in found.items()}, count)
    others = _first(found, count + len(preferred)) if len(preferred) < count else []
    return list(dict.fromkeys(preferred + others))[:count]


def _first(found: Listing, count: int) -> list[str]:
    """In path order. Only the folders that can hold one of the first paths are spelled out."""
    folders = heapq.nsmallest(
        count, (folder for folder in found if found[folder]), key=lambda f: joined(f, min(found[f]))
    )
    return sorted(joined(folder, name) for folder in folders for name in heapq.nsmallest(count, found[folder]))[:count]


def _preferred(folder: str, names: list[str]) -> list[str]:
    if any(word in folder.lower() for word in _PREFERRED):
        return names
    # One search of all the names at once rules out most folders.
    together = "/".join(names).lower()
    words = [word for word in _PREFERRED if word in together]
    return [name for name in names if any(word in name.lower() for word in words)] if words else []


def _entry_files(found: Listing, patterns: Sequence[str]) -> list[str]:
    """Nearest to where the manifest looked, then nearest to the top."""
    places = [base_of(pattern).split("/") for pattern in patterns]

    def distance(path: str) -> tuple[int, int, str]:
        parts = path.split("/")[:-1]
        shared = max((len(posixpath.commonprefix([parts, place])) for place in places), default=0)
        return -shared, len(parts), path

    return heapq.nsmallest(MAX_ENTRY_FILES, _entries(found), key=distance)


def _entries(found: Listing) -> Iterator[str]:
    return (joined(folder, name) for folder, names in found.items() for name in filter(_ENTRY_FILE.fullmatch, names))
