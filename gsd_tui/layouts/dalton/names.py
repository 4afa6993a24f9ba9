"""Where Dalton's files lie, and how phases and tasks are named."""

import re
from collections.abc import Iterable

from gsd_tui.layouts.reading import Reading
from gsd_tui.model.ids import phase_id
from gsd_tui.store.files import Entry, ProjectFiles

FOLDER = "planning"
ROADMAP = f"{FOLDER}/roadmap.md"
PHASES = f"{FOLDER}/phases"
ARCHIVE = f"{FOLDER}/archive"
CONTEXT = f"{FOLDER}/context"
DRAFTS = f"{FOLDER}/.drafts"
INDEX = f"{CONTEXT}/index.json"
WORKSPACE_MAP = f"{FOLDER}/workspace_map.json"
MAP_TEMPLATE = ".opencode/templates/workspace_map.template.json"

_PHASE_FILE = re.compile(r"phase[_ -]?(\d{1,9})(?:[_ -][^/]*)?\.md", re.IGNORECASE)
_PHASE_TITLE = re.compile(r"\W{0,4}phase[\s_]?(\d{1,9})(?!\.?\w)[\s:.—–-]*(.*)", re.IGNORECASE)
_ODD_NUMBER = re.compile(r"phase[\s_-]?(\d+(?:\.\d+)+[a-z]?|\d+[a-z]|<\w{1,20}>)(?![^\W_])", re.IGNORECASE)
_ODD_WORD = re.compile(
    r"\W{0,4}[Pp]hase ([A-Z]|[IVX]{2,5}|(?i:one|two|three|four|five|six|seven|eight|nine|ten))(?: ?[:—–]| -|$)"
)
# What a template leaves to be filled in. A whole title in angle brackets is nobody's wording.
_PLACEHOLDER = re.compile(r"<[^<>]{1,60}>")


def roadmap_path(files: ProjectFiles) -> str:
    """The roadmap in the letter case that it has on disk."""
    found = [entry.path for entry in Reading(files).entries(FOLDER) if entry.path.lower() == ROADMAP]
    return max(found, default=ROADMAP)


def phase_path(phase: str, folder: str = PHASES) -> str:
    return f"{folder}/phase_{phase}.md"


def manifest_path(task_id: str) -> str:
    return f"{CONTEXT}/{task_id}.manifest.json"


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def phase_of_file(path: str) -> str | None:
    match = _PHASE_FILE.fullmatch(file_name(path))
    return phase_id(match[1]) if match else None


def phase_files(entries: Iterable[Entry]) -> dict[str, str]:
    """The path of each phase's file. Of several for one phase, the one with the plainest name."""
    paths = sorted((entry.path for entry in entries if not entry.is_folder), key=len, reverse=True)
    return {phase: path for path in paths if (phase := phase_of_file(path))}


def split_title(text: str) -> tuple[str, str] | None:
    """The id and the title in `Phase 2 — Title`."""
    match = _PHASE_TITLE.match(text)
    return (phase_id(match[1]), match[2].strip()) if match else None


def odd_number(text: str) -> str | None:
    """What a heading, a link or a file's name has in place of a phase's whole number, such as 1.5."""
    match = _ODD_NUMBER.match(text.lstrip(" \t*_~[")) or _ODD_WORD.match(text)
    return match[1] if match else None


def not_whole(number: str) -> str:
    return f"phase {number} is not read, since a phase's number must be a whole number"


def is_placeholder(title: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(title))


def joined_title(phase: str, title: str) -> str:
    return f"Phase {phase} — {title}" if title else f"Phase {phase}"
