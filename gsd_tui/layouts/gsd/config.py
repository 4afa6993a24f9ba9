"""The switches of config.json that change what we write."""

from pydantic import BaseModel, Field

from gsd_tui.layouts.gsd.names import FOLDER
from gsd_tui.layouts.json_text import validated
from gsd_tui.store.files import ProjectFiles


class Workflow(BaseModel):
    research: bool = True
    nyquist_validation: bool = True
    pattern_mapper: bool = True
    security_enforcement: bool = True
    skip_discuss: bool = False


class Intel(BaseModel):
    enabled: bool = False


class Config(BaseModel):
    project_code: str | None = None
    phase_id_convention: str | None = None
    phase_naming: str | None = None
    commit_docs: bool = True
    workflow: Workflow = Field(default_factory=Workflow)
    intel: Intel = Field(default_factory=Intel)


def read_config(files: ProjectFiles, root: str) -> Config:
    """A workstream's own switches override those at the top."""
    merged: dict[str, object] = {}
    for path in dict.fromkeys((f"{FOLDER}/config.json", f"{root}/config.json")):
        if (text := files.read_text(path)) is not None:
            for key, value in validated(Config, text, path).model_dump(exclude_unset=True).items():
                known = merged.get(key)
                merged[key] = known | value if isinstance(known, dict) else value
    return Config.model_validate(merged)
