"""Actions that check and explain a project."""

from collections.abc import Sequence

from gsd_tui.model.actions import Action


class VerifyPhase(Action):
    phase: str
    yes: bool = False
    confirm: Sequence[str] = ()
    attest: str | None = None


class Doctor(Action):
    fix: bool = False
    yes: bool = False
    as_json: bool = False


class Trace(Action):
    requirement: str | None = None
    as_json: bool = False


class Search(Action):
    text: str
    limit: int = 200
    as_json: bool = False
