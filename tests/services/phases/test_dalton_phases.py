import pytest

from gsd_tui.model.errors import SpecGap
from tests.dalton_projects import (
    FAILING,
    PHASE_1,
    POINTERS,
    ROADMAP,
    SECTIONS,
    dalton_project,
    item,
    phase,
    read,
    row,
    suite,
)
from tests.services.dialogs import ScriptedDialog
from tests.support import read_files, run_cli, status, write_files

ARCHIVED = "planning/archive/phase_1.md"
DONE = item("p1-1", "src/lib/tools.js").replace("[ ]", "[x]")


def planning(root):
    return read_files(root / "planning")


def lines(result, status=0):
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout.splitlines()


def test_refresh_prints_its_markers_and_is_idempotent(tmp_path):
    root = dalton_project(tmp_path, files={ROADMAP: SECTIONS.replace("### Phase 1 —", "## Phase 1:")})
    for _ in range(2):
        markers = ['ARGV {"raw":""}', "NORMALIZED roadmap.md", "DONE refresh-roadmap"]
        assert lines(run_cli(root, "/refresh-roadmap")) == markers
        assert (root / ROADMAP).read_text() == SECTIONS + POINTERS


def test_review_finds_what_is_unfinished_in_the_resolved_files_only(tmp_path):
    names = ["gone.js", "removed.js", "empty.js", "todo.js", "merge.js", "fine.js"]
    closed = item("p1-1", *(f"src/lib/{name}" for name in names)).replace("[ ]", "[x]")
    tested = '- [x] p1-2 "Remove"\n  - Checked: `npm test`: exit 0\n  - Deleted: `src/lib/removed.js`\n'
    files = {
        "src/lib/empty.js": "\n",
        "src/lib/todo.js": "run();\n// TODO: retry\nthrow new Error('not implemented');\n",
        "src/lib/merge.js": "<<<<<<< HEAD\na();\n=======\nb();\n>>>>>>> b\n",
        "src/lib/fine.js": "run();\n",
        "src/lib/unlisted.js": "// TODO\n",
        "src/lib/todo.test.js": "test();\n",
        "tests/all.test.js": "import { a } from '../src/lib/fine.js';\n",
    }
    root = dalton_project(
        tmp_path, closed + tested + "Context Manifest: db/*\n\n" + item("p1-3", "src/lib/later.js"), files
    )
    before = read_files(root)
    assert lines(run_cli(root, "review-phase", "1", "--quick")) == [
        'ARGV {"raw":"1 --quick"}',
        "CHECK skipped",
        f"FINDING {PHASE_1}:9 p1-1 was closed without evidence",
        f"FINDING {PHASE_1}:27 p1-3 is still open (pending)",
        "FINDING src/lib/empty.js:1 empty file",
        f"FINDING {PHASE_1}:9 missing file: src/lib/gone.js, which p1-1 names",
        "FINDING src/lib/merge.js:1 conflict marker: <<<<<<< HEAD",
        "FINDING src/lib/merge.js:1 no test: none nearby is named after it or imports it",
        "FINDING src/lib/todo.js:2 TODO: // TODO: retry",
        "FINDING src/lib/todo.js:3 stub: throw new Error('not implemented');",
        "REVIEW phase 1: 8 findings in 7 files of 3 tasks",
        "DONE review-phase",
    ]
    assert read_files(root) == before


def test_one_bad_manifest_does_not_end_the_review(tmp_path):
    root = dalton_project(tmp_path, item("p1-1", ".env") + item("p1-2", "src/lib/tools.js"), {".env": "# TODO secret"})
    output = "\n".join(lines(run_cli(root, "review-phase", "--quick")))
    assert "the files of p1-1 are unknown: .env" in output
    assert "src/lib/tools.js:1 no test" in output
    assert "secret" not in output


@pytest.mark.parametrize("command", ["review-phase", "complete-phase"])
def test_no_check_runs_before_it_is_confirmed(tmp_path, command):
    root = dalton_project(tmp_path, DONE, suite("open('ran', 'w').close()"))
    _, digest, source, _ = lines(run_cli(root, command), 5)[1].split(" ", 3)
    assert source == "test_it.py"
    assert not (root / "ran").exists()
    assert lines(run_cli(root, command, "--confirm", digest))[1].startswith("CHECK test pass: ")
    assert (root / "ran").exists()


@pytest.mark.parametrize("command", ["review-phase", "complete-phase"])
def test_a_failed_check_is_exit_1_and_closes_nothing(tmp_path, command):
    root = dalton_project(tmp_path, DONE, suite(FAILING))
    before = planning(root)
    output = lines(run_cli(root, command, "--yes"), 1)
    assert output[1].startswith("CHECK test fail: ")
    assert output[-1].startswith("REVIEW phase 1")
    assert planning(root) == before


