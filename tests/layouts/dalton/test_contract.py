"""What Dalton's contract says of a project's structure, and what a task's record holds."""

import json
import shlex
from datetime import date
from pathlib import Path

import pytest

from gsd_tui.layouts.dalton.completion import reopened, result_of, with_completion
from gsd_tui.layouts.dalton.phase_file import PhaseFile
from gsd_tui.layouts.dalton.task_edits import with_status
from gsd_tui.model.proof import Cause, Experiment, Proof, ProofVerdict, Reason, Setup, Showing
from gsd_tui.model.task import TaskState
from gsd_tui.model.work import Evidence
from tests.dalton_projects import PHASE_1, POINTERS, ROADMAP, SECTIONS, dalton_project, item, phase, read, row
from tests.support import read_files, run_cli, write_files

DAY = date(2026, 5, 1)
PROOF = Proof(
    ProofVerdict.PROVEN,
    (Reason(Cause.CONTROL_FAILED, "it failed before this change, passes now"),),
    (
        Experiment("npm test", Setup.WORK, Showing.PASSED, "exit 0"),
        Experiment("npm test", Setup.CONTROL, Showing.FAILED, "exit 1"),
        Experiment("PASSWORD=hunter2 ./check", Setup.WORK, Showing.PASSED, "exit 0", private=True),
    ),
)


@pytest.mark.parametrize(
    "command", [["do-next-task"], ["refresh-roadmap"], ["plan-phase", "1"], ["review-phase"], ["complete-phase", "1"]]
)
def test_phase_files_without_a_roadmap_are_no_project(tmp_path, command):
    before = read_files(dalton_project(tmp_path, files={ROADMAP: None}))
    result = run_cli(tmp_path, *command)
    assert result.returncode == 3 and "SPEC_GAP missing Dalton project structure\n" in result.stdout
    assert "gsd-tui synthesize-roadmap" in result.stderr and read_files(tmp_path) == before


def test_a_roadmap_is_drafted_from_the_phase_files_when_asked_for(tmp_path):
    assert run_cli(dalton_project(tmp_path, files={ROADMAP: None}), "synthesize-roadmap", "--apply").returncode == 0
    assert "### Phase 1 — Catalog\n" in (tmp_path / ROADMAP).read_text(encoding="utf-8")
    assert (read(tmp_path).position.phase, read(tmp_path).problems) == ("1", ())


@pytest.mark.parametrize(("options", "folder"), [([], "planning"), (["--layout", "gsd"], ".planning")])
def test_synthesize_roadmap_starts_daltons_layout_in_an_empty_folder(tmp_path, options, folder):
    assert "DRAFT_READY" in run_cli(tmp_path, *options, "synthesize-roadmap", "--guidance", "Catalog").stdout
    assert f"APPLIED {folder}/" in run_cli(tmp_path, "synthesize-roadmap", "--apply").stdout
    assert [path.name for path in tmp_path.iterdir()] == [folder]


@pytest.mark.parametrize("folder", ["config/opencode", ".config/opencode", ".opencode"])
def test_the_map_is_copied_from_the_users_template(tmp_path, folder):
    template = json.dumps({"server_defaults": ["app/**"]})
    write_files(Path.home(), {f"{folder}/templates/workspace_map.template.json": template})
    root = dalton_project(tmp_path / "shed", item("p1-1"), {"app/main.py": ""})
    assert "FILES 1\n" in run_cli(root, "do-next-task").stdout
    assert (root / "planning/workspace_map.json").read_text() == template


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        ({ROADMAP: SECTIONS + "### Phase 2.5 — Fees\n\n" + POINTERS}, (ROADMAP, 11), "phase 2.5 is not read"),
        ({ROADMAP: SECTIONS + "### Phase B: Fees\n\n" + POINTERS}, (ROADMAP, 11), "phase B is not read"),
        ({"planning/phases/phase_1.5.md": phase()}, ("planning/phases/phase_1.5.md", 1), "phase 1.5 is not read"),
        ({ROADMAP: SECTIONS.replace("Loans", "<Title>") + POINTERS}, (ROADMAP, 7), "<Title>"),
        ({PHASE_1: phase(row()).replace("Catalog", "<Title>")}, (PHASE_1, 1), "<Title>"),
        ({PHASE_1: phase(row(title="<Task title>"))}, (PHASE_1, 11), "<Task title>"),
    ],
)
def test_an_odd_number_or_a_placeholder_is_a_problem(tmp_path, files, place, words):
    (problem,) = read(dalton_project(tmp_path, files=files)).problems
    assert (problem.path, problem.line) == place and words in problem.message


def test_a_title_that_only_holds_angle_brackets_is_no_problem(tmp_path):
    assert read(dalton_project(tmp_path, row(title="Add the <nav> to List<T>"))).problems == ()


