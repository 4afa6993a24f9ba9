"""The right answers on real projects, as read from their files."""

import pytest

from tests.services.running import run
from tests.support import CORPUS, copy_corpus, gsd, read_files, status

pytestmark = pytest.mark.external


def places(root, kind):
    findings = run(root, "doctor", "--json").data["findings"]
    found = (place for finding in findings if finding["kind"] == kind for place in finding["places"])
    return {f"{place['path'].rpartition('/')[2]}:{place['line']}" for place in found}


def lines(name, *numbers):
    return {f"{name}.md:{number}" for number in numbers}


@pytest.mark.parametrize(
    ("name", "fixable", "judgement"),
    [
        ("prisma-generate-uml", lines("ROADMAP", 59), set()),
        ("DnD_Tracker_Pro", lines("STATE", 9, 11), set()),
        ("backmail", set(), set()),
        (
            "foglet-bbs",
            lines("ROADMAP", 57, 73, 188) | lines("STATE", 13, 14),
            lines("REQUIREMENTS", 36, 37, 41, 43) | lines("ROADMAP", 17) | lines("STATE", 28),
        ),
        (
            "memoChron",
            lines("REQUIREMENTS", 16, 17, 18, 19, 27) | lines("ROADMAP", 33, 35, 36, 210),
            lines("STATE", 30),
        ),
    ],
)
def test_doctor(tmp_path, name, fixable, judgement):
    root = copy_corpus(name, tmp_path)
    assert (places(root, "fixable"), places(root, "judgement")) == (fixable, judgement)


@pytest.mark.parametrize("name", CORPUS)
def test_a_repair_changes_no_state_and_gsd_reads_it_as_we_do(tmp_path, name):
    root = copy_corpus(name, tmp_path)
    before, left, untouched = status(root), len(places(root, "judgement")), read_files(root)
    run(root, "doctor", "--fix", "--yes")
    repaired, after = read_files(root), status(root)
    assert (after["phases"], after["next"]) == (before["phases"], before["next"])
    assert (places(root, "fixable"), len(places(root, "judgement"))) == (set(), left)
    run(root, "doctor", "--fix", "--yes")
    assert read_files(root) == repaired
    if repaired == untouched:
        return
    workstream = ["--ws", after["workstream"]] if after["workstream"] else []
    ours = {phase["id"]: phase for phase in after["phases"]}
    for phase in gsd(root, "roadmap", "analyze", *workstream)["phases"]:
        if phase["roadmap_complete"] and (own := ours.get(phase["number"].lstrip("0"))):
            assert own["state"] in ("complete", "done_unverified", "conflict")
    path = ".planning/STATE.md"
    if repaired.get(path) != untouched.get(path):
        progress = gsd(root, "state", "json")["progress"]
        assert all(f"{key}: {progress[key]}\n".encode() in repaired[path] for key in ("total_plans", "completed_plans"))


@pytest.mark.parametrize(
    ("name", "total", "requirement", "plans", "holes"),
    [
        ("memoChron", 15, "DIR-02", ["06-01", "06-04", "06-05"], ["phase 6 has a verification that needs a person"]),
        (
            "foglet-bbs",
            19,
            "POST-01",
            ["44-01", "44-02"],
            ["phase 44 has no verification", "phase 44 has 8 open UAT tests"],
        ),
        ("android-audio-balance", 12, "GAIN-03", ["04-01", "04-02"], []),
    ],
)
def test_trace(tmp_path, name, total, requirement, plans, holes):
    root = copy_corpus(name, tmp_path)
    traced = {entry["id"]: entry for entry in run(root, "trace", "--json").data["requirements"]}
    (phase,) = traced[requirement]["phases"]
    assert (len(traced), [plan["id"] for plan in phase["plans"]], traced[requirement]["holes"]) == (total, plans, holes)
    assert max(len(line.text) for line in run(root, "trace").lines) <= 80


@pytest.mark.parametrize(
    ("name", "text", "total"),
    [("backmail", "KeyRing", 475), ("DnD_Tracker_Pro", "WÜRFEL", 141), ("nemoclaw-governance", "ガバナンス", 17)],
)
def test_search(tmp_path, name, text, total):
    root = copy_corpus(name, tmp_path)
    found = run(root, "search", text, "--json").data
    assert found["total"] == total
    for match in found["matches"]:
        assert text.lower() in (root / match["path"]).read_text("utf-8").split("\n")[match["line"] - 1].lower()
