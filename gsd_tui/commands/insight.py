"""Commands that check and explain a project."""

from gsd_tui.commands.spec import CONFIRM, JSON, YES, Command, Param, ParamKind, wire
from gsd_tui.model.actions.insight import Doctor, Search, Trace, VerifyPhase
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace


def _verify_phase(workspace: Workspace, dialog: Dialog, action: VerifyPhase) -> None:
    from gsd_tui.services.verify.flow import verify_phase

    verify_phase(workspace, dialog, phase=action.phase, yes=action.yes, confirm=action.confirm, attest=action.attest)


def _doctor(workspace: Workspace, dialog: Dialog, action: Doctor) -> None:
    from gsd_tui.services.insight.doctor import doctor

    doctor(workspace, dialog, action)


def _trace(workspace: Workspace, dialog: Dialog, action: Trace) -> None:
    from gsd_tui.services.insight.trace import trace

    trace(workspace, dialog, requirement=action.requirement, as_json=action.as_json)


def _search(workspace: Workspace, dialog: Dialog, action: Search) -> None:
    from gsd_tui.services.insight.search import search

    search(workspace, dialog, text=action.text, limit=action.limit, as_json=action.as_json)


COMMANDS = (
    Command(
        "verify-phase",
        "Verify a phase",
        "Check a phase's must-haves against the code, and write its VERIFICATION",
        wire(VerifyPhase, _verify_phase),
        (
            Param("phase", "N", "The phase", ParamKind.PHASE, required=True),
            YES,
            CONFIRM,
            Param("attest", "--attest", "Say that you checked by hand what no test shows", in_form=False),
        ),
        layouts=("gsd",),
    ),
    Command(
        "doctor",
        "Doctor",
        "Name each disagreement between the planning files",
        wire(Doctor, _doctor),
        (
            Param("fix", "--fix", "Repair those that have one right answer, after showing the diff", ParamKind.FLAG),
            YES,
            JSON,
        ),
    ),
    Command(
        "trace",
        "Trace requirements",
        "Follow each requirement to its plans and evidence, and mark the holes",
        wire(Trace, _trace),
        (Param("requirement", "REQ_ID", "One requirement, in detail; by default all"), JSON),
        layouts=("gsd",),
    ),
    Command(
        "search",
        "Search",
        "Find a text in the decisions and in every planning file",
        wire(Search, _search),
        (
            Param("text", "TEXT", "What to find, literally and in any letter case", ParamKind.WORDS, required=True),
            Param("limit", "--limit", "Show at most this many lines", ParamKind.NUMBER, default=200, in_form=False),
            JSON,
        ),
    ),
)
