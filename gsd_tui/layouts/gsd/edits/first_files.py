"""The files with which a project starts, before any milestone is opened in them."""

import json
from collections.abc import Mapping

from gsd_tui.layouts.lifecycle_format import Charter
from gsd_tui.markdown.blocks import file_text, text_lines
from gsd_tui.markdown.inline import as_text


def project_text(charter: Charter, requirements: Mapping[str, str]) -> str:
    business = [f"- **{label}**: {as_text(value)}" for label, value in charter.business.items() if value]
    active = [f"- [ ] {identifier}: {as_text(text)}" for identifier, text in requirements.items()]
    sections = {
        "## What This Is": text_lines(charter.about or "Not written yet."),
        "## Core Value": text_lines(charter.core_value or "Not written yet."),
        **({"## Business Context": business} if business else {}),
        "## Requirements": ["### Validated", "", "None yet."],
        "### Active": active or ["None yet."],
        "### Out of Scope": ["None yet."],
        "## Constraints": ["None yet."],
        "## Key Decisions": ["| Decision | Rationale | Outcome |", "|---|---|---|"],
    }
    return _titled(as_text(charter.name), sections)


def requirements_text(name: str) -> str:
    return _titled(f"Requirements: {as_text(name)}", {})


def roadmap_text(name: str) -> str:
    table = ["| Phase | Milestone | Plans Complete | Status | Completed |", "|---|---|---|---|---|"]
    return _titled(f"Roadmap: {as_text(name)}", {"## Phases": [], "## Progress": table})


STATE_KEYS = [
    "---",
    'gsd_state_version: "1.0"',
    "milestone:",
    "milestone_name:",
    "status:",
    "stopped_at: None yet",
    "last_updated:",
    "last_activity:",
    "progress:",
    "  total_phases: 0",
    "---",
    "",
]


def state_text() -> str:
    position = ["Phase: None yet", "Plan: Not started", "Status: Ready to plan", "Last activity: None yet"]
    sections = {
        "## Project Reference": ["See: .planning/PROJECT.md", "", "**Current focus:** None yet"],
        "## Current Position": [*position, "", "Progress: [░░░░░░░░░░] 0%"],
        "## Performance Metrics": ["- Total plans completed: 0"],
        "## Accumulated Context": ["### Decisions", "", "None yet."],
        "### Blockers/Concerns": ["None yet."],
        "## Session Continuity": ["Last session: None yet", "Stopped at: None yet", "Resume file: None"],
    }
    return file_text(STATE_KEYS) + _titled("Project State", sections)


def config_text(project_code: str | None) -> str:
    # GSD's health check wants these two spelled out, although they are its defaults.
    workflow = {"nyquist_validation": True, "ai_integration_phase": True}
    code = {"project_code": project_code} if project_code else {}
    return json.dumps({"mode": "interactive", "commit_docs": True, **code, "workflow": workflow}, indent=2) + "\n"


def _titled(title: str, sections: Mapping[str, list[str]]) -> str:
    parts = (["", heading, *([""] if lines else []), *lines] for heading, lines in sections.items())
    return file_text([f"# {title}", *(line for part in parts for line in part)])
