"""The words of a shell command that deserve a second look. Finding none says nothing: a script can do anything."""

import re
from typing import NamedTuple


class Risk(NamedTuple):
    """`does` completes "it …", and the characters from `start` to `end` do that."""

    does: str
    start: int
    end: int


def _programs(names: str) -> str:
    """Any of them as a word of its own, perhaps at the end of a path."""
    return rf"(?<![\w.=-])(?:{names})(?:\.exe)?(?![\w./=-])"


_PATTERNS = {
    "deletes": _programs(
        r"rm(?: +-\w+)*|rmdir|unlink|shred|truncate|dd|mkfs(?:\.\w+)?|wipefs|Remove-Item|rmtree|(?:del|rd) +/\w"
        r"|-delete|--delete(?:-\w+)?|git +(?:clean|reset +--hard|push +(?:-f|--force))"
        r"|(?:kubectl|gcloud|az) +(?:\w+ +){0,3}delete|docker +(?:rmi|\w+ +prune)|terraform +destroy"
        r"|(?i:drop +(?:table|database)|delete +from)"
    ),
    "downloads": _programs(
        r"curl|wget|aria2c|scp|sftp|ftp|rsync|nc|ncat|Invoke-WebRequest|Invoke-RestMethod|iwr|urlopen|urlretrieve"
        r"|git +(?:clone|pull|fetch)|docker +pull|(?:aws +s3|gsutil) +(?:cp|sync)"
        r"|(?:pip3?|pipx|npm|pnpm|yarn|bun|cargo|gem|go|brew|apt|apt-get|dnf|conda) +(?:install|add|get|ci|i)"
    ),
    "raises its rights": _programs(
        r"sudo|doas|su|pkexec|runas|RunAs|chown|setcap|--privileged"
        r"|chmod +(?:-\w+ +)?(?:[ugoa]*\+\w*s\w*|[2-7]?777|[2-7]\d{3})"
    ),
    "runs text as code": rf"\| *(?:sudo +)?(?:ba|z|da)?sh\b|{_programs('eval|iex|Invoke-Expression')}",
}


def risks(command: str) -> list[Risk]:
    """In the order of the text."""
    found = (
        Risk(does, *match.span()) for does, pattern in _PATTERNS.items() for match in re.finditer(pattern, command)
    )
    return sorted(found, key=lambda risk: risk.start)
