"""The rows of the inbox."""

from collections.abc import Sequence
from functools import partial

from gsd_tui.model.inbox import InboxItem, InboxKind
from gsd_tui.model.remedies import remedies
from gsd_tui.services.status import Status
from gsd_tui.ui.draw.blocks import Place, keycap, with_code
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.pages.node import Node, NodeKind
from gsd_tui.ui.remedy_keys import with_keys

LEFTOVERS_KEY, DISMISSED_KEY = "leftovers", "dismissed"


def inbox_nodes(status: Status) -> list[Node]:
    nodes = _items(status, status.inbox)
    folded = (
        (LEFTOVERS_KEY, "Leftovers", status.leftovers, "What needs nobody now. These are not counted."),
        (DISMISSED_KEY, "Dismissed", status.dismissed, "Each of these comes back when its source changes."),
    )
    for key, title, items, about in folded:
        if items:
            aside = [(str(len(items)), "muted")]
            nodes.append(
                Node(key, NodeKind.GROUP, [(title, "muted")], aside, about, expand=partial(_items, status, items))
            )
    return nodes


def item_label(item: InboxItem) -> list[Span]:
    look = item.look
    phase = [(f"Phase {item.phase}: ", "bold")] if item.phase else []
    return [
        (f"{look.glyph} ", look.tone or "muted"),
        *phase,
        *with_code(item.message, "muted" if item.can_wait else ""),
    ]


def _items(status: Status, items: Sequence[InboxItem]) -> list[Node]:
    return [_item(status, item) for item in items]


def _item(status: Status, item: InboxItem) -> Node:
    keyed = with_keys(remedies(status.project, item))
    phase = status.project.find_phase(item.phase) if item.phase else None
    if phase and item.leftover and not phase.shipped and item.kind is not InboxKind.BLOCKER:
        # The item is of a shipped phase, whose id a live one has taken since.
        phase = None
    task = phase.find_task(item.task) if phase else None
    # A count in the message may change while the item stays the same one; a blocker has nothing but its words.
    key = f"{item.kind} {item.phase} {item.path} {item.message if item.kind is InboxKind.BLOCKER else item.task}"
    return Node(
        key,
        NodeKind.ITEM,
        item_label(item),
        keycap(keyed[0].key, keyed[0].label, "muted") if keyed else (),
        place=Place(item.path, item.line),
        phase=phase,
        task=task,
        item=item,
        artifact=item.artifact,
        remedies=keyed,
        run_key=task.key if task else next((run.key for run in status.runs if run.task == item.task), ""),
    )
