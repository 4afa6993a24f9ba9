import re

import pytest

from gsd_tui.layouts.gsd.drafts.kinds import KINDS
from tests.projects import gsd_project, roadmap
from tests.services.drafts.drafting import PHASE, done, edit, refused
from tests.support import write_files

RESEARCH = "# R\n\n## Validation Architecture\n\n### Commands\n\nCAT-01: `pytest`\n\n## Sources\n\nElsewhere\n"


@pytest.fixture
def root(tmp_path):
    listed = roadmap("Catalog").replace("Catalog works", "Catalog works\n**Requirements**: CAT-01, CAT-02")
    return gsd_project(tmp_path, {"ROADMAP.md": listed, "config.json": '{"intel": {"enabled": true}}'}, {"app.py": ""})


def drafted(root, *words):
    return root / done(root, "draft", *words).markers[0].removeprefix("DRAFT_READY path=")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_goes_from_its_skeleton_to_its_place(root, kind):
    if kind == "validation":
        write_files(root / PHASE, {"01-RESEARCH.md": RESEARCH})
    draft = drafted(root, kind.upper(), "1")
    assert "filled in" in refused(root, "draft", kind, "1", "--apply").error
    draft.write_text(re.sub(r"\[FILL IN[^\]]*\]", "See `app.py`.", draft.read_text()))
    target = done(root, "draft", kind.title(), "1", "--apply").markers[0].removeprefix("APPLIED ")
    assert target in (f"{PHASE}/01-{KINDS[kind].file}", f".planning/{KINDS[kind].file}")
    assert "See `app.py`." in (root / target).read_text() and not draft.exists()


def test_validation_is_derived_from_the_research(root):
    assert "no research" in refused(root, "draft", "validation").error
    write_files(root / PHASE, {"01-RESEARCH.md": RESEARCH})
    draft = drafted(root, "validation")
    assert "CAT-01: `pytest`" in draft.read_text() and "Elsewhere" not in draft.read_text()
    edit(draft, "- CAT-02: [FILL IN: the test that shows CAT-02]", "")
    assert refused(root, "draft", "validation", "--apply").error == "no test is named for CAT-02"


def test_guidance_fills_the_sections_that_it_heads_and_opens_no_others(root):
    guidance = "Think small\n## Other\n---\n## when to apply them\n- Always"
    done(root, "draft", "methodology", "--apply", "--guidance", guidance)
    text = (root / ".planning/METHODOLOGY.md").read_text()
    assert text.endswith("## Lenses\n\nThink small\n\\## Other\n\\---\n\n## When to Apply Them\n\n- Always\n")


def test_a_map_must_have_its_sections_and_cite_a_real_file(root):
    guidance = "In `gone.py`\n## Where New Code Goes\nAnywhere"
    assert "no file of this project" in refused(root, "draft", "structure", "--apply", "--guidance", guidance).error
    edit(root / ".planning/.drafts/structure.md", "## Folders", "## Other")
    assert refused(root, "draft", "structure", "--apply").error == "the section Folders is missing"


def test_a_document_that_is_there_is_added_to_under_its_own_name(root):
    write_files(root, {".planning/codebase/stack.md": "# Mine\r\n\r\nPython.\r\n"})
    done(root, "draft", "codebase/STACK.md", "--apply", "--guidance", "## Dependencies\nFlask")
    assert (
        root / ".planning/codebase/stack.md"
    ).read_bytes() == b"# Mine\r\n\r\nPython.\r\n\r\n## Dependencies\r\n\r\nFlask\r\n"


def test_switches_and_names(root):
    write_files(root, {".planning/config.json": '{"workflow": {"nyquist_validation": false}}'})
    assert refused(root, "draft", "api_surface").error == "intel.enabled is off in config.json"
    assert drafted(root, "api_surface", "--force").exists()
    assert "Validation Architecture" not in drafted(root, "research").read_text()
    assert len(done(root, "draft", "codebase").markers) == 7
    assert "research" in refused(root, "draft", "poem", status=2).hint
