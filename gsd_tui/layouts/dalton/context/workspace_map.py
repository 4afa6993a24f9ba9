"""workspace_map.json: the roots that tasks may work in, and the surface that each belongs to."""

import json
import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from gsd_tui.layouts.dalton.access import inside
from gsd_tui.layouts.dalton.context.globs import is_rooted
from gsd_tui.layouts.dalton.names import MAP_TEMPLATE, WORKSPACE_MAP, file_name
from gsd_tui.layouts.json_text import validated
from gsd_tui.model.errors import GsdError, IoViolation, SpecGap, UnreadableFile
from gsd_tui.model.paths import is_denied, normalised
from gsd_tui.model.surfaces import BUILT_IN_SURFACES, Surfaces
from gsd_tui.store.files import ProjectFiles, decode, encode
from gsd_tui.store.outputs import write_output

_BUILT_IN = {f"{surface}_defaults": globs for surface, globs in BUILT_IN_SURFACES.globs.items()}


class _MapFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    web_defaults: list[str] = []
    server_defaults: list[str] = []
    data_defaults: list[str] = []


class WorkspaceMap:
    """The project's map or, while it has none, the one that it would be created from."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        own = None if files.is_folder(WORKSPACE_MAP) else files.read_text(inside(files, WORKSPACE_MAP))
        self.exists = own is not None
        self._path, self._text = (WORKSPACE_MAP, own) if own is not None else _template(files)
        lists = validated(_MapFile, self._text, self._path).model_dump()
        groups = {
            key.removesuffix("_defaults"): [self._root(glob) for glob in globs]
            for key, globs in lists.items()
            if key.endswith("_defaults") and isinstance(globs, list) and all(isinstance(glob, str) for glob in globs)
        }
        self.surfaces = Surfaces(groups)
        self.roots = tuple(dict.fromkeys(glob for globs in groups.values() for glob in globs))

    @property
    def hint(self) -> str:
        roots = ", ".join(self.roots) or "none"
        if self.exists:
            return f"The allowed roots are the globs in {WORKSPACE_MAP}: {roots}. Add one, or change the manifest."
        example = '{"server_defaults": ["app/**", "tests/**"]}'
        return f"The allowed roots are {roots}. To have others, create {WORKSPACE_MAP}, such as {example}."

    def create(self) -> None:
        try:
            write_output(self._files, WORKSPACE_MAP, encode(self._text))
        except GsdError as error:
            raise SpecGap("workspace_map missing", f"It could not be created: {error.message}. {error.hint}") from error

    def _root(self, glob: str) -> str:
        root = as_pattern(self._files, glob)
        if root is None:
            raise IoViolation([glob], f"{self._path} may not name the whole project, a denied path or one outside it.")
        return root


def _template(files: ProjectFiles) -> tuple[str, str]:
    """Its path and its text: the project's own, else the user's, else the built-in one."""
    if (text := files.read_text(inside(files, MAP_TEMPLATE))) is not None:
        return MAP_TEMPLATE, text
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    for folder in (settings / "opencode", Path.home() / ".config" / "opencode", Path.home() / ".opencode"):
        if (path := folder / "templates" / file_name(MAP_TEMPLATE)).is_file():
            try:
                return str(path), decode(path.read_bytes())
            except OSError as error:
                raise UnreadableFile(str(path), f"cannot be read: {error.strerror}") from error
    return WORKSPACE_MAP, json.dumps(_BUILT_IN, indent=2) + "\n"


def as_pattern(files: ProjectFiles, text: str) -> str | None:
    """The plain form of a path or glob, with a folder standing for all that is in it. None if no step may touch it."""
    pattern = normalised(text.strip())
    if pattern is None or pattern == "." or is_rooted(pattern) or is_denied(pattern, named="*" not in pattern):
        return None
    is_folder = text.strip().endswith(("/", "\\")) or files.is_folder(pattern)
    return f"{pattern}/**" if is_folder and not pattern.endswith("/**") else pattern
