import os

import pytest

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.services.documents import every_document, listing, read_document
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project


def test_folders_come_first_and_locks_and_secrets_are_left_out(tmp_path):
    workspace = Workspace(gsd_project(tmp_path, {"todos/a.md": "", ".lock": "", ".env": "KEY=1"}))
    assert [entry.name for entry in listing(workspace, ".planning")] == [
        "todos",
        "PROJECT.md",
        "ROADMAP.md",
        "STATE.md",
    ]
    assert len(every_document(workspace)) == 4


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        (".env", "denied"),
        ("../outside.md", "outside the project"),
        ("missing.md", "does not exist"),
        ("logo.png", "not text"),
        ("pipe", "not a regular file"),
    ],
)
def test_what_cannot_be_shown_says_why(tmp_path, path, reason):
    workspace = Workspace(gsd_project(tmp_path, source={".env": "KEY=1", "logo.png": b"\x89PNG\0\0"}))
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UnreadableFile, match=reason):
        read_document(workspace, path)


def test_the_file_that_keeps_a_folder_in_git_is_not_listed(tmp_path):
    folder = "phases/01-catalog"
    workspace = Workspace(gsd_project(tmp_path, {f"{folder}/.gitkeep": "", f"{folder}/notes.md": ""}))
    assert [entry.name for entry in listing(workspace, f".planning/{folder}")] == ["notes.md"]
