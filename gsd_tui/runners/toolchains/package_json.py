"""The part of a package.json that says how to test."""

from pydantic import BaseModel, Field, ValidationError, field_validator

from gsd_tui.model.actions import ASK, Remedy, Retry
from gsd_tui.model.errors import UnreadableFile


class PackageJson(BaseModel):
    scripts: dict[str, str] = {}
    dependencies: dict[str, object] = {}
    dev_dependencies: dict[str, object] = Field(default={}, alias="devDependencies")
    package_manager: str | None = Field(default=None, alias="packageManager")

    @field_validator("scripts", "dependencies", "dev_dependencies", mode="before")
    @classmethod
    def _text_entries(cls, value: object) -> dict[str, str]:
        """As npm does, pass over what is not text: people keep comments there, as lists under "//"."""
        return {name: text for name, text in value.items() if isinstance(text, str)} if isinstance(value, dict) else {}


def read_package_json(text: str, path: str) -> PackageJson:
    try:
        return PackageJson.model_validate_json(text.encode(errors="replace").strip() or b"{}")
    except ValidationError as error:
        raise UnreadableFile(
            path, error.errors()[0]["msg"], "Repair it.", Remedy("name a test command", Retry(test=(ASK,)), "c")
        ) from error
