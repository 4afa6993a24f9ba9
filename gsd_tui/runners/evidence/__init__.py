"""The few rules on a command's text and output that an experiment cannot replace. Nothing here runs one."""

from gsd_tui.runners.evidence.masks import masks_status
from gsd_tui.runners.evidence.output import found_no_tests, reported_failure
from gsd_tui.runners.evidence.reroot import rerooted
from gsd_tui.runners.evidence.strict import strict_rules, strict_script
from gsd_tui.runners.evidence.wording import cleaned, expects_failure, is_placeholder, quoted_commands

__all__ = [
    "cleaned",
    "expects_failure",
    "found_no_tests",
    "is_placeholder",
    "masks_status",
    "quoted_commands",
    "reported_failure",
    "rerooted",
    "strict_rules",
    "strict_script",
]
