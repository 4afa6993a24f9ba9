"""What we remember of a draft, in the state folder, where nothing in the project can forge it."""

import hashlib
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.store import records
from gsd_tui.store.files import encode
from gsd_tui.store.state import state_folder, writing


class DraftRecord(BaseModel):
    """`basis` has the digest of each file that the draft may replace, as it was when the draft was made."""

    subject: str
    basis: dict[str, str]
    # Of the draft as it came from the guidance; None where an agent wrote it, since that cannot be had again.
    composed: str | None
    applied: bool = False


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def draft_folder(root: Path, draft_path: str) -> Path:
    return state_folder(root) / "drafts" / hashlib.sha256(encode(draft_path)).hexdigest()[:24]


def load_record(root: Path, draft_path: str) -> DraftRecord | None:
    return records.load(draft_folder(root, draft_path) / "draft.json", DraftRecord)


def save_record(root: Path, draft_path: str, record: DraftRecord) -> None:
    records.save(draft_folder(root, draft_path) / "draft.json", record)


def forget_record(root: Path, draft_path: str) -> None:
    path = draft_folder(root, draft_path) / "draft.json"
    with writing(path):
        path.unlink(missing_ok=True)
