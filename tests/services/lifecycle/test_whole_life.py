"""From an empty folder through two phases to a shipped milestone, by our commands alone."""

import pytest

from tests.layouts.gsd.sample_project import ailments, text
from tests.support import gsd, run_cli, status, write_files

# For each state of ours, what GSD calls such a phase.
DISK_STATUS = {
    "not_started": {"no_directory", "empty", "discussed"},
    "planned": {"planned"},
    "in_progress": {"planned"},
    "executed": {"partial"},
    "needs_review": {"partial"},
    "complete": {"complete"},
}


def live(root, check):
    def step(*words, then, exits=0):
        result = run_cli(root, *words)
        assert result.returncode == exits, result.stdout + result.stderr
        found = status(root)
        assert (found["next"]["action"], found["problems"]) == (then, []), words
        check(found)

    def build(number, tool):
        step("discuss-phase", number, "--boundary", f"Only the {tool}", "--decision", "Keep it plain", then="plan")
        guidance = (
            f"- Add the {tool}\n  Files: {tool}.txt\n  Test: grep -q {tool} {tool}.txt\n  Acceptance: It is listed"
        )
        step("plan-phase", number, "--apply", "--guidance", guidance, then="run")
        step("do-next-task", then="run", exits=5)
        write_files(root, {f"{tool}.txt": tool})
        step("do-next-task", "--yes", then="verify")

    step("new-project", "--name", "Shed", "--requirement", "List a drill", "--phase", "Drills", then="discuss")
    step("add-phase", "Saws", then="discuss")
    build("1", "drill")
    step("verify-phase", "1", "--yes", "--attest", "I saw the drill", then="complete-phase")
    step("complete-phase", "1", "--attest", "Nothing to lint", then="discuss")
    step("pause", "--note", "Saws next", then="resume")
    step("resume", then="discuss")
    build("2", "saw")
    step("verify-phase", "2", "--yes", then="uat", exits=5)
    step("uat", "start", "2", then="uat")
    for test in range(1, status(root)["phases"][1]["uat"]["total"] + 1):
        assert run_cli(root, "uat", "answer", "2", str(test), "pass").returncode == 0
    step("uat", "accept", "2", "--force", then="complete-phase")
    step("complete-phase", "2", "--attest", "Nothing to lint", then="complete-milestone")
    step("complete-milestone", "v1.0", "--yes", then="new-milestone")
    assert [(phase["state"], phase["archived"]) for phase in status(root, "--all")["phases"]] == [
        ("complete", True)
    ] * 2
    assert "- Add the drill\n- Add the saw\n" in text(root, "MILESTONES.md")
    assert "Known Gaps" not in text(root, "MILESTONES.md")
    step("new-milestone", "--phase", "Ladders", then="discuss")


def test_the_whole_life(tmp_path):
    def no_conflict(found):
        assert "conflict" not in [item["kind"] for item in found["inbox"]]

    live(tmp_path, no_conflict)


@pytest.mark.external
def test_gsd_agrees_after_every_step(tmp_path):
    def agrees(found):
        assert not ailments(tmp_path)
        theirs = gsd(tmp_path, "roadmap", "analyze")["phases"]
        for ours, phase in zip(found["phases"], theirs, strict=True):
            done = [task for task in ours["tasks"] if task["state"] == "completed"]
            counts = (ours["id"], len(ours["tasks"]), len(done))
            assert counts == (phase["number"], phase["plan_count"], phase["summary_count"])
            assert phase["disk_status"] in DISK_STATUS[ours["state"]], ours
        state = gsd(tmp_path, "state", "json")
        assert state["milestone"] == found["milestone"]
        if found["next"]["phase"]:
            assert state["current_phase"] == found["next"]["phase"]

    live(tmp_path, agrees)
