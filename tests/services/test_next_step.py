"""Which record wins when the roadmap, STATE, a pause and the phase folders tell different stories."""

import json
import os
import subprocess

import pytest

from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan, roadmap, state, uat, verification
from tests.support import run_cli, status

FOLDERS = {1: "phases/01-catalog/01", 2: "phases/02-loans/02", 3: "phases/03-fines/03"}
CONFLICT = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> side\n"


def ticked(*numbers):
    return {"ROADMAP.md": roadmap("Catalog", "Loans", "Fines", ticked=numbers)}


def planned(phase, number=1, keys=""):
    return {f"{FOLDERS[phase]}-0{number}-PLAN.md": plan(keys=keys)}


def built(phase, number=1, on="2026-03-01", keys=""):
    return planned(phase, number, keys) | {f"{FOLDERS[phase]}-0{number}-SUMMARY.md": f"---\ncompleted: {on}\n---\n"}


def with_checkpoint(phase, number):
    text = plan().replace("</tasks>", '<task type="checkpoint:human-verify">Try it</task>\n</tasks>')
    return {f"{FOLDERS[phase]}-0{number}-PLAN.md": text}


def verified(phase):
    return built(phase) | {f"{FOLDERS[phase]}-VERIFICATION.md": verification()}


def at(phase, on="2026-03-01", stopped="", status="In progress", resume="None"):
    return {"STATE.md": state(phase, status, f"Last activity: {on}\nStopped at: {stopped}\nResume file: {resume}\n")}


def handoff(phase, on, action="Go on"):
    return {"HANDOFF.json": json.dumps({"phase": phase, "timestamp": f"{on}T10:00:00Z", "next_action": action})}


def note(folder, on="2026-03-02"):
    return {f"{folder}/.continue-here.md": f"---\nlast_updated: {on}\n---\n<next_action>Go on</next_action>\n"}


def read(root, planning):
    for path in gsd_project(root, ticked() | planning).rglob("*"):
        os.utime(path, (1, 1))
    return read_status(Workspace(root))


def said(upcoming):
    return upcoming and f"{upcoming.step.kind} {upcoming.step.task or upcoming.step.phase}"


def for_a_person(phase, *results, on="2026-03-01"):
    report = {f"{FOLDERS[phase]}-VERIFICATION.md": verification("human_needed", f"verified: {on}\n")}
    return built(phase) | report | {f"{FOLDERS[phase]}-UAT.md": uat(*results)}


def issue_found(on):
    return {f"{FOLDERS[1]}-UAT.md": uat("issue").replace("status:", f"updated: {on}\nstatus:")}


def phase_summary(text):
    return {f"{FOLDERS[1]}-SUMMARY.md": text}


def fenced(phase, heading="Current Position"):
    return {"STATE.md": f"# State\n\n## {heading}\n\n```text\nPhase:   {phase} — Fines\nStatus:  Ready to plan\n```\n"}


