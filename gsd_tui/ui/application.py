"""The former name of `app`, until its last importer has moved."""

from gsd_tui.ui.app import GsdApp

__all__ = ["GsdApp"]
