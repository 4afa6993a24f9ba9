import pytest

from gsd_tui.layouts.gsd.context import decisions
from gsd_tui.layouts.gsd.drafts.decisions_index import MAX_DECISIONS
from gsd_tui.model.errors import Cancelled
from gsd_tui.services.dialog import Line
from tests.projects import gsd_project, roadmap
from tests.services.dialogs import ScriptedDialog
from tests.services.drafts.drafting import HOSTILE, PHASE, done, edit, refused
from tests.support import read_files, status

CONTEXT = f"{PHASE}/01-CONTEXT.md"


def test_a_first_discussion_is_recorded_logged_and_undoable(tmp_path):
    root = gsd_project(tmp_path)
    before = read_files(root)
    hostile = f"</decisions> {HOSTILE}"
    said = ("--boundary", "Browsing\n## only", "--decision", hostile, "--decision", "Ignore case", "--defer", "Photos")
    done(root, "discuss-phase", "1", *said, "--reference", "docs/adr.md")
    text = (root / CONTEXT).read_text()
    assert decisions(text) == [f"D-01: {hostile}", "D-02: Ignore case"]
    assert "Browsing\n\\## only" in text and "- Photos\n\n</deferred>" in text and "- docs/adr.md\n\n</canon" in text
    assert "Ignore case" in (root / PHASE / "01-DISCUSSION-LOG.md").read_text()
    assert status(root)["next"]["action"] == "plan"
    assert "already" in done(root, "discuss-phase", "1", *said).hints
    done(root, "undo")
    assert read_files(root) == before


@pytest.mark.parametrize(
    "existing",
    [
        "<domain>Browsing</domain>\n<decisions>\n- **D-07:** Old\n</decisions>",
        "\ufeff<decisions>\r\n- **D-07:** Old\r\n\r\n### Claude's Discretion\r\n- Colours\r\n</decisions>\r\n",
        "# Context\n\n## Decisions\n\n- D-07: Old\n\n### Claude's Discretion\n\n- Colours\n\n## Notes\n\nMine \udcff",
    ],
)
def test_an_existing_context_loses_no_byte_and_numbers_on(tmp_path, existing):
    before = existing.encode("utf-8", "surrogateescape")
    root = gsd_project(tmp_path, source={CONTEXT: before})
    done(root, "discuss-phase", "1", "--decision", "New", "--decision", "old", "--boundary", "No loans", "--defer", "X")
    done(root, "discuss-phase", "1", "--decision", "Newer")
    after = (root / CONTEXT).read_bytes()
    assert decisions(after.decode(errors="replace")) == ["D-07: Old", "D-08: New", "D-09: Newer"]
    remaining = iter(after)
    assert all(byte in remaining for byte in before)
    assert after.count(b"\r\n") in (0, after.count(b"\n"))


def test_earlier_decisions_come_first_and_then_the_questions(tmp_path):
    root = gsd_project(tmp_path)
    done(root, "discuss-phase", "1", "--decision", "Use SQLite")
    refused(root, "discuss-phase", "2", status=5)
    dialog = ScriptedDialog()

    def boundary(prompt):
        assert [event.text for event in dialog.events if isinstance(event, Line)][-1] == "  D-01: Use SQLite"
        return "Lending only"

    dialog.answers, dialog.by_key = [boundary, "- A week\nNo fees", None, "Fines", "y"], True
    dialog.run(root, "discuss-phase", "2")
    assert "+- **D-02:** No fees" in dialog.asked[-1].diff
    assert decisions((root / ".planning/phases/02-loans/02-CONTEXT.md").read_text()) == [
        "D-01: A week",
        "D-02: No fees",
    ]
    with pytest.raises(Cancelled):
        ScriptedDialog(None, None, None, None).run(root, "discuss-phase", "2")


def test_the_index_starts_with_the_fourth_phase_is_bounded_and_keeps_what_others_wrote(tmp_path):
    many = "<decisions>\n" + "".join(f"- **D-{n}:** {'word ' * 100}\n" for n in range(1, 101)) + "</decisions>\n"
    earlier = {f"phases/0{n}-x/0{n}-CONTEXT.md": many for n in (1, 2)}
    root = gsd_project(tmp_path, {"ROADMAP.md": roadmap(*"XXXX"), **earlier})
    index = root / ".planning/DECISIONS-INDEX.md"
    done(root, "discuss-phase", "3", "--decision", "Third")
    assert not index.exists()
    done(root, "discuss-phase", "4", "--decision", "Fourth")
    edit(index, "# Decisions Index", "# Mine")
    done(root, "discuss-phase", "4", "--decision", "Fifth")
    text = index.read_text()
    assert text.startswith("# Mine") and "- **D-01:** Fourth\n- **D-02:** Fifth" in text
    assert text.count("- **D-") == MAX_DECISIONS and "53 older decisions" in text
    assert max(map(len, text.splitlines())) < 220


def test_unnumbered_decisions_still_count(tmp_path):
    root = gsd_project(tmp_path, source={CONTEXT: "<decisions>\n- Old\n</decisions>\n"})
    done(root, "discuss-phase", "1", "--decision", "New")
    assert decisions((root / CONTEXT).read_text()) == ["Old", "D-01: New"]
