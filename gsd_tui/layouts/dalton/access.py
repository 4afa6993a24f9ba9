"""What a step checks of a planning file before it acts on what the file says."""

from gsd_tui.markdown.conflicts import conflict_line, is_utf16
from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.drafts import SynthesizeRoadmap
from gsd_tui.model.errors import IoViolation, SpecGap, UnreadableFile
from gsd_tui.store.change import Change
from gsd_tui.store.files import ProjectFiles


def inside(files: ProjectFiles, path: str) -> str:
    """To a reader, a path that leads out of the project is one more odd file. To a step it is a breach."""
    try:
        files.locate(path)
    except UnreadableFile as error:
        raise IoViolation([path], f"The path {error.reason}.") from error
    return path


def text_fault(text: str) -> tuple[int, str] | None:
    """Why nothing in the file can be relied on, with the line counted from 1."""
    # UTF-16, which some Windows programs save, would read as a file with nothing in it.
    if is_utf16(text):
        return 1, "is not UTF-8 text"
    line = conflict_line(text)
    return (line, "has merge-conflict markers") if line else None


def readable(text: str | None, path: str) -> str:
    if fault := text_fault(text or ""):
        hint = "Save it as UTF-8." if is_utf16(text or "") else f"Resolve the conflict at line {fault[0]}."
        raise UnreadableFile(path, fault[1], hint)
    return text or ""


def roadmap_text(change: Change, path: str) -> str:
    text = change.read(inside(change.files, path))
    if text is None:
        draft = Remedy("draft the roadmap", SynthesizeRoadmap(), "d")
        raise SpecGap("missing Dalton project structure", f"There is no {path}.", draft)
    return readable(text, path)
