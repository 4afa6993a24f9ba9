import pytest

from gsd_tui.services.drafts.by_agent import MAX_TURNS
from tests.projects import gsd_project
from tests.scripted.offline import run_offline, write
from tests.services.drafts.drafting import done, phases, refused, tasks
from tests.support import GSD_TUI

DRAFT = ".planning/.drafts/phase_1.md"
GOOD = "## List\nTest: pytest\nAcceptance:\n- Sorted\n"
BAD = "## List\nTest: pytest\n"


def writes(text):
    return f"printf '{text}' > {DRAFT}"


@pytest.fixture
def root(tmp_path):
    return gsd_project(tmp_path / "project", source={"app.py": "mine", ".gitignore": ".planning/\n"})


def test_the_brief_holds_the_guidance_the_language_and_the_tone(root):
    options = ("--guidance", "Keep it small", "--language", "de-DE", "--tone", "terse")
    done(root, "plan-phase", "1", *options, "--exec", f"cat > {DRAFT}")
    brief = (root / DRAFT).read_text()
    assert all(words in brief for words in ("Keep it small", "de-DE", "terse", DRAFT, ".planning/ROADMAP.md"))


def test_faults_go_back_to_be_mended(root):
    command = f"if grep -q 'acceptance missing for 01-01'; then {writes(GOOD)}; else {writes(BAD)}; fi"
    done(root, "plan-phase", "1", "--apply", "--exec", command)
    assert tasks(root) == [("01-01", "List", "pending")]


def test_the_turns_are_bounded_and_the_last_draft_is_kept(root):
    run = refused(root, "plan-phase", "1", "--apply", "--exec", f"echo '## Turn' >> {DRAFT}")
    assert run.error.startswith("acceptance missing")
    assert (root / DRAFT).read_text().count("## Turn") == MAX_TURNS


@pytest.mark.parametrize(
    ("stray", "path"),
    [
        ("echo x > app.py", "app.py"),
        ("rm .planning/STATE.md", ".planning/STATE.md"),
        ("echo x > .planning/.drafts/phase_2.md", ".planning/.drafts/phase_2.md"),
        (f"ln -sf ../../app.py {DRAFT}", DRAFT),
    ],
)
def test_any_other_write_is_a_violation_and_nothing_comes_back(root, stray, path):
    assert refused(root, "plan-phase", "1", "--exec", f"{writes(GOOD)}; {stray}", status=4).error == path
    assert not (root / DRAFT).exists()


def test_no_change_and_a_failure_leave_no_draft(root):
    assert refused(root, "plan-phase", "1", "--exec", "true").error == "no changes produced"
    refused(root, "plan-phase", "1", "--exec", f"{writes(GOOD)}; exit 7", status=1)
    assert not (root / DRAFT).exists()


def test_the_agent_goes_on_from_the_draft_that_is_there(root):
    done(root, "plan-phase", "1", "--exec", writes(GOOD))
    done(root, "plan-phase", "1", "--apply", "--guidance", "One more", "--exec", f"printf '{GOOD}' >> {DRAFT}")
    assert len(tasks(root)) == 2


def test_a_roadmap_by_command_in_an_empty_folder(tmp_path):
    command = "printf '# Shed\n\n### Phase 1 — Catalog\n' > planning/.drafts/roadmap_preview.md"
    done(tmp_path, "synthesize-roadmap", "--apply", "--exec", command, layout="dalton")
    assert phases(tmp_path) == [("1", "Catalog")]


@pytest.mark.external
@pytest.mark.parametrize("bubblewrap", [True, False])
def test_opencode_drafts_a_plan_and_mends_it(root, tmp_path, bubblewrap):
    words = ["plan-phase", "1", "--agent", "opencode", "--permit", "edit", "--tone", "terse", "--apply"]
    script = [write(DRAFT, BAD), "Done", write(DRAFT, GOOD), "Mended"]
    run = run_offline("opencode", script, [*GSD_TUI, *words], root, bubblewrap=bubblewrap, home=tmp_path / "home")
    assert (run.returncode, run.survivors) == (0, []), run.stdout + run.stderr
    assert "Tone: terse" in str(run.requests) and "acceptance missing for 01-01" in str(run.requests[-1])
    assert tasks(root) == [("01-01", "List", "pending")]


@pytest.mark.external
def test_opencode_that_starts_on_the_code_is_stopped(root, tmp_path):
    words = ["plan-phase", "1", "--agent", "opencode", "--permit", "edit"]
    script = [write(DRAFT, GOOD), write("new.py", "x"), "Done"]
    run = run_offline("opencode", script, [*GSD_TUI, *words], root, bubblewrap=True, home=tmp_path / "home")
    assert run.returncode == 4 and "IO_VIOLATION new.py" in run.stdout
    assert not (root / DRAFT).exists() and not (root / "new.py").exists()
