"""What happens in a run. Each event is a line of the run's event file, and some are printed as markers."""

from dataclasses import dataclass
from typing import TypeAlias

from gsd_tui.model.agent import AgentUpdate
from gsd_tui.model.run import RunQuestion, RunState
from gsd_tui.model.work import Step

FLOW, QUICK_FLOW = "do-next-task", "quick"
TEST_LOG = "logs/test-impl.log"


@dataclass(frozen=True)
class Selected:
    title: str


@dataclass(frozen=True)
class StepStarted:
    step: Step
    phase: str
    flow: str = FLOW


@dataclass(frozen=True)
class StepDone:
    step: Step


@dataclass(frozen=True)
class StateChanged:
    state: RunState


@dataclass(frozen=True)
class TurnStarted:
    """`words` is what the implementer was told beyond its brief: a failed test's log, or the owner's message."""

    number: int
    implementer: str
    words: str = ""


@dataclass(frozen=True)
class TurnEnded:
    number: int
    error: str = ""
    tokens: int | None = None
    cost: float | None = None


@dataclass(frozen=True)
class Said:
    """The owner's words to the implementer."""

    text: str


@dataclass(frozen=True)
class Doing:
    label: str


@dataclass(frozen=True)
class Noted:
    """Commentary, for people."""

    text: str


@dataclass(frozen=True)
class Printed:
    """A piece of a command's output."""

    text: str


@dataclass(frozen=True)
class Changed:
    count: int


@dataclass(frozen=True)
class Tested:
    passed: bool


@dataclass(frozen=True)
class Judged:
    verdict: str


@dataclass(frozen=True)
class Asked:
    question: RunQuestion


@dataclass(frozen=True)
class Waits:
    """Nobody answered, and the run goes on once a person has done their part."""


@dataclass(frozen=True)
class Completed:
    date: str


Happening: TypeAlias = (
    Selected
    | StepStarted
    | StepDone
    | StateChanged
    | TurnStarted
    | AgentUpdate
    | TurnEnded
    | Said
    | Doing
    | Noted
    | Printed
    | Changed
    | Tested
    | Judged
    | Asked
    | Waits
    | Completed
)


@dataclass(frozen=True)
class RunEvent:
    """`task` is the id of the run's task, and `at` is in seconds since the epoch."""

    task: str
    at: float
    what: Happening

    @property
    def marker(self) -> str | None:
        """The line that other programs match on, if the event has one."""
        match self.what:
            case Selected(title):
                return f'SELECT {self.task} "{title}"'
            case StepStarted(step, phase, flow):
                return f"START {step} flow={flow} phase={phase} task={self.task}"
            case StepDone(step):
                return f"DONE {step}"
            case Changed(count):
                return f"CHANGED {count}"
            case Tested(passed):
                return f"TEST {'pass' if passed else 'fail'} log=./{TEST_LOG}"
            case Judged(verdict):
                return f"PROOF {verdict} {self.task}"
            case Waits():
                return f"WAITING {self.task}"
            case Completed(date):
                return f"COMPLETE {self.task} date={date}"
        return None
