"""The theme that the user chose last."""

import json

from gsd_tui.store.state import config_folder


def remembered_theme() -> str | None:
    """Read without pydantic, which would add a third to the first frame. Any fault just means the default theme."""
    try:
        theme = json.loads((config_folder() / "preferences.json").read_bytes())["theme"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return theme if isinstance(theme, str) else None


def remember_theme(name: str) -> None:
    from gsd_tui.store.settings import load_preferences, save_preferences

    save_preferences(load_preferences().model_copy(update={"theme": name}))
