"""The old home of these names, until every caller has moved."""

from gsd_tui.layouts.gsd.edits.pending import project_after, same_phase
from gsd_tui.layouts.gsd.edits.rewriting import rewrite

__all__ = ["project_after", "rewrite", "same_phase"]
