"""A command that comes from a project, and so runs only once the user has approved it."""

import hashlib
import json
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ProjectCommand:
    text: str
    source: str  # The project-relative file that it came from, or the option that gave it.
    purpose: str = "test"  # "type check", "lint", "test", "verify", ...
    note: str = ""  # Shown with it, such as what a package script expands to.
    # Whether it also runs on the old code, which the user may switch off. None for a command that never does.
    on_old_code: bool | None = None
    # The test files at the end of the text, where we chose them. Approving a runner approves it for any of them.
    specs: str = ""

    @property
    def digest(self) -> str:
        """Names this text from this source, for `--confirm`."""
        return hashlib.sha256(json.dumps([self.source, self.text.removesuffix(self.specs)]).encode()).hexdigest()[:12]

    def with_old_code_switched(self) -> "ProjectCommand":
        return self if self.on_old_code is None else replace(self, on_old_code=not self.on_old_code)

    def with_text(self, text: str) -> "ProjectCommand":
        """The note was about the earlier text."""
        return replace(self, text=text, note="")
