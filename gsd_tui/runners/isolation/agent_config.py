"""A project's configuration for agents, which can start commands at launch and approve others."""

from collections.abc import Mapping
from typing import Any

_FILES = {"opencode.json", "opencode.jsonc", ".mcp.json"}
# What each folder holds that is only text to read.
_FOLDERS = {
    ".opencode": {"cache", "templates"},
    ".claude": {"claude.md", "rules"},
    ".gemini": set(),
    ".codex": set(),
}

# A second line of defence, which other agents ignore. OpenCode loads a project's plugins in spite of its switch.
SWITCH_ENVIRONMENT = {"OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
SWITCH_CLAUDE_OPTIONS: Mapping[str, Any] = {"settingSources": ["user"]}
# The same switches keep an agent from loading these by itself.
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")


def is_agent_config(path: str) -> bool:
    """Only the top of the project counts: that is where an agent starts."""
    top, _, rest = path.lower().partition("/")
    return top in _FILES or (top in _FOLDERS and rest.partition("/")[0] not in _FOLDERS[top])
