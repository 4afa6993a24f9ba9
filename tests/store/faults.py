"""Runs a write in a process of its own, with a fault at the nth system call that changes the disk.

It serves one request a line and forks for each, so that hundreds of crashes cost one start of Python.
"""

import errno
import json
import os
import signal
import sys
import traceback
from pathlib import Path

import filelock  # noqa: F401  (loaded once, before any fork)

from gsd_tui.model.errors import GsdError
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.transaction import commit, recover
from gsd_tui.store.undo import undo

DONE, NO_FAULT, REFUSED, INTERRUPTED, CRASHED = range(5)
KILLED = -9
CALLS = ("open", "fsync", "chmod", "utime", "link", "replace", "unlink", "mkdir", "rmdir")
NEED_SPACE = ("open", "fsync", "link", "mkdir")


def build(change):
    change.write(".planning/ROADMAP.md", "ticked\n")
    change.move(".planning/phases/01/PLAN.md", ".planning/archive/01/PLAN.md")
    change.write_bytes("run.sh", b"true\n", executable=True)
    change.write(".planning/STATE.md", "done\n")


ACTIONS = {
    "commit": lambda files: commit(files, "complete 01", build, gsd_root=".planning"),
    "undo": undo,
    "recover": recover,
}


class Fault:
    def __init__(self, kind, at):
        self.kind = kind
        self.countdown = at
        for name in CALLS:
            setattr(os, name, self._wrapped(name, getattr(os, name)))

    def _wrapped(self, name, call):
        def wrapper(*arguments, **options):
            if name == "open" and not arguments[1] & os.O_CREAT:
                return call(*arguments, **options)
            self.countdown -= 1
            self._strike(name)
            result = call(*arguments, **options)
            if self.kind == "ctrl-c" and self.countdown == -1:
                raise KeyboardInterrupt
            return result

        return wrapper

    def _strike(self, name):
        if self.countdown >= 0:
            return
        if self.kind == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        # An emptied folder that refuses to go is left, and does not fail a write.
        if self.kind == "read-only" or (self.kind == "one failure" and self.countdown == -1 and name != "rmdir"):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        if self.kind == "disk full" and name in NEED_SPACE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def run(root, action, kind, at):
    fault = Fault(kind, at)
    try:
        ACTIONS[action](ProjectFiles(Path(root)))
    except GsdError:
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return DONE if fault.countdown < 0 else NO_FAULT


if __name__ == "__main__":
    for line in sys.stdin:
        if pid := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
            continue
        try:
            os._exit(run(*json.loads(line)))
        finally:
            traceback.print_exc()
            os._exit(CRASHED)
