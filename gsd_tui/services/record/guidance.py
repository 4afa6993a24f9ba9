"""What a project tells every agent: its instruction files and its skills."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.model.errors import GsdError
from gsd_tui.model.paths import is_denied, normalised
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import WorkSettings
from gsd_tui.runners.git_ignore import ignored_paths
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SKILL_FOLDERS = (".claude/skills", ".agents/skills")
# GSD installs its own commands as skills. They are for running GSD, and not for this work.
_GSD_SKILL = "gsd-"


class Guidance(NamedTuple):
    title: str
    text: str
    source: str


def project_guidance(workspace: Workspace, settings: WorkSettings) -> list[Guidance]:
    """An implementer works in a copy that lacks what git ignores, so such a file is quoted, and any other is named."""
    files = workspace.files
    instructions = _texts(files, [*_INSTRUCTIONS, settings.instructions_path])
    skills = _texts(files, [f"{folder}/SKILL.md" for folder in (*settings.skill_folders, *_skill_folders(files))])
    ignored = ignored_paths(workspace.root, [*instructions, *skills])
    named = [f"- Follow {path}." for path in instructions if path not in ignored]
    named += [
        f"- A skill, to read if it applies: {path}{_purpose(text)}"
        for path, text in skills.items()
        if path not in ignored
    ]
    quoted = {text.strip(): path for path, text in (instructions | skills).items() if path in ignored}
    return [
        Guidance("The project's conventions", "\n".join(named), "the project's skill folders"),
        *(Guidance(f"From the project's {path}", text, str(workspace.root / path)) for text, path in quoted.items()),
    ]


def _skill_folders(files: ProjectFiles) -> Iterator[str]:
    for folder in _SKILL_FOLDERS:
        with suppress(GsdError):
            yield from (entry.path for entry in files.entries(folder) if not entry.name.startswith(_GSD_SKILL))


def _texts(files: ProjectFiles, paths: list[str]) -> dict[str, str]:
    """config.json names some of these, so none may lead to a secret, by its name or through a link."""
    texts = {}
    for path in filter(None, map(normalised, filter(None, paths))):
        with suppress(GsdError):
            target = files.locate(path).name
            if target.lower().endswith(".md") and not is_denied(path, named=True) and (text := files.read_text(path)):
                texts[path] = text
    return texts


def _purpose(skill: str) -> str:
    description = one_line(frontmatter(Document(skill)).text("description"))
    return description and f" ({shortened(description, 200)})"
