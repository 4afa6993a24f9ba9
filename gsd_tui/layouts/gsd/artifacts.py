"""The documents beside the plans, as one table. A new kind is a row, and a reader in `artifact_contents` if none fits.

Each row feeds the model, and so the inbox, the phase's page and `status --json`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from gsd_tui.layouts.gsd import artifact_contents as contents
from gsd_tui.layouts.gsd.artifact_contents import Contents
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.artifact import Artifact, Attention, Finding
from gsd_tui.model.text import counted


class ArtifactKind(NamedTuple):
    """`pattern` is matched in lower case. `finding` names one of its open entries, if it is a list of them."""

    name: str
    noun: str
    # Below the planning root, or None for a phase's folder.
    folder: str | None
    pattern: str
    read: Callable[[str], Contents]
    attention: Attention = Attention.NONE
    finding: str = ""
    fixable: bool = False

    def fits(self, name: str) -> bool:
        """A leading `*` stands for whole words, so that PREVIEW.md is no review."""
        name, ending = name.lower(), self.pattern.removeprefix("*")
        is_cut = ending[0].isalpha() and name.endswith(ending) and name.removesuffix(ending)[-1:].isalpha()
        return fnmatchcase(name, self.pattern) and not is_cut


INBOX, QUIET, NONE = Attention
# A file is of the first kind that fits it.
KINDS = (
    ArtifactKind("ui-review", "UI review", None, "*ui-review.md", contents.ui_review),
    ArtifactKind("eval-review", "evaluation review", None, "*eval-review.md", contents.status_only),
    ArtifactKind("plan-review", "plan review", None, "*plan-review.md", contents.status_only),
    ArtifactKind("review-fix", "review fixes", None, "*review-fix.md", contents.status_only),
    ArtifactKind("review", "code review", None, "*review.md", contents.code_review, INBOX, "critical finding", True),
    ArtifactKind("security", "security audit", None, "*security.md", contents.security_review, INBOX, "threat", True),
    ArtifactKind("validation", "validation audit", None, "*validation.md", contents.status_only),
    ArtifactKind("setup", "setup", None, "*user-setup.md", contents.user_setup, QUIET),
    ArtifactKind(
        "deferred", "deferred items", None, "*deferred-items.md", contents.deferred_items, QUIET, "item", True
    ),
    ArtifactKind("questions", "open questions", None, "*context.md", contents.open_questions, NONE, "question"),
    ArtifactKind("audit", "milestone audit", "", "*milestone-audit.md", contents.milestone_audit, INBOX, "gap"),
    ArtifactKind("windows", "broken windows", "", "windows.md", contents.broken_windows, QUIET, "defect", True),
    ArtifactKind("deferred", "deferred items", "", "deferred-items.md", contents.deferred_items, QUIET, "item", True),
    ArtifactKind("debug", "debug note", "debug", "*.md", contents.debug_note, INBOX),
    ArtifactKind("todo", "todo", "todos/pending", "*.md", contents.todo, fixable=True),
    ArtifactKind("thread", "thread", "threads", "*.md", contents.thread),
    ArtifactKind("seed", "seed", "seeds", "seed-*.md", contents.seed),
    # Each has a folder of its own, and is open until that holds a summary.
    ArtifactKind("quick", "quick task", "quick", "*summary.md", contents.quick_task),
)
_IN_A_PHASE = [kind for kind in KINDS if kind.folder is None]
_ENDINGS_IN_A_PHASE = tuple(kind.pattern.rpartition("*")[2] for kind in _IN_A_PHASE)
_NO_ARTIFACTS = ("knowledge-base.md", "readme.md")


def phase_artifacts(reading: Reading, folder: str, names: Iterable[str], phase: str) -> Iterator[Artifact]:
    for name in (name for name in names if name.lower().endswith(_ENDINGS_IN_A_PHASE)):
        kind = next((kind for kind in _IN_A_PHASE if kind.fits(name)), None)
        if kind and (found := _artifact(reading, kind, f"{folder}/{name}", name)) and (found.status or found.findings):
            yield found._replace(phase=phase)


def project_artifacts(reading: Reading, root: str) -> Iterator[Artifact]:
    """Those that are open, and the milestone's audit."""
    for base in dict.fromkeys((root, FOLDER)):
        for kind in (kind for kind in KINDS if kind.folder is not None and (kind.folder or base == root)):
            found = _in_folder(reading, kind, f"{base}/{kind.folder}".rstrip("/"))
            yield from (artifact for artifact in found if artifact.findings or (artifact.status and not kind.folder))


def _in_folder(reading: Reading, kind: ArtifactKind, folder: str) -> Iterator[Artifact]:
    for entry in reading.entries(folder):
        if entry.is_folder and kind.name == "quick":
            inner = [file for file in reading.entries(entry.path) if file.name.endswith(".md")]
            summary = next((file for file in inner if kind.fits(file.name)), None)
            plan = next((file for file in inner if file.name.endswith("PLAN.md")), next(iter(inner), None))
            if summary and (found := _artifact(reading, kind, summary.path, entry.name)):
                yield found
            elif plan and not summary:
                yield _described(kind, plan.path, entry.name, Contents(is_open=True))
        elif kind.fits(entry.name) and entry.name.lower() not in _NO_ARTIFACTS:
            yield from filter(None, [_artifact(reading, kind, entry.path, entry.name)])


def _artifact(reading: Reading, kind: ArtifactKind, path: str, name: str) -> Artifact | None:
    found = reading.parsed(path, kind.read)
    return _described(kind, path, name, found) if found else None


def _described(kind: ArtifactKind, path: str, name: str, found: Contents) -> Artifact:
    title = found.title or (kind.noun.capitalize() if not kind.folder else _as_words(name))
    attention = Attention.NONE if found.can_wait else kind.attention
    artifact = Artifact(kind.name, kind.noun, path, title, found.status, attention=attention, fixable=kind.fixable)
    artifact = artifact._replace(written_at=found.written_at)
    return with_findings(artifact, (Finding(title),) if found.is_open else found.findings)


def with_findings(artifact: Artifact, findings: tuple[Finding, ...]) -> Artifact:
    entry = next(kind.finding for kind in KINDS if kind.name == artifact.kind)
    if not findings:
        message = ""
    elif entry:
        message = f"{artifact.title}: {counted(len(findings), entry)} open. {findings[0].text}"
    else:
        said = artifact.status.replace("_", " ").lower() or "open"
        named = "" if artifact.title == artifact.noun.capitalize() else f": {artifact.title}"
        message = f"{artifact.noun.capitalize()} is {said}{named}"
    return artifact._replace(findings=findings, message=message)


def _as_words(name: str) -> str:
    return re.sub(r"^(?:\d{6}-\w{3}|SEED-\d+|[\d-]+)-", "", name.removesuffix(".md")).replace("-", " ")
