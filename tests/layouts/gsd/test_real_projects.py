"""Public projects and bug reports, and GSD's own tool as a second reader."""

import re

import pytest

from tests.support import CORPUS, copy_corpus, gsd, needs_corpus, read_files, status

pytestmark = pytest.mark.external

# What each owner would do next, and what needs them: model-labelled from each project's files.
EXPECTED = {
    "prisma-generate-uml": ("uat", "1", {"uat:1", "review:1"}),
    "arango-sparql-py": ("discuss", "8", {"blocker:5"}),
    "android-audio-balance": ("new-milestone", None, set()),
    "mindful-breathing": ("complete-milestone", None, {"handoff:None"}),
    "gg2d3": ("new-milestone", None, set()),
    "rssh": ("new-milestone", None, set()),
    "foglet-bbs": ("uat", "47", {"uat:44", "uat:45", "verification:46", "verification:47"}),
    "devflow": ("discuss", "43", {"conflict:42"}),
    "nemoclaw-governance": ("verify", "9", {"checkpoint:9"}),
    "memoChron": ("complete-milestone", None, {"review:8"}),
    "backmail": ("new-milestone", None, set()),
    "DnD_Tracker_Pro": ("run", "12", set()),
    "claude-code-tray": ("run", "11", {"handoff:None"}),
}
# What a file leaves open, though it was dealt with, asks for nothing or has shipped. Model-labelled with the history.
OLDER = {
    "arango-sparql-py": {"deferred:6", "deferred:7.1"},
    "foglet-bbs": {"deferred:44", "deferred:46"},
    "nemoclaw-governance": {"verification:6"},
    "memoChron": {"verification:6"},
    "DnD_Tracker_Pro": {"windows:None"},
}
# These are real, but of kinds that seldom are elsewhere, so they are listed as older and not counted.
REAL_BUT_OLDER = {
    "mindful-breathing": {"handoff:None"},
    "devflow": {"conflict:42"},
    "claude-code-tray": {"handoff:None"},
}


@needs_corpus
def test_the_corpus_is_here():
    assert {name.partition("__")[2] for name in CORPUS} >= set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_next_step_and_the_inbox_are_the_owners(tmp_path, name):
    found = status(copy_corpus(name, tmp_path))
    inbox, older = ({f"{item['kind']}:{item['phase']}" for item in found[key]} for key in ("inbox", "older"))
    action, phase, real = EXPECTED[name]
    uncounted = REAL_BUT_OLDER.get(name, set())
    assert older == OLDER.get(name, set()) | uncounted
    assert (found["next"]["action"], found["next"]["phase"], inbox) == (action, phase, real - uncounted)


@pytest.mark.parametrize("name", CORPUS)
def test_no_folder_or_plan_is_missing_or_doubled_and_nothing_is_written(tmp_path, name):
    root = copy_corpus(name, tmp_path)
    before = read_files(root)
    phases = status(root, "--all")["phases"]
    folders = [path for path in root.glob(".planning/**/*phases/*") if path.is_dir()]
    plans = [path for folder in folders for path in folder.glob("*PLAN.md")]
    assert sorted(root / phase["path"] for phase in phases if phase["path"]) == sorted(folders)
    assert sorted(root / task["path"] for phase in phases for task in phase["tasks"]) == sorted(plans)
    with_folder = {phase["id"] for phase in phases if phase["path"]}
    without = [phase["id"] for phase in phases if not phase["path"]]
    assert len(without) == len(set(without) - with_folder)
    assert read_files(root) == before


@pytest.mark.parametrize("name", CORPUS)
def test_gsds_tool_reads_the_same(tmp_path, name):
    """docs/states.md explains each difference that is allowed for here."""
    root = copy_corpus(name, tmp_path)
    found = status(root, "--all")
    stream = ["--ws", found["workstream"]] if found["workstream"] else []
    ours = {
        phase["path"].rpartition("/")[2]: phase for phase in found["phases"] if phase["path"] and not phase["archived"]
    }
    for theirs in gsd(root, "planning", "inspect", *stream)["phases"]:
        phase = ours[theirs["dir"]]
        salvaged = any(re.match(rf"{phase['path']}/.*VERIFICATION", entry["path"]) for entry in found["problems"])
        assert phase["verification"] == theirs["verification"]["status"] or salvaged, theirs["dir"]
        done = {task["id"]: task["state"] == "completed" for task in phase["tasks"]}
        differing = [plan["id"] for plan in theirs["plans"] if done.pop(plan["id"]) != plan["hasSummary"]]
        assert (differing, done) == ([], {}), theirs["dir"]
    ids = {phase["id"] for phase in found["phases"]}
    listed = {re.sub(r"^0+(?=\d)", "", phase["number"]) for phase in gsd(root, "roadmap", "analyze", *stream)["phases"]}
    assert listed <= ids
