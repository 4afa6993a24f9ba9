"""Actions about where the project stands, and about our own writes."""

from gsd_tui.model.actions import Action


class ShowStatus(Action):
    as_json: bool = False
    archived: bool = False


class ListProjects(Action):
    folder: str | None = None
    as_json: bool = False


class Undo(Action):
    pass


class Recover(Action):
    pass
