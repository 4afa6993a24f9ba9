"""The rows of the inbox."""

from collections.abc import Sequence
from functools import partial

from gsd_tui.model.inbox_item import InboxItem, InboxKind
from gsd_tui.model.remedies import phase_of, remedies
from gsd_tui.services.status import Status
from gsd_tui.ui.draw.blocks import Place, keycap, with_code
from gsd_tui.ui.draw.lines import Span
from gsd_tui.ui.pages.node import Node, NodeKind
from gsd_tui.ui.remedy_keys import with_keys

GROUP_KEYS = OLDER_KEY, LEFTOVERS_KEY, DISMISSED_KEY = "older", "leftovers", "dismissed"
_ABOUT_OLDER = "Their files leave these open, but later work may have settled them. They are not counted."


def inbox_nodes(status: Status) -> list[Node]:
    nodes = _items(status, status.inbox)
    folded = (
        (OLDER_KEY, "Older", status.older, _ABOUT_OLDER),
        (LEFTOVERS_KEY, "Leftovers", status.leftovers, "What needs nobody now. These are not counted."),
        (DISMISSED_KEY, "Dismissed", status.dismissed, "Each of these comes back when its source changes."),
    )
    for key, title, items, about in folded:
        if items:
            aside = [(str(len(items)), "muted")]
            rows = partial(_items, status, items)
            # Many older items are real, so they stay in sight.
            is_open = key == OLDER_KEY
            nodes.append(Node(key, NodeKind.GROUP, [(title, "muted")], aside, about, expand=rows, starts_open=is_open))
    return nodes


def item_label(item: InboxItem) -> list[Span]:
    look = item.look
    phase = [(f"Phase {item.phase}: ", "bold")] if item.phase else []
    return [
        (f"{look.glyph} ", "muted" if item.older else look.tone or "muted"),
        *phase,
        *with_code(item.message, "muted" if item.can_wait or item.older else ""),
    ]


def _items(status: Status, items: Sequence[InboxItem]) -> list[Node]:
    return [_item(status, item) for item in items]


def _item(status: Status, item: InboxItem) -> Node:
    keyed = with_keys(remedies(status.project, item))
    phase = phase_of(status.project, item)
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
