"""workspace_map.json: the roots that tasks may work in, and the surface that each belongs to."""

import json
from collections.abc import Collection
from functools import cached_property

from pydantic import BaseModel, ConfigDict

from gsd_tui.layouts.dalton.context.globs import is_rooted, matching
from gsd_tui.layouts.dalton.names import MAP_TEMPLATE, WORKSPACE_MAP
from gsd_tui.layouts.json_text import validated
from gsd_tui.model.errors import GsdError, IoViolation, SpecGap
from gsd_tui.model.paths import is_denied, normalised
from gsd_tui.store.files import ProjectFiles, encode
from gsd_tui.store.outputs import write_output

_BUILT_IN = {
    "web_defaults": ["src/routes/**", "src/lib/**"],
    "server_defaults": ["src/lib/server/**", "server/**"],
    "data_defaults": ["db/**", "migrations/**", "schema/**"],
}
# Where their globs overlap, the first of these has the file.
_SURFACES = ("server", "data", "web")


class _MapFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    web_defaults: list[str] = []
    server_defaults: list[str] = []
    data_defaults: list[str] = []


class WorkspaceMap:
    """The project's map or, while it has none, the one that it would be created from."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        own = None if files.is_folder(WORKSPACE_MAP) else files.read_text(WORKSPACE_MAP)
        self.exists = own is not None
        template = None if self.exists else files.read_text(MAP_TEMPLATE)
        self._text = next(text for text in (own, template, json.dumps(_BUILT_IN, indent=2) + "\n") if text is not None)
        self._path = WORKSPACE_MAP if template is None else MAP_TEMPLATE
        lists = validated(_MapFile, self._text, self._path).model_dump()
        self._globs = {
            key.removesuffix("_defaults"): [self._root(glob) for glob in globs]
            for key, globs in lists.items()
            if key.endswith("_defaults") and isinstance(globs, list) and all(isinstance(glob, str) for glob in globs)
        }

    @cached_property
    def roots(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(glob for globs in self._globs.values() for glob in globs))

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

    def on_surface(self, surface: str, folder: str, names: list[str]) -> list[str]:
        names = matching(folder, names, self._globs[surface])
        for earlier in _SURFACES[: _SURFACES.index(surface)]:
            if taken := set(matching(folder, names, self._globs[earlier])):
                names = [name for name in names if name not in taken]
        return names

    def surface_of(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        return next((surface for surface in _SURFACES if matching(folder, [name], self._globs[surface])), None)

    def route(self, paths: Collection[str]) -> str:
        surfaces = set(map(self.surface_of, paths))
        if "server" in surfaces:
            return "server_impl"
        return f"{surfaces.pop()}_impl" if surfaces in ({"data"}, {"web"}) else "fullstack_impl"

    def _root(self, glob: str) -> str:
        root = as_pattern(self._files, glob)
        if root is None:
            raise IoViolation([glob], f"{self._path} may not name the whole project, a denied path or one outside it.")
        return root


def as_pattern(files: ProjectFiles, text: str) -> str | None:
    """The plain form of a path or glob, with a folder standing for all that is in it. None if no step may touch it."""
    pattern = normalised(text.strip())
    if pattern is None or pattern == "." or is_rooted(pattern) or is_denied(pattern, named="*" not in pattern):
        return None
    is_folder = text.strip().endswith(("/", "\\")) or files.is_folder(pattern)
    return f"{pattern}/**" if is_folder and not pattern.endswith("/**") else pattern
