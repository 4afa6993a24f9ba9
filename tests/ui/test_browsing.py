import subprocess
import sys

import pytest

from gsd_tui.services.appearance import remember_theme
from gsd_tui.services.following import Runs
from gsd_tui.services.status import read_status
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.locks import own_lock
from gsd_tui.ui import keymap
from gsd_tui.ui.draw.span_styles import SpanStyles
from gsd_tui.ui.panes.chrome import header_rows
from gsd_tui.ui.reference import key_page
from tests.history import History
from tests.projects import gsd_project, plan, roadmap, state, summary, uat, verification
from tests.reviews import job_project
from tests.support import REPOSITORY, read_files, write_files
from tests.ui.driver import drive, story
from tests.ui.projects import PHASE, three_tasks, use_editor

LONG = "".join(f"## Part {number}\n\nText of part {number}.\n\n" for number in range(1, 3001))


@story
async def test_it_opens_on_the_next_task_and_writes_nothing(tmp_path):
    before = read_files(three_tasks(tmp_path))
    async with drive(tmp_path) as user:
        assert "01-02 List the tools" in user.selected()
        assert "Shed  v1.0" in user.text("header")
        assert "0/2 phases   Next: run 01-02 (n)" in user.text("header")
        for text in ("ready", "It works", "app.py", "$ grep -q done app.py"):
            assert text in user.text("detail")
        await user.press("G", "g", "enter", "?", "escape")
    assert read_files(tmp_path) == before


