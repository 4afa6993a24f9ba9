"""What a step checks of a planning file before it acts on what the file says."""

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import SynthesizeRoadmap
from gsd_tui.model.errors import IoViolation, SpecGap, UnreadableFile
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles

NOT_UTF8 = "is not UTF-8 text"


def inside(files: ProjectFiles, path: str) -> str:
    """To a reader, a path that leads out of the project is one more odd file. To a step it is a breach."""
    try:
        files.locate(path)
    except UnreadableFile as error:
        raise IoViolation([path], f"The path {error.reason}.") from error
    return path


def is_utf8(text: str) -> bool:
    """UTF-16, which some Windows programs save, would read as a file with nothing in it."""
    return "\0" not in text


def as_utf8(text: str | None, path: str) -> str:
    if text and not is_utf8(text):
        raise UnreadableFile(path, NOT_UTF8, "Save it as UTF-8.")
    return text or ""


def roadmap_text(change: Change, path: str) -> str:
    text = change.read(inside(change.files, path))
    if text is None:
        draft = Remedy("draft the roadmap", SynthesizeRoadmap(), "d")
        raise SpecGap("missing Dalton project structure", f"There is no {path}.", draft)
    return as_utf8(text, path)
