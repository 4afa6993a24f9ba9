"""The files that a job is expected to leave."""

from itertools import takewhile

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import is_glob, matches, normalised
from gsd_tui.store.files import ProjectFiles


def artifact_path(files: ProjectFiles, artifact: str) -> str | None:
    """From the project's root. None if it leads outside, by its spelling or through a link."""
    path = normalised(artifact.removeprefix(f"{files.root.as_posix()}/"))
    try:
        return path if path and files.locate(path) else None
    except UnreadableFile:
        return None


def artifact_exists(files: ProjectFiles, path: str) -> bool:
    """A pattern needs one match. A link to nothing is no artifact."""
    if is_glob(path) and not files.exists(path):
        folder = "/".join(takewhile(lambda name: not is_glob(name), path.split("/"))) or "."
        return any(matches(file, path) and files.modified_at(file) is not None for file in files.walk(folder))
    return path != "." and files.modified_at(path) is not None
