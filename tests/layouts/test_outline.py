import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.layouts.outline import as_value, read_guidance, read_sections


@pytest.mark.parametrize(
    "guidance",
    [
        "- Login\n- Logout",
        "* Login\n\n* Logout\n",
        "1. Login\n2) Logout",
        "Login\nLogout",
        "1.\xa0Login\n2. Logout",
        "-Login\n- Logout",
        "1.Login\n2. Logout",
        "• Login\n• Logout",
        "    - Login\n    - Logout",
        "- Login\n - Logout",
        "- [ ] Login\n- [ ] Logout",
        "- **Login**\n- **Task 2: Logout**",
        "Phase 1: Login\nPhase 2 — Logout",
        "1. Login 2. Logout",
        "Do these: 1) Login, 2) Logout",
        "Login; Logout",
        r"- Login\n- Logout",
        "We need accounts. People asked for them.\n\nThe tasks:\n  - Login\n  - Logout\n\nThanks.",
        "# App\n\n## Goals\n\n- Be fast\n\n## Phases\n\n- Login\n- Logout\n\n## Risks\n\n- None",
        "# App\n\n## Overview\n\nText\n\n### Phase 1: Login\n\n- works\n\n### Phase 2: Logout",
        "## Login\n\nSome words.\n\n## Logout",
        "---\ntitle: x\n---\n<!-- a\n- comment -->\n- Login\n  ```\n- code\n  ```\n- Logout",
    ],
)
def test_a_list_is_found_however_it_is_typed(guidance):
    assert [entry.title for entry in read_guidance(guidance).entries] == ["Login", "Logout"]


@pytest.mark.parametrize(
    "guidance",
    [
        "- Login\n  - a, b\n  - c\n  - Files: x.py, y.py\n- Next",
        "- Login\n  Acceptance: a,\n    b\n  Done when: c\n  **Files:** `x.py`, `y.py`\n- Next",
        "1. Login\n   - Acceptance:\n     - a, b\n     - c\n   - FILES:\n     - x.py\n     - y.py\n2. Next",
        "Login\n  - a, b\n  - c\nFiles: x.py, y.py\nNext",
        "Login\nAcceptance:\n- a, b\n- c\nFiles: x.py,y.py\n\nNext",
        "- Login\nAcceptance: a, b\nAcceptance: c\nFiles: x.py, y.py\n- Next",
        "- Login; Acceptance: a, b; Acceptance: c | Files: x.py, y.py\n- Next",
        '- [ ] p1-1 "Login"\n\nAcceptance:\n- a, b\n- c\n\nContext Manifest:\nx.py\ny.py\n\n- [ ] p1-2 "Next"',
        "### Task 1: Login\n- a, b\n- c\n\nFiles: x.py, y.py\n### Task 2: Next",
    ],
)
def test_details_belong_to_the_entry_above_them(guidance):
    login, following = read_guidance(guidance).entries
    assert (login.title, login.details) == ("Login", {"acceptance": ["a, b", "c"], "files": ["x.py", "y.py"]})
    assert (following.title, following.details) == ("Next", {})


def test_prose_is_no_list():
    general, entries = read_guidance("Build a shed for the street. It lends tools to whoever asks.")
    assert (entries, general.prose) == ([], "Build a shed for the street. It lends tools to whoever asks.")


def test_a_command_keeps_its_semicolons_and_pipes():
    (entry,) = read_guidance("Login; Test: cd a; make | grep ok, fine").entries
    assert entry["tests"] == ["cd a; make | grep ok, fine"]


def test_a_value_that_looks_like_a_label_stays_a_value():
    (entry,) = read_sections(f"## A\nAcceptance:\n- {as_value('Files: are listed')}").entries
    assert list(entry.details) == ["acceptance"]


@given(st.lists(st.sampled_from(["- a", "  - b", "## c", "  ## d", "```", "  ```", "<!--", "-->", "---", "", "  e"])))
def test_notes_open_no_section_and_hide_none(lines):
    general, entries = read_guidance("\n".join(lines))
    draft = "".join(f"## Entry\nAction:\n{entry.prose}\n" for entry in [general, *entries, general])
    assert [entry.title for entry in read_sections(draft).entries] == ["Entry"] * (len(entries) + 2)
