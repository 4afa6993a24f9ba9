"""Whether a gap, in a UAT file or in a verification report, or a check that a report asks for, is closed."""

from typing import Any

from gsd_tui.markdown.frontmatter import Frontmatter, flattened
from gsd_tui.model.patterns import deferred

_CLOSED = deferred(
    r"(?i)\W*(?:resolved|fixed|closed|accepted|deferred|overridden|verified|pass(?:ed)?|won'?t.?fix|dismissed)"
    r"(?![a-z])(?![\W_]{0,3}(?:in.)?part)"
)


def is_closed(status: str) -> bool:
    """By its first word, unless the next says that only a part is."""
    return bool(_CLOSED.match(status))


def open_entries(keys: Frontmatter, key: str) -> list[Any]:
    """Those of a report's list that no status closes."""
    entries = keys.entries(key)
    return [each for each in entries if not (isinstance(each, dict) and is_closed(flattened(each.get("status", ""))))]


def open_texts(keys: Frontmatter, key: str, inner: str) -> tuple[str, ...]:
    """The same, each by its `inner` field."""
    return tuple(Frontmatter({key: open_entries(keys, key)}).texts(key, inner))