STORIES = {
    "STATE's position is set in a code block": (fenced(3), "discuss 3", "discuss 2"),
    "a code block elsewhere is an example": (fenced(3, "How to fill this in"), "discuss 1", None),
    "STATE went on from a phase that a person has tried": (for_a_person(1, "pass") | at(2), "discuss 2", "uat 1"),
    "STATE is still at it": (for_a_person(1, "pass") | at(1), "uat 1", None),
    "one of its tests still waits": (for_a_person(1, "pass", "[pending]") | at(2), "uat 1", "discuss 2"),
    "it was verified after STATE went on": (for_a_person(1, "pass", on="2026-03-09") | at(2), "uat 1", "discuss 2"),
    "the owner went back to a ticked phase, which now waits for its UAT": (
        ticked(1)
        | for_a_person(1, "[pending]", on="2026-03-09")
        | built(2)
        | at(1, "2026-03-09", status="UAT required"),
        "uat 1",
        "verify 2",
    ),
    "STATE only lingers on it": (
        ticked(1) | for_a_person(1, "[pending]") | built(2) | at(1, status="UAT required"),
        "verify 2",
        None,
    ),
    "STATE went on from a phase that nobody verified": (built(1) | at(2), "verify 1", "discuss 2"),
    "the last plan ends in a checkpoint, and the next phase was planned": (
        ticked() | built(1) | with_checkpoint(1, 2) | planned(2) | at(1),
        "run 02-01",
        "run 01-02",
    ),
    "the same, but STATE waits at that checkpoint": (
        ticked() | built(1) | with_checkpoint(1, 2) | planned(2) | at(1, stopped="01-02 checkpoint"),
        "run 01-02",
        None,
    ),
    "the same, but its owner plans several phases ahead": (
        ticked() | built(1) | with_checkpoint(1, 2) | planned(2) | planned(3) | at(1),
        "run 01-02",
        None,
    ),
    "STATE is at an unplanned phase, and a later one was planned": (
        planned(3) | at(1, "2026-03-02, phase 3 planned"),
        "discuss 1",
        None,
    ),
    "the last activity planned a phase beyond unplanned ones": (
        ticked(1)
        | verified(1)
        | {"ROADMAP.md": roadmap("A", "B", "B2", "C", ticked=[1])}
        | {"phases/04-c/04-01-PLAN.md": plan()}
        | at(1, "2026-03-02, phase 4 planned"),
        "run 04-01",
        "discuss 3",
    ),
    "a summary's title says that it is of the planning": (
        planned(1) | phase_summary("# Phase 1: Catalog - Planning Summary\n"),
        "run 01-01",
        None,
    ),
    "a summary's status says so": (
        planned(1) | planned(1, 2) | phase_summary("# Catalog\n\n**Status:** Ready for execution\n"),
        "run 01-01",
        None,
    ),
    "a summary of results speaks of planning": (
        planned(1) | phase_summary("# Route planning: Summary\n\n## Next phase\n\nStatus: planned\n"),
        "verify 1",
        None,
    ),
    "a fix is marked by its type": (
        verified(1) | issue_found("2026-03-02") | planned(1, 2, "type: gap_closure\n"),
        "run 01-02",
        None,
    ),
    "a fix is dated after the issue": (
        built(1, on="2026-03-05", keys="gap_closure: true\n") | issue_found("2026-03-02"),
        "uat 1",
        None,
    ),
    "an issue is dated after the fix": (
        built(1, keys="gap_closure: true\n") | issue_found("2026-03-02"),
        "fix-gaps 1",
        None,
    ),
    "STATE is ahead of the ticks": (at(3), "discuss 3", "discuss 2"),
    "STATE is older than later work": (planned(1) | built(2, on="2026-03-09") | at(1), "verify 2", None),
    "STATE went back to earlier work": (planned(1) | built(2) | at(1, "2026-03-09"), "run 01-01", None),
    "a phase was ticked as its last plan ended": (
        ticked(1, 2) | verified(1) | built(2) | at(2),
        "verify 2",
        None,
    ),
    "its owner has moved on from it": (ticked(1, 2) | verified(1) | built(2) | at(3), "discuss 3", "verify 2"),
    "its owner verifies nothing": (
        ticked(1, 2) | built(1) | built(2) | at(2, stopped="Completed 02-01-PLAN.md"),
        "discuss 3",
        None,
    ),
    "several phases were planned ahead": (built(1) | planned(2) | planned(3) | at(1), "verify 1", "run 02-01"),
    "the next phase has plans, but STATE waits for verification": (
        built(1) | planned(2) | at(1, status="Phase complete — ready for verification"),
        "verify 1",
        "run 02-01",
    ),
    "only the next phase has plans": (built(1) | planned(2) | at(1), "run 02-01", "verify 1"),
    "the next phase was planned since": (
        built(1) | planned(2) | at(1, "2026-03-02", "Phase 2 planned"),
        "run 02-01",
        "verify 1",
    ),
    "work stopped at a checkpoint of a later plan": (
        planned(1) | planned(1, 2) | at(1, stopped="01-02 Task 3, checkpoint:human-verify"),
        "run 01-02",
        None,
    ),
    "work stopped at a checkpoint of a ticked phase": (
        ticked(1) | built(1) | at(2, stopped="01-01 awaits its checkpoint"),
        "verify 1",
        "discuss 2",
    ),
    "a fix was planned below ticked plans": (
        {"ROADMAP.md": ticked(1)["ROADMAP.md"] + "- [x] 01-01-PLAN.md\n- [ ] 01-02-PLAN.md\n"}
        | verified(1)
        | planned(1, 2, "gap_closure: true\n")
        | at(2),
        "run 01-02",
        "discuss 2",
    ),
    "the last plan of a verified phase only lacks its summary": (
        {"ROADMAP.md": ticked()["ROADMAP.md"] + "- [x] 01-01-PLAN.md\n- [ ] 01-02-PLAN.md\n"}
        | verified(1)
        | planned(1, 2)
        | at(1, status="Phase complete"),
        "discuss 2",
        None,
    ),
    "STATE's resume file is a later plan": (
        planned(1) | planned(2) | planned(2, 2) | at(1, resume=".planning/phases/02-loans/02-02-PLAN.md"),
        "run 02-02",
        "run 01-01",
    ),
    "plans that work went around come before shipping": (
        ticked(1, 3) | verified(1) | planned(2) | verified(3) | at(3),
        "run 02-01",
        "complete-milestone None",
    ),
    "the fixes of a diagnosed UAT are done": (
        built(1, keys="gap_closure: true\n") | {f"{FOLDERS[1]}-UAT.md": uat("issue").replace("testing", "diagnosed")},
        "uat 1",
        None,
    ),
    "a handoff came after its phase was ticked": (
        ticked(1) | verified(1) | at(1) | handoff(1, "2026-03-02"),
        "resume 2",
        "discuss 2",
    ),
    "its phase has a summary from a later day": (
        built(1, on="2026-03-05") | planned(1, 2) | handoff(1, "2026-03-02"),
        "run 01-02",
        None,
    ),
    "what it was paused before is built": (built(1) | handoff(1, "2026-03-01", "/gsd-plan-phase 1"), "verify 1", None),
    "STATE is newer than a handoff with no phase": (
        at(1, "2026-03-09") | handoff(None, "2026-03-02"),
        "discuss 1",
        None,
    ),
    "a note lies in an unfinished phase": (planned(1) | at(1) | note("phases/01-catalog"), "resume 1", "run 01-01"),
    "a note lies in a folder with no number": (at(1) | note("phases/bug-hunt"), "resume bug-hunt", "discuss 1"),
    "a note lies in a spike": (at(1) | note("spikes/001-scanner"), "resume 1", "discuss 1"),
    "STATE is newer than a note": (planned(1) | at(1, "2026-03-09") | note("phases/01-catalog"), "run 01-01", None),
    "STATE names a note in a built phase": (
        built(1) | at(1, resume=".planning/phases/01-catalog/.continue-here.md") | note("phases/01-catalog"),
        "resume 1",
        "verify 1",
    ),
}


