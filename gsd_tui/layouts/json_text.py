"""A project's JSON files, checked by pydantic and refused in words that a user can act on."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.text import shortened

M = TypeVar("M", bound=BaseModel)


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    where = ".".join(map(str, fault["loc"]))
    if not where:
        return fault["msg"].replace("Invalid JSON", "not valid JSON").replace("Input should", "it should")
    if fault["type"] == "missing":
        return f"{where} is missing"
    return f"{where} is {shortened(repr(fault['input']), 60)}, but {fault['msg'].replace('Input should', 'should')}"


def validated(model: type[M], text: str, path: str) -> M:
    try:
        return model.model_validate_json(text.removeprefix("\ufeff").encode("utf-8", "replace"))
    except ValidationError as error:
        raise UnreadableFile(path, first_fault(error), "Repair the file and try again.") from error
