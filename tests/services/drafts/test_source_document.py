"""`discuss-phase --from`, canonical references, and what a discussion and a plan read first."""

import re

import pytest

from gsd_tui.layouts.gsd.context import decisions
from gsd_tui.markdown.tags import tag_text
from gsd_tui.services.dialog import Line
from tests.layouts.gsd.sample_project import LOANS, text, write_sample
from tests.services.drafts.drafting import done, refused, task
from tests.support import write_files

CONTEXT = f"{LOANS}/02-CONTEXT.md"
PRD = """\
# Loans PRD

## 1. Overview

Members borrow tools
for a while.

## 2. Functional Requirements

It must hold that:

- A loan lasts a week
  - unless it is renewed
- No fees

### Limits

| Id | Rule |
|---|---|
| L1 | Three tools at once |

## Out of Scope

- Reminders by mail

## Open Questions

- Fines?
"""
ADR = """\
# 7. Store loans in SQLite

## Status

Accepted

## Context

One host runs it all.

## Considered Options

- Postgres

## Decision Outcome

We use SQLite.

### Consequences

- Backups are one file
"""


@pytest.mark.parametrize("dress", [str, lambda clean: "\ufeff" + clean.replace("\n", "\r\n")])
def test_a_prd_becomes_the_context(tmp_path, dress):
    write_files(write_sample(tmp_path), {"docs/prd.md": dress(PRD)})
    done(tmp_path, "discuss-phase", "2", "--from", "docs/prd.md", "--decision", "Mine")
    context = text(tmp_path, CONTEXT)
    assert decisions(context) == [
        "D-01: A loan lasts a week (unless it is renewed)",
        "D-02: No fees",
        "D-03: L1 — Three tools at once",
        "D-04: Mine",
    ]
    assert tag_text(context, "domain").endswith("Members borrow tools for a while.")
    assert "- docs/prd.md" in tag_text(context, "canonical_refs") and "Reminders" in tag_text(context, "deferred")
    assert "Fines" not in context
    done(tmp_path, "discuss-phase", "2", "--from", "docs/prd.md")
    assert text(tmp_path, CONTEXT) == context


@pytest.mark.parametrize("heading", [r"\g<0>", r"\1\n-----", r"== \1", r"**\1:**", r"\1:"])
def test_an_adr_gives_its_decision_and_not_the_options_that_it_weighed(tmp_path, heading):
    adr = re.sub(r"(?m)^##+ (.*)", heading, ADR + "\n## Decision\n\n**Out of scope:**\n- Replicas\n")
    done(write_files(write_sample(tmp_path), {"adr.md": adr}), "discuss-phase", "2", "--from", "adr.md")
    context = text(tmp_path, CONTEXT)
    assert decisions(context) == ["D-01: We use SQLite."] and "Postgres" not in context
    assert "Backups are one file" in tag_text(context, "code_context")


@pytest.mark.parametrize(
    ("document", "error"),
    [
        (ADR.replace("Accepted", "Superseded by ADR 9"), "is superseded"),
        ("# Notes\n\nJust prose.\n", "no decisions found"),
        (None, "document not found"),
    ],
)
def test_a_document_that_decides_nothing_is_refused(tmp_path, document, error):
    write_files(write_sample(tmp_path), {"adr.md": document} if document else {})
    assert error in refused(tmp_path, "discuss-phase", "2", "--from", "adr.md").error


def test_the_index_is_read_first_and_hides_no_newer_decision(tmp_path):
    index = "# Index\n\n## Phase 1: Catalog\n\n- **D-01:** Use SQLite\n- Only the index says this\n"
    context = "<decisions>\n- **D-01:** Use SQLite\n- **D-02:** Sort by name\n</decisions>\n"
    write_sample(tmp_path, {"DECISIONS-INDEX.md": index, "phases/01-catalog/01-CONTEXT.md": context})
    events = done(tmp_path, "discuss-phase", "2", "--decision", "A week").events
    assert [event.text for event in events if isinstance(event, Line)][:5] == [
        "In DECISIONS-INDEX.md: Phase 1: Catalog",
        "  D-01: Use SQLite",
        "  Only the index says this",
        "Decided in phase 1: Catalog",
        "  D-02: Sort by name",
    ]


def test_a_canonical_reference_reaches_the_context_and_each_plan(tmp_path):
    write_files(write_sample(tmp_path), {"docs/fines.md": "x", "shed/fines.py": ""})
    done(tmp_path, "add-phase", "Fines", "--reference", "docs/fines.md")
    assert "**Canonical refs:** docs/fines.md\n" in text(tmp_path, "ROADMAP.md")
    done(tmp_path, "discuss-phase", "3", "--decision", "A coin a day")
    assert "- docs/fines.md" in tag_text(text(tmp_path, "phases/03-fines/03-CONTEXT.md"), "canonical_refs")
    guidance = task("Charge", "Files: shed/fines.py, shed/new.py", "Read first: README.md")
    done(tmp_path, "plan-phase", "3", "--apply", "--guidance", guidance)
    assert tag_text(text(tmp_path, "phases/03-fines/03-01-PLAN.md"), "read_first").split("\n") == [
        "- README.md",
        "- shed/fines.py",
        "- .planning/phases/03-fines/03-CONTEXT.md",
        "- docs/fines.md",
    ]


def test_a_plan_that_a_draft_rewrites_is_kept(tmp_path):
    before = text(write_sample(tmp_path), f"{LOANS}/02-01-PLAN.md")
    guidance = task("Borrow", "Requirements: LOAN-01")
    assert "02-01-PLAN.earlier-1.md" in done(tmp_path, "plan-phase", "2", "--apply", "--guidance", guidance).hints
    assert text(tmp_path, ".drafts/02-01-PLAN.earlier-1.md") == before != text(tmp_path, f"{LOANS}/02-01-PLAN.md")
