"""One task's run, as everyone but its owner sees it: its state, the question that it waits on, and the answers."""

import hashlib
import json
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.run_summary import OWNER, QuestionKind, RunState, RunSummary

__all__ = [
    "OWNER",
    "Accept",
    "Allow",
    "Concern",
    "Drop",
    "QuestionKind",
    "Refuse",
    "Reply",
    "RunQuestion",
    "RunState",
    "RunSummary",
    "Say",
    "Stop",
]


class Concern(NamedTuple):
    """Why a run is held, failed or marked for review, or the owner's comment on its work.

    `lines` are those of `path` that it is about: in the work's version, or with `at_start` in the old one.
    """

    text: str
    path: str = ""
    lines: tuple[int, ...] = ()
    at_start: bool = False
    # The first few of those lines, as they read when the concern arose.
    excerpt: tuple[str, ...] = ()

    @property
    def quoted(self) -> list[str]:
        sign = "-" if self.at_start else "+"
        return [f"{self.path}:{number} {sign}{text}" for number, text in zip(self.lines, self.excerpt, strict=False)]


@dataclass(frozen=True)
class RunQuestion:
    """`task` is the id of the run's task. `title`, `body` and the concerns may quote the project or an agent."""

    task: str
    kind: QuestionKind
    title: str
    body: str = ""
    concerns: tuple[Concern, ...] = ()
    commands: tuple[ProjectCommand, ...] = ()
    # Names the contents that it is about, so that a yes does not carry over to other work.
    about: str = ""

    @property
    def id(self) -> str:
        """Lines are left out, since a merge may move them."""
        concerns = [(concern.text, concern.path) for concern in self.concerns]
        asked = [self.kind, self.title, self.body, concerns, [command.digest for command in self.commands], self.about]
        return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]

    @property
    def reasons(self) -> tuple[Concern, ...]:
        return self.concerns or (Concern(self.title),)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(concern.path for concern in self.concerns if concern.path))

    @property
    def is_markdown(self) -> bool:
        """What a plan or an agent asks is, and its lines were broken for another width."""
        return self.kind in (QuestionKind.CHECKPOINT, QuestionKind.DECISION, QuestionKind.IMPLEMENTER)

    @property
    def needs_words(self) -> bool:
        return self.kind in (QuestionKind.DECISION, QuestionKind.IMPLEMENTER, QuestionKind.NO_TEST)


@dataclass(frozen=True)
class Accept:
    """Yes to the question with this id. `always` grants every permission request of the same kind in this run."""

    question: str
    note: str = ""
    always: bool = False


@dataclass(frozen=True)
class Refuse:
    """No to a permission request. The agent goes on without it."""

    question: str


@dataclass(frozen=True)
class Allow:
    """These paths may land, although the task does not list them."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Drop:
    """Leaves the implementer's change to these paths out."""

    paths: tuple[str, ...]


@dataclass(frozen=True)
class Say:
    """Words for the implementer: into its session while it works, else as a new turn."""

    text: str


@dataclass(frozen=True)
class Stop:
    """Ends what the run is doing. Its work is kept."""


Reply: TypeAlias = Accept | Refuse | Allow | Drop | Say | Stop
