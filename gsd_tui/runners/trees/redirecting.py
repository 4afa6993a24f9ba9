"""Making the project's absolute path lead to a tree, where bubblewrap cannot mount that tree in the project's place."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

# Not the rest of a URL, which Windows would look up as a network share.
_ABSOLUTE_PATH = re.compile(r"(?<![\w./}~-])/(?!/)[^\s'\"`;&|()<>:]+")


class Redirection:
    """From `sources`, which are spellings of the project's folder and of earlier trees, to `tree`."""

    def __init__(self, sources: Iterable[Path], tree: Path) -> None:
        self._sources = list(dict.fromkeys(sources))
        self._tree = tree
        self._plain = {form(source): form(tree) for source in self._sources for form in (str, Path.as_posix)}
        self._needles = [os.fsencode(spelling) for spelling in self._plain]

    def text(self, text: str) -> str:
        return _replaced(text, self._plain)

    def command(self, command: str) -> str:
        """A shell knows more ways to spell a path: from the home folder, with escaped spaces, and through a link."""
        spellings, tree = dict(self._plain), self._tree.as_posix()
        for source in self._sources:
            if source.is_relative_to(home := Path.home().resolve()) and source != home:
                below = source.relative_to(home).as_posix()
                spellings |= {f"{start}/{below}": tree for start in ("~", "$HOME", "${HOME}", '"$HOME"')}
            if source.drive.endswith(":"):
                spellings[f"/{source.drive[0].lower()}{source.as_posix()[2:]}"] = tree
        spellings |= {spelling.replace(" ", "\\ "): tree for spelling in spellings if " " in spelling}
        for path in map(Path, _ABSOLUTE_PATH.findall(command.replace("\0", " "))):
            linked = (up for up in (path, *path.parents) if Path(os.path.realpath(up)) in self._sources)
            spellings |= {up.as_posix(): tree for up in linked}
        return _replaced(command, spellings)

    def contents(self, data: bytes) -> bytes:
        """A text file's. A path as short as `/app` is too often something else, such as a route."""
        for needle in self._needles:
            if needle in data and b"\0" not in data and len(self._sources[0].parts) > 2:
                return self.text(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        return data

    def environment(self) -> dict[str, str]:
        """The variables that hold a path in the project, such as an active virtualenv's."""
        own = {name: value for name, value in os.environ.items() if name != "HOME" and not name.startswith("XDG_")}
        return {name: moved for name, value in own.items() if (moved := self.text(value)) != value}


def _replaced(text: str, spellings: Mapping[str, str]) -> str:
    """A path that is in the tree already stays, though the tree may lie inside the project."""
    table = {**spellings, **{target: target for target in spellings.values()}}
    choices = "|".join(map(re.escape, sorted(table, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.-])(?:{choices})(?![\w-]|\.\w)", lambda found: table[found[0]], text)
