"""Where an implementer works, and who hears of its work."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gsd_tui.model.agent import AgentUpdate, PermissionRequest, SessionState


@dataclass(frozen=True)
class Place:
    """It starts in `cwd`, behind `wrapper`, with `environment`. We see its copy at `files`. `log` gets stderr."""

    cwd: Path
    files: Path
    environment: Mapping[str, str]
    log: Path
    wrapper: Sequence[str] = ()
    names_real_project: Callable[[str], bool] = lambda _: False


@dataclass(frozen=True)
class Listener:
    """All but `on_permission` are called in the caller's thread.

    That one is called in another, for one request at a time, and its answer is dropped if the turn has ended meanwhile.
    `words` gives what the user has said since it was last called, and `allowance` the dollars that are left.
    """

    on_update: Callable[[AgentUpdate], None] = lambda _: None
    on_permission: Callable[[PermissionRequest], bool] = lambda _: False
    on_state: Callable[[SessionState], None] = lambda _: None
    words: Callable[[], Sequence[str]] = tuple
    cancel: threading.Event = field(default_factory=threading.Event)
    allowance: Callable[[], float] = lambda: math.inf
