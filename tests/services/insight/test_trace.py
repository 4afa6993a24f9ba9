from tests.projects import gsd_project, plan, roadmap, summary, uat, verification
from tests.services.running import run

LONG = "REQ-overdue-notices-and-fines-by-post"
REQUIREMENTS = f"""## v1 Requirements

- [x] **CAT-01**: List tools
- [ ] **CAT-02**: Search tools
- [ ] **CAT-03**: Show photos
- [ ] **LOAN-01**: Borrow a tool
- [ ] **{LONG}**: Fines
- [ ] **GONE-01**: Reserve a tool

## v2 Requirements

- **APP-01**: An app

## Traceability

| Requirement | Phase | Status |
|---|---|---|
| CAT-03 | Phase 1 | Pending |
| LOAN-01 | Phase 2 | Pending |
| GONE-01 | Phase 9 | Pending |
"""
ARCHIVE = {
    "milestones/v0.9-REQUIREMENTS.md": "- [x] **CAT-01**: An old meaning\n- [x] **OLD-01**: Log in\n",
    "milestones/v0.9-phases/01-login/01-01-PLAN.md": plan(keys="requirements: [CAT-01]\n"),
    "milestones/v0.9-phases/01-login/01-01-SUMMARY.md": "---\nrequirements-completed: [OLD-01]\n---\n",
    "milestones/v0.9-phases/01-login/01-VERIFICATION.md": verification(),
}
LIVE = {
    "REQUIREMENTS.md": REQUIREMENTS,
    "ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1]),
    "phases/01-catalog/01-01-PLAN.md": plan(keys="requirements: [CAT-01]\n"),
    "phases/01-catalog/01-01-SUMMARY.md": summary(),
    "phases/01-catalog/01-02-PLAN.md": plan(keys="requirements: [CAT-02]\n"),
    "phases/01-catalog/01-03-PLAN.md": plan(keys="requirements: [CAT-03]\nstatus: superseded\n"),
    "phases/01-catalog/01-VERIFICATION.md": verification(),
}


def holes(root, *words):
    return {entry["id"]: entry["holes"] for entry in run(root, "trace", "--json", *words).data["requirements"]}


def test_each_break_in_the_chain_is_a_hole(tmp_path):
    assert holes(gsd_project(tmp_path, LIVE | ARCHIVE)) == {
        "CAT-01": [],
        "CAT-02": ["plan 01-02 is not done"],
        "CAT-03": ["no plan of phase 1 names it"],
        "LOAN-01": ["phase 2 has no plans"],
        LONG: ["no phase covers it"],
        "GONE-01": ["phase 9 does not exist"],
    }


def test_verification_and_uat_are_part_of_the_chain(tmp_path):
    evidence = {
        "phases/01-catalog/01-VERIFICATION.md": verification("gaps_found"),
        "phases/01-catalog/01-UAT.md": uat("pass", "issue", "[pending]"),
    }
    root = gsd_project(tmp_path, LIVE | evidence)
    lacks = ["gaps in its verification", "1 UAT issue", "1 open UAT test"]
    assert holes(root, "cat-01") == {"CAT-01": [f"phase 1 has {lack}" for lack in lacks]}
    lines = run(root, "trace").lines
    assert max(len(line.text) for line in lines) <= 80
    row = next(line for line in lines if line.text.startswith("✗ CAT-01"))
    assert (row.text.split()[2:], row.line) == (["1", "01-01", "1/1", "✗", "gaps", "✗", "1/3"], 3)
    shown = {line.path.rpartition("/")[2] for line in run(root, "trace", "CAT-01").lines if line.path}
    assert shown > {"01-01-PLAN.md", "01-01-SUMMARY.md", "01-VERIFICATION.md", "01-UAT.md"}


def test_between_milestones_the_archive_is_traced(tmp_path):
    root = gsd_project(tmp_path, ARCHIVE | {"ROADMAP.md": "# Roadmap\n"})
    assert holes(root) == {"CAT-01": [], "OLD-01": []}
    assert "archived v0.9" in run(root, "trace").lines[0].text


def test_an_id_is_looked_for_in_the_live_file_first(tmp_path):
    root = gsd_project(tmp_path, LIVE | ARCHIVE)
    for name, folder in (("CAT-01", "phases/01-catalog"), ("OLD-01", "milestones/v0.9-phases/01-login")):
        (traced,) = run(root, "trace", name, "--json").data["requirements"]
        assert [phase["path"] for phase in traced["phases"]] == [f".planning/{folder}"]
    assert run(root, "trace", "APP-01").lines[-1].text == "It is kept for a later milestone."
    assert run(root, "trace", "CAT-99").code == run(gsd_project(tmp_path / "bare"), "trace").code == 3
