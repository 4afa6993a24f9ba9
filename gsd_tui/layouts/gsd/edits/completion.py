"""Moved to `gsd_tui.layouts.gsd.completion`."""

from gsd_tui.layouts.gsd.completion import complete_plan, halt_plan, record_plans

__all__ = ["complete_plan", "halt_plan", "record_plans"]
