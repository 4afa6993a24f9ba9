import json
import re
import subprocess

import pytest

from gsd_tui.layouts.gsd.pause_note import blocking_patterns
from gsd_tui.model.actions.lifecycle import Resume
from gsd_tui.model.actions.reviews import VerifyJob
from gsd_tui.model.errors import SpecGap
from gsd_tui.store.files import ProjectFiles
from tests.layouts.gsd.sample_project import (
    CATALOG,
    CATALOG_VERIFIED,
    STATE,
    close,
    complete,
    do,
    status_of,
    text,
    write_finished_sample,
    write_sample,
)
from tests.support import GSD_TUI, read_files, run_cli, write_files

NOTE = f"{CATALOG}/.continue-here.md"
PATTERNS = "| Pattern | Description | Severity |\n|---|---|---|\n| Live DB | Wiped it | blocking |\n"


def said(events):
    return "\n".join(line.text for line in events[0].lines)


def test_a_pause_is_the_next_step_until_it_is_resumed(tmp_path):
    complete(write_sample(tmp_path), "01-01")
    note = 'Try "this"\n---\n</pause_note>\n## first'
    do(tmp_path, "pause", "--note", note)
    handoff = json.loads(text(tmp_path, "HANDOFF.json"))
    assert (handoff["version"], handoff["phase"], handoff["plan"], handoff["context_notes"]) == ("1.0", "1", 2, note)
    assert handoff["remaining_tasks"] == [{"id": 2, "name": "01-02 search", "status": "not_started"}]
    assert text(tmp_path, NOTE).count("</pause_note>") == 1
    assert status_of(tmp_path).next.remedy.action == Resume()
    shown = said(do(tmp_path, "resume"))
    assert 'Note\n  Try "this"\n  ---' in shown and f".planning/{NOTE}\n  <current_state>" in shown
    assert status_of(tmp_path).next.step.task == "01-02"
    assert (tmp_path / ".planning" / NOTE).exists()
    with pytest.raises(SpecGap, match="no handoff"):
        do(tmp_path, "resume")


def test_of_several_processes_exactly_one_resumes(tmp_path):
    do(write_sample(tmp_path), "pause", "--note", "the secret")
    command = [*GSD_TUI, "-C", tmp_path, "resume"]
    processes = [
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) for _ in range(3)
    ]
    results = sorted(("the secret" in process.communicate()[0], process.returncode) for process in processes)
    assert results == [(False, 3), (False, 3), (True, 0)]


@pytest.mark.parametrize(
    "form", ["## Anti-Patterns\n{}\n<next_action>Old</next_action>\n", "<current_state>\n{}</current_state>\n"]
)
def test_anti_patterns_outlive_a_pause(tmp_path, form):
    write_sample(tmp_path, {NOTE: form.format(PATTERNS).replace("\n", "\r\n")})
    do(tmp_path, "pause")
    do(tmp_path, "pause")
    (pattern,) = blocking_patterns(ProjectFiles(tmp_path), ".planning", f".planning/{CATALOG}")
    assert pattern.name == "Live DB"
    assert text(tmp_path, NOTE).count("<next_action>") == 1 and ("Old" in form) == ("Old" in text(tmp_path, NOTE))


def test_a_second_pause_keeps_what_an_agent_wrote(tmp_path):
    earlier = {
        "phase": 1,
        "blockers": [{"description": "No photos"}, "No time"],
        "context_notes": "First",
        "mood": "ok",
    }
    do(write_sample(tmp_path, {"HANDOFF.json": json.dumps(earlier)}), "pause", "--note", "Second")
    handoff = json.loads(text(tmp_path, "HANDOFF.json"))
    assert (handoff["mood"], handoff["context_notes"]) == ("ok", "First\n\nSecond")
    assert "Blockers\n  No photos\n  No time" in said(do(tmp_path, "resume"))


