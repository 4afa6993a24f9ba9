"""Small Dalton projects for tests."""

from gsd_tui.services.workspace import Workspace
from tests.support import write_files

ROADMAP = "planning/roadmap.md"
PHASE_1 = "planning/phases/phase_1.md"
SECTIONS = "# Shed Roadmap\n\n### Phase 1 — Catalog\n\nList the tools.\n\n### Phase 2 — Loans\n\nLend them.\n\n"
POINTERS = (
    "## Active Phase\n\n- [Phase 1 — Catalog](planning/phases/phase_1.md)\n\n"
    "## Next Phase\n\n- [Phase 2 — Loans](planning/phases/phase_2.md)\n\n"
    "## Completed Phases\n\n_None_\n"
)
HEAD = "| ID | Task | Priority | Status | Notes / Acceptance Criteria |\n| --- | --- | --- | --- | --- |\n"
# With no traceback, which `run_cli` would take for ours.
FAILING = "os._exit(1)"
COMPLETED = "## Completed ✓\n\n| ID | Task | Completed |\n| --- | --- | --- |\n"


def row(task="p1-1", title="List tools", priority="H", status="pending", acceptance="It lists them"):
    return f"| {task} | {title} | {priority} | {status} | {acceptance} |\n"


def item(task="p1-1", *files, title="List tools"):
    manifest = "\nContext Manifest:\n" + "".join(f"{path}\n" for path in files) if files else ""
    return f'- [ ] {task} "{title}"\n\nAcceptance:\n- It lists them\n{manifest}\n'


def phase(tasks="", completed="", number=1):
    """`tasks` are rows of the usual table, or any other text."""
    tasks = HEAD + tasks + "\n" if not tasks or tasks.startswith("| p") else tasks
    return f"# Phase {number} – Catalog\n\n## Scope\n\nTools.\n\n## Active Tasks\n\n{tasks}{COMPLETED}{completed}"


def dalton_project(root, tasks=None, files=None):
    """Phase 1 is active, and by default has one task on `src/lib/tools.js`. In `files`, None leaves a file out."""
    core = {
        ROADMAP: SECTIONS + POINTERS,
        PHASE_1: phase(item("p1-1", "src/lib/tools.js") if tasks is None else tasks),
        "src/lib/tools.js": "export const tools = [];\n",
    }
    return write_files(root, {path: text for path, text in (core | (files or {})).items() if text is not None})


def read(root):
    return Workspace(root, "dalton").project()


def suite(statement="pass"):
    """A test suite that needs only Python."""
    return {
        "test_it.py": f"import os, unittest\n\nclass T(unittest.TestCase):\n    def test(self):\n        {statement}\n"
    }