def test_no_other_phase_is_run_in_place_of_an_active_one_with_an_odd_number(tmp_path):
    pointers = POINTERS.replace("Phase 1 —", "Phase 1.5 —").replace("phase_1.md", "phase_1.5.md")
    before = read_files(dalton_project(tmp_path, files={ROADMAP: SECTIONS + pointers}))
    result = run_cli(tmp_path, "do-next-task")
    assert "SPEC_GAP the active phase, 1.5, is not a whole number" in result.stdout and read_files(tmp_path) == before


def hinted(result):
    return [shlex.split(line.partition("gsd-tui ")[2]) for line in result.stderr.splitlines() if "gsd-tui " in line]


def test_the_hints_after_planning_a_later_phase_work(tmp_path):
    (applying,) = hinted(run_cli(dalton_project(tmp_path), "plan-phase", "2", "--guidance", "- Lend\n  - It is lent"))
    applied = run_cli(tmp_path, *applying)
    assert "APPLIED planning/phases/phase_2.md" in applied.stdout
    (running,) = hinted(applied)
    assert 'SELECT p1-1 "List tools"' in run_cli(tmp_path, *running, "--dry-run").stdout


def test_the_record_gives_the_verdict_and_no_private_command():
    text = with_completion(phase(row()), PHASE_1, "p1-1", Evidence("you", proof=PROOF, note="Listed"), DAY)
    assert "- Checked: `npm test`: exit 0\n" in text and "hunter2" not in text and "exit 1" not in text
    result = result_of(PhaseFile(text).task("p1-1", "phase_1.md"))
    assert result[:4] == ("Listed", "proven", ("it failed before this change, passes now",), DAY)


@pytest.mark.parametrize(
    "tasks", [row(acceptance="A \\| b<br>Sorted<br>Context Manifest: src/lib/a.js"), item("p1-1", "src/lib/a.js")]
)
def test_a_reopened_task_asks_for_what_it_did_before(tasks):
    done = with_completion(phase(tasks), PHASE_1, "p1-1", Evidence("you", modified=("a",), proof=PROOF), DAY)
    text = reopened(done, PHASE_1, "p1-1")
    before, after = (PhaseFile(file).task("p1-1", "phase_1.md") for file in (phase(tasks), text))
    assert (after.state, after.acceptance, after.manifest) == (TaskState.PENDING, before.acceptance, before.manifest)
    assert "Verdict" not in text and "Record of" not in text and not PhaseFile(text).problems


@pytest.mark.parametrize(
    "tasks", [row(status="On hold: ask Ann first"), '- [ ] p1-1 "List" (blocked: ask Ann first)\n']
)
def test_a_note_in_a_status_outlives_it(tasks):
    started = with_status(phase(tasks), PHASE_1, "p1-1", TaskState.IN_PROGRESS)
    done = with_completion(started, PHASE_1, "p1-1", Evidence("you"), DAY)
    states = [PhaseFile(text).task("p1-1", "phase_1.md").state for text in (started, done)]
    assert states == [TaskState.IN_PROGRESS, TaskState.COMPLETED] and done.count("ask Ann first") == 1


@pytest.mark.parametrize("path", [ROADMAP, PHASE_1])
def test_a_merge_conflict_is_a_problem_and_stops_a_run(tmp_path, path):
    file = dalton_project(tmp_path) / path
    file.write_bytes(file.read_bytes() + b"\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n")
    assert [(found.path, found.message) for found in read(tmp_path).problems] == [(path, "has merge-conflict markers")]
    assert f"SPEC_GAP {path}: has merge-conflict markers" in run_cli(tmp_path, "do-next-task").stdout


@pytest.mark.parametrize("priority", ["H", "Low", "P0 (Ann says so)", ""])
@pytest.mark.parametrize("completed", ["", "Priority", "Owner"])
def test_a_reopened_row_is_as_it_was(priority, completed):
    line = f"| p1-1 | List **all** `a\\|b` | {priority} | pending | It lists them | Ann |".replace("|  |", "| |")
    text = phase(line + "\n").replace("Criteria |\n", "Criteria | Owner |\n| --- ")
    if completed:
        text = text.replace("Completed |\n", f"Completed | {completed} |\n| --- ")
    before = PhaseFile(text).task("p1-1", "phase_1.md")
    for _ in range(2):
        text = reopened(with_completion(text, PHASE_1, "p1-1", Evidence("you", proof=PROOF), DAY), PHASE_1, "p1-1")
    after = PhaseFile(text).task("p1-1", "phase_1.md")
    assert (after.row.cells, after.priority) == (before.row.cells, before.priority)
    assert "Record of" not in text