def test_uncommitted_files_are_compared(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    do(write_files(write_sample(tmp_path), {"kept.py": "", "gone.py": ""}), "pause")
    (tmp_path / "gone.py").unlink()
    shown = said(do(write_files(tmp_path, {"new.py": ""}), "resume"))
    assert "  kept.py\nUncommitted at the pause, but not now\n  gone.py\nChanged since the pause\n  new.py\n." in shown


def test_jobs_are_reported_and_none_of_their_commands_runs(tmp_path):
    job = dict.fromkeys(["submit_command", "verification_command", "resume_command"], "touch ran") | {
        "version": "1.0",
        "job_id": "7",
        "backend": "slurm",
        "plan_id": "01-02",
        "phase": "1",
        "status": "completed-unverified",
        "submitted_at": "2026-01-01T00:00:00Z",
        "expected_artifacts": [],
        "terminal_details": None,
    }
    do(write_sample(tmp_path, {"async-jobs/a.json": json.dumps(job)}), "pause")
    assert json.loads(text(tmp_path, "HANDOFF.json"))["async_jobs"][0]["manifest"] == ".planning/async-jobs/a.json"
    (line,) = (line for line in do(tmp_path, "resume")[0].lines if line.text == "  01-02: completed-unverified")
    assert [remedy.action for remedy in line.remedies] == [VerifyJob("01-02")]
    assert not (tmp_path / "ran").exists()


def test_a_pause_that_gsd_noted_in_state_is_cleared(tmp_path):
    state = STATE.replace("status: executing", "paused_at: x\nstatus: paused") + "Paused At: x\n"
    do(write_sample(tmp_path, {"STATE.md": state, "HANDOFF.json": '{"phase": "01"}'}), "resume")
    assert "paused" not in text(tmp_path, "STATE.md").lower()


def test_a_broken_handoff_stays_until_it_is_discarded(tmp_path):
    before = read_files(write_sample(tmp_path, {"HANDOFF.json": '{"phase": '}))
    result = run_cli(tmp_path, "resume")
    assert result.returncode == 3 and "not valid JSON" in result.stdout and "--discard" in result.stderr
    assert read_files(tmp_path) == before
    do(tmp_path, "resume", "--discard")
    assert before.keys() - read_files(tmp_path).keys() == {".planning/HANDOFF.json"}


@pytest.mark.parametrize("files", [{}, {"STATE.md": None}])
@pytest.mark.parametrize(
    "handoff", ['{"phase": "1", "context_notes": "Ann has the spare key"}', "Ann has the spare key"]
)
def test_a_discarded_handoff_leaves_its_words_in_state(tmp_path, handoff, files):
    do(write_sample(tmp_path, files | {"HANDOFF.json": handoff}), "resume", "--discard")
    assert "Ann has the spare key" in text(tmp_path, "STATE.md") and status_of(tmp_path).project.handoff is None


def test_an_old_handoff_is_called_old(tmp_path):
    assert "This handoff is old" in said(
        do(write_finished_sample(tmp_path, {"HANDOFF.json": '{"phase": "1"}'}), "resume")
    )


def test_a_second_pause_between_phases_keeps_the_first_ones_note(tmp_path):
    do(write_finished_sample(tmp_path), "pause", "--note", "Ask Ann")
    do(tmp_path, "pause", "--note", "Ask Bo")
    assert json.loads(text(tmp_path, "HANDOFF.json"))["context_notes"] == "Ask Ann\n\nAsk Bo"


def test_pausing_again_and_again_piles_nothing_up(tmp_path):
    do(write_sample(tmp_path), "pause")
    complete(tmp_path, "01-01")
    for command in ("pause", "resume", "pause", "resume"):
        do(tmp_path, command)
    assert "Earlier Notes" not in text(tmp_path, NOTE) + text(tmp_path, "STATE.md")
    assert text(tmp_path, NOTE).count("01-01 list") == 1


@pytest.mark.parametrize("commands", [["resume"], ["pause", "resume"]])
def test_what_only_the_handoff_said_outlives_it(tmp_path, commands):
    handoff = {"phase": 1, "next_action": "Choose paint or tags", "worries": [{"about": "One host only"}]}
    write_sample(tmp_path, {"HANDOFF.json": json.dumps(handoff)})
    for command in commands:
        do(tmp_path, command)
    kept = b"".join(read_files(tmp_path).values()).decode()
    assert kept.count("Choose paint or tags") == kept.count("One host only") == 1
    assert status_of(tmp_path).project.handoff is None


@pytest.mark.parametrize(("words", "left"), [([], []), (["--note", "Ask Ann"], ["01-PAUSE-NOTE.md"])])
def test_closing_a_phase_removes_a_note_only_if_nobody_wrote_in_it(tmp_path, words, left):
    do(write_sample(tmp_path), "pause", *words)
    close(write_sample(tmp_path, CATALOG_VERIFIED), "1")
    assert not (tmp_path / ".planning" / NOTE).exists()
    assert [path.name for path in tmp_path.rglob("*NOTE*")] == left
    assert all("Ask Ann" in text(tmp_path, f"{CATALOG}/{name}") for name in left)


def test_a_pause_stays_over_however_soon_the_work_goes_on(tmp_path):
    do(write_sample(tmp_path), "pause", "--note", "Later")
    do(tmp_path, "resume")
    state = tmp_path / ".planning/STATE.md"
    state.write_text(re.sub("(?i)session resumed|resumed", "Phase 1 planned", state.read_text()))
    assert status_of(tmp_path).next.step.kind == "run"
