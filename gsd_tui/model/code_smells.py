"""Signs, in a file's text, that the work on it is not finished."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from gsd_tui.model.text import one_line, shortened


class Smell(StrEnum):
    CONFLICT = "conflict marker"
    STUB = "stub"
    TODO = "TODO"


class Finding(NamedTuple):
    """`line` counts from 1, and `text` is what stands there."""

    smell: Smell
    line: int
    text: str


# Generated and minified code has longer lines, and nobody's notes in them.
_LONGEST_LINE = 400
_NOT_CODE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".json", ".jsonl", ".lock", ".csv", ".svg", ".snap")
_MAY_BE_EMPTY = ("__init__.py", "py.typed", ".gitkeep", ".keep", ".nojekyll")
_TODO = re.compile(r"(?:^|\s|;)(?:#+|//+|/\*+|\*|<!--|--|\{/\*)!?\s*@?(?:TODO|FIXME|XXX|HACK)(?![\w-])")
_STUB = re.compile(
    r"^\s*raise NotImplementedError\b|\b(?:todo|unimplemented)!\(|=\s*TODO\(|^\s*TODO\(.*\)$"
    r"|\bthrow new NotImplemented(?:Exception|Error)\b"
    r"|\b(?:throw new \w+|raise(?: \w+)?|panic!?|fatalError|stop)[( ]\s*[\"'`]"
    r"(?i:not (?:yet )?implemented|unimplemented|todo\b)"
)
_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*|<!--|--)")
_PYTHON_DEF = re.compile(r"\s*(?:async )?def ")
_ABSTRACT = re.compile(r"\s*(?:@(?:\w+\.)?(?:abstract\w+|overload)\b|class \w+.*\b(?:Protocol|ABC|ABCMeta)\b)")
# Lines that give a file its shape and do nothing.
_FRAME = re.compile(
    r"[\s(){}\[\];,]*$|\s*(?:pass|\.\.\.|end|return(?: (?:None|null|nil|undefined|\{\}|\[\]))?|export \{\});?$"
    r"|\s*(?:import|from|use|using|package|@\w+)\b(?!.*=)"
    r"|\s*(?:(?:export|default|pub|public|async|static) )*(?:def|class|function|func|fn|impl|module|defmodule) "
    r"[^={]*(?:=[^={]*)*(?:[:{]|\{\s*\}|: (?:pass|\.\.\.)|\bdo)$"
    r"|\s*(?:export )?const \w+ = (?:async )?\([^()]*\) => (?:\{\s*\}?|null);?$"
)
_DOCSTRING = re.compile(r'^[ \t]*""".*?"""', re.DOTALL | re.MULTILINE)


def findings(path: str, text: str) -> list[Finding]:
    """In line order. Documents and data are searched for conflict markers only."""
    if "\0" in text:
        return []
    lines = text.removeprefix("\ufeff").split("\n")
    found = [*_conflicts(lines), *(() if path.lower().endswith(_NOT_CODE) else _unfinished(path, lines))]
    return [Finding(smell, at + 1, shortened(one_line(lines[at]), 80)) for at, smell in sorted(found)]


def may_be_empty(path: str) -> bool:
    return path.rpartition("/")[2] in _MAY_BE_EMPTY


def is_stub(path: str, text: str) -> bool:
    """Whether the whole file does nothing yet: it is empty, or holds only comments, empty bodies and stubs."""
    if may_be_empty(path) or "\0" in text or path.endswith((".pyi", ".d.ts")):
        return False
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    if path.lower().endswith(_NOT_CODE):
        return not text.strip()
    lines = [line for line in _DOCSTRING.sub("", text).split("\n") if line.strip()]
    if any(len(line) > _LONGEST_LINE or _ABSTRACT.match(line) for line in lines):
        return False
    code = [line for line in lines if not _is_comment(line)]
    if not all(_FRAME.match(line.rstrip()) or _STUB.search(line) for line in code):
        return False
    # A file of imports, or of classes with no body, can be all that it is meant to be.
    is_unfinished = any(_STUB.search(line) or _TODO.search(line) for line in lines)
    return is_unfinished or not code or any(re.search(r"\b(?:def|function|func|fn) |=>", line) for line in code)


def _is_comment(line: str) -> bool:
    """C's directives and a style sheet's selectors start like comments."""
    return bool(_COMMENT.match(line)) and not re.match(r"\s*(?:#[a-z]|.*[{;]\s*$)", line)


def _conflicts(lines: list[str]) -> Iterator[tuple[int, Smell]]:
    """A row of equals signs alone underlines a heading, so only the two outer markers count."""
    is_open = False
    for at, line in enumerate(lines):
        marker = line.rstrip()[:8].rstrip()
        if marker == "<<<<<<<" or (marker == ">>>>>>>" and not is_open):
            yield at, Smell.CONFLICT
        if marker in ("<<<<<<<", ">>>>>>>"):
            is_open = marker == "<<<<<<<"


def _unfinished(path: str, lines: list[str]) -> Iterator[tuple[int, Smell]]:
    is_python = path.endswith(".py")
    is_abstract = False
    previous = ""
    for at, line in enumerate(lines):
        if len(line) > _LONGEST_LINE or not line.strip():
            continue
        if _ABSTRACT.match(line):
            is_abstract = True
        elif not line[0].isspace() and not previous.startswith("@"):
            is_abstract = False
        has_no_body = is_python and line.strip() in ("pass", "...") and _PYTHON_DEF.match(previous)
        if not is_abstract and not _COMMENT.match(line) and (has_no_body or _STUB.search(line)):
            yield at, Smell.STUB
        elif _TODO.search(line):
            yield at, Smell.TODO
        previous = line
