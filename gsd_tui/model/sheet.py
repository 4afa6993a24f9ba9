"""The sheet: all that a batch of runs asks before it starts. A front end answers it with `dataclasses.replace`."""

from dataclasses import dataclass
from typing import NamedTuple

from gsd_tui.model.actions import Remedy
from gsd_tui.model.agent import Agent
from gsd_tui.model.batch import BatchTask, LeftOut
from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.run import QuestionKind
from gsd_tui.model.work import AntiPattern

DEFAULT_JOBS = 3
DEFAULT_RETRIES = 2
# The kinds of request that an agent cannot do a task without, and what each lets it do.
USUAL_PERMISSIONS = {
    "read": "read files",
    "search": "search",
    "edit": "edit files in its copy",
    "execute": "run commands",
}
OTHER_PERMISSIONS = {
    "delete": "delete files in its copy",
    "move": "move files in its copy",
    "fetch": "fetch from the web",
    "think": "plan and start subagents",
    "switch_mode": "switch its own mode",
    "other": "use any other tool",
}


class SheetCommand(NamedTuple):
    """`digest` names the command as it was offered, so `command` may be edited or exempted from the old code."""

    digest: str
    command: ProjectCommand
    # The ids of the tasks that need it. A commit hook names none.
    tasks: tuple[str, ...] = ()
    # The project's own text, where we offer it rewritten.
    original: str = ""
    # Quoted in a plan's prose, so it runs only if it is picked.
    optional: bool = False
    # A plan's own command, without which nothing starts. Any other that is not picked parks the task that needs it.
    required: bool = False
    picked: bool = False


class SheetQuestion(NamedTuple):
    """A decision or a precondition. With no `answer` it parks its task later. Any text confirms a precondition."""

    task: str
    kind: QuestionKind
    title: str
    body: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Sheet:
    title: str
    # The phase that is verified once all its tasks have landed.
    phase: str | None
    tasks: tuple[BatchTask, ...]
    left_out: tuple[LeftOut, ...] = ()
    # Ways on for those that are left out.
    remedies: tuple[Remedy, ...] = ()
    # Those that a batch under way has already.
    under_way: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # What the implementer's copy does not prevent on this machine. It is among the warnings too.
    protection: str = ""
    # Starting the sheet acknowledges them.
    anti_patterns: tuple[AntiPattern, ...] = ()
    # The installed agents, and GSD's `model_profile`, which suggests a model and an effort where none is chosen.
    agents: tuple[Agent, ...] = ()
    profile: str = ""

    # The rest are the answers, filled in with their defaults.
    agent: str | None = None
    command: str | None = None
    model: str = ""
    effort: str = ""
    permit: tuple[str, ...] = ()
    commands: tuple[SheetCommand, ...] = ()
    # Also approves the commands that only the finished work calls for.
    approves_all: bool = False
    questions: tuple[SheetQuestion, ...] = ()
    jobs: int = DEFAULT_JOBS
    retries: int = DEFAULT_RETRIES
    max_cost: float | None = None
    max_minutes: float | None = None
    review: bool = False
    commit: bool = True
    suite: bool = True
