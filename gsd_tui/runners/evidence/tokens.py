"""Splitting bash text into words and operators."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_COMMAND_CHARACTERS = 50_000
MAX_NESTING = 40
# An escape or a quotation, for text that may not be bash at all.
QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*")
_REDIRECT = re.compile(r"\d{0,3}(?:<<<|<<-?|>>|>&|<&|<>|>\||[<>](?!\())|&>>?")
_OPERATOR = re.compile(r"&&|\|\||\|&|;;&?|;&|[;&|()\n]")
_COMMENT = re.compile(r"#.*")
_CONDITION = re.compile(r"\[\[\s.*?\s\]\]", re.DOTALL)
_LITERAL = re.compile(r"\\.?|'[^']*'|\$'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`", re.DOTALL)
_OPENER = re.compile(r'"|\$\{|[$<>=?*+@]\(')
_CLOSERS = {'"': '"', "{": "}", "(": ")"}


class Unparsable(ValueError):
    """Not bash, or more of it than we follow."""


class Token(NamedTuple):
    kind: Literal["word", "operator", "redirect", "comment"]
    text: str
    start: int
    end: int


def tokens(text: str) -> Iterator[Token]:
    """Quotes and substitutions stay inside their word, and the bodies of here-documents are passed over."""
    if len(text) > MAX_COMMAND_CHARACTERS:
        raise Unparsable
    at = 0
    delimiters: list[str] = []
    last = None
    while (at := _end_of(_BLANKS, text, at) or at) < len(text):
        token = _token(text, at)
        yield token
        at = token.end
        if last and last.kind == "redirect" and last.text.lstrip("0123456789") in ("<<", "<<-"):
            delimiters.append(re.sub(r"""['"\\]""", "", token.text))
        while token.text == "\n" and delimiters:
            closing = re.compile(rf"^\t*{re.escape(delimiters.pop(0))}$\n?", re.MULTILINE).search(text, at)
            if closing is None:
                raise Unparsable
            at = closing.end()
        last = token


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int | None:
    match = pattern.match(text, at)
    return match.end() if match else None


def _token(text: str, start: int) -> Token:
    kind: Literal["word", "operator", "redirect", "comment"] = "word"
    if text.startswith("((", start):
        end: int | None = _past_closer(text, start + 1, ")", 0)
    elif end := _end_of(_COMMENT, text, start):
        kind = "comment"
    elif end := _end_of(_REDIRECT, text, start):
        kind = "redirect"
    elif end := _end_of(_OPERATOR, text, start):
        kind = "operator"
    elif text.startswith(("[[ ", "[[\n"), start) and not (end := _end_of(_CONDITION, text, start)):
        raise Unparsable
    end = end or _word_end(text, start)
    return Token(kind, text[start:end], start, end)


def _word_end(text: str, at: int) -> int:
    while at < len(text):
        if end := _past_quoted(text, at, 0):
            at = end
        elif text[at] in " \t\n;&|()<>":
            break
        else:
            at += 1
    return at


def _past_quoted(text: str, at: int, depth: int) -> int | None:
    """The end of the escape, quotation or substitution that starts here, if one does."""
    if end := _end_of(_LITERAL, text, at):
        return end
    if end := _end_of(_OPENER, text, at):
        return _past_closer(text, end, _CLOSERS[text[end - 1]], depth + 1)
    if text[at] in "'`":
        raise Unparsable
    return None


def _past_closer(text: str, at: int, closer: str, depth: int) -> int:
    while at < len(text) and depth < MAX_NESTING:
        if text[at] == closer:
            return at + 1
        if closer == '"' and not text.startswith(("\\", "`", "$(", "${"), at):
            at += 1
        elif closer == ")" and text[at] == "(":
            at = _past_closer(text, at + 1, ")", depth + 1)
        else:
            at = _past_quoted(text, at, depth) or at + 1
    raise Unparsable
