"""Reading a project on a second core while the app is imported. Each takes about as long as the other."""

import os
import pickle
import sys
import threading
from collections.abc import Callable

from gsd_tui.services.status import Status, read_status
from gsd_tui.services.workspace import Workspace


def status_read_aside(workspace: Workspace) -> Callable[[], Status | None]:
    """Returns what waits for the result. That is None after any failure, which the caller meets in its own read."""
    # Windows cannot fork, and on macOS or beside another thread it is not safe to.
    if sys.platform != "linux" or threading.active_count() > 1 or not workspace.exists:
        return lambda: None
    ours, theirs = os.pipe()
    child = os.fork()
    if not child:
        try:
            os.close(ours)
            workspace.layout.skims = True
            with open(theirs, "wb") as pipe:
                pipe.write(pickle.dumps(read_status(workspace)))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(theirs)

    def result() -> Status | None:
        with open(ours, "rb") as pipe:
            data = pipe.read()
        status: Status | None = pickle.loads(data) if os.waitpid(child, 0)[1] == 0 else None
        return status

    return result
