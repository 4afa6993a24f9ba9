"""Keeping what the owner typed as a test command out of the record, which is committed and shared."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from typing import Any

from gsd_tui.model.work import Evidence

_SECRET_NAME = r"pass|pwd|token|secret|key|auth|cred"
_SECRET_VALUES = (
    re.compile(r"://[^/\s:@]*:([^/\s]+)@"),
    re.compile(rf"(?:{_SECRET_NAME})[\w-]*[=:]\s*(?:bearer |basic )?([^\s&;]+)", re.IGNORECASE),
)
_SECRET_OPTION = re.compile(rf"-[pu]|--?[\w-]*(?:{_SECRET_NAME})[\w-]*", re.IGNORECASE)
_SHORTEST_SECRET = 4


def without_private_commands(evidence: Evidence) -> Evidence:
    """Each is replaced by a label. An implementer may repeat a password, so likely ones are blanked too."""
    experiments = evidence.proof.experiments if evidence.proof else ()
    typed = [check.command for check in evidence.checks if check.private]
    typed += [experiment.command for experiment in experiments if experiment.private]
    commands = [command for command in dict.fromkeys((*evidence.private_commands, *typed)) if command.strip()]
    if not commands:
        return evidence
    labels = {secret: "***" for command in commands for secret in _secrets(command) if len(secret) >= _SHORTEST_SECRET}
    labels |= {command: _label(at, commands) for at, command in enumerate(commands, 1)}
    texts = sorted(labels, key=len, reverse=True)
    pattern = re.compile("|".join(rf"(?<!\w){re.escape(text)}(?!\w)" for text in texts))
    cleaned: Evidence = _with_texts(evidence, lambda text: pattern.sub(lambda match: labels[match[0]], text))
    paths = {name: getattr(evidence, name) for name in ("created", "modified", "deleted", "changed_tests", "commits")}
    return replace(cleaned, **paths, private_commands=())


def _label(number: int, commands: Sequence[str]) -> str:
    return f"(the owner's test command{f' {number}' if len(commands) > 1 else ''}, not recorded)"


def _secrets(command: str) -> Iterator[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    for before, word in zip(["", *words], words, strict=False):
        for pattern in _SECRET_VALUES:
            yield from pattern.findall(word)
        if _SECRET_OPTION.fullmatch(before):
            yield word


def _with_texts(value: Any, edit: Callable[[str], str]) -> Any:
    """The value with every text in it edited, however deep, so that a new field is covered too."""
    if isinstance(value, str) and not isinstance(value, Enum):
        return edit(value)
    if isinstance(value, tuple):
        items = [_with_texts(item, edit) for item in value]
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{field.name: _with_texts(getattr(value, field.name), edit) for field in fields(value)})
    return value
