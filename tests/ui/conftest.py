import pytest

from gsd_tui.ui import state
from gsd_tui.ui.modals.popup import Guarded


@pytest.fixture(autouse=True)
def quick_popups(monkeypatch):
    """The driver waits until a popup takes keys. That need not take as long as it does for a person."""
    monkeypatch.setattr(Guarded, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(state, "RECENT_REST_SECONDS", 0)
