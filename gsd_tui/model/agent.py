"""A coding agent, and what it tells and asks the user. All of its text is untrusted."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Agent:
    """`environment` is added to the user's, and `mode` is the session mode in which the agent asks before it acts."""

    name: str
    title: str
    command: tuple[str, ...]
    installed: bool
    environment: tuple[tuple[str, str], ...] = ()
    mode: str = ""


class UpdateKind(StrEnum):
    MESSAGE = "message"
    THOUGHT = "thought"
    PLAN = "plan"
    TOOL = "tool"
    OUTPUT = "output"


@dataclass(frozen=True)
class AgentUpdate:
    """An update with a `key` replaces the earlier one with that key. One without is a chunk of text to append.

    A tool call's `status` is pending, in_progress, completed or failed.
    """

    kind: UpdateKind
    text: str
    key: str = ""
    status: str = ""


@dataclass(frozen=True)
class PermissionRequest:
    """`kind` is an ACP tool kind, such as edit, execute or read. `detail` is the whole command or diff."""

    title: str
    kind: str
    detail: str
    paths: tuple[str, ...] = ()
