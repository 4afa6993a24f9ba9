"""What the name of a phase folder, or of a file in one, says."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from gsd_tui.model.ids import PHASE_ID, VERSIONED_ID, phase_id, without_project_code
from gsd_tui.model.patterns import deferred

FOLDER = ".planning"
PAUSE_NOTE = ".continue-here.md"
_FOLDER = deferred(rf"(?:phase[-_ ]?)?({PHASE_ID})(?:[-_ .](.*))?", re.IGNORECASE | re.DOTALL)
_PREFIXED_FOLDER = deferred(r"(\d+-\d+(?:\.\d+)*)(?:-(.*))?", re.DOTALL)
_ARTIFACT = deferred(r"(?:(.*)[-_])?(PLAN|SUMMARY)(?:-(\d.*))?\.md", re.IGNORECASE | re.DOTALL)
_PHASE_TOKEN = deferred(rf"({PHASE_ID})(?=-|$)")
_PLAN_NUMBER = deferred(r"P?(\d{1,9}[a-z]?(?:\.\d{1,9})?)(?=-|$)", re.IGNORECASE)
_ARCHIVE = deferred(
    r"[_.]?(?:phases[-_])?(?:(?:archives?|archived|old|completed|shipped|milestone|v\d+(?:\.\d+)*)[-_]?){1,3}(?:phases)?",
    re.IGNORECASE,
)
_UAT = deferred(r"(?:.*-)?UAT(?:-.*)?\.md", re.IGNORECASE | re.DOTALL)
# Chinese and Japanese have no spaces, so each character is a word. Compiled on use, since wide ranges are slow.
_WORD = r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{2,}"


class FolderName(NamedTuple):
    id: str
    title: str


class ArtifactName(NamedTuple):
    """A plan or a summary. `number` is its place in the phase, unpadded, or None if it stands for the whole phase."""

    is_plan: bool
    stem: str
    id: str
    number: str | None


def folder_name(name: str, known_ids: Container[str] = ()) -> FolderName:
    """A folder with no number is still a phase, under its own name."""
    bare = without_project_code(name)
    if versioned := re.fullmatch(rf"({VERSIONED_ID})(?:-(.*))?", name, re.DOTALL):
        return FolderName(versioned[1], _as_title(versioned[2] or ""))
    lettered, _, rest = name.partition("-")
    if lettered in known_ids and not lettered[:1].isdigit():
        return FolderName(lettered, _as_title(rest))
    match = _PREFIXED_FOLDER.fullmatch(bare)
    if not match or phase_id(match[1]) not in known_ids:
        match = _FOLDER.fullmatch(bare)
    # A project code in lower case looks like any word, so the roadmap must have the number that follows it.
    if not match and (coded := _FOLDER.fullmatch(rest)) and phase_id(coded[1]) in known_ids:
        match = coded
    if not match:
        return FolderName(name, name)
    return FolderName(phase_id(match[1]), _as_title(match[2] or ""))


@lru_cache(maxsize=4096)
def _as_title(words: str) -> str:
    words = re.sub(r"[-_]+", " ", words).strip()
    return words[:1].upper() + words[1:]


def artifact_name(name: str, phase: str, folder_spelling: str) -> ArtifactName | None:
    match = _ARTIFACT.fullmatch(name)
    if not match or name.lower().endswith((".pre-bounce.md", "-outline.md")):
        return None
    # GSD takes only a hyphen, so `ROLLOUT_PLAN.md` is a document; after a plan's numbers it is a slip.
    if match[1] and name[match.end(1)] == "_" and not match[1][-1].isdigit():
        return None
    stem = "-".join(part for part in (match[1], match[3]) if part)
    is_plan = match[2].upper() == "PLAN"
    # A summary may be named after the whole of its plan, as in `03-PLAN-02-SUMMARY.md`.
    stem = stem if is_plan else re.sub(r"-PLAN(?=-\d|$)", "", stem)
    # GSD takes only the upper-case word, so `test-plan.md` is a document; with a plan's numbers it is a slip.
    if not match[2].isupper() and not re.fullmatch(r"[\d.]*(-\d+)?", stem):
        return None
    is_lettered = phase[:1].isalpha() and f"{stem}-".startswith(f"{phase}-")
    bare = stem if is_lettered else without_project_code(stem)
    if not match[1]:
        bare = f"{folder_spelling}-{bare}".rstrip("-")
    whole = is_lettered or "-" in phase
    prefix = bare[: len(folder_spelling)] if whole else next(iter(_PHASE_TOKEN.findall(bare)), "")
    if not prefix or not bare.startswith(prefix):
        return ArtifactName(is_plan, stem, stem, stem.lower())
    rest = bare[len(prefix) + 1 :]
    if number := _PLAN_NUMBER.match(rest):
        return ArtifactName(is_plan, stem, f"{prefix}-{number[0]}", phase_id(number[1]))
    if phase_id(prefix) == phase:
        return ArtifactName(is_plan, stem, bare, rest.lower() or None)
    return ArtifactName(is_plan, stem, prefix, phase_id(prefix))


def numbered_after(name: ArtifactName, folder: str) -> ArtifactName:
    """In `03-login-02-SUMMARY.md` the plan's number follows the folder's whole name."""
    number = name.stem.removeprefix(f"{folder}-")
    return name._replace(number=phase_id(number)) if number != name.stem and number.isdecimal() else name


def numbered_alone(names: dict[str, ArtifactName], phase: str) -> dict[str, ArtifactName]:
    """Beside `01-PLAN.md` and `02-PLAN.md`, the `03-PLAN.md` of phase 3 is plan 3, and not the whole phase's."""
    plans = [name for name in names.values() if name.is_plan]
    own = [name for name in plans if phase_id(name.id.partition("-")[0]) == phase]
    others = [name for name in plans if name not in own[:1] and name.id.isdigit()]
    # A number or a word in capitals, as in `03-01` and `03-GAPS`, already tells it from the phase.
    if len(own) != 1 or not others or not re.fullmatch(r"\d+(?:-[a-z].*)?", own[0].id):
        return names
    identifier = own[0].id.partition("-")[0]
    return {
        file: name._replace(id=identifier, number=phase) if name.id in (own[0].id, identifier) else name
        for file, name in names.items()
    }