@pytest.mark.parametrize("story", STORIES)
def test_the_next_step_and_the_second_reading(tmp_path, story):
    planning, step, second = STORIES[story]
    found = read(tmp_path, planning)
    assert (said(found.next), said(found.second)) == (step, second)


def test_resuming_from_a_note_alone_ends_the_pause_and_keeps_the_note(tmp_path):
    assert said(read(tmp_path, planned(1) | at(1) | note("phases/01-catalog")).next) == "resume 1"
    assert run_cli(tmp_path, "resume").returncode == 0
    assert status(tmp_path)["next"]["action"] == "run"
    assert (tmp_path / ".planning/phases/01-catalog/.continue-here.md").exists()


def commit(root, subject):
    author = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    for arguments in (["init", "-q"], ["add", "-A"], [*author, "commit", "-q", "--allow-empty", "-m", subject]):
        subprocess.run(["git", *arguments], cwd=root, check=True)


def test_commits_put_a_plan_under_way_and_outdate_a_handoff(tmp_path):
    commit(gsd_project(tmp_path, planned(1) | handoff(1, "2020-03-02")), "docs(01): plan")
    assert status(tmp_path)["next"]["action"] == "resume"
    (tmp_path / "app.py").write_text("half\n")
    commit(tmp_path, "feat(01-01): half of it")
    found = status(tmp_path)
    (task,) = found["phases"][0]["tasks"]
    assert (found["next"]["action"], task["state"], len(task["commits"])) == ("run", "in_progress", 1)


