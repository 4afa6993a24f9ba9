"""What a new report must take over from the one that it replaces."""

import hashlib
import re
from typing import Any

from gsd_tui.layouts.gsd.gap_status import open_texts
from gsd_tui.layouts.gsd.uat_session.sources import untested_checks
from gsd_tui.layouts.gsd.verification import REPORT_DIGEST
from gsd_tui.layouts.verification_format import Override
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import Frontmatter, frontmatter
from gsd_tui.markdown.inline import fenced
from gsd_tui.model.assessment import Check, Result, Subject
from gsd_tui.store.change import Change

HISTORY_HEADING = "## Earlier Reports"
_NOT_IN_DIGEST = re.compile(rf"(?:status|{REPORT_DIGEST}):")


class EarlierReport:
    def __init__(self, change: Change, path: str) -> None:
        self._change = change
        self._path = path
        self.text = change.read(path) or ""
        self._document = Document(self.text)
        self._keys = frontmatter(self._document)

    @property
    def digest(self) -> str | None:
        """Of the files as they were when we last verified. None if the report is not ours."""
        return self._keys.text("covered_digest") if REPORT_DIGEST in self._keys.data else None

    @property
    def written_overrides(self) -> list[Any]:
        return self._keys.entries("overrides")

    def override_for(self, check: Check) -> Override | None:
        """One counts only with its reason and with the name of whoever accepted it."""
        entries = (Frontmatter(entry) for entry in self.written_overrides if isinstance(entry, dict))
        overrides = (Override(*map(entry.text, Override._fields)) for entry in entries)
        return next((override for override in overrides if all(override) and override.covers(check)), None)

    @property
    def questions(self) -> list[Check]:
        """What another verifier left open. Our checks cannot see it, so their passing must not close it."""
        if REPORT_DIGEST in self._keys.data:
            carried = (Frontmatter(entry) for entry in self._keys.entries("carried") if isinstance(entry, dict))
            asked = [(entry.text("test"), entry.text("expected")) for entry in carried]
        elif self._keys.text("status").lower() in ("gaps_found", "human_needed"):
            asked = [(truth, "") for truth in open_texts(self._keys, "gaps", "truth")]
            asked += [(test.title, test.expected) for test in untested_checks(self._change, self._path, ())]
            asked = asked or [("What the earlier report left open has been dealt with", "")]
        else:
            return []
        why = "an earlier report left it open"
        return [
            Check(Subject.QUESTION, test, self._path, Result.OPEN, why, expected=seen) for test, seen in asked if test
        ]

    @property
    def is_kept(self) -> bool:
        """Whether it holds anything that a verification would not write again."""
        own = self._document.lines[: self._history_start]
        is_ours = self._keys.text(REPORT_DIGEST) == digest_of(own) and not self._keys.text("attestation")
        return bool("".join(own).strip()) and not is_ours

    @property
    def history(self) -> list[str]:
        """The lines that end the new report: earlier ones, newest first, where no reader takes them for structure."""
        lines, start = self._document.lines, self._history_start
        kept = ["", *fenced("\n".join(lines[:start]).rstrip(), "text")] if self.is_kept else []
        older = lines[start + 1 :]
        return ["", HISTORY_HEADING, *kept, *older] if kept or older else []

    @property
    def _history_start(self) -> int:
        prose = self._document.prose
        return prose.index(HISTORY_HEADING) if HISTORY_HEADING in prose else len(prose)


def digest_of(lines: list[str]) -> str:
    """Shows whether a report has been edited since we wrote it. UAT changes its status, and GSD its blank lines."""
    text = "".join("".join(line.split()) for line in lines if not _NOT_IN_DIGEST.match(line))
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
