"""What a user can ask for, as typed values.

Each command has one class, whose fields are its parameters. Services and errors offer these as remedies, and never
spell a command line or a key: the shell and the app each word a remedy for themselves.
"""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple, dataclass_transform


class Unanswered(str):
    """The type of `ASK`."""


# Stands for a text that only the user can give. The shell prints a placeholder, and the app asks.
ASK: Final = Unanswered()


@dataclass_transform(frozen_default=True)
class Action:
    """A subclass is written as a frozen dataclass is. Every start defines all of them, and `dataclass` is too slow."""

    def __init__(self, *in_order: Any, **by_name: Any) -> None:
        fields = type(self).__annotations__
        values = dict(zip(fields, in_order, strict=False), **by_name)
        if len(in_order) > len(fields) or values.keys() - fields.keys():
            raise TypeError(f"{type(self).__name__} takes {', '.join(fields) or 'nothing'}")
        vars(self).update({name: values[name] if name in values else getattr(self, name) for name in fields})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class ScreenAction(Action):
    """It opens a screen of the app."""

    def in_shell(self) -> Action:
        """The command that comes closest."""
        raise NotImplementedError


class Retry(Action):
    """The command that has just stopped, once more, with these parameters added."""

    acknowledge: bool = False
    agent: str | None = None
    allow: Sequence[str] = ()
    allow_all: bool = False
    archived: bool = False
    attest: str | None = None
    confirm: Sequence[str] = ()
    drop: Sequence[str] = ()
    file: str | None = None
    force: bool = False
    go_on: bool = False
    note: str | None = None
    notes_only: bool = False
    permit: Sequence[str] = ()
    prior_work: bool = False
    test: Sequence[str] = ()
    yes: bool = False


class Remedy(NamedTuple):
    """A way on. `label` is a few words that start with a verb, and `key` is the letter that suits it best."""

    label: str
    action: Action
    key: str = ""