@pytest.mark.parametrize("name", ["ROADMAP.md", "STATE.md", "REQUIREMENTS.md", f"{FOLDERS[1]}-UAT.md"])
@pytest.mark.parametrize("damage", ["merge", "utf-16", "utf-16-le"])
def test_a_file_that_may_hide_a_reason_to_stop_leaves_no_step(tmp_path, name, damage):
    text = (ticked() | at(1)).get(name, uat("pass"))
    found = read(tmp_path, verified(1) | {name: text + CONFLICT if damage == "merge" else text.encode(damage)})
    assert (found.next, found.inbox[0].kind, found.inbox[0].path) == (None, "unreadable", f".planning/{name}")
    assert name in found.idle_reason
    assert run_cli(tmp_path, "complete-phase", "1", "--attest", "Seen").returncode != 0


@pytest.mark.parametrize("name", ["PROJECT.md", "config.json", f"{FOLDERS[1]}-CONTEXT.md", f"{FOLDERS[1]}-01-PLAN.md"])
def test_merge_markers_in_any_other_file_are_a_problem(tmp_path, name):
    found = read(tmp_path, {name: "Title\n=======\n" + CONFLICT})
    assert [tuple(problem) for problem in found.problems] == [(f".planning/{name}", 3, "has merge-conflict markers")]


def test_codex_has_its_own_spelling_of_a_slash_command(tmp_path):
    assert read(tmp_path, {"config.json": '{"runtime": "codex"}'}).next.slash_command == "$gsd-discuss-phase 1"


def test_a_linked_planning_folder_is_one_problem_until_it_is_followed(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/.planning").symlink_to(gsd_project(tmp_path / "elsewhere") / ".planning")
    found = status(tmp_path / "project")
    assert (found["next"]["command"], len(found["problems"]), found["phases"]) == ("gsd-tui follow-link", 1, [])


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("ROADMAP.md", "### Phase 2: Loans"),
        ("ROADMAP.md", "- [ ] **Phase 1"),
        (f"{FOLDERS[1]}-UAT.md", "### 2. Check 2"),
    ],
)
def test_colour_codes_that_hide_a_heading_or_a_row_are_named(tmp_path, name, hidden):
    text = ticked().get(name, uat("pass", "issue"))
    found = read(tmp_path, verified(1) | {name: text.replace(hidden, f"\x1b[32m{hidden}\x1b[0m")})
    line = text[: text.index(hidden)].count("\n") + 1
    assert found.next is None
    assert (f".planning/{name}", line, "has terminal colour codes") in found.problems


def test_output_that_was_pasted_with_its_colours_is_no_problem(tmp_path):
    pasted = "---\nstatus: complete\n---\n\n\x1b[32m12 passed\x1b[0m\n\n```\n\x1b[1m# tests 12\x1b[0m\n```\n"
    found = read(tmp_path, planned(1) | {f"{FOLDERS[1]}-01-SUMMARY.md": pasted})
    assert (found.problems, found.next.step.kind) == ([], "verify")
