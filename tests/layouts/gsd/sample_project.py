"""A GSD project with every bookkeeping file filled in, in the middle of its first phase."""

from gsd_tui.layouts.gsd.completion import complete_plan
from gsd_tui.model.work import Evidence
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import plan, summary, verification
from tests.services.dialogs import ScriptedDialog
from tests.support import gsd, write_files

CATALOG, LOANS = "phases/01-catalog", "phases/02-loans"
ROADMAP = """\
# Roadmap: Shed

## Phases

### 🚧 v1.0 Lending

- [ ] **Phase 1: Catalog** - members browse tools
- [ ] **Phase 2: Loans** - members borrow them

### Phase 1: Catalog

**Goal:** Members find any tool
**Requirements**: CAT-01, CAT-02
**Plans:** 2 plans

Plans:

- [ ] 01-01-PLAN.md — list
- [ ] 01-02-PLAN.md — search

### Phase 2: Loans

**Goal:** Members borrow a tool
**Requirements**: LOAN-01
**Plans:** 1 plan

Plans:

- [ ] 02-01-PLAN.md — borrow

## Progress

| Phase | Plans Complete | Status | Completed |
|---|---|---|---|
| 1. Catalog | 0/2 | Not started | - |
| 2. Loans | 0/1 | Not started | - |

## Backlog

### Phase 999.1: Photos (BACKLOG)

**Goal:** Each tool has a photo
"""
STATE = """\
---
gsd_state_version: "1.0"
milestone: v1.0
current_phase: 1
status: executing # set by hand
last_updated: "2026-03-02T09:00:00.000Z"
progress:
  total_phases: 2
  completed_phases: 0
  total_plans: 3
  completed_plans: 0
  percent: 0
---

# Project State

## Current Position

Phase: 1 of 2 (Catalog)
Plan: 1 of 2
Status: Ready to execute
Last activity: 2026-03-02 — Phase 1 planned

Progress: [░░░░░░░░░░] 0%

## Performance Metrics

- Total plans completed: 0

## Accumulated Context

### Decisions

None yet.

## Session Continuity

Last session: 2026-03-02T09:00:00.000Z
Stopped at: Phase 1 planned
Resume file: None
"""
REQUIREMENTS = """\
# Requirements: Shed

## v1 Requirements

- [ ] **CAT-01**: A member lists the tools
- [ ] **CAT-02**: A member searches them
- [ ] **LOAN-01**: A member borrows one

## v2 Requirements

- **PIC-01**: Photos

## Traceability

| Requirement | Phase | Status |
|---|---|---|
| CAT-01 | Phase 1 | Pending |
| CAT-02 | Phase 1 | Pending |
| LOAN-01 | Phase 2 | Pending |
"""
FILES = {
    "PROJECT.md": "# Shed\n\n## What This Is\n\nTools\n\n## Core Value\n\nLending\n\n## Business Context\n\n"
    "- **Customer**: members\n\n## Requirements\n",
    "ROADMAP.md": ROADMAP,
    "STATE.md": STATE,
    "REQUIREMENTS.md": REQUIREMENTS,
    "config.json": '{"workflow": {"nyquist_validation": true, "ai_integration_phase": true}}',
    f"{CATALOG}/01-01-PLAN.md": plan("List", keys="requirements: [CAT-01, CAT-02]\n"),
    f"{CATALOG}/01-02-PLAN.md": plan("Search", keys="requirements: [CAT-02]\n"),
    f"{LOANS}/02-01-PLAN.md": plan("Borrow", keys="requirements: [LOAN-01]\n"),
}
CATALOG_VERIFIED = {
    f"{CATALOG}/01-01-SUMMARY.md": summary(),
    f"{CATALOG}/01-02-SUMMARY.md": summary(),
    f"{CATALOG}/01-VERIFICATION.md": verification(),
}
LOANS_VERIFIED = {f"{LOANS}/02-01-SUMMARY.md": summary(), f"{LOANS}/02-VERIFICATION.md": verification()}


def write_sample(root, more=None):
    """None in `more` leaves a file out."""
    write_files(root / ".planning", {name: text for name, text in (FILES | (more or {})).items() if text is not None})
    return root


def write_finished_sample(root, more=None):
    write_sample(root, CATALOG_VERIFIED | LOANS_VERIFIED | (more or {}))
    close(root, "1")
    close(root, "2")
    return root


def text(root, name):
    return (root / ".planning" / name).read_bytes().decode()


def do(root, *words):
    """What the command said, run in this process."""
    return ScriptedDialog().run(root, *words).events


def status_of(root):
    return read_status(Workspace(root), archived=True)


def complete(root, task_id, evidence=None):
    workspace = Workspace(root)
    phase, task = workspace.project().find_task(task_id)
    evidence = evidence or Evidence("you")
    workspace.commit("complete", lambda change: complete_plan(change, workspace.layout.root, phase, task, evidence))


def close(root, phase_id):
    workspace = Workspace(root)
    project = workspace.project()
    phase = project.phase(phase_id)
    workspace.commit("close", lambda change: workspace.layout.phases.complete_phase(change, project, phase, ""))


def ailments(root, *options):
    """What GSD's health check finds, but for its note that no agents are installed."""
    health = gsd(root, "validate", "health", *options)
    return {found["message"] for found in health["errors"] + health["warnings"] if found["code"] != "W010"}
