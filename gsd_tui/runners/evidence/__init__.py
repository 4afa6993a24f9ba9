"""Text rules that decide what a plan's test command proves. Nothing here runs one."""

from gsd_tui.runners.evidence.honesty import honest_script
from gsd_tui.runners.evidence.masks import masks_status
from gsd_tui.runners.evidence.output import found_no_tests
from gsd_tui.runners.evidence.reroot import rerooted
from gsd_tui.runners.evidence.wording import cleaned, expects_failure, is_placeholder, quoted_commands

__all__ = [
    "cleaned",
    "expects_failure",
    "found_no_tests",
    "honest_script",
    "is_placeholder",
    "masks_status",
    "quoted_commands",
    "rerooted",
]
