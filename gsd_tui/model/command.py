"""A command that comes from a project, and so runs only once the user has approved it."""

import hashlib
import json
from dataclasses import dataclass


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
