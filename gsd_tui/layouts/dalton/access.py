"""What a step checks of a planning file before it acts on what the file says."""

from gsd_tui.markdown.damage import damage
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


def readable(text: str | None, path: str) -> str:
    if found := damage(text or ""):
        raise UnreadableFile(path, found.located, found.hint)
    return text or ""


def roadmap_text(change: Change, path: str) -> str:
    text = change.read(inside(change.files, path))
    if text is None:
        draft = Remedy("draft the roadmap", SynthesizeRoadmap(), "d")
        raise SpecGap("missing Dalton project structure", f"There is no {path}.", draft)
    return readable(text, path)
