"""The page of a node: it reads files, and so is made in a thread."""

from bisect import bisect_right
from functools import lru_cache

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.text import shortened
from gsd_tui.services.details import phase_details, run_receipt, times_done
from gsd_tui.services.documents import read_document
from gsd_tui.services.status import Status
from gsd_tui.services.watching import View
from gsd_tui.services.workspace import Workspace
from gsd_tui.ui.draw.blocks import Block, Place, gap, key_row, paragraph, plain_lines, prose, row, ruled, shown_at
from gsd_tui.ui.draw.lines import text_of
from gsd_tui.ui.pages.node import Node, NodeKind
from gsd_tui.ui.pages.overview import milestone_page, overview_page
from gsd_tui.ui.pages.parts import Page, badge, facts
from gsd_tui.ui.pages.phase import phase_outline, phase_page
from gsd_tui.ui.pages.runs import run_section, shown_run
from gsd_tui.ui.pages.task import diff_page, task_outline, task_page


def page_outline(view: View, status: Status, node: Node) -> Page:
    """What needs no file to be read, for the rows that the app can open on."""
    if node.phase and node.task:
        return task_outline(node.phase, node.task, shown_run(view.board, node.task))
    return phase_outline(node.phase) if node.phase else overview_page(view, status, with_activity=False)


def page_of(view: View, status: Status, node: Node, *, with_activity: bool) -> Page:
    workspace, project = view.workspace, status.project
    if node.kind is NodeKind.PROJECT:
        return overview_page(view, status, with_activity=with_activity)
    if node.kind is NodeKind.TASK and node.phase and node.task:
        return task_page(view, project, node.phase, node.task)
    if node.kind is NodeKind.DIFF and node.task:
        return diff_page(workspace, node.task)
    if node.kind is NodeKind.QUICK_RUN and (run := view.board.run_of(node.run_key)):
        section = run_section(view.board, run, run_receipt(workspace, run))
        return Page("Quick task", [paragraph((run.title, "title")), *section])
    if node.kind is NodeKind.PHASE and node.phase:
        return phase_page(view, project, phase_details(workspace, node.phase))
    if node.kind is NodeKind.MILESTONE:
        phases = [child.phase for child in node.children if child.phase]
        return milestone_page(status, text_of(node.label).strip(), phases, times_done(workspace, phases))
    if node.kind is NodeKind.GROUP or node.place is None:
        return _group_page(node, node.children)
    if node.kind is NodeKind.PROBLEM and node.place.path == workspace.layout.root:
        return Page("Problem", plain_lines(node.about, "warn"))
    blocks = _document(workspace, node.place.path)
    start = shown_at(blocks, bisect_right(blocks, node.place.line, key=_line_of) - 1)
    if node.kind is NodeKind.DOCUMENT:
        return Page(node.place.path.removeprefix(f"{workspace.layout.folder}/"), blocks, start, node.place.path)
    if node.item and (run := view.board.run_of(node.run_key)) and run.needs_owner:
        title, head = _item_head(status, node)
        return Page(
            title,
            [
                paragraph((f"{run.task} {run.title}", "title")),
                *head[1:],
                *run_section(view.board, run, run_receipt(workspace, run)),
            ],
        )
    title, head = _item_head(status, node) if node.item else ("Problem", plain_lines(node.about, "warn"))
    return Page(title, [*head, gap(), _source_rule(node.place), *blocks[start:]])


def _line_of(block: Block) -> int:
    return block.place.line if block.place else 0


def _group_page(node: Node, children: list[Node]) -> Page:
    title = text_of(node.label).strip()
    blocks = [paragraph((title, "title")), *([paragraph((node.about, "muted"))] if node.about else []), gap()]
    return Page(
        title, blocks + [row(child.label, () if child.item else child.aside).at(child.place) for child in children]
    )


def _item_head(status: Status, node: Node) -> tuple[str, list[Block]]:
    assert node.item is not None
    look = node.item.look
    is_dismissed = node.item in status.dismissed
    keys = [(remedy.key, remedy.label) for remedy in node.remedies]
    keys += [("e", "edit"), ("x", "restore" if is_dismissed else "dismiss")]
    about = f"phase {node.phase.id} {shortened(node.phase.title, 60)}" if node.phase else ""
    doubt = [paragraph(("Later work may have settled it.", "muted"))] if node.item.older else []
    return look.word, [prose(node.item.message, "bold"), facts(badge(look), [about]), *doubt, gap(), key_row(keys)]


def _source_rule(place: Place) -> Block:
    return ruled([(f"{place.path.rpartition('/')[2]}:{place.line}", "link")]).at(place)


def _document(workspace: Workspace, path: str) -> list[Block]:
    try:
        return _blocks(path, read_document(workspace, path)) or [paragraph(("This file is empty.", "muted"))]
    except UnreadableFile as error:
        return [paragraph((f"{error.path} {error.reason}.", "warn"))]


@lru_cache(maxsize=3)
def _blocks(path: str, text: str) -> list[Block]:
    """Remembered, since every change to any file brings a reload."""
    from gsd_tui.ui.draw.document import document_blocks

    return document_blocks(path, text)
