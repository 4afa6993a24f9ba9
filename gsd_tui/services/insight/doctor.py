"""`doctor`: every disagreement between the planning files, and the repair of those with one right answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.insight import Doctor
from gsd_tui.model.diagnosis import Disagreement
from gsd_tui.model.errors import CheckFailed, IoViolation, SpecGap
from gsd_tui.model.project import Problem
from gsd_tui.model.text import counted
from gsd_tui.services.consent import write_previewed
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.change import Change

_KINDS = {
    "fixed": ("Repaired", "good"),
    "fixable": ("With one right answer", "warn"),
    "judgement": ("For you to decide", "bad"),
    "problem": ("Not read cleanly", "bad"),
    "note": ("Notes", ""),
}
_WRONG = ("fixable", "judgement", "problem")


class Finding(NamedTuple):
    """`kind` is one of the keys of `_KINDS`. One that stands for several alike has all of their `places`."""

    kind: str
    path: str
    line: int
    message: str
    advice: str = ""
    remedies: Sequence[Remedy] = ()
    places: Sequence[tuple[str, int]] = ()


def doctor(workspace: Workspace, dialog: Dialog, action: Doctor) -> None:
    findings = diagnose(workspace)
    fixable = [finding for finding in findings if finding.kind == "fixable"]
    if action.fix and fixable:
        body = "\n".join(f"{finding.path}:{finding.line}: {finding.message}" for finding in fixable)
        repair = workspace.layout.phases.repair
        write_previewed(workspace, dialog, "repair the planning files", repair, yes=action.yes, body=body)
        findings = [*(finding._replace(kind="fixed") for finding in fixable), *diagnose(workspace)]
    wrong = [finding for finding in findings if finding.kind in _WRONG]
    if action.as_json:
        dialog.emit(Data({"schema": 1, "healthy": not wrong, "findings": list(map(_as_json, findings))}))
    else:
        verdict = [] if wrong else [Line("The planning files agree.", tone="good")]
        dialog.emit(Report("Doctor", [*_lines(findings), *verdict]))
    if wrong:
        mendable = sum(finding.kind == "fixable" for finding in wrong)
        remedies = (
            [
                Remedy(
                    f"repair {mendable} of them" if mendable < len(wrong) else "make the repair", Doctor(fix=True), "f"
                )
            ]
            if mendable
            else []
        )
        raise CheckFailed(f"{counted(len(wrong), 'thing')} to put right", "", *remedies)


def diagnose(workspace: Workspace) -> list[Finding]:
    """What is fixable is found by trying the repair, so the report promises nothing that a repair does not do."""
    change = Change(workspace.files)
    found = workspace.layout.phases.disagreements(change)
    left = {(wrong.path, wrong.message) for wrong in _after_repair(workspace, change, found)}
    alike: dict[tuple[str, str, str], list[Disagreement]] = {}
    for wrong in found:
        kind = "note" if wrong.note else "judgement" if (wrong.path, wrong.message) in left else "fixable"
        alike.setdefault((kind, wrong.path, wrong.like.sort if wrong.like else wrong.message), []).append(wrong)
    findings = list(_problems(read_status(workspace).problems))
    findings += [_as_one(kind, sort, group) for (kind, _, sort), group in alike.items()]
    return sorted(findings, key=lambda finding: ([*_KINDS].index(finding.kind), finding.path, finding.line))


def _after_repair(workspace: Workspace, change: Change, found: list[Disagreement]) -> list[Disagreement]:
    try:
        workspace.layout.root_to_lock()
        workspace.layout.phases.repair(change)
    except (SpecGap, IoViolation):
        # A project that we must not write, or a file behind a link, leaves every repair to its owner.
        return found
    return workspace.layout.phases.disagreements(change) if change.edits else found


def _problems(problems: Sequence[Problem]) -> Iterator[Finding]:
    """Those that differ only in their place, or in a detail in brackets, are one."""
    alike: dict[str, list[Problem]] = {}
    for problem in dict.fromkeys(problems):
        alike.setdefault(problem.message.partition(" (")[0], []).append(problem)
    for sort, (first, *others) in alike.items():
        places = [(problem.path, problem.line) for problem in (first, *others)]
        named = ", ".join(f"{path.rpartition('/')[2]}:{line}" for path, line in places[1:])
        message = f"{sort}; also in {named}" if others else first.message
        yield Finding("problem", first.path, first.line, message, places=places)


def _as_one(kind: str, sort: str, group: Sequence[Disagreement]) -> Finding:
    first, places = group[0], sorted({(wrong.path, wrong.line) for wrong in group})
    names = list(dict.fromkeys(wrong.like.name for wrong in group if wrong.like))
    message = f"{len(names)} {sort}: {', '.join(names)}" if len(names) > 1 else first.message
    if kind == "fixable":
        return Finding(kind, *places[0], message, places=places)
    return Finding(kind, *places[0], message, first.advice, first.remedies, places)


def _as_json(finding: Finding) -> dict[str, object]:
    remedies = [{"label": remedy.label, "command": remedy.action} for remedy in finding.remedies]
    places = [{"path": path, "line": line} for path, line in finding.places]
    return {**finding._asdict(), "remedies": remedies, "places": places}


def _lines(findings: Sequence[Finding]) -> Iterator[Line]:
    for kind, (title, tone) in _KINDS.items():
        group = [finding for finding in findings if finding.kind == kind]
        if group:
            yield Line(f"{title}: {len(group)}", tone="title")
        for finding, following in zip(group, [*group[1:], None], strict=False):
            path, line = finding.path, finding.line
            yield Line(
                f"{path}:{line}: {finding.message}", path, line, tone, () if finding.advice else finding.remedies
            )
            if finding.advice and (finding.remedies or following is None or following.advice != finding.advice):
                yield Line(f"  {finding.advice}", path, line, remedies=finding.remedies)
        if group:
            yield Line("")
