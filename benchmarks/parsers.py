"""Every parser of project text, and the fragments that their formats are made of."""

from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.roadmap import Roadmap as DaltonRoadmap
from gsd_tui.layouts.gsd.artifacts import KINDS
from gsd_tui.layouts.gsd.blockers import blockers
from gsd_tui.layouts.gsd.context import decisions
from gsd_tui.layouts.gsd.job_manifest import job
from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.gsd.plan_head import plan_head, summary_head
from gsd_tui.layouts.gsd.requirement_ids import requirement_ids
from gsd_tui.layouts.gsd.requirements import Requirements
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.layouts.gsd.state import State
from gsd_tui.layouts.gsd.uat import uat_tests
from gsd_tui.layouts.gsd.verification import report


def _state(text):
    state = State(text)
    return state.position, state.milestone, list(blockers(state.document, "STATE.md"))


PARSERS = {
    "roadmap": Roadmap,
    "state": _state,
    "plan head": plan_head,
    "plan": lambda text: Plan(text).spec,
    "summary": summary_head,
    "verification": report,
    "uat": uat_tests,
    "context": decisions,
    "requirements": lambda text: Requirements(text).current,
    "requirement ids": requirement_ids,
    "job": job,
    **{kind.read.__name__.replace("_", " "): kind.read for kind in KINDS},
    "Dalton roadmap": DaltonRoadmap,
    "Dalton phase": PhaseFile,
}

FRAGMENTS = [
    *("\n", "\r\n", " ", "\t", "---\n", "```\n", "~~~", "<!--", "-->", "\ufeff", "\0", "\udcff"),
    *("# ", "## ", "### ", "- ", "- [x] ", "1. ", "**", "~~", "`", "[", "]", "(", ")", "{", ",", "|", "|-|-|\n"),
    *(":", ": ", "-", " - ", ".", "1", "9" * 30, "a", "A", "_", "/", '"', "\\", "*", "<", ">", "&a ", "✅"),
    *("Phase 1: A", "### Phase 1: A\n", "- [ ] Phase 1: A\n", "| Phase | Status |\n|-|-|\n", "| 1 | Complete |\n"),
    *("## v1.0 A\n", "v1.0", "<details>\n", "<summary>✅ v1.0</summary>\n", "</details>\n", "## Backlog\n"),
    *("**Goal**: ", "**Requirements**: ", "**Success Criteria**:\n", "- [ ] 01-01-PLAN.md\n", "- [ ] **A-01**: a\n"),
    *("## Current Position\n", "Phase: ", "Status: ", "### Blockers\n", "status: ", "depends_on: ", "files_modified: "),
    *("<task>", "\n<task>", "</task>", "<files>", "</files>", "<verify>", "</verify>", "<automated>", "</automated>"),
    *("<objective>", "<done>", "</done>", "## Task 1\n", "<decisions>\n", "- **D-01:** a\n"),
    *("### 1. A\n", "result: ", "expected: |\n", "## Gaps\n", "- test: 1\n"),
    *(
        "### CR-01: A\n",
        "findings:\n  critical: 1\n",
        "gaps:\n  a:\n  - ",
        "## Open Questions\n",
        "A-01",
        "..",
        "fixed",
    ),
    *("Stopped at: ", "checkpoint", "01-01", "2026-13-45T99:00", "## Etapa 1: A\n", "| Threat | Status |\n|-|-|\n"),
    *("## Active Phase\n", "[a](planning/phases/phase_1.md)", "## Active Tasks\n", "| ID | Task | Status |\n|-|-|-|\n"),
    *("| p1-1 | A | pending |\n", '- [ ] p1-1 "A"\n', "Acceptance:\n", "Context Manifest:\n"),
]
