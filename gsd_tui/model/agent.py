"""A coding agent, and what it tells and asks the user. All of its text is untrusted."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Agent:
    """`environment` is added to the user's. An empty `mode`, `model` or `effort` leaves the agent's own.

    `unsandboxed_mode` is for where the sandbox of `mode` cannot start. `interactive` opens the agent's own screen, with
    `{prompt}` for the first message, and `slash` is what it puts before the name of one of GSD's commands.
    """

    name: str
    title: str
    command: tuple[str, ...]
    installed: bool
    environment: tuple[tuple[str, str], ...] = ()
    mode: str = ""
    unsandboxed_mode: str = ""
    model: str = ""
    effort: str = ""
    interactive: tuple[str, ...] = ()
    slash: str = "/"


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


@dataclass(frozen=True)
class Usage:
    """What an agent said that it spent, with `cost` in US dollars. None stands for a figure that it did not report."""

    tokens: int | None = None
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        tokens = [figure for figure in (self.tokens, other.tokens) if figure is not None]
        costs = [figure for figure in (self.cost, other.cost) if figure is not None]
        return Usage(sum(tokens) if tokens else None, round(sum(costs), 6) if costs else None)


class TurnEnding(StrEnum):
    FINISHED = "finished"
    QUESTION = "question"
    ERROR = "error"
    LOGIN = "login"
    # A rate limit or a server error, which may pass.
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class TurnOutcome:
    """How a turn ended, which is no proof of success. `problem` and `advice` are set if it ended badly."""

    ending: TurnEnding
    last_message: str = ""
    problem: str = ""
    advice: str = ""
    # When the agent expects its rate limit to lift, in seconds since the epoch.
    available_at: float | None = None

    @property
    def finished(self) -> bool:
        return self.ending in (TurnEnding.FINISHED, TurnEnding.QUESTION)


@dataclass(frozen=True)
class SessionState:
    """What to store so that a later process can go on with an agent's session.

    `reported` holds the agent's last running totals, and `usage` all that the task has spent, in any session.
    """

    agent: str = ""
    session_id: str = ""
    model: str = ""
    usage: Usage = Usage()
    reported: Usage = Usage()


@dataclass(frozen=True)
class Choice:
    value: str
    label: str


@dataclass(frozen=True)
class Setting:
    """One thing that an agent lets us choose. It has no `choices` if the agent does not offer it."""

    current: str = ""
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class AgentOffer:
    model: Setting = Setting()
    effort: Setting = Setting()
    mode: Setting = Setting()
