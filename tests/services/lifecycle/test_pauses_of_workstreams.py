"""GSD leaves each HANDOFF.json at the top of `.planning/`, whichever workstream was paused."""

import json

import pytest

from tests.projects import gsd_project, plan, roadmap, state
from tests.support import read_files, run_cli

WRITTEN = "2026-03-02T17:00:00Z"
NOTE = f"---\nstatus: paused\nlast_updated: {WRITTEN}\n---\n\nThe ladder is broken.\n"


def handoff(**keys):
    return json.dumps({"timestamp": WRITTEN, "phase": "1", "next_action": "Ask Ann about the hinges", **keys})


def house(root, files):
    for folder in ("", "workstreams/door/", "workstreams/roof/"):
        files = {f"{folder}ROADMAP.md": roadmap("Build"), f"{folder}STATE.md": state(), **files}
        files[f"{folder}phases/01-build/01-01-PLAN.md"] = plan()
    return gsd_project(root, files)


def pauses(root, workstream):
    found = json.loads(run_cli(root, "--workstream", workstream, "status", "--json", "--all").stdout)
    return [item["path"] for item in found["inbox"] if item["kind"] == "handoff"]


@pytest.mark.parametrize(
    ("keys", "paused"),
    [
        ({"phase_dir": ".planning/workstreams/door/phases/01-build"}, ["door"]),
        ({"phase_dir": "C:\\house\\.planning\\workstreams\\door\\phases\\01-build"}, ["door"]),
        ({"workstream": "door", "phase": None}, ["door"]),
        ({"phase_dir": ".planning/phases/01-build/"}, ["."]),
        ({"workstream": "cellar"}, [".", "door", "roof"]),
    ],
)
def test_a_pause_shows_where_it_says_that_it_was_made(tmp_path, keys, paused):
    root = house(tmp_path, {"HANDOFF.json": handoff(**keys), ".continue-here.md": NOTE})
    assert [name for name in (".", "door", "roof") if pauses(root, name)] == paused


def test_no_command_in_another_workstream_takes_it(tmp_path):
    files = {"HANDOFF.json": handoff(workstream="door"), ".continue-here.md": NOTE}
    root = house(tmp_path, files)
    commands = [("resume",), ("resume", "--discard"), ("pause", "--note", "Rain is due"), ("resume",)]
    assert [run_cli(root, "--workstream", "roof", *words).returncode for words in commands] == [3, 3, 0, 0]
    (root / ".planning/workstreams/roof/phases/01-build/.continue-here.md").unlink()
    (root / ".planning/workstreams/roof/HANDOFF.json").write_text(handoff())
    assert run_cli(root, "--workstream", "roof", "resume").returncode == 0
    at_the_top = run_cli(root, "--workstream", ".", "pause")
    assert at_the_top.returncode == 3 and "holds the pause of .planning/workstreams/door" in at_the_top.stdout
    assert {name: read_files(root / ".planning")[name].decode() for name in files} == files


def test_of_two_handoffs_of_one_workstream_the_newer_counts(tmp_path):
    own = "workstreams/door/HANDOFF.json"
    root = house(tmp_path, {"HANDOFF.json": handoff(workstream="door"), own: handoff(timestamp="2026-01-01")})
    assert pauses(root, "door") == [".planning/HANDOFF.json"]
    (root / ".planning" / own).write_text(handoff(timestamp="2026-04-01"))
    assert pauses(root, "door") == [f".planning/{own}"]


def test_a_pause_keeps_the_words_of_an_old_handoff_that_a_note_has_replaced(tmp_path):
    root = house(tmp_path, {"HANDOFF.json": handoff(phase="9", timestamp="2026-01-01"), ".continue-here.md": NOTE})
    assert pauses(root, ".") == [".planning/.continue-here.md"]
    assert run_cli(root, "--workstream", ".", "pause").returncode == 0
    assert "Ask Ann about the hinges" in (root / ".planning/phases/01-build/.continue-here.md").read_text("utf-8")
