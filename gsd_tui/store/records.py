"""Our own JSON files. Each has a `format` number: 1, or the default of the model's `format` field."""

import base64
import json
from pathlib import Path, PurePath
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, PlainSerializer
from pydantic_core import to_jsonable_python

from gsd_tui.model.errors import GsdError
from gsd_tui.store.state import write_atomically

M = TypeVar("M", bound=BaseModel)

# The type for a field that holds any bytes.
Blob = Annotated[
    bytes,
    BeforeValidator(lambda value: base64.b64decode(value, validate=True) if isinstance(value, str) else value),
    PlainSerializer(lambda value: base64.b64encode(value).decode(), return_type=str),
]


def load(path: Path, model: type[M]) -> M | None:
    """None if there is no such file."""
    try:
        # Pydantic's own JSON reader and writer refuse the surrogates that stand for odd bytes in file names.
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict) or not isinstance(fields.get("format", 1), int):
            raise ValueError("not a record")
        if fields.get("format", 1) > _format_of(model):
            raise GsdError(f"{path} was written by a newer gsd-tui", "Upgrade gsd-tui. The file was left as it is.")
        if "format" not in model.model_fields:
            fields.pop("format", None)
        return model.model_validate(fields)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise GsdError(f"{path} cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise GsdError(f"{path} is damaged", "Repair or delete the file, then try again.") from error


def save(path: Path, record: BaseModel) -> None:
    fields = {"format": _format_of(type(record)), **record.model_dump(by_alias=True, exclude={"format"})}
    write_atomically(path, json.dumps(fields, default=_plain).encode() + b"\n")


def _format_of(model: type[BaseModel]) -> int:
    field = model.model_fields.get("format")
    return int(field.default) if field else 1


def _plain(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value)
    return str(value) if isinstance(value, PurePath) else to_jsonable_python(value)
