import pytest

from gsd_tui.model.errors import GsdError
from gsd_tui.services.implementers import remember_agent
from gsd_tui.services.own_agent import own_agent_command
from gsd_tui.store.settings import settings_file
from tests.support import write_files

SLASH = "/gsd-discuss-phase 3; rm x"


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("claude", "codex", "mine"):
        write_files(tmp_path, {name: ""}).joinpath(name).chmod(0o755)
    return tmp_path


def test_with_no_setting_it_is_the_agent_chosen_last_or_else_one_that_is_installed(programs):
    assert own_agent_command(SLASH) == [str(programs / "claude"), SLASH]
    remember_agent("codex")
    assert own_agent_command(SLASH) == [str(programs / "codex"), "$gsd-discuss-phase 3; rm x"]


def test_a_command_that_is_spelled_for_codex_is_respelled_only_for_another_preset(programs):
    assert own_agent_command("$gsd-progress") == [str(programs / "claude"), "/gsd-progress"]
    write_files(settings_file().parent, {"config.toml": "own_agent = 'mine'"})
    assert own_agent_command("$gsd-progress") == [str(programs / "mine"), "$gsd-progress"]


@pytest.mark.parametrize(
    ("setting", "arguments"),
    [("mine", [SLASH]), ("mine --fast", ["--fast", SLASH]), ("mine --say={prompt} -i", [f"--say={SLASH}", "-i"])],
)
def test_the_slash_command_is_one_argument_of_the_users_command(programs, setting, arguments):
    write_files(settings_file().parent, {"config.toml": f"own_agent = '{setting}'"})
    assert own_agent_command(SLASH) == [str(programs / "mine"), *arguments]


def test_a_program_in_the_project_is_never_the_users_agent(programs, monkeypatch):
    monkeypatch.chdir(programs)
    monkeypatch.setenv("PATH", ".")
    with pytest.raises(GsdError, match="no agent of your own"):
        own_agent_command(SLASH)
