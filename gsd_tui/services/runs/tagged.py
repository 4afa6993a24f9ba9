"""One value of a union of dataclasses as JSON, named by its class."""

from dataclasses import asdict
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter


def tagged(value: Any) -> dict[str, Any]:
    return {"type": type(value).__name__, "fields": asdict(value)}


def untagged(stored: dict[str, Any], union: object) -> Any:
    """Raises LookupError or ValueError for what is not of the union."""
    member = {member.__name__: member for member in get_args(union)}[stored["type"]]
    return _adapter(member).validate_python(stored["fields"])


@cache
def _adapter(member: type) -> TypeAdapter[Any]:
    return TypeAdapter(member)
