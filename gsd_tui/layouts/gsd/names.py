"""What the name of a phase folder, or of a file in one, says."""

import re
import unicodedata
from collections.abc import Container
from typing import NamedTuple

from gsd_tui.model.ids import PHASE_ID, phase_id, without_project_code

FOLDER = ".planning"
_FOLDER = re.compile(rf"(?:phase[-_ ]?)?({PHASE_ID})(?:[-_ .](.*))?", re.IGNORECASE | re.DOTALL)
_PREFIXED_FOLDER = re.compile(r"(\d+-\d+(?:\.\d+)*)(?:-(.*))?", re.DOTALL)
_ARTIFACT = re.compile(r"(?:(.*)[-_])?(PLAN|SUMMARY)(?:-(\d.*))?\.md", re.IGNORECASE | re.DOTALL)
_PHASE_TOKEN = re.compile(rf"({PHASE_ID})(?=-|$)")
_PLAN_NUMBER = re.compile(r"P?(\d{1,9}[a-z]?(?:\.\d{1,9})?)(?=-|$)", re.IGNORECASE)
_UAT = re.compile(r"(?:.*-)?UAT(?:-.*)?\.md", re.IGNORECASE | re.DOTALL)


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
    match = _PREFIXED_FOLDER.fullmatch(bare)
    if not match or phase_id(match[1]) not in known_ids:
        match = _FOLDER.fullmatch(bare)
    if not match:
        return FolderName(name, name)
    words = re.sub(r"[-_]+", " ", match[2] or "").strip()
    return FolderName(phase_id(match[1]), words[:1].upper() + words[1:])


def artifact_name(name: str, phase: str, folder_spelling: str) -> ArtifactName | None:
    match = _ARTIFACT.fullmatch(name)
    if not match or name.lower().endswith((".pre-bounce.md", "-outline.md")):
        return None
    stem = "-".join(part for part in (match[1], match[3]) if part)
    is_plan = match[2].upper() == "PLAN"
    # GSD takes only the upper-case word, so `test-plan.md` is a document; with a plan's numbers it is a slip.
    if not match[2].isupper() and not re.fullmatch(r"[\d.]*(-\d+)?", stem):
        return None
    bare = without_project_code(stem)
    if not match[1]:
        bare = f"{folder_spelling}-{bare}".rstrip("-")
    prefix = bare[: len(folder_spelling)] if "-" in phase else next(iter(_PHASE_TOKEN.findall(bare)), "")
    if not prefix or not bare.startswith(prefix):
        return ArtifactName(is_plan, stem, stem, stem.lower())
    rest = bare[len(prefix) + 1 :]
    if number := _PLAN_NUMBER.match(rest):
        return ArtifactName(is_plan, stem, f"{prefix}-{number[0]}", phase_id(number[1]))
    if phase_id(prefix) == phase:
        return ArtifactName(is_plan, stem, bare, rest.lower() or None)
    return ArtifactName(is_plan, stem, prefix, phase_id(prefix))


def is_uat(name: str) -> bool:
    return bool(_UAT.fullmatch(name))


def slug(title: str) -> str:
    letters = "".join(c for c in unicodedata.normalize("NFKD", title.lower()) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:60].strip("-")


def same_title(first: str, second: str) -> bool:
    """Whether two wordings may name one phase. Where either gives nothing to compare, they may."""
    words = [
        {word[:5] for word in slug(title).split("-") if len(word) > 1} - {"and", "the"} for title in (first, second)
    ]
    smaller = min(map(len, words))
    return 2 * len(words[0] & words[1]) >= smaller
