"""Where a phase's files go."""

import re

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.names import slug
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.ids import padded
from gsd_tui.model.phase import Phase
from gsd_tui.store.files import ProjectFiles

PROJECT_CODE = re.compile(r"[A-Z][A-Z0-9_]{0,20}")


def phase_folder(files: ProjectFiles, root: str, phase: Phase) -> str:
    """Its folder, or the one to create."""
    return phase.path or f"{root}/phases/{_folder_name(phase, read_config(files, root).project_code)}"


def _folder_name(phase: Phase, project_code: str | None) -> str:
    if project_code and not PROJECT_CODE.fullmatch(project_code):
        hint = "It takes capitals, digits and _, and starts with a capital, as in TS."
        raise SpecGap(f'the project code "{project_code}" cannot be part of a folder name', hint)
    # GSD takes a number after the phase's own as part of its id.
    words = re.sub(r"^(?=\d)", "phase-", slug(phase.title)) or "phase"
    return f"{project_code + '-' if project_code else ''}{padded(phase.id)}-{words}"