def is_archive(name: str) -> bool:
    """Whether a folder is named as one that holds the phases of finished work: `_archive`, `v1.0`, `old-phases`."""
    return bool(_ARCHIVE.fullmatch(name))


def name_in_own_folder(folder: str, name: str, folder_spelling: str) -> str:
    """`02-login/PLAN.md` as it would be named beside the other plans. Nothing, where the folder has no number."""
    numbers = re.match(rf"(?:plan[-_]?)?(?:{re.escape(folder_spelling)}-(?=\d))?(\d+[a-z]?)(?![\w.])", folder, re.I)
    if numbers is None:
        return name if folder == "plans" else ""
    return f"{folder_spelling}-{numbers[1]}-{name}" if name.upper() in ("PLAN.MD", "SUMMARY.MD") else name


def is_pause_note(name: str) -> bool:
    return name.startswith(".continue-here") and name.endswith(".md")


def is_uat(name: str) -> bool:
    return bool(_UAT.fullmatch(name))


def slug(title: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", title.lower()) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:60].strip("-")


def same_title(first: str, second: str) -> bool:
    """Whether two wordings may name one phase. Where either gives nothing to compare, they may."""
    ours, theirs = _title_words(first, second)
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def likeness(first: str, second: str) -> float:
    """The share of their words that two titles have in common."""
    ours, theirs = _title_words(first, second)
    return len(ours & theirs) / max(1, len(ours | theirs))


@lru_cache(maxsize=4096)
def _title_words(first: str, second: str) -> list[set[str]]:
    # A folder's name keeps only Latin letters, so other scripts count only where both titles have them.
    own_script = all(any(c > "\u036f" and c.isalpha() for c in title) for title in (first, second))
    words = (
        re.findall(_WORD, title[:200].lower()) if own_script else re.findall("[^-]{2,}", slug(title))
        for title in (first, second)
    )
    return [{word[:5] for word in found} - {"and", "the"} for found in words]
