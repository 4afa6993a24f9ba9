"""Where a task's list of paths and globs comes from."""

import json
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, create_model

from gsd_tui.layouts.dalton.access import inside
from gsd_tui.layouts.dalton.names import INDEX, manifest_path
from gsd_tui.layouts.json_text import validated
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.outputs import write_output

FALLBACK = "fallback"


class Manifest(NamedTuple):
    files: tuple[str, ...]
    source: str


class _Listed(BaseModel):
    files: list[str]


class _ManifestFile(_Listed):
    schema_version: Literal[1] = 1
    source: Literal["manual", "inline", "index", "fallback"] = "manual"


def stated_manifest(files: ProjectFiles, task_id: str, inline: tuple[str, ...]) -> Manifest | None:
    """The first of the task's own manifest file, its inline lines and the index. A saved fallback comes after them."""
    path = manifest_path(task_id)
    text = files.read_text(inside(files, path))
    saved = None if text is None else validated(_ManifestFile, text, path)
    own = Manifest(tuple(saved.files), saved.source) if saved else None
    if own and own.source != FALLBACK:
        return own
    if inline:
        return Manifest(inline, "inline")
    return _indexed(files, task_id) or own


def save_fallback(files: ProjectFiles, task_id: str, manifest: Manifest) -> None:
    content = {"schema_version": 1, "files": manifest.files, "source": FALLBACK}
    write_output(files, manifest_path(task_id), (json.dumps(content, indent=2) + "\n").encode())


def _indexed(files: ProjectFiles, task_id: str) -> Manifest | None:
    """Only this task's entry is checked, so that a slip in another's holds nothing up."""
    text = files.read_text(inside(files, INDEX))
    if text is None:
        return None
    config = ConfigDict(alias_generator=lambda _: task_id)
    index = validated(create_model("Index", __config__=config, entry=(_Listed | None, None)), text, INDEX)
    entry: _Listed | None = dict(index)["entry"]
    return Manifest(tuple(entry.files), "index") if entry else None
