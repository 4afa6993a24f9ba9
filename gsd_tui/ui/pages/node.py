"""A row of the roadmap or the inbox, and what it stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from gsd_tui.model.actions import Remedy
from gsd_tui.model.artifact import Artifact
from gsd_tui.model.inbox_item import InboxItem
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.ui.draw.blocks import Place
from gsd_tui.ui.draw.lines import Span, Spans


class NodeKind(Enum):
    PROJECT = auto()
    GROUP = auto()
    MILESTONE = auto()
    PHASE = auto()
    TASK = auto()
    DIFF = auto()
    DOCUMENT = auto()
    PROBLEM = auto()
    ITEM = auto()
    QUICK_RUN = auto()


@dataclass
class Node:
    """`key` stays the same from one load to the next. `about` is a sentence for the top of its page."""

    key: str
    kind: NodeKind
    label: Spans
    aside: Spans = ()
    about: str = ""
    place: Place | None = None
    phase: Phase | None = None
    task: Task | None = None
    item: InboxItem | None = None
    # The document whose open findings the row stands for.
    artifact: Artifact | None = None
    # What deals with it, each under the key that does so while the row is selected.
    remedies: Sequence[Remedy] = ()
    # The key of the run that the row stands for, or would if there were one.
    run_key: str = ""
    # For a row with a run: what stands at its end and on a second row, whenever it is drawn.
    live: Callable[[], tuple[Spans, Span]] | None = None
    expand: "Callable[[], list[Node]] | None" = None
    starts_open: bool = False
    # What a filter looks through in place of its children, where those would be slow to list or found twice.
    filtered: "Callable[[], list[Node]] | None" = None
    # What the key of everything below it starts with, if that is known.
    key_prefix: str | None = None

    @cached_property
    def children(self) -> "list[Node]":
        return self.expand() if self.expand else []

    @cached_property
    def candidates(self) -> "list[Node]":
        return self.filtered() if self.filtered else self.children

    def may_hold(self, key: str) -> bool:
        """Spares a search for a row from listing every folder."""
        return self.key_prefix is None or key.startswith(self.key_prefix)


def document_node(place: Place, label: str = "") -> Node:
    return Node(f"file {place.path}", NodeKind.DOCUMENT, [(label or place.path, "")], place=place)
