"""GSD's own tool reads what drafting wrote as we do."""

import pytest

from tests.services.drafts.drafting import HOSTILE, PHASE, Script, done, task
from tests.support import CORPUS, copy_corpus, gsd, status

pytestmark = pytest.mark.external


def test_from_an_empty_folder(tmp_path):
    done(
        tmp_path,
        "synthesize-roadmap",
        "--apply",
        "--guidance",
        "- Catalog: browse\n  Requirements: CAT-01\n- Loans",
        layout="gsd",
    )
    done(tmp_path, "discuss-phase", "1", "--decision", "Ignore case")
    assert [phase["disk_status"] for phase in gsd(tmp_path, "roadmap", "analyze")["phases"]] == [
        "discussed",
        "no_directory",
    ]
    guidance = task(f"T {HOSTILE}", "Files: app/(a)/[id].ts, b.py", "Requirements: CAT-01") + task(
        "B", "Checkpoint: Look"
    )
    done(tmp_path, "plan-phase", "--apply", "--guidance", guidance)
    first, second = gsd(tmp_path, "phase-plan-index", "1")["plans"]
    assert (first["files_modified"], first["task_count"], first["wave"]) == (["app/(a)/[id].ts", "b.py"], 1, 1)
    assert (second["depends_on"], second["autonomous"], second["wave"]) == (["01-01"], False, 2)
    for name in ("01-01", "01-02"):
        assert gsd(tmp_path, "verify", "plan-structure", f"{PHASE}/{name}-PLAN.md")["errors"] == []
    phase = gsd(tmp_path, "roadmap", "analyze")["phases"][0]
    assert (phase["goal"], phase["plan_count"], phase["disk_status"]) == ("browse", 2, "planned")
    health = gsd(tmp_path, "validate", "health")
    assert (health["errors"], [warning["code"] for warning in health["warnings"]]) == ([], ["W010"])


@pytest.mark.parametrize("name", CORPUS)
def test_a_real_project_gains_a_phase_and_a_plan(tmp_path, name):
    root = copy_corpus(name, tmp_path)
    if Script(root, "synthesize-roadmap").error == "no milestone is open":
        done(root, "new-milestone", "--name", "Next", "--phase", "First")
    before = status(root)
    done(root, "synthesize-roadmap", "--apply", "--guidance", "Zebra")
    (new,) = [phase for phase in status(root)["phases"] if phase not in before["phases"]]
    done(root, "plan-phase", new["id"], "--apply", "--guidance", task("Stripes"))
    workstream = ["--ws", before["workstream"]] if before["workstream"] else []
    counts = {phase["number"]: phase["plan_count"] for phase in gsd(root, "roadmap", "analyze", *workstream)["phases"]}
    assert counts[new["id"]] == 1
