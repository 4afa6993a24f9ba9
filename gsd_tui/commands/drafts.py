"""Commands that draft a document."""

from gsd_tui.commands.spec import ACKNOWLEDGE, AGENT, EXEC, PERMIT, YES, Command, Param, ParamKind, wire
from gsd_tui.model.actions.drafts import DiscussPhase, DraftDocument, PlanPhase, SynthesizeRoadmap
from gsd_tui.services.dialog import Dialog
from gsd_tui.services.workspace import Workspace


def _drafting(guidance: str) -> tuple[Param, ...]:
    return (
        Param("guidance", "--guidance", guidance, ParamKind.LONG_TEXT),
        Param("guidance_file", "--guidance-file", "A file that holds the guidance", metavar="PATH", in_form=False),
        AGENT,
        Param("language", "--language", "The language in which the agent writes", metavar="LOCALE", in_form=False),
        Param("tone", "--tone", "The tone in which the agent writes", metavar="STYLE", in_form=False),
        Param("review_only", "--review-only", "Write the draft and stop", ParamKind.FLAG, in_form=False),
        Param(
            "apply", "--apply", "Apply the draft, or draft from the guidance and apply", ParamKind.FLAG, in_form=False
        ),
        YES,
        EXEC,
        PERMIT,
    )


def _said(name: str, spelling: str, text: str) -> Param:
    return Param(name, spelling, text, ParamKind.MANY, in_form=False)


def _synthesize_roadmap(workspace: Workspace, dialog: Dialog, action: SynthesizeRoadmap) -> None:
    from gsd_tui.services.drafts.planning import synthesize_roadmap

    synthesize_roadmap(workspace, dialog, action)


def _plan_phase(workspace: Workspace, dialog: Dialog, action: PlanPhase) -> None:
    from gsd_tui.services.drafts.planning import plan_phase

    plan_phase(workspace, dialog, action)


def _draft_document(workspace: Workspace, dialog: Dialog, action: DraftDocument) -> None:
    from gsd_tui.services.drafts.documents import draft_document

    draft_document(workspace, dialog, action)


def _discuss_phase(workspace: Workspace, dialog: Dialog, action: DiscussPhase) -> None:
    from gsd_tui.services.drafts.discussing import discuss_phase

    discuss_phase(workspace, dialog, action)


COMMANDS = (
    Command(
        "synthesize-roadmap",
        "Draft the roadmap",
        "Create or update the roadmap from guidance",
        wire(SynthesizeRoadmap, _synthesize_roadmap),
        _drafting("The phases, one on each line"),
        needs_project=False,
        announces=True,
    ),
    Command(
        "plan-phase",
        "Plan a phase",
        "Create or update a phase's tasks from guidance",
        wire(PlanPhase, _plan_phase),
        (
            Param("phase", "N", "The phase; by default the one that is next to be planned", ParamKind.PHASE),
            *_drafting("The tasks, one on each line, with Acceptance:, Files: and Test: lines below each"),
            Param(
                "gaps", "--gaps", "Plan the closing of verification gaps and UAT issues", ParamKind.FLAG, in_form=False
            ),
            Param("force", "--force", "Plan a phase whose verification passed", ParamKind.FLAG, in_form=False),
            ACKNOWLEDGE,
        ),
        announces=True,
    ),
    Command(
        "draft",
        "Draft a document",
        "Draft research, validation, patterns, learnings or a codebase map",
        wire(DraftDocument, _draft_document),
        (
            Param(
                "kind",
                "KIND",
                "research, validation, patterns, learnings, methodology, api-surface, codebase, or one of its maps",
                required=True,
            ),
            Param("phase", "N", "The phase, for a document that belongs to one", ParamKind.PHASE),
            *_drafting("What it should say"),
            Param("force", "--force", "Draft a kind that config.json turns off", ParamKind.FLAG, in_form=False),
        ),
        layouts=("gsd",),
    ),
    Command(
        "discuss-phase",
        "Discuss a phase",
        "Record a phase's boundary and locked decisions",
        wire(DiscussPhase, _discuss_phase),
        (
            Param("phase", "N", "The phase", ParamKind.PHASE, required=True),
            Param("source", "--from", "Start from this PRD or ADR", metavar="FILE"),
            Param("boundary", "--boundary", "What is in the phase, and what is not", in_form=False),
            _said("decisions", "--decision", "A decision that plans must keep to"),
            _said("references", "--reference", "A document that the planner must read"),
            _said("insights", "--insight", "Something to know about the existing code"),
            _said("ideas", "--idea", "A specific example or inspiration"),
            _said("deferred", "--defer", "An idea that is put off"),
            ACKNOWLEDGE,
        ),
        layouts=("gsd",),
    ),
)
