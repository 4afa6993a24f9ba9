import os

import pytest

from gsd_tui.runners.agents.catalog import agents
from gsd_tui.store.settings import Settings
from tests.support import write_files


def catalog(**own):
    return {agent.name: agent for agent in agents(Settings(agents=own))}


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("opencode", "tool"):
        write_files(tmp_path, {name: ""}).joinpath(name).chmod(0o755)
    return tmp_path


def test_presets_and_the_users_agents_are_listed_with_what_is_installed(programs):
    installed = {name: agent.installed for name, agent in catalog(mine="tool acp", other="missing").items()}
    assert installed == {
        "opencode": True,
        "claude": False,
        "codex": False,
        "gemini": False,
        "mine": True,
        "other": False,
    }


@pytest.mark.parametrize("entry", ["", ".", "./"])
def test_a_program_in_the_current_folder_is_not_an_installed_agent(programs, monkeypatch, entry):
    monkeypatch.chdir(programs)
    monkeypatch.setenv("PATH", f"{entry}{os.pathsep}{programs / 'empty'}")
    assert not catalog()["opencode"].installed


def test_a_changed_preset_keeps_its_prompts_and_gets_a_new_password(programs):
    agent = catalog(opencode={"command": f"{programs}/tool acp", "env": {"KEY": "1"}})["opencode"]
    environment = dict(agent.environment)
    assert (agent.command, environment["KEY"]) == ((f"{programs}/tool", "acp"), "1")
    assert '"bash": "ask"' in environment["OPENCODE_PERMISSION"]
    assert environment["OPENCODE_SERVER_PASSWORD"] not in dict(catalog()["opencode"].environment).values()
