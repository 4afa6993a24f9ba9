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

    @property
    def digest(self) -> str:
        """Names this text from this source, for `--confirm`."""
        return hashlib.sha256(json.dumps([self.source, self.text]).encode()).hexdigest()[:12]