def test_completing_moves_and_relinks_in_one_undoable_write(tmp_path):
    root = dalton_project(tmp_path, files={PHASE_1: None, "planning/phases/phase_01.md": phase(DONE), **suite()})
    before = planning(root)
    assert lines(run_cli(root, "complete-phase", "01", "--yes"))[-2:] == [
        "COMPLETE_PHASE_DONE (1)",
        "DONE complete-phase",
    ]
    assert planning(root).keys() == {"roadmap.md", "archive/phase_1.md"}
    assert (root / ARCHIVED).read_text() == phase(DONE)
    assert (root / ROADMAP).read_text() == SECTIONS + (
        "## Active Phase\n\n- [Phase 2 — Loans](planning/phases/phase_2.md)\n\n## Next Phase\n\n_None_\n\n"
        f"## Completed Phases\n\n- [Phase 1 — Catalog]({ARCHIVED})\n"
    )
    assert status(root)["next"]["command"] == "gsd-tui plan-phase 2"
    assert lines(run_cli(root, "complete-phase", "1"), 3)[-1] == "SPEC_GAP phase 1 already completed"
    lines(run_cli(root, "undo"))
    assert planning(root) == before


def test_with_no_check_to_run_only_an_attestation_closes_a_phase(tmp_path):
    root = dalton_project(tmp_path, DONE)
    assert lines(run_cli(root, "complete-phase", "--yes"), 3)[-1] == "SPEC_GAP phase 1 has no review check"
    lines(run_cli(root, "complete-phase", "--attest", " "), 2)
    lines(run_cli(root, "complete-phase", "--attest", "Clicked\n- [ ] p1-9 through it"))
    assert (root / ARCHIVED).read_text().endswith("attested: Clicked - [ ] p1-9 through it\n")
    assert read(root).phase("1").state == "complete"


def test_a_user_at_the_terminal_is_asked_for_the_attestation(tmp_path):
    root = dalton_project(tmp_path, DONE)
    with pytest.raises(SpecGap):
        ScriptedDialog(None).run(root, "complete-phase")
    assert "COMPLETE_PHASE_DONE (1)" in ScriptedDialog("It lists them").run(root, "complete-phase").markers


@pytest.mark.parametrize(
    ("tasks", "files", "message"),
    [
        (row() + row("p1-2", status="On Hold"), {}, "phase 1 has open tasks: p1-1, p1-2"),
        (row(status="Done") * 2, {}, "duplicate task id p1-1 in phase_1.md"),
        (DONE + "- [ ] Forgotten\n\n", {}, f"{PHASE_1}:17: this item has no task id such as p1-2, so it is not read"),
        (DONE, {ARCHIVED: "older"}, f"{ARCHIVED} already exists"),
        (DONE, {PHASE_1: None}, "phase 1 has no file"),
    ],
)
def test_an_attestation_opens_no_other_gate(tmp_path, tasks, files, message):
    root = dalton_project(tmp_path, tasks, files)
    before = planning(root)
    assert lines(run_cli(root, "complete-phase", "--attest", "Fine"), 3)[1:] == [f"SPEC_GAP {message}"]
    assert planning(root) == before


def test_a_task_that_is_opened_while_the_checks_run_keeps_the_phase_open(tmp_path):
    root = dalton_project(tmp_path, DONE, suite())

    def reopen_and_approve(_):
        write_files(root, {PHASE_1: phase(DONE + item("p1-2"))})
        return True

    with pytest.raises(SpecGap, match="open tasks: p1-2"):
        ScriptedDialog(reopen_and_approve).run(root, "complete-phase")


def test_set_task_and_add_task(tmp_path):
    root = dalton_project(tmp_path, row())
    lines(run_cli(root, "add-task", "Find | sort", "--acceptance", "It finds", "--priority", "medium"))
    lines(run_cli(root, "set-task", "p1-1", "--status", "blocked", "--priority", "low"))
    expected = row(priority="L", status="blocked") + row("p1-2", "Find \\| sort", "M", acceptance="It finds")
    assert (root / PHASE_1).read_text() == phase(expected)
    lines(run_cli(root, "add-task", "Lend", "--phase", "2", "--acceptance", "It lends"))
    assert [(task.id, task.title) for task in read(root).phase("2").tasks] == [("p2-1", "Lend")]


@pytest.mark.parametrize(
    ("words", "exit_status"),
    [
        (["set-task", "p1-1", "--status", "completed"], 2),
        (["set-task", "p1-1"], 2),
        (["add-task", "Title", "--acceptance", "TBD"], 2),
        (["set-task", "p1-9", "--status", "blocked"], 3),
        (["set-task", "p1-2", "--status", "pending"], 3),
        (["set-task", "p1-3", "--priority", "low"], 3),
        (["add-task", "Title", "--acceptance", "Yes", "--phase", "7"], 3),
    ],
)
def test_a_refused_edit_changes_nothing(tmp_path, words, exit_status):
    root = dalton_project(tmp_path, row() + row("p1-2", status="Done") + row("p1-3") * 2)
    before = planning(root)
    lines(run_cli(root, *words), exit_status)
    assert planning(root) == before
