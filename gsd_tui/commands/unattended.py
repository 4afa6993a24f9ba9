"""Commands that run many tasks while the owner is away."""

from gsd_tui.commands.spec import ACKNOWLEDGE, AGENT, CONFIRM, EXEC, PERMIT, YES, Command, Param, ParamKind, wire
from gsd_tui.model.actions.unattended import RunPhase, SayToRun, StopRuns, WaitForRuns
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace


def _run(workspace: Workspace, dialog: Dialog, action: RunPhase) -> None:
    from gsd_tui.services.batches.commands import run_phase

    run_phase(workspace, dialog, action)


def _wait(workspace: Workspace, dialog: Dialog, action: WaitForRuns) -> None:
    from gsd_tui.services.batches.commands import wait

    wait(workspace, dialog)


def _stop(workspace: Workspace, dialog: Dialog, action: StopRuns) -> None:
    from gsd_tui.services.batches.commands import stop

    stop(workspace, dialog, action)


def _say(workspace: Workspace, dialog: Dialog, action: SayToRun) -> None:
    from gsd_tui.services.batches.commands import say

    say(workspace, dialog, action)


COMMANDS = (
    Command(
        "run",
        "Run a phase",
        "Run a phase's tasks through an agent, several at once, and park what needs you",
        wire(RunPhase, _run),
        (
            Param("targets", "PHASE|TASK_ID", "One phase, or tasks; by default the current phase", ParamKind.MANY),
            AGENT,
            EXEC,
            Param("jobs", "--jobs", "How many tasks at once; 3, or 1 under parallelization: false", ParamKind.NUMBER),
            Param("detach", "--detach", "Return once the run is under way", ParamKind.FLAG),
            Param("review", "--review", "Hold every task until you have read its diff", ParamKind.FLAG),
            Param("no_commit", "--no-commit", "Land the work, and commit nothing", ParamKind.FLAG),
            Param("no_suite", "--no-suite", "Leave out the project's whole test suite", ParamKind.FLAG),
            Param("model", "--model", "One of the agent's models", metavar="M"),
            Param("effort", "--effort", "One of the agent's levels of reasoning", metavar="E"),
            Param("retries", "--retries", "Hand a failed test's log back this often; by default 2", ParamKind.NUMBER),
            Param("max_cost", "--max-cost", "Stop once the agents report this cost", metavar="USD"),
            Param("max_minutes", "--max-minutes", "Stop after this time", metavar="M"),
            PERMIT,
            ACKNOWLEDGE,
            YES,
            CONFIRM,
        ),
        in_palette=False,
    ),
    Command(
        "runs wait",
        "Wait for the run",
        "Follow the run until it ends, or until all that is left waits for you",
        wire(WaitForRuns, _wait),
        in_palette=False,
    ),
    Command(
        "runs stop",
        "Stop the run",
        "Stop every run, or one task's; the work so far is kept",
        wire(StopRuns, _stop),
        (Param("task", "TASK_ID", "Stop only this task", in_form=False),),
    ),
    Command(
        "runs say",
        "Say something to the implementer",
        "Send words to a task's implementer: into its session if it is at work, else as a new turn",
        wire(SayToRun, _say),
        (
            Param("task", "TASK_ID", "The task", ParamKind.TASK, required=True),
            Param("text", "TEXT", "What to say", ParamKind.WORDS, required=True),
        ),
    ),
)
