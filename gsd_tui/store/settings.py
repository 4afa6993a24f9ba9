"""The user's own settings, and the choices that we remember for them. Neither is ever read from a project."""

import os
import re
import shlex
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from gsd_tui.model.errors import GsdError, UsageError
from gsd_tui.store import records
from gsd_tui.store.state import config_folder

ToolKind = Literal["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"]
_Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\")


def split_command(command: str) -> list[str]:
    """Split as a POSIX shell would, but for the backslashes of Windows paths, which stand for themselves."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32" or _WINDOWS_PATH.search(command):
        lexer.escape = ""
    return list(lexer)


def _words(command: object) -> object:
    return split_command(command) if isinstance(command, str) else command


def _outside_the_project(command: tuple[str, ...]) -> tuple[str, ...]:
    if not command:
        raise ValueError("it is empty")
    program = os.path.expanduser(command[0])
    if os.path.dirname(program) and not os.path.isabs(program):
        raise ValueError("a relative path would name a program in the project; give the whole path")
    return (program, *command[1:])


_Argv = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_outside_the_project)]


class AgentSettings(BaseModel):
    """With no `command`, the entry changes the preset of the same name."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    command: _Argv = ()
    env: dict[str, str] = {}
    mode: str = ""
    model: str = ""
    effort: str = ""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    agents: dict[str, AgentSettings] = {}
    test_time_limit: _Seconds = 900
    agent_silence_limit: _Seconds = 600
    agent_permissions: tuple[ToolKind, ...] = ()
    # A line for bash, or a program with its arguments, to which the message is added.
    notify_command: str | _Argv = ""
    own_agent: _Argv = ()

    @field_validator("agents", mode="before")
    @classmethod
    def _bare_commands(cls, agents: object) -> object:
        if not isinstance(agents, dict):
            return agents
        return {name: entry if isinstance(entry, dict) else {"command": entry} for name, entry in agents.items()}


class Preferences(BaseModel):
    agent: str | None = None
    theme: str | None = None


def settings_file() -> Path:
    return config_folder() / "config.toml"


def load_settings() -> Settings:
    path = settings_file()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise GsdError(f"{path} cannot be read: {error.strerror}") from error
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {_reason(fault['msg'])}" for fault in error.errors())
        raise UsageError(f"{path}: {faults}", "Correct the setting, or remove it.") from error
    except ValueError as error:
        hint = "Correct the file, or remove it. A path with backslashes needs 'single quotes'."
        raise UsageError(f"{path} is not valid TOML in UTF-8: {error}", hint) from error


def _reason(message: str) -> str:
    return "no such setting" if message.startswith("Extra inputs") else message.removeprefix("Value error, ")


def load_preferences() -> Preferences:
    return records.load(_preferences_file(), Preferences) or Preferences()


def save_preferences(preferences: Preferences) -> None:
    records.save(_preferences_file(), preferences)


def _preferences_file() -> Path:
    return config_folder() / "preferences.json"
