"""Whoever advances a run: what they want to hear, and what they said beforehand."""

import math
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from gsd_tui.model.run import Reply
from gsd_tui.model.run_events import RunEvent
from gsd_tui.services.dialog import Dialog


@dataclass
class Given:
    """What holds for this one command, unlike a policy. The names are those of `do-next-task`'s options."""

    attest: str | None = None
    allow: Sequence[str] = ()
    allow_all: bool = False
    drop: Sequence[str] = ()
    yes: bool = False
    confirm: Collection[str] = ()
    notes_only: bool = False
    prior_work: bool = False
    go_on: bool = False
    replies: Sequence[Reply] = ()
    # The command names no implementer, whatever the run had before.
    by_hand: bool = False
    # It has repaired the roadmap, and the backup from before that is the one to keep.
    roadmap_backed_up: bool = False


@dataclass
class Audience:
    """With a `dialog`, the run is in the foreground: it is shown there, and its questions are put there first."""

    cancel: threading.Event
    dialog: Dialog | None = None
    on_event: Callable[[RunEvent], None] = lambda _: None
    given: Given = field(default_factory=Given)
    # Where a turn is due, the run is left queued for a process that can stay.
    defers_turns: bool = False
    # The dollars that a turn may spend if it starts now. With none, the run is left queued too.
    allowance: Callable[[], float] = lambda: math.inf
