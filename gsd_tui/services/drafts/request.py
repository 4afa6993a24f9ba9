"""The options that every drafting command shares."""

from dataclasses import dataclass
from pathlib import Path

from gsd_tui.model.errors import SpecGap, UsageError
from gsd_tui.model.text import without_escapes
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import decode

MAX_GUIDANCE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Request:
    guidance: str | None
    guidance_file: str | None
    language: str | None
    tone: str | None
    review_only: bool
    apply: bool
    yes: bool
    agent: str | None
    command: str | None
    permit: list[str]

    def __post_init__(self) -> None:
        if self.review_only and self.apply:
            raise UsageError("--review-only and --apply exclude each other")

    def guidance_text(self, workspace: Workspace) -> str:
        texts = [self.guidance or "", _read(workspace, self.guidance_file) if self.guidance_file else ""]
        text = "\n\n".join(text.removeprefix("\ufeff") for text in texts if text.strip())
        if len(text) > MAX_GUIDANCE_BYTES:
            raise UsageError(f"the guidance is over the size limit of {MAX_GUIDANCE_BYTES >> 10} KB")
        return without_escapes(text)


def _read(workspace: Workspace, name: str) -> str:
    """The user named this file, so it may lie anywhere, and may be a pipe."""
    path = next((path for path in (Path(name).expanduser(), workspace.root / name) if path.exists()), None)
    if path is None or path.is_dir():
        raise SpecGap("guidance_file not found", f"There is no file {name} here or in {workspace.root}.")
    with path.open("rb") as file:
        data = file.read(4 * MAX_GUIDANCE_BYTES + 4)
    if b"\0" in data:
        raise UsageError(f"{name} is not UTF-8 text", "Save it as UTF-8.")
    return decode(data)
