from tests.projects import gsd_project
from tests.services.running import run
from tests.support import run_cli, write_files

CONTEXT = """SQLite is in scope
<decisions>
- **D-01:** Keep tools
  in sqlite
### Claude's Discretion
- SQLite pragmas
</decisions>
"""


def places(root, *words):
    return [
        (hit["group"], hit["path"].partition("/")[2], hit["line"])
        for hit in run(root, "search", "--json", *words).data["matches"]
    ]


def test_decisions_come_first_and_shipped_work_last(tmp_path):
    files = {
        "milestones/v0.9-phases/01-old/01-01-PLAN.md": "SQLITE\n",
        "milestones/v0.9-phases/01-old/01-01-SUMMARY.md": "---\nkey-decisions:\n  - Use SQLite\n---\n",
        "codebase/STACK.md": "\ufeffOne\r\nSQLite\r\n",
        "phases/01-catalog/01-CONTEXT.md": CONTEXT,
        "PROJECT.md": "# Shed\nSQLite\n## Key Decisions\n| SQLite | One host |\n",
    }
    root = gsd_project(tmp_path, files, {"app.py": "import sqlite3\n"})
    assert places(root, "sqlite") == [
        ("decision", "PROJECT.md", 4),
        ("decision", "phases/01-catalog/01-CONTEXT.md", 4),
        ("decision", "milestones/v0.9-phases/01-old/01-01-SUMMARY.md", 3),
        ("live", "PROJECT.md", 2),
        ("live", "phases/01-catalog/01-CONTEXT.md", 1),
        ("live", "phases/01-catalog/01-CONTEXT.md", 6),
        ("other", "codebase/STACK.md", 2),
        ("finished", "milestones/v0.9-phases/01-old/01-01-PLAN.md", 1),
    ]
    assert places(root, "sqlite", "--limit", "3") == places(root, "sqlite")[:3]
    *_, hit, _, last = run(root, "search", "sqlite", "--limit", "1").lines
    assert hit[:3] == (".planning/PROJECT.md:4: | SQLite | One host |", ".planning/PROJECT.md", 4)
    assert last.text.startswith("8 lines in 5 files. The last 7 are not shown")


def test_the_text_is_literal_and_case_is_ignored_in_any_script(tmp_path):
    root = gsd_project(tmp_path, {"NOTES.md": "a.*b (\naxxb\nGRÖSSE\ngro\u0308ße\n" + "x" * 900 + "工具" + "y" * 900})
    assert [line for *_, line in places(root, "a.*b (")] == [1]
    assert [line for *_, line in places(root, "Größe")] == [3, 4]
    (hit,) = run(root, "search", "工具", "--json").data["matches"]
    assert "工具" in hit["text"]
    assert len(hit["text"]) < 170
    assert run(root, "search", " ").code == 2


def test_it_reads_nothing_outside_and_says_what_it_left_out(tmp_path):
    write_files(tmp_path, {"outside.md": "token outside\n"})
    root = gsd_project(tmp_path / "project", {".env": "token=1\n", "NOTES.md": "token \x1b[2J\n"})
    (root / ".planning/link.md").symlink_to(tmp_path / "outside.md")
    result = run_cli(root, "search", "token")
    assert "1 line in 1 file." in result.stdout
    assert "\x1b" not in result.stdout
    assert "Not searched: .planning/link.md" in result.stderr


def test_daltons_layout(tmp_path):
    files = {
        "planning/roadmap.md": "# Roadmap\n",
        "planning/archive/phase_1.md": "# Phase 1 – One\nRedis\n",
        "planning/phases/phase_2.md": "# Phase 2 – Two\nRedis\n## Key Decisions\n- No Redis\n",
        "planning/phases/phase_2.md.bak": "Redis\n",
    }
    assert places(write_files(tmp_path, files), "redis") == [
        ("decision", "phases/phase_2.md", 4),
        ("live", "phases/phase_2.md", 2),
        ("finished", "archive/phase_1.md", 2),
    ]
