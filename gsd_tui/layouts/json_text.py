"""A project's JSON files, checked by pydantic and refused in words that a user can act on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from pydantic_core import ValidationError

from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.text import shortened

if TYPE_CHECKING:
    from pydantic import BaseModel

M = TypeVar("M", bound="BaseModel")
T = TypeVar("T")


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    where = ".".join(map(str, fault["loc"]))
    if not where:
        return fault["msg"].replace("Invalid JSON", "not valid JSON").replace("Input should", "it should")
    if fault["type"] == "missing":
        return f"{where} is missing"
    if fault["type"] == "extra_forbidden":
        return f"{where} is not a known key"
    return f"{where} is {shortened(repr(fault['input']), 60)}, but {fault['msg'].replace('Input should', 'should')}"


def validated(model: type[M], text: str, path: str) -> M:
    return checked(model.model_validate_json, text, path)


def checked(validate: Callable[[bytes], T], text: str, path: str) -> T:
    try:
        return validate(text.removeprefix("\ufeff").encode("utf-8", "replace"))
    except ValidationError as error:
        raise UnreadableFile(path, first_fault(error), "Repair the file and try again.") from error
