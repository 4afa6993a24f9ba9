import json

import pytest

from gsd_tui.model.errors import GsdError
from gsd_tui.store.settings import Preferences, load_preferences, load_settings, save_preferences, settings_file
from tests.support import write_files


def loaded(text):
    write_files(settings_file().parent, {settings_file().name: text})
    return load_settings()


def test_with_no_file_nothing_is_allowed_beforehand_and_nothing_is_written():
    settings = load_settings()
    assert (settings.test_time_limit, settings.agent_silence_limit, settings.agent_permissions) == (900, 600, ())
    assert load_preferences() == Preferences(agent=None, theme=None)
    assert not settings_file().parent.exists()


@pytest.mark.parametrize(
    "entry",
    [
        '[agents.mine]\ncommand = ["tool", "--name", "a b"]',
        "[agents.mine]\ncommand = \"tool --name 'a b'\"",
        "[agents]\nmine = \"tool --name 'a b'\"",
        '\ufeff[agents]\r\nmine = ["tool", "--name", "a b"]\r\n',
    ],
)
def test_a_command_is_a_list_or_a_line(entry):
    assert loaded(entry).agents["mine"].command == ("tool", "--name", "a b")


def test_a_program_may_be_named_from_the_home_folder(own_home):
    assert loaded('agents.mine = "~/bin/tool"').agents["mine"].command == (f"{own_home}/bin/tool",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("test_time_limit = ", "not valid TOML"),
        (b"# \xff", "UTF-8"),
        ("test_time_limit = 0", "test_time_limit"),
        ("test_time_limit = true", "test_time_limit"),
        ("agent_silence_limit = nan", "agent_silence_limit"),
        ("test_timelimit = 5", "test_timelimit: no such setting"),
        ('agent_permissions = ["configuration"]', "'execute'"),
        ('agents.mine = "./agent.sh"', "relative path"),
        ('agents.mine = ""', "empty"),
        ('agents.mine = "tool \'open"', "quotation"),
        ("format = 2", "format"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(text, cause):
    with pytest.raises(GsdError) as caught:
        loaded(text)
    assert str(settings_file()) in caught.value.message
    assert cause in caught.value.message


def test_preferences_are_remembered_with_a_format_number():
    save_preferences(Preferences(agent="claude", theme="nord"))
    assert load_preferences() == Preferences(agent="claude", theme="nord")
    assert json.loads(settings_file().with_name("preferences.json").read_text())["format"] == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"agent --config C:\Users\me\agent.toml", ("agent", "--config", r"C:\Users\me\agent.toml")),
        (r'agent "C:\Program Files\agent" #1', ("agent", r"C:\Program Files\agent", "#1")),
        ('agent "two words"', ("agent", "two words")),
    ],
)
def test_a_command_line_keeps_the_backslashes_of_a_windows_path(line, words):
    write_files(settings_file().parent, {"config.toml": f"agents.mine = '{line}'"})
    assert load_settings().agents["mine"].command == words
