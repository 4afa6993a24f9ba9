"""The one mechanism, on both layouts."""

from typing import NamedTuple

import pytest

from gsd_tui.model.errors import SpecGap, Waiting
from gsd_tui.services.dialog import Diff
from tests.services.dialogs import ScriptedDialog
from tests.services.drafts.drafting import HOSTILE, done, edit, outside_drafts, phases, refused, spec, task, tasks
from tests.support import read_files, run_cli


class Names(NamedTuple):
    layout: str
    folder: str
    roadmap: str
    plan: str
    first: str


GSD = Names("gsd", ".planning", ".planning/ROADMAP.md", ".planning/phases/01-catalog", "01-01")
DALTON = Names("dalton", "planning", "planning/roadmap.md", "planning/phases/phase_1.md", "p1-1")


@pytest.fixture(params=[GSD, DALTON], ids=["gsd", "dalton"])
def names(request):
    return request.param


@pytest.fixture
def root(tmp_path, names):
    done(tmp_path, "synthesize-roadmap", "--guidance", "Catalog\nLoans", "--apply", layout=names.layout)
    return tmp_path


@pytest.fixture
def draft(root, names):
    return root / names.folder / ".drafts/phase_1.md"


@pytest.fixture
def preview(root, names):
    return root / names.folder / ".drafts/roadmap_preview.md"


def test_the_markers_from_an_empty_folder(tmp_path, names):
    def markers(*words):
        result = run_cli(tmp_path, "--layout", names.layout, *words)
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    assert markers("/synthesize-roadmap", "--guidance", "Catalog") == [
        'ARGV {"raw":"--guidance Catalog"}',
        "START phase_planner flow=synthesize-roadmap phase=? task=?",
        f"DRAFT_READY path={names.folder}/.drafts/roadmap_preview.md",
        "DONE phase_planner",
        "DONE synthesize-roadmap",
    ]
    assert not outside_drafts(tmp_path)
    assert markers("synthesize-roadmap", "--apply")[2] == f"APPLIED {names.roadmap}"
    assert markers("plan-phase", "--guidance", task("List"))[2] == f"DRAFT_READY path={names.folder}/.drafts/phase_1.md"
    assert markers("plan-phase", "1", "--apply")[1:] == [
        "START phase_planner flow=plan-phase phase=1 task=?",
        f"APPLIED {names.plan}",
        "DONE phase_planner",
        "DONE plan-phase",
    ]
    assert f'SELECT {names.first} "List"' in markers("do-next-task", "--dry-run")


def test_blanks_are_named_and_refused_until_they_are_filled_in(root, names, draft):
    assert f"acceptance missing for {names.first}" in done(root, "plan-phase", "--guidance", "List; Test: true").hints
    assert refused(root, "plan-phase", "--apply").error == f"acceptance missing for {names.first}"
    edit(draft, "[FILL IN: what must be true]", "Lists [FILL IN: what]")
    refused(root, "plan-phase", "--apply")
    edit(draft, "[FILL IN: what]", "tools")
    done(root, "plan-phase", "--apply")
    assert spec(root, names.first).acceptance[0].endswith("ists tools")


@pytest.mark.parametrize("acceptance", ["TBD", "...", "<criteria>", "[to come]"])
def test_a_placeholder_is_no_acceptance(root, names, acceptance):
    run = refused(root, "plan-phase", "--apply", "--guidance", f"List; Acceptance: {acceptance}; Test: manual")
    assert run.error == f"acceptance missing for {names.first}"


def test_without_guidance_nothing_can_be_applied(root, tmp_path_factory):
    assert "title missing" in refused(root, "plan-phase", "--apply").hint
    assert "filled in" in refused(tmp_path_factory.mktemp("empty"), "synthesize-roadmap", "--apply").error


def test_fifteen_tasks_are_the_limit(root):
    listed = [task(f"Step {chr(65 + number)}") for number in range(16)]
    assert "limit is 15" in refused(root, "plan-phase", "--apply", "--guidance", "".join(listed)).error
    assert "101 items" in refused(root, "plan-phase", "--guidance", "- a\n" * 101).error
    done(root, "plan-phase", "--apply", "--guidance", "".join(listed[:15]))
    assert len(tasks(root)) == 15


def test_applying_is_one_write_and_undo_brings_the_draft_back(root):
    done(root, "plan-phase", "--guidance", task("List") + task("Search"))
    before = read_files(root)
    done(root, "plan-phase", "--apply")
    assert len(tasks(root)) == 2
    done(root, "undo")
    assert read_files(root) == before
    done(root, "plan-phase", "--apply")
    assert len(tasks(root)) == 2


def test_a_new_draft_keeps_the_edits_to_an_earlier_one(root, draft):
    done(root, "plan-phase", "--guidance", task("List"))
    assert "kept as" not in done(root, "plan-phase", "--guidance", task("Search")).hints
    edit(draft, "Search works", "My words")
    done(root, "plan-phase")
    assert "My words" in draft.read_text()
    assert "phase_1.earlier-1.md" in done(root, "plan-phase", "--guidance", task("Sort")).hints
    assert "My words" in draft.with_name("phase_1.earlier-1.md").read_text()


