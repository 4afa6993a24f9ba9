from datetime import UTC, datetime
from pathlib import Path

import pytest
from pydantic import BaseModel

from gsd_tui.model.errors import GsdError
from gsd_tui.store.records import Blob, load, save
from gsd_tui.store.state import state_folder, write_atomically


class Note(BaseModel, extra="forbid"):
    names: dict[str, set[str]]
    data: Blob = b""
    path: Path = Path()
    at: datetime | None = None


class NewerNote(Note):
    format: int = 2


def test_odd_names_and_any_bytes_round_trip(tmp_path):
    odd = "caf\udce9.md"
    note = Note(names={odd: {odd, "中"}}, data=bytes(range(256)), path=Path(odd), at=datetime.now(UTC))
    assert load(tmp_path / "note.json", Note) is None
    save(tmp_path / "note.json", note)
    assert load(tmp_path / "note.json", Note) == note


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff", b"{}", b'{"format": "x"}', b'{"names": {}, "data": "?"}'])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "note.json").write_bytes(content)
    with pytest.raises(GsdError, match=r"note\.json is damaged"):
        load(tmp_path / "note.json", Note)


def test_an_older_format_opens_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "note.json"
    save(path, Note(names={}))
    save(path, load(path, NewerNote))
    with pytest.raises(GsdError, match=r"note\.json was written by a newer"):
        load(path, Note)


def test_state_is_private_per_project_and_made_on_first_write(tmp_path, own_home):
    (tmp_path / "link").symlink_to(tmp_path / "project")
    folder = state_folder(tmp_path / "project")
    assert folder == state_folder(tmp_path / "link") != state_folder(tmp_path)
    assert list(own_home.iterdir()) == []
    write_atomically(folder / "runs" / "x", b"x")
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "runs" / "x")] == [0o700, 0o600]
