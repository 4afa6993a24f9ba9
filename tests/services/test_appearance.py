import pytest

from gsd_tui.services.appearance import remember_theme, remembered_theme
from gsd_tui.services.implementers import remember_agent, remembered_agent
from gsd_tui.store.state import config_folder
from tests.support import write_files


def test_the_theme_is_kept_beside_the_agent():
    remember_agent("codex")
    remember_theme("nord")
    assert (remembered_theme(), remembered_agent()) == ("nord", "codex")


@pytest.mark.parametrize("text", ["", "[]", '{"theme": null}', '{"theme": 3}', b"\xff"])
def test_damaged_preferences_mean_no_theme(text):
    write_files(config_folder(), {"preferences.json": text})
    assert remembered_theme() is None
