"""Moved to `pause_note`."""

from gsd_tui.layouts.gsd.pause_note import blocking_patterns, note_paths

__all__ = ["blocking_patterns", "note_paths"]
