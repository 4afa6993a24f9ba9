"""The stored form of dismissals, apart so that a start with none loads no pydantic."""

from pydantic import BaseModel


class Dismissals(BaseModel):
    """For each dismissed item, oldest first, the digest that its source had."""

    sources: dict[str, str] = {}
