"""Recording a discussion of a phase in its CONTEXT and DISCUSSION-LOG."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from gsd_tui.layouts.discussion import Discussion, Recorded
from gsd_tui.layouts.gsd.context import DECISIONS_HEADING, UNTRACKED_TAG, context_path, located_decisions
from gsd_tui.layouts.gsd.drafts.decisions_index import Decided, keep_index
from gsd_tui.layouts.gsd.drafts.places import canonical_references, document_path, new_document
from gsd_tui.layouts.gsd.edits import dates, state
from gsd_tui.layouts.gsd.edits.folders import phase_folder
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.outline import same_words
from gsd_tui.markdown.blocks import file_text, text_lines, with_block
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import as_text, plain
from gsd_tui.markdown.tags import Tag, tags
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change

_DECISION_ID = re.compile(r"^[^\w\n]{0,12}D-?(\d{1,6})", re.MULTILINE)
_DECISION_LEAD = re.compile(r"^D-?\d+[a-z]?\W? ?")


class Block(NamedTuple):
    tag: str
    heading: str
    # How the section is headed in a file that has no tags.
    pattern: str


_BOUNDARY = Block("domain", "Phase Boundary", r"(?:phase )?boundary")
_DECISIONS = Block("decisions", "Implementation Decisions", DECISIONS_HEADING)
_REFERENCES = Block("canonical_refs", "Canonical References", r"(?:canonical )?references")
_CODE = Block("code_context", "Existing Code Insights", r"existing code")
_SPECIFICS = Block("specifics", "Specific Ideas", r"specific")
_DEFERRED = Block("deferred", "Deferred Ideas", r"deferred")


def record_discussion(change: Change, root: str, project: Project, phase: Phase, said: Discussion) -> Recorded:
    """What the CONTEXT holds already is not added again."""
    now, folder = datetime.now(UTC), phase_folder(change.files, root, phase)
    path = context_path(change.files, folder) or new_document(change.files, folder, phase, "CONTEXT")
    existing = change.read(path)
    if existing is None:
        said = Discussion(references=canonical_references(change.files, project, phase)).joined(said)
    added = _additions(existing or "", said)
    if not added:
        return Recorded(path, [])
    if existing is None:
        change.write(path, _new_context(phase, added, dates.day(now)))
    else:
        rewrite(change, path, lambda text: _with_additions(text, added, dates.day(now)))
    _log(change, document_path(change.files, folder, phase, "DISCUSSION-LOG"), phase, added, dates.day(now))
    keep_index(change, root, project, Decided(phase, path, located_decisions(change.read(path) or "")))
    activity = f"Phase {phase.id} context gathered"
    rewrite(change, f"{root}/STATE.md", lambda text: state.with_activity(Document(text), activity, now).text)
    return Recorded(path, [plain(line).removeprefix("- ") for lines in added.values() for line in lines])


def _additions(text: str, said: Discussion) -> dict[Block, list[str]]:
    lines = {line.strip() for line in Document(text).lines}
    known = [_DECISION_LEAD.sub("", decision.text) for decision in located_decisions(text)]
    fresh = [new for new in dict.fromkeys(said.decisions) if not any(same_words(_locked(new), old) for old in known)]
    first = max(map(int, _DECISION_ID.findall(text)), default=0) + 1
    boundary = text_lines(said.boundary) if said.boundary else []
    added = {
        _BOUNDARY: [] if lines.issuperset(filter(None, boundary)) else boundary,
        _DECISIONS: [f"- **D-{number:02}:** {_locked(new)}" for number, new in enumerate(fresh, first)],
    }
    listed = {_REFERENCES: said.references, _CODE: said.insights, _SPECIFICS: said.ideas, _DEFERRED: said.deferred}
    for block, values in listed.items():
        added[block] = [line for value in dict.fromkeys(values) if (line := f"- {as_text(value)}") not in lines]
    return {block: new for block, new in added.items() if new}


def _locked(decision: str) -> str:
    """A tag such as `[deferred]` would take the decision off the list that plans must honour."""
    return UNTRACKED_TAG.sub(r"(\1)", as_text(decision))


def _tagged(block: Block, lines: Sequence[str]) -> list[str]:
    return [f"<{block.tag}>", f"## {block.heading}", "", *lines, *([""] if lines else []), f"</{block.tag}>"]


def _new_context(phase: Phase, added: dict[Block, list[str]], day: str) -> str:
    lines = [f"# Phase {phase.id}: {as_text(phase.title)} - Context", "", f"**Gathered:** {day}"]
    filled = {_BOUNDARY: text_lines(phase.goal or phase.title)} | added
    for block in (_BOUNDARY, _DECISIONS, _REFERENCES, _CODE, _SPECIFICS, _DEFERRED):
        lines += ["", *_tagged(block, filled.get(block, []))]
    return file_text(lines)


def _with_additions(text: str, added: dict[Block, list[str]], day: str) -> str:
    for block, lines in added.items():
        document = Document(text)
        if tag := next((tag for tag in tags(text, block.tag) if tag.closed), None):
            text = _before_closing_tag(text, tag, _set_apart(block, tag.body, lines, day))
        elif section := document.section(block.pattern):
            at = document.content_end(section)
            text = document.inserted(at, _set_apart(block, document.body(section), lines, day, section.level + 1)).text
        else:
            text = with_block(document, len(document.lines), _tagged(block, lines)).text
    return text


def _set_apart(block: Block, body: str, lines: list[str], day: str, level: int = 3) -> list[str]:
    """Below another subheading, such as that of the points left to the agent, new lines would be taken for its own.

    New decisions always get one, which tells a reader that unnumbered ones above it still count.
    """
    heading = f"{'#' * level} Added {day}"
    subheadings = re.findall(r"^#{3,6} .*?(?=\r?$)", body, re.MULTILINE)
    if (subheadings or block is _DECISIONS) and subheadings[-1:] != [heading]:
        return ["", heading, "", *lines]
    ends_in_list = body.rstrip().rpartition("\n")[2].startswith("- ")
    return lines if ends_in_list and block is not _BOUNDARY else ["", *lines]


def _before_closing_tag(text: str, tag: Tag, lines: list[str]) -> str:
    ending = "\r\n" if "\r\n" in text else "\n"
    at = tag.inner + len(tag.body.rstrip())
    closes_line = "\n" in tag.body[at - tag.inner :]
    return text[:at] + "".join(ending + line for line in lines) + ("" if closes_line else ending) + text[at:]


def _log(change: Change, path: str, phase: Phase, added: dict[Block, list[str]], day: str) -> None:
    title = f"# Phase {phase.id}: {as_text(phase.title)} - Discussion Log\n"
    entry = [
        f"## {day}",
        *(line for block, lines in added.items() for line in ("", f"### {block.heading}", "", *lines)),
    ]
    rewrite(change, path, lambda text: with_block(Document(text), len(Document(text).lines), entry).text, start=title)
