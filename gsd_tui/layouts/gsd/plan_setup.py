"""A plan's `user_setup`: what only its owner can do, such as making an account."""

from typing import Any

from gsd_tui.markdown.frontmatter import Frontmatter, flattened
from gsd_tui.model.patterns import deferred

_NOTHING = deferred(r"(?i)(?:none|n/a)(?:$| )")


def user_setup(keys: Frontmatter) -> list[str]:
    """One sentence for each service."""
    return [sentence for entry in keys.entries("user_setup") if (sentence := _sentence(entry))]


def _sentence(entry: Any) -> str:
    if not isinstance(entry, dict):
        text = flattened(entry)
        return "" if text.lower() in ("none", "false", "n/a") else text
    keys = Frontmatter(entry)
    steps = [f"set {name}" for name in keys.texts("env_vars", "name") if not _NOTHING.match(name)]
    steps += keys.texts("account_setup", "task", "url") + keys.texts("dashboard_config", "task")
    steps += keys.texts("local_dev")
    what = "; ".join(steps) or keys.text("why")
    return ": ".join(filter(None, (keys.text("service"), what))) or flattened(entry)
