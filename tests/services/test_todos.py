import json
from datetime import date

import pytest

from gsd_tui.model.errors import SpecGap, UsageError
from tests.layouts.gsd.sample_project import STATE, do, text, write_sample
from tests.support import gsd, read_files, run_cli

LISTING = STATE.replace("## Session", "### Pending Todos\n\nNone yet.\n\n## Session")


def titles(root):
    return [todo["title"] for todo in json.loads(run_cli(root, "todo", "list", "--json").stdout)["todos"]]


def test_a_todo_is_added_listed_and_finished_without_quotes(tmp_path):
    write_sample(tmp_path, {"STATE.md": LISTING})
    assert run_cli(tmp_path, "todo", "add", "Oil", "the", "saws:", "all", "3").returncode == 0
    name = f"{date.today()}-oil-the-saws-all-3.md"
    assert titles(tmp_path) == ["Oil the saws: all 3"]
    assert f"Oil the saws: all 3 — [todo file](.planning/todos/pending/{name})" in text(tmp_path, "STATE.md")
    assert run_cli(tmp_path, "todo", "done", "the", "SAWS").returncode == 0
    assert titles(tmp_path) == [] and text(tmp_path, "STATE.md") == LISTING
    assert f"completed: {date.today()}\nstatus: completed\n---" in text(tmp_path, f"todos/completed/{name}")
    run_cli(tmp_path, "undo")
    assert titles(tmp_path) == ["Oil the saws: all 3"]


def test_the_same_words_twice_overwrite_nothing(tmp_path):
    write_sample(tmp_path)
    for _ in range(2):
        do(tmp_path, "todo", "add", "Sweep")
    do(tmp_path, "todo", "done", f"{date.today()}-sweep")
    do(tmp_path, "todo", "add", "Sweep")
    do(tmp_path, "todo", "done", f"{date.today()}-sweep.md")
    assert len(read_files(tmp_path / ".planning/todos")) == 3 and titles(tmp_path) == ["Sweep"]


def test_words_that_fit_several_or_none_finish_nothing(tmp_path):
    write_sample(
        tmp_path, {"todos/pending/a.md": "Fix 7 hinges\n", "todos/pending/b.md": "---\ntitle: Fix 7 locks\n---\n"}
    )
    do(tmp_path, "todo", "add", "Fix 7 doors")
    before = read_files(tmp_path)
    with pytest.raises(UsageError, match="todos match"):
        do(tmp_path, "todo", "done", "fix")
    with pytest.raises(SpecGap, match="no open todo"):
        do(tmp_path, "todo", "done", "7")
    assert read_files(tmp_path) == before
    do(tmp_path, "todo", "done", "2")
    assert text(tmp_path, "todos/completed/a.md").endswith("---\n\nFix 7 hinges\n")


@pytest.mark.external
def test_gsd_lists_our_todo(tmp_path):
    do(write_sample(tmp_path), "todo", "add", 'Say "hi": twice', "--area", "ui", "--severity", "minor")
    (todo,) = gsd(tmp_path, "list-todos")["todos"]
    assert (todo["title"].replace('\\"', '"').strip('"'), todo["area"]) == ('Say "hi": twice', "ui")
