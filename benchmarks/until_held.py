"""gsd-tui, except that it leaves out the control once a finding holds the task.

The control only adds findings, and none lifts a hold, so the verdict is the same. `replay.py` runs its fakes with this.
"""

import sys

from gsd_tui.__main__ import main
from gsd_tui.model.proof import Cause, Reason
from gsd_tui.services.proof import experiments


class UntilHeld(experiments._Experiments):
    @property
    def _is_held(self):
        return any(reason.holds for reason in self._findings)

    def _differences(self, passed):
        return {} if self._is_held else super()._differences(passed)

    def _without_a_failing_control(self, passed):
        return (
            Reason(Cause.REMARK, "no control was run") if self._is_held else super()._without_a_failing_control(passed)
        )


if __name__ == "__main__":
    experiments._Experiments = UntilHeld
    sys.exit(main())
