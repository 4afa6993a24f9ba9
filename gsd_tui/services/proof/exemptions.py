"""Which commands may also run on the old code. The user's choice is remembered for the project."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from gsd_tui.model.command import ProjectCommand
from gsd_tui.runners.evidence.behaviour import acts_on_the_world
from gsd_tui.store import records
from gsd_tui.store.state import state_folder


class _Choices(BaseModel):
    """By the digest of a command's text, since the text may hold a password and may recur in another plan."""

    on_old_code: dict[str, bool] = {}


class Exemptions:
    def __init__(self, root: Path) -> None:
        self._path = state_folder(root) / "controls.json"
        self._choices = (records.load(self._path, _Choices) or _Choices()).on_old_code

    def applied(self, command: ProjectCommand) -> ProjectCommand:
        return replace(command, on_old_code=self._choices.get(_key(command), not acts_on_the_world(command.text)))

    def remember(self, approved: Iterable[ProjectCommand]) -> None:
        switched = {
            _key(command): command.on_old_code
            for command in approved
            if command.on_old_code is not None and command != self.applied(command)
        }
        if switched:
            self._choices |= switched
            records.save(self._path, _Choices(on_old_code=self._choices))


def _key(command: ProjectCommand) -> str:
    return hashlib.sha256(command.text.removesuffix(command.specs).encode(errors="replace")).hexdigest()[:24]
