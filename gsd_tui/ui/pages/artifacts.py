"""The documents beside the plans that have something open: reviews, debug notes, todos and the like."""

from collections.abc import Iterator, Sequence
from functools import partial

from gsd_tui.model.actions import Remedy
from gsd_tui.model.actions.lifecycle import FinishTodo
from gsd_tui.model.artifact import Artifact, Attention, Finding
from gsd_tui.model.phase import Phase
from gsd_tui.model.remedies import finding_remedy
from gsd_tui.model.text import counted
from gsd_tui.ui.draw.blocks import Block, Place, paragraph, prose, row
from gsd_tui.ui.pages.node import Node, NodeKind

TODO = "todo"
_MOST_FINDINGS = 5


def artifact_groups(artifacts: Sequence[Artifact]) -> Iterator[Node]:
    """The project's own. Those that are each one thing, as todos are, stand together under their noun."""
    groups: dict[str, list[Artifact]] = {}
    for artifact in artifacts:
        if artifact.findings:
            groups.setdefault(artifact.noun, []).append(artifact)
    for noun, group in groups.items():
        rows = partial(_findings, group, "", None)
        title = noun if noun.endswith("s") or len(group) < len(rows()) else f"{noun}s"
        yield Node(noun, NodeKind.GROUP, [(_capital(title), "")], [(f"{len(rows())} open", "muted")], expand=rows)


def phase_groups(phase: Phase, scope: str) -> Iterator[Node]:
    for artifact in phase.artifacts:
        if artifact.findings:
            yield Node(
                f"{scope} {artifact.path}",
                NodeKind.GROUP,
                [(_capital(artifact.noun), "muted")],
                [(f"{len(artifact.findings)} open", _tone(artifact))],
                about=artifact.message,
                place=Place(artifact.path),
                phase=phase,
                artifact=artifact,
                expand=partial(_findings, [artifact], scope, phase),
            )


def review_blocks(artifacts: Sequence[Artifact]) -> Iterator[Block]:
    for artifact in artifacts:
        status = artifact.status.replace("_", " ") or f"{len(artifact.findings)} open"
        yield row([(_capital(artifact.noun), "link")], [(status, _tone(artifact))]).at(Place(artifact.path))
        for finding in artifact.findings[:_MOST_FINDINGS]:
            yield prose(finding.text, first=[("  • ", _tone(artifact))]).at(Place(artifact.path, finding.line))
        if more := len(artifact.findings[_MOST_FINDINGS:]):
            yield paragraph((f"    and {counted(more, 'other')}", "muted"))


def _findings(artifacts: Sequence[Artifact], scope: str, phase: Phase | None) -> list[Node]:
    return [_finding(artifact, finding, scope, phase) for artifact in artifacts for finding in artifact.findings]


def _finding(artifact: Artifact, finding: Finding, scope: str, phase: Phase | None) -> Node:
    remedies = [finding_remedy(artifact, finding)] if artifact.fixable else []
    remedies += [Remedy("mark it done", FinishTodo(artifact.path), "d")] if artifact.kind == TODO else []
    return Node(
        f"{scope} finding {artifact.path} {finding.text}",
        NodeKind.DOCUMENT,
        [(finding.text, "")],
        place=Place(artifact.path, finding.line),
        phase=phase,
        artifact=artifact._replace(findings=(finding,)),
        remedies=remedies,
    )


def _tone(artifact: Artifact) -> str:
    return "bad" if artifact.findings and artifact.attention is Attention.INBOX else "muted"


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
