"""Todos: one file each under `todos/`, which all workstreams share, and a line in STATE's list of them."""

import posixpath
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits import dates
from gsd_tui.layouts.gsd.edits.folders import free_path, name_for
from gsd_tui.layouts.gsd.edits.rewriting import rewrite
from gsd_tui.layouts.gsd.edits.state_fields import with_note
from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.markdown import lists
from gsd_tui.markdown.blocks import file_text, text_lines
from gsd_tui.markdown.document import Document, Splice
from gsd_tui.markdown.frontmatter import frontmatter, scalar, with_key
from gsd_tui.markdown.inline import as_text
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.text import one_line, shortened
from gsd_tui.store.change import Change

_LIST = "Pending Todos"
_MAX_TITLE = 120


def add(change: Change, root: str, text: str, area: str, severity: str | None) -> str:
    now, title = datetime.now(UTC), shortened(one_line(text.partition("\n")[0]), _MAX_TITLE)
    path = free_path(change, f"{FOLDER}/todos/pending/{dates.day(now)}-{name_for(title) or 'todo'}.md")
    keys = [f"created: {dates.timestamp(now)}", f"title: {scalar(title)}", f"area: {scalar(area)}"]
    keys += [f"severity: {severity}"] if severity else []
    body = ["## Problem", "", *text_lines(text), "", "## Solution", "", "TBD"]
    change.create(path, file_text(["---", *keys, "files: []", "---", "", *body]))
    entry = f"[{dates.day(now)}] [{as_text(area)}] {as_text(title)} — [todo file]({path})"

    def listed(state: str) -> str:
        document = Document(state)
        return with_note(document, _LIST, entry).text if document.section(_LIST) else state

    rewrite(change, f"{root}/STATE.md", listed)
    return path


def finish(change: Change, root: str, path: str) -> str:
    if (text := change.read(path)) is None:
        raise SpecGap(f"{path} is gone", "It has been finished or moved meanwhile.")
    folder, name = posixpath.split(path)
    target = free_path(change, f"{posixpath.dirname(folder)}/completed/{name}")
    keys = frontmatter(Document(text))
    ours = [f"{keys.text('area')} {keys.text('title')} todo", f"{keys.text('title')} todo", path, name, "todo"]
    rewrite(change, path, _completed)
    change.move(path, target)
    rewrite(change, f"{root}/STATE.md", lambda state: _without_entry(Document(state), name).text, ours=ours)
    return target


def _completed(text: str) -> str:
    document = Document(text)
    if document.frontmatter_span is None:
        document = document.inserted(0, ["---", "---", ""])
    return with_key(with_key(document, "completed", dates.day(datetime.now(UTC))), "status", "completed").text


def _without_entry(document: Document, name: str) -> Document:
    """Only the item that links to the todo's file, and only if no lines hang below it."""
    section = document.section(_LIST)
    items = lists.items(document, section.line, section.end) if section else []
    found = [item for item in items if f"/{name})" in item.text and lists.whole_text(document, item) == item.text]
    return document.edited(Splice(item.line, item.line + 1, ["None yet."] * (len(items) == 1)) for item in found)