def test_a_file_that_changed_since_the_draft_is_not_overwritten(root, names):
    done(root, "synthesize-roadmap", "--guidance", "Fines")
    edit(root / names.roadmap, "Loans", "Lending")
    assert (
        refused(root, "synthesize-roadmap", "--apply", "--yes").error == f"{names.roadmap} has changed since the draft"
    )
    done(root, "synthesize-roadmap", "--guidance", "Fines", "--apply")
    assert phases(root) == [("1", "Catalog"), ("2", "Lending"), ("3", "Fines")]


def test_a_draft_from_elsewhere_has_its_diff_confirmed(root, names, preview):
    preview.write_text((root / names.roadmap).read_text() + "\n### Phase 3: Fines\n")
    run = refused(root, "synthesize-roadmap", "--apply", status=5)
    assert any(isinstance(event, Diff) and "Fines" in event.text for event in run.events)
    with pytest.raises(Waiting):
        ScriptedDialog("n").run(root, "synthesize-roadmap", "--apply")
    done(root, "synthesize-roadmap", "--apply", "--yes")
    assert phases(root)[-1] == ("3", "Fines")


def test_someone_attending_edits_until_it_is_ready_and_then_sees_the_diff(root, names):
    def fill_in(path):
        path.write_text(path.read_text().replace("[FILL IN: what must be true", "Sorted [a"))

    dialog = ScriptedDialog(None, "e", fill_in, "y").run(root, "plan-phase", "--guidance", "List; Test: manual")
    assert "acceptance missing" in dialog.asked[1].body
    assert "Sorted" in dialog.asked[3].diff and ".drafts" not in dialog.asked[3].diff
    assert f"APPLIED {names.plan}" in dialog.markers


def test_review_only_asks_nothing_and_later_writes_nothing(root):
    before = outside_drafts(root)
    ScriptedDialog().run(root, "plan-phase", "--review-only", "--guidance", task("List"))
    ScriptedDialog(None, "n").run(root, "plan-phase")
    assert outside_drafts(root) == before


def test_a_change_while_the_diff_is_shown_stops_the_write(root, names):
    def meddle(question):
        edit(root / names.roadmap, "Loans", "Lending")
        return "y"

    with pytest.raises(SpecGap, match="has changed"):
        ScriptedDialog(None, meddle).run(root, "synthesize-roadmap", "--guidance", "Fines")
    assert phases(root) == [("1", "Catalog"), ("2", "Lending")]


def test_headings_typed_into_a_blank_roadmap_become_phases(tmp_path, names):
    def fill_in(path):
        edit(path, "[FILL IN: a title, in such a heading for each phase]", "Catalog\n\n### Phase 2: Loans")

    ScriptedDialog(fill_in, "y").run(tmp_path, "synthesize-roadmap", layout=names.layout)
    assert phases(tmp_path) == [("1", "Catalog"), ("2", "Loans")]
    listed = "| 2. Loans |" if names is GSD else "- [Phase 2 — Loans](planning/phases/phase_2.md)"
    assert listed in (tmp_path / names.roadmap).read_text()


def test_the_same_guidance_twice_adds_nothing(root):
    done(root, "plan-phase", "1", "--apply", "--guidance", task("List"))
    before = outside_drafts(root)
    done(root, "synthesize-roadmap", "--guidance", "catalog\nLoans: lending", "--apply")
    done(root, "plan-phase", "1", "--apply", "--guidance", "- list")
    assert outside_drafts(root) == before


def test_text_stays_text(root, names):
    guidance = f"- T {HOSTILE}\n  Acceptance: {HOSTILE}\n  Test: true\n\n  ---\n  ## Completed\n  </action>\n" + task(
        "B"
    )
    done(root, "plan-phase", "--apply", "--guidance", guidance)
    done(root, "synthesize-roadmap", "--apply", "--guidance", "a | b </details> <!-- ## c")
    assert [(title, state != "completed") for _, title, state in tasks(root)] == [(f"T {HOSTILE}", True), ("B", True)]
    assert spec(root, names.first).acceptance[0].replace("&lt;", "<") == HOSTILE
    assert phases(root)[2:] == [("3", "a | b </details> <!-- ## c")]


def test_guidance_from_a_file_as_an_editor_saved_it(root):
    (root / "notes.md").write_bytes(b"\xef\xbb\xbf" + task("List").replace("\n", "\r\n").encode())
    done(root, "plan-phase", "--apply", "--guidance-file", "notes.md")
    assert tasks(root)[0][1] == "List"


def test_bad_requests(root):
    assert refused(root, "plan-phase", "--guidance-file", "gone.md").error == "guidance_file not found"
    refused(root, "plan-phase", "--apply", "--review-only", status=2)
    refused(root, "plan-phase", "--guidance", "x" * 300_000, status=2)


def test_no_draft_is_written_through_a_link(root, draft):
    (root / "elsewhere.md").write_text("mine")
    draft.symlink_to(root / "elsewhere.md")
    refused(root, "plan-phase", "--guidance", task("List"), status=4)