@story
async def test_a_blocked_task_says_why_and_so_does_its_key(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("j")
        assert "It cannot start: waits for 01-02" in user.text("detail")
        assert "Next: run 01-02 (n)" in user.text("header")
        await user.press("r")
        assert "01-03 cannot start: waits for 01-02" in user.text("footer")
        assert user.logged() == []
        await user.press("?")
        assert "the next one  – 01-03 cannot start" in user.text()


@story
async def test_a_phase_shows_its_evidence_with_unverified_truths_apart(tmp_path):
    keys = "score: 2/3\nbehavior_unverified_items:\n  - truth: Loans survive a restart\ncovered_files: [app.py]\n"
    files = {
        "ROADMAP.md": roadmap("Catalog", "Loans", ticked=[1]),
        f"{PHASE}/01-VERIFICATION.md": verification("passed", keys),
        f"{PHASE}/01-UAT.md": uat("pass", "[pending]"),
    }
    async with drive(three_tasks(tmp_path, files), size=(120, 60)) as user:
        await user.press("k")
        page = user.text("detail")
        for text in (
            "Catalog works",
            "wave 3",
            "✓ passed",
            "Stale",
            "The code for 1 goal is there",
            "≈ Loans survive a restart",
        ):
            assert text in page
        assert "1/2 passed" in page
        await user.click("01-UAT.md")
        assert "expected: It works" in user.text("detail")


@story
async def test_every_file_can_be_reached_and_is_edited_at_the_line_on_screen(tmp_path, monkeypatch, own_home):
    told = use_editor(monkeypatch, own_home)
    async with drive(three_tasks(tmp_path, {"a/deep/notes.md": LONG})) as user:
        await user.press("G", "l", "j", "l", "j", "l", "j", "enter")
        assert "Text of part 1." in user.text("detail")
        await user.press("G")
        assert "Text of part 3000." in user.text("detail")
        await user.type("/OF PART 1500.")
        assert "1 of 1" in user.text()
        assert "Text of part 1500." in user.text("detail")
        await user.press("enter", "e")
    assert told.read_text() == f"+5999 {tmp_path}/.planning/a/deep/notes.md"


@story
async def test_find_goes_from_match_to_match_and_round(tmp_path):
    async with drive(three_tasks(tmp_path, {"notes.md": f"needle one\n\n{LONG}needle two\n"})) as user:
        await user.type("/notes\n")
        await user.press("2")
        await user.type("/needle")
        await user.press("down")
        assert "2 of 2" in user.text()
        assert "needle two" in user.text("detail")
        await user.press("down")
        assert "needle one" in user.text("detail")


@story
async def test_the_filter_finds_what_is_folded_and_leaves_the_cursor_on_it(tmp_path):
    async with drive(three_tasks(tmp_path, {"phases/02-loans/02-01-PLAN.md": plan("Charge a fine")})) as user:
        await user.type("/fine charge")
        assert "List the tools" not in user.text("roadmap")
        await user.press("escape")
        assert "List the tools" in user.text("roadmap")
        assert "02-01 Charge a fine" in user.selected()


@story
async def test_a_line_of_a_search_leads_to_its_place_and_back(tmp_path):
    async with drive(three_tasks(tmp_path, {"notes.md": LONG})) as user:
        await user.press("f")
        await user.type("of part 2750.\n")
        await user.press("enter")
        assert "Part 2751" in user.text("detail")
        await user.press("escape")
        assert "go to the line" in user.text()


@pytest.mark.parametrize(
    ("key", "copied"),
    [("p", f".planning/{PHASE}/01-02-PLAN.md"), ("c", "gsd-tui do-next-task 01-02"), ("s", "/gsd-execute-phase 1")],
)
@story
async def test_what_is_copied_stays_in_sight(tmp_path, key, copied):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("y", key)
        assert user.app.clipboard == copied
        assert copied in user.text("footer")


@story
async def test_the_brief_can_be_copied(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("y", "y")
        assert "List the tools, with care." in user.app.clipboard


@story
async def test_an_editor_that_does_not_start_is_an_error_and_no_more(tmp_path, monkeypatch):
    monkeypatch.setenv("EDITOR", str(tmp_path / "missing"))
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("e")
        assert "did not start" in user.text()
        await user.press("escape", "j")
        assert "01-03" in user.selected()


@story
async def test_a_link_out_of_the_project_is_neither_shown_nor_edited(tmp_path, monkeypatch, own_home):
    told = use_editor(monkeypatch, own_home)
    write_files(own_home, {"private.md": "A private text"})
    (three_tasks(tmp_path) / ".planning/link.md").symlink_to(own_home / "private.md")
    async with drive(tmp_path) as user:
        await user.type("/link.md\n")
        assert "leads outside the project" in user.text("detail")
        await user.press("e")
    assert not told.exists()


@story
async def test_text_from_a_project_is_neither_markup_nor_an_escape_sequence(tmp_path):
    odd = "[x] [/b] [TODO] \x1b[31m\x9b\u202e"
    files = {"PROJECT.md": f"# {odd}\n", "ROADMAP.md": roadmap(odd), f"{odd.replace('/', '')}.md": odd}
    async with drive(three_tasks(tmp_path, files, title=odd, test=odd), size=(200, 50)) as user:
        screens = []
        for keys in (["k", "j"], ["enter"], ["escape", "k", "k"], ["y"], ["escape", *"/todo md\n"], ["ctrl+p"]):
            await user.press(*keys)
            screens.append(user.text())
    assert all("[x] [/b] [TODO] �[31m" in screen for screen in screens)
    assert not any(character in screen for screen in screens for character in "\x1b\x9b\u202e")
    assert "2 [x] [b] [TODO] �[31m" in screens[4]


@story
async def test_a_small_terminal_has_one_column_and_every_pane(tmp_path):
    async with drive(three_tasks(tmp_path, {f"{PHASE}/01-UAT.md": uat("[pending]")}), size=(60, 20)) as user:
        for text in ("Next: run 01-02 (n)", "1 needs you", "01-03 Lend a tool", "Task 01-02", "r run 01-02", "q quit"):
            assert text in user.text()
        await user.press("2")
        assert "$ grep -q done app.py" in user.text()
        await user.press("3")
        assert "1 UAT test open" in user.selected()
        await user.press("1", "d")
        assert "DONE do-next-task" in user.text()
        await user.press("j")
        assert "01-03 Lend a tool" in user.selected()


@story
async def test_zoom_and_resizing_keep_the_cursor_in_view(tmp_path):
    async with drive(three_tasks(tmp_path, {"ROADMAP.md": roadmap(*(f"Part {n}" for n in range(1, 90)))})) as user:
        await user.press("G", "k", "z")
        assert "Inbox ─" not in user.text()
        await user.press("z")
        await user.pilot.resize_terminal(60, 20)
        await user.settle()
        assert "89 Part 89" in user.selected()


@story
async def test_the_mouse_selects_opens_and_presses_keys(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.click("01-03 Lend")
        assert "Task 01-03" in user.text("detail")
        await user.click("01-03 Lend")
        assert "01-03-PLAN.md ━" in user.text("detail")
        await user.click("help")
        assert "Do the project's next step" in user.text()


@story
async def test_notes_problems_and_the_backlog_are_in_the_tree(tmp_path):
    files = {
        "todos/pending/oil.md": "---\ntitle: Oil the hinges\n---\n",
        "phases/999.1-paint/.gitkeep": "",
        f"{PHASE}/01-VERIFICATION.md": verification("maybe"),
    }
    async with drive(three_tasks(tmp_path, files)) as user:
        assert "Backlog" in user.text("roadmap")
        await user.press("!")
        assert 'has the status "maybe"' in user.text("detail")
        await user.type("/hinges")
        assert "Todos" in user.text("roadmap")


@story
async def test_workstreams_are_switched(tmp_path):
    streams = {f"workstreams/{name}/ROADMAP.md": roadmap(f"Build the {name}") for name in ("door", "roof")}
    write_files(tmp_path / ".planning", streams | {"workstreams/door/STATE.md": state()})
    async with drive(tmp_path, workstream="door") as user:
        await user.press("w", "2")
        assert "Build the roof" in user.selected()
        await user.press("y", "c")
        assert "--workstream roof" in user.app.clipboard


@story
async def test_the_header_at_the_top_shows_that_there_are_workstreams(tmp_path):
    async with drive(gsd_project(tmp_path, {"workstreams/door/ROADMAP.md": roadmap("Build the door")})) as user:
        await user.click("⎇ top")
        await user.press("2")
        await user.see("⎇ door")


@story
async def test_the_theme_is_remembered(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press("t", "2")
    async with drive(tmp_path) as user:
        assert user.app.theme == "gsd-light"
        for name in user.app.usable_themes:
            assert SpanStyles(user.app.get_theme(name).to_color_system().generate(), colourless=False)


def test_the_first_frame_needs_no_heavy_library(tmp_path):
    remember_theme("gsd-light")
    script = (
        "import pathlib, sys; from gsd_tui.services.workspace import Workspace\n"
        "from gsd_tui.ui import app, workbench\n"
        "workbench.Workbench._after_first_frame = lambda self: self.app.exit(list(sys.modules))\n"
        "print(*app.GsdApp(Workspace(pathlib.Path(sys.argv[1]))).run(headless=True), file=sys.__stdout__)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, three_tasks(tmp_path)], text=True).split()
    assert "textual.app" in modules
    assert not {"pydantic", "watchdog", "psutil", "filelock", "markdown_it", "acp", "pygments"}.intersection(modules)
    assert not {"gsd_tui.model.run_events", "gsd_tui.model.work", "gsd_tui.model.agent"}.intersection(modules)


@pytest.mark.parametrize("skims", [True, False])
def test_the_header_counts_the_inbox_only_once_git_was_asked(tmp_path, skims):
    workspace = Workspace(three_tasks(tmp_path, {f"{PHASE}/01-UAT.md": uat("[pending]")}))
    workspace.layout.skims = skims
    (row,) = header_rows(read_status(workspace), Runs({}, []), 120)
    assert ("1 needs you" in "".join(text for chip in row for text, _ in chip.spans)) != skims


def test_the_key_page_is_current():
    stored = (REPOSITORY / "docs" / "keys.md").read_text("utf-8")
    assert stored == key_page(), "Run: python -m gsd_tui.ui.reference > docs/keys.md"


@story
async def test_a_job_that_is_next_leaves_the_cursor_to_a_ready_task(tmp_path):
    async with drive(job_project(tmp_path, {"phases/02-loans/02-01-PLAN.md": plan("Lend")})) as user:
        assert "02-01 Lend" in user.selected()
        assert "r run 02-01  n verify job 01-01" in user.text("footer")


@story
async def test_keys_typed_right_behind_quit_are_dropped(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        user.hit(*"q/?:f")
        await user.until(lambda: user.app.return_code is not None)
    assert user.app.return_code == 0


@story
async def test_an_inbox_row_shows_its_key_only_where_that_key_works(tmp_path):
    async with drive(job_project(tmp_path)) as user:
        assert "v verify" not in user.text("inbox")
        await user.press("3")
        assert "v verify job" in user.text("inbox")


@story
async def test_the_screen_goes_on_while_a_dismissal_waits_for_our_lock(tmp_path):
    async with drive(three_tasks(tmp_path, {f"{PHASE}/01-UAT.md": uat("[pending]")})) as user:
        with own_lock(tmp_path):
            user.hit(*"3x1j")
            await user.see("Task 01-03")
        await user.see("nothing needs you")


@story
async def test_a_slash_and_a_space_in_the_command_bar_end_nothing(tmp_path):
    async with drive(three_tasks(tmp_path)) as user:
        await user.press(":", "/", "space")
        assert "status" in user.text()


@story
async def test_each_handler_has_its_shortcut_and_each_shortcut_does_something(tmp_path):
    shortcuts = [*keymap.WORK, *keymap.READING, *keymap.PANES, *keymap.GENERAL, *keymap.WELCOME]
    async with drive(three_tasks(tmp_path)) as user:
        handled = set(user.bench._controls.handlers)
    assert handled <= {shortcut.name for shortcut in shortcuts}
    assert {shortcut.name for shortcut in shortcuts if not shortcut.intent} - handled == {"pane"}


@story
async def test_older_items_are_in_sight_below_the_others_and_are_dismissed_together(tmp_path):
    files = {"01-01-PLAN.md": plan(), "01-01-SUMMARY.md": summary(), "01-UAT.md": uat("[pending]")}
    files |= {"01-VERIFICATION.md": verification("gaps_found"), "deferred-items.md": "- The import is slow\n"}
    history = History(gsd_project(tmp_path, {f"phases/01-catalog/{name}": text for name, text in files.items()}))
    history.commit("docs(01): verify")
    history.commit("Tidy the list", times=3)
    async with drive(tmp_path) as user:
        assert "1 needs you" in user.text("header")
        await user.press("3")
        assert "1 UAT test open" in user.text("detail")
        await user.press("j", "j")
        assert "Later work may have settled it." in user.text("detail")
        await user.press("k", "x")
        assert "Older" not in user.text("inbox") and "Dismissed" in user.text("inbox")


@story
async def test_the_header_and_the_milestone_count_the_same_phases(tmp_path):
    files = {"phases/01-catalog/01-01-PLAN.md": plan(), "phases/01-abandoned/01-01-PLAN.md": plan()}
    async with drive(gsd_project(tmp_path, files | {"ROADMAP.md": roadmap("Catalog", "Loans")})) as user:
        assert "0/2 phases" in user.text("header")
        assert "0/2" in user.text("roadmap") and "0/3" not in user.text("roadmap")
