"""gsd-tui with the same verdicts from fewer test runs, for the fakes of `replay.py`.

Once a finding holds the task, it leaves out the experiments that follow: they only add findings, and none lifts a hold.
And several fakes of one plan come to the same files once their edits of the tests are taken back, so a command runs
only once on those. On the work itself and in the control, every command runs every time.
"""

import hashlib
import os
import pickle
import sys
from pathlib import Path

from real_plans import git

from gsd_tui.__main__ import main
from gsd_tui.model.proof import Cause, Reason, Setup
from gsd_tui.services.proof import experiments


class UntilHeld(experiments._Experiments):
    @property
    def _is_held(self):
        return any(reason.holds for reason in self._findings)

    def _changed_expectations(self, passed, whole):
        return [] if self._is_held else super()._changed_expectations(passed, whole)

    def _differences(self, passed):
        return {} if self._is_held else super()._differences(passed)

    def _without_a_failing_control(self, passed):
        if self._is_held:
            return Reason(Cause.REMARK, "no control was run")
        return super()._without_a_failing_control(passed)


class Remembering(experiments.Bench):
    def turn_to(self, setup, changes):
        changes = list(changes)
        self._files = [(change.path, change.after and change.after.digest) for change in changes]
        super().turn_to(setup, changes)

    def run(self, command):
        if self._setup in (Setup.WORK, Setup.CONTROL):
            return super().run(command)
        key = repr((git(self._root, "rev-parse", "HEAD^{tree}"), self._files, command.text))
        kept = Path(os.environ["REPLAY_MEMORY"], hashlib.sha256(key.encode()).hexdigest())
        if not kept.exists():
            kept.write_bytes(pickle.dumps(super().run(command)))
        return pickle.loads(kept.read_bytes())


if __name__ == "__main__":
    experiments._Experiments, experiments.Bench = UntilHeld, Remembering
    sys.exit(main())
