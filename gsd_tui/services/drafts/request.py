"""What every drafting command takes from the user."""

from pathlib import Path
from typing import TypeAlias

from gsd_tui.model.actions.drafts import DraftDocument, PlanPhase, SynthesizeRoadmap
from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.text import without_escapes
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import decode

MAX_GUIDANCE_BYTES = 256 * 1024

Request: TypeAlias = SynthesizeRoadmap | PlanPhase | DraftDocument


def guidance_text(workspace: Workspace, request: Request) -> str:
    in_file = read_named(named_file(workspace, request.guidance_file, "guidance_file")) if request.guidance_file else ""
    text = "\n\n".join(text.removeprefix("\ufeff") for text in (request.guidance or "", in_file) if text.strip())
    return without_escapes(within_limit(text, "the guidance"))


def within_limit(text: str, what: str) -> str:
    if len(text) > MAX_GUIDANCE_BYTES:
        raise UsageError(f"{what} is over the size limit of {MAX_GUIDANCE_BYTES >> 10} KB")
    return text


def named_file(workspace: Workspace, name: str, what: str) -> Path:
    """The user named this file, so it may lie anywhere, and may be a pipe."""
    path = next((path for path in (Path(name).expanduser(), workspace.root / name) if path.exists()), None)
    if path is None or path.is_dir():
        raise SpecGap(f"{what} not found", f"There is no file {name} here or in {workspace.root}.")
    return path


def read_named(path: Path) -> str:
    """Enough of it to tell whether it is over the limit."""
    with path.open("rb") as file:
        data = file.read(4 * MAX_GUIDANCE_BYTES + 4)
    if b"\0" in data:
        raise UsageError(f"{path} is not UTF-8 text", "Save it as UTF-8.")
    return decode(data)
