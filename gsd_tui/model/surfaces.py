"""Which part of an application a file belongs to, and so which kind of implementer a task is routed to."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import filter as names_like
from typing import NamedTuple

from gsd_tui.model.paths import is_glob, is_under, matches

# Where their globs overlap, the first of these has the file.
_PRECEDENCE = ("server", "data", "web")


def matching(folder: str, names: list[str], globs: Iterable[str]) -> list[str]:
    """Those of a folder's names that any of the globs matches. The project's own folder is the empty string."""
    found: set[str] = set()
    for glob in globs:
        folders, _, last = glob.rpartition("/")
        if last == "**":
            # Most globs are a plain folder and all below it, which is quick to tell.
            if matches(folder, glob) if is_glob(folders) else is_under(folder, folders):
                return names
        elif matches(folder, folders) if folder else not folders:
            found.update(names_like(names, last.replace("[", "[[]")))
    return [name for name in names if name in found] if found else []


class Surfaces(NamedTuple):
    globs: Mapping[str, Sequence[str]]

    def surface_of(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        return next((surface for surface in _PRECEDENCE if matching(folder, [name], self.globs[surface])), None)

    def kept(self, paths: Iterable[str], only: str) -> list[str]:
        """The paths on one surface, or all of them for `none`."""
        return [path for path in paths if only in ("none", self.surface_of(path))]

    def kept_names(self, folder: str, names: list[str], only: str) -> list[str]:
        """Like `kept`, for a whole folder at once."""
        if only == "none":
            return names
        names = matching(folder, names, self.globs[only])
        for earlier in _PRECEDENCE[: _PRECEDENCE.index(only)]:
            if taken := set(matching(folder, names, self.globs[earlier])):
                names = [name for name in names if name not in taken]
        return names

    def route(self, paths: Iterable[str]) -> str:
        surfaces = set(map(self.surface_of, paths))
        if "server" in surfaces:
            return "server_impl"
        return f"{surfaces.pop()}_impl" if surfaces in ({"data"}, {"web"}) else "fullstack_impl"


BUILT_IN_SURFACES = Surfaces(
    {
        "web": ("src/routes/**", "src/lib/**"),
        "server": ("src/lib/server/**", "server/**"),
        "data": ("db/**", "migrations/**", "schema/**"),
    }
)
