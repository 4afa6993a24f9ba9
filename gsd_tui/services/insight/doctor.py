"""`doctor`: every disagreement between the planning files, and the repair of those with one right answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gsd_tui.layouts import checkup
from gsd_tui.model.diagnosis import Disagreement
from gsd_tui.model.errors import CheckFailed, IoViolation, SpecGap
from gsd_tui.model.text import counted
from gsd_tui.services.consent import write_previewed
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.hints import shell_line
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change


class Finding(NamedTuple):
    """`kind` is one of the keys of `_GROUPS`."""

    kind: str
    path: str
    line: int
    message: str
    advice: str = ""


_GROUPS = {
    "fixed": ("Repaired", "good"),
    "fixable": ("With one right answer", "warn"),
    "judgement": ("For you to decide", "bad"),
    "problem": ("Not read cleanly", "bad"),
    "note": ("Notes", ""),
}
_WRONG = ("fixable", "judgement", "problem")


def doctor(workspace: Workspace, dialog: Dialog, *, fix: bool, yes: bool, as_json: bool) -> None:
    findings = diagnose(workspace)
    fixable = [finding for finding in findings if finding.kind == "fixable"]
    if fix and fixable:
        body = "\n".join(f"{finding.path}:{finding.line}: {finding.message}" for finding in fixable)
        write_previewed(
            workspace,
            dialog,
            "repair the planning files",
            lambda change: checkup.repair(workspace.layout, change),
            yes=yes,
            body=body,
        )
        findings = [*(finding._replace(kind="fixed") for finding in fixable), *diagnose(workspace)]
    wrong = [finding for finding in findings if finding.kind in _WRONG]
    if as_json:
        dialog.emit(Data({"schema": 1, "healthy": not wrong, "findings": [finding._asdict() for finding in findings]}))
    else:
        dialog.emit(
            Report("Doctor", [*_lines(findings), *([] if wrong else [Line("The planning files agree.", tone="good")])])
        )
    if wrong:
        mendable = sum(finding.kind == "fixable" for finding in wrong)
        hint = f"`{shell_line(workspace, ['doctor', '--fix'])}` repairs {mendable}." if mendable else ""
        raise CheckFailed(f"{counted(len(wrong), 'thing')} to put right", hint)


def diagnose(workspace: Workspace) -> list[Finding]:
    """What is fixable is found by trying the repair, so the report promises nothing that `--fix` does not do."""
    change = Change(workspace.files)
    found = checkup.disagreements(workspace.layout, change)
    left = {(wrong.path, wrong.message) for wrong in _after_repair(workspace, change, found)}
    findings = [Finding("problem", *problem) for problem in read_status(workspace).problems]
    for path, line, message, advice, note in found:
        if note or (path, message) in left:
            findings.append(Finding("note" if note else "judgement", path, line, message, advice))
        else:
            findings.append(Finding("fixable", path, line, message))
    return sorted(
        dict.fromkeys(findings), key=lambda finding: ([*_GROUPS].index(finding.kind), finding.path, finding.line)
    )


def _after_repair(workspace: Workspace, change: Change, found: list[Disagreement]) -> list[Disagreement]:
    try:
        workspace.layout.root_to_lock()
        checkup.repair(workspace.layout, change)
    except (SpecGap, IoViolation):
        # A project that we must not write, or a file behind a link, leaves every repair to its owner.
        return found
    return checkup.disagreements(workspace.layout, change) if change.edits else found


def _lines(findings: Sequence[Finding]) -> Iterator[Line]:
    for kind, (title, tone) in _GROUPS.items():
        group = [finding for finding in findings if finding.kind == kind]
        if group:
            yield Line(f"{title}: {len(group)}", tone="title")
        for finding, following in zip(group, [*group[1:], None], strict=False):
            yield Line(f"{finding.path}:{finding.line}: {finding.message}", finding.path, finding.line, tone)
            if finding.advice and (following is None or following.advice != finding.advice):
                yield Line(f"    {finding.advice}", finding.path, finding.line)
        if group:
            yield Line("")
