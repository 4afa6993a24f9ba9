"""Keeping the values of a project's `.env` files out of logs, which go back to an agent that may not read them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.paths import folders_of, is_denied
from gsd_tui.runners import contents
from gsd_tui.runners.isolation.copying import everything_in, names_in
from gsd_tui.store.files import ProjectFiles

_SETTING = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(?P<name>[A-Za-z_][\w.-]*)[ \t]*[=:][ \t]*"""
    r"""(?:"(?P<double>(?:\\.|[^"\\])*)"|'(?P<single>[^']*)'|(?P<bare>[^\r\n]*))""",
    re.MULTILINE | re.DOTALL,
)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^@\s]+)@")
_SECRET_NAME = re.compile(r"secret|pass|pwd|token|key|credential|salt|auth|private|pin\b", re.IGNORECASE)
# Blanking these would garble a log, and hide nothing.
_COMMON = re.compile(r"true|false|null|none|develop|development|prod|production|test|local|localhost|\d{1,5}")
_SHORTEST, _SHORTEST_SECRET, _SHORTEST_LINE_OF_A_FILE = 6, 4, 12
_LONGEST_HELD_LINE = 1 << 16


class Blanking:
    """`folders` are those of the project in which a `.env` file or a `secrets` folder may lie."""

    def __init__(self, root: Path, folders: Iterable[str]) -> None:
        self._names = {value: name for path in _secret_files(root, folders) for name, value in _values(root, path)}
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first))) if longest_first else None

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: f"[{self._names[found[0]]} hidden]", text) if self._pattern else text


def blanked(root: Path, text: str) -> str:
    return Blanking(root, folders_of(contents.project_files(root)))(text)


class LineFilter:
    """Passes output on by whole lines, so that what `change` looks for is not cut in two."""

    def __init__(self, change: Callable[[str], str], on_output: Callable[[str], None]) -> None:
        self._change = change
        self._on_output = on_output
        self._held = ""

    def __call__(self, text: str) -> None:
        text = self._held + text
        cut = max(text.rfind("\n"), text.rfind("\r")) + 1
        if len(text) - cut > _LONGEST_HELD_LINE:
            cut = text.rfind(" ", cut) + 1 or len(text)
        self._held = text[cut:]
        if cut:
            self._on_output(self._change(text[:cut]))

    def flush(self) -> None:
        if self._held:
            self._on_output(self._change(self._held))
        self._held = ""


def _secret_files(root: Path, folders: Iterable[str]) -> Iterator[str]:
    for folder in ("", *folders):
        for name in names_in(root / folder):
            if name.lower().startswith((".env", "secrets")) and is_denied(name, named=True):
                place = f"{folder}/{name}".lstrip("/")
                if not (root / place / "pyvenv.cfg").exists():
                    yield from (path for path, _ in everything_in(root, place))


def _values(root: Path, path: str) -> Iterator[tuple[str, str]]:
    real, text = Path(os.path.realpath(root / path)), ""
    with suppress(UnreadableFile):
        text = (ProjectFiles(real.parent).read_text(real.name) or "").removeprefix("\ufeff")
    if not path.rpartition("/")[2].lower().startswith(".env"):
        yield from ((path, line.strip()) for line in text.splitlines() if len(line) >= _SHORTEST_LINE_OF_A_FILE)
    for setting in _SETTING.finditer(text):
        name = setting["name"]
        shortest = _SHORTEST_SECRET if _SECRET_NAME.search(name) else _SHORTEST
        value = setting["double"] or setting["single"] or re.sub(r"\s+#.*", "", setting["bare"] or "")
        for form in _forms(value.strip()):
            if len(form) >= shortest and not _COMMON.fullmatch(form.lower()):
                yield name, form


def _forms(value: str) -> set[str]:
    """The value, each line of it, and the password of a URL, as they are and as a URL spells them."""
    passwords = _PASSWORD_IN_URL.findall(value)
    lines = [line.strip() for line in re.split(r"\r?\n|\\n", value)]
    return {*lines, *passwords, *map(unquote, passwords), quote(value, safe="", errors="surrogateescape")}
