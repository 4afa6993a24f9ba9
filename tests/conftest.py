import os
from pathlib import Path

import pytest
from hypothesis import settings

from gsd_tui.store.state import config_folder, copies_home, state_home

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.pop("NO_COLOR", None)


def variables_for(home):
    """Each system has its own way to the user's folders. Windows asks no variable, so platformdirs has one for it."""
    folders = {f"XDG_{name}_HOME": home / name.lower() for name in ("STATE", "CONFIG", "CACHE", "DATA")}
    folders |= dict.fromkeys(("HOME", "USERPROFILE"), home)
    folders |= dict.fromkeys(("WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), home / "AppData")
    return {name: str(folder) for name, folder in folders.items()}


def move_home(monkeypatch, home):
    for name, folder in variables_for(home).items():
        monkeypatch.setenv(name, folder)
    for name in ("GSD_WORKSTREAM", "GSD_PROJECT", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    if not all(folder.is_relative_to(home) for folder in (config_folder(), state_home(), copies_home())):
        pytest.exit("The tests would write your own settings. Upgrade platformdirs.")
    return home


@pytest.fixture(autouse=True, scope="session")
def home_of_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield move_home(monkeypatch, tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch) -> Path:
    """No test reads or writes the settings, state or git configuration of whoever runs it."""
    return move_home(monkeypatch, tmp_path_factory.mktemp("home"))
