"""Open work outside the roadmap: quick tasks, debug notes and todos."""

import re
from collections.abc import Iterator

from gsd_tui.layouts.gsd.plan_head import head_of
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.project import Note

_CLOSED = ("resolved", "fixed", "closed", "complete", "completed", "done")


def open_notes(reading: Reading, roots: list[str]) -> Iterator[Note]:
    for root in roots:
        for folder in reading.entries(f"{root}/quick"):
            found = [entry for entry in reading.entries(folder.path) if entry.name.endswith(".md")]
            if found and not any(entry.name.endswith("SUMMARY.md") for entry in found):
                plan = next((entry for entry in found if entry.name.endswith("PLAN.md")), found[0])
                yield Note("quick", _words(folder.name), plan.path)
        for kind, folder_name in (("debug", "debug"), ("todo", "todos/pending")):
            for entry in reading.entries(f"{root}/{folder_name}"):
                if entry.name.endswith(".md") and entry.name != "knowledge-base.md":
                    title, status = reading.parsed(entry.path, _title_and_status) or ("", "")
                    if status not in _CLOSED:
                        yield Note(kind, title or _words(entry.name.removesuffix(".md")), entry.path)


def _title_and_status(text: str) -> tuple[str, str]:
    keys, _ = head_of(text)
    return keys.text("title"), keys.text("status").lower()


def _words(name: str) -> str:
    return re.sub(r"^(?:\d{6}-\w{3}|[\d-]+)-", "", name).replace("-", " ")
