"""Where a layout's files can contradict each other, finding that and mending it."""

from gsd_tui.layouts.gsd import health
from gsd_tui.layouts.gsd.layout import GsdLayout
from gsd_tui.layouts.layout import Layout
from gsd_tui.model.diagnosis import Disagreement
from gsd_tui.store.change import Change


def disagreements(layout: Layout, change: Change) -> list[Disagreement]:
    """As they will be once the change has landed. Dalton's reader reports its own, as problems."""
    return health.disagreements(change, layout.root) if isinstance(layout, GsdLayout) else []


def repair(layout: Layout, change: Change) -> None:
    if isinstance(layout, GsdLayout):
        health.repair(change, layout.root)
