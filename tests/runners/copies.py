"""What the tests of scratch copies, fences and agents share."""

import shutil

import pytest

from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.start import Start
from gsd_tui.store.state import state_folder
from tests.scripted.offline import BWRAP

PROTECTIONS = [pytest.param(False, id="watched"), pytest.param(True, id="bubblewrap", marks=pytest.mark.external)]


def run_folder(root):
    return state_folder(root) / "run"


def working_copy(root, *also):
    return WorkingCopy.create(Start.keep(root, run_folder(root), also))


def offer_bubblewrap(monkeypatch, offered):
    """Whether the machine has one of its own makes no difference."""
    assert not offered or shutil.which(BWRAP), "bubblewrap is not installed; see .ci/run"
    monkeypatch.setattr("gsd_tui.runners.isolation.bubblewrap.find_program", lambda _: str(BWRAP) if offered else None)
