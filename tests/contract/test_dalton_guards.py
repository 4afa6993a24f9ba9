"""Each step of the loop reaches only the files on its list."""

import pytest

from gsd_tui.model.errors import IoViolation
from gsd_tui.model.work import Step
from gsd_tui.services.runs.assignment import step_guard
from gsd_tui.services.workspace import Workspace
from tests.dalton_projects import PHASE_1, ROADMAP, SECTIONS, dalton_project, item, phase, row
from tests.services.shell import run_command
from tests.support import read_files, write_files

TOOLS = "src/lib/tools.js"
FINISH = ("--exec", f"echo listed >> {TOOLS}", "--test", "true", "--yes", "--attest", "Seen")
PATHS = {
    "roadmap": ROADMAP,
    "phase": PHASE_1,
    "other phase": "planning/phases/phase_2.md",
    "manifest": "planning/context/p1-1.manifest.json",
    "index": "planning/context/index.json",
    "map": "planning/workspace_map.json",
    "draft": "planning/.drafts/phase_1.md",
    "cache": ".opencode/cache/task-context/p1-1.json",
    "log": "logs/test-impl.log",
    "resolved": TOOLS,
    "source": "src/lib/other.js",
    "secret": "planning/phases/.env",
}
# What each step may only read, and what it may write.
ALLOWED = {
    Step.NORMALIZER: ([], ["roadmap"]),
    Step.RESOLVER: (["roadmap"], []),
    Step.LOADER: (["phase", "other phase"], []),
    Step.SELECTOR: ([], []),
    Step.PREPARER: (["phase", "other phase", "index"], ["manifest", "map", "cache"]),
    Step.IMPLEMENT: (["cache"], ["log", "resolved"]),
    Step.TEST: (["cache"], ["log"]),
    Step.COMPLETE: (["cache"], ["phase"]),
    Step.PLANNER: ([], ["phase", "draft"]),
}


def reached(act):
    def passes(path):
        try:
            act(path)
        except IoViolation:
            return False
        return True

    return {name for name, path in PATHS.items() if passes(path)}


def breach(root, *words):
    """The step that was stopped, and the paths."""
    result = run_command(root, "do-next-task", *words)
    assert result.returncode == 4, result.stdout + result.stderr
    lines = result.stdout.splitlines()
    steps = [line.split()[1] for line in lines if line.startswith("START ")]
    return steps[-1] if steps else None, [line.split(" ", 1)[1] for line in lines if line.startswith("IO_VIOLATION ")]


@pytest.mark.parametrize("step", Step)
def test_a_steps_list_is_the_contracts(tmp_path, step):
    workspace = Workspace(dalton_project(tmp_path))
    files = workspace.files.guarded(step_guard(workspace, step, workspace.project().phase("1"), (TOOLS,)))
    reads, writes = ALLOWED[step]
    assert (reached(files.read_text), reached(files.writable)) == ({*reads, *writes}, {*writes})


@pytest.mark.parametrize("target", ["docs/phase_1.md", "../phase_1.md", "/etc/phase_1.md", ".env", "secrets/one.md"])
def test_the_loader_follows_no_link_that_points_elsewhere(tmp_path, target):
    roadmap = SECTIONS + f"## Active Phase\n\n- [Phase 1]({target})\n"
    root = dalton_project(tmp_path / "project", files={ROADMAP: roadmap, "docs/phase_1.md": phase(row())})
    write_files(tmp_path, {"phase_1.md": phase(row())})
    assert breach(root) == ("phase_loader", [target])
    assert (root / ROADMAP).read_text() == roadmap


@pytest.mark.parametrize(
    ("link", "step"),
    [
        (ROADMAP, None),
        (PHASE_1, "phase_loader"),
        ("planning/context/p1-1.manifest.json", "context_preparer"),
        ("planning/workspace_map.json", "context_preparer"),
        (".opencode/cache/task-context/p1-1.json", "context_preparer"),
        (f"{PHASE_1}.bak", "impl_surface"),
        ("logs/test-impl.log", "test_surface"),
    ],
)
def test_no_step_goes_through_a_symbolic_link_to_the_outside(tmp_path, link, step):
    root = dalton_project(tmp_path / "project")
    outside = write_files(tmp_path / "outside", {"file": phase(row())})
    (root / link).parent.mkdir(parents=True, exist_ok=True)
    (root / link).unlink(missing_ok=True)
    (root / link).symlink_to(outside / "file")
    assert breach(root, *FINISH) == (step, [link])
    assert read_files(outside) == {"file": phase(row()).encode()}


def test_the_normalizer_writes_through_no_link(tmp_path):
    root = dalton_project(tmp_path, files={ROADMAP: None, "docs/roadmap.md": SECTIONS})
    (root / ROADMAP).symlink_to("../docs/roadmap.md")
    assert breach(root)[1] == [ROADMAP]
    assert (root / "docs/roadmap.md").read_text() == SECTIONS


def test_the_preparer_stops_a_manifest_that_points_elsewhere(tmp_path):
    root = dalton_project(tmp_path, item("p1-1", TOOLS, "**", "../x", "README.md"))
    assert breach(root, "--dry-run") == ("context_preparer", ["**", "../x", "README.md"])


def test_an_implementer_edits_resolved_files_only_and_never_the_plan(tmp_path):
    root = dalton_project(tmp_path)
    work = f"echo x >> {TOOLS}; echo x > src/lib/other.js; echo x >> {ROADMAP}"
    assert breach(root, "--exec", work) == ("impl_surface", [ROADMAP, "src/lib/other.js"])
    assert breach(root, "--exec", work, "--allow-all") == ("impl_surface", [ROADMAP])
    assert (root / TOOLS).read_text() == "export const tools = [];\n"


def test_a_task_in_the_archive_is_never_written(tmp_path):
    workspace = Workspace(dalton_project(tmp_path, files={PHASE_1: None, "planning/archive/phase_1.md": phase(row())}))
    archived = workspace.project().phase("1")
    with pytest.raises(IoViolation):
        workspace.commit(
            "start",
            lambda change: workspace.layout.tasks.mark_started(change, archived, archived.tasks[0]),
            guard=step_guard(workspace, Step.COMPLETE, archived),
        )
