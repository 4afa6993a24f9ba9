"""YAML frontmatter: read as strings, salvaged key by key where YAML rejects it, and edited line by line."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from gsd_tui.markdown.document import Document
from gsd_tui.model.patterns import deferred

MAX_NESTING = 32
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_KEY = deferred(r"""["']?([A-Za-z_][\w-]*)["']?[ \t]*:(?!//)[ \t]*""")
_PLAIN_SCALAR = deferred(r"[A-Za-z0-9][\w./-]*(?: [\w./-]+)*")
_NEEDS_ESCAPE = deferred(r"[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]|<(?=!--)|(?<=--)>")


class Frontmatter(NamedTuple):
    """Top-level keys are in lower case, with `_` for `-`. `error_line` counts from 1."""

    data: dict[str, Any]
    error: str = ""
    error_line: int = 1
    closed: bool = True

    def text(self, key: str) -> str:
        value = self.data.get(key)
        return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""

    def entries(self, key: str) -> list[Any]:
        """A list as it is, and a single value as a list of one."""
        value = self.data.get(key)
        if isinstance(value, list):
            return value
        return [value] if isinstance(value, dict) or self.text(key) else []

    def texts(self, key: str, *inner: str) -> list[str]:
        """An entry that is a mapping gives the first of the `inner` keys that it has, or else all of itself."""
        entries = self.entries(key)
        picked = (next((e[name] for name in inner if name in e), e) if isinstance(e, dict) else e for e in entries)
        return [text for entry in picked if (text := flattened(entry))]

    def nested(self, key: str) -> "Frontmatter":
        value = self.data.get(key)
        return Frontmatter(value if isinstance(value, dict) else {})


def flattened(value: Any) -> str:
    """A value as one string. An unquoted `a: b` in a list is a mapping to YAML, but its author meant a sentence."""
    if isinstance(value, dict):
        return "; ".join(f"{key}: {flattened(inner)}" for key, inner in value.items())
    return ", ".join(map(flattened, value)) if isinstance(value, list) else str(value).strip()


def frontmatter(document: Document) -> Frontmatter:
    if document.frontmatter_span is None:
        return Frontmatter({})
    start, end = document.frontmatter_span
    # A no-break space was meant as a space: as an indent, or in a path or a text to look for.
    lines = [line.replace("\u00a0", " ") for line in document.lines[start + 1 : end]]
    if end is None:
        return Frontmatter(_named(_salvaged(lines)), "the frontmatter is never closed", start + 1, closed=False)
    try:
        data = load_yaml("\n".join(lines))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        message = f"the frontmatter is not valid YAML ({getattr(error, 'problem', None) or 'it holds a control byte'})"
        return Frontmatter(_named(_salvaged(lines)), message, start + 2 + (mark.line if mark else 0))
    return Frontmatter(_named(data if isinstance(data, dict) else _salvaged(lines)))


def _named(data: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in data.items()}


def load_yaml(text: str) -> Any:
    """Built from parser events: a third of the loader's time, no aliases to explode, and no recursion to overflow."""
    stack: list[list[Any]] = [[]]
    for event in iter(_LOADER(text.encode("utf-8", "replace")).get_event, None):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            stack[-1].append(event.value)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            stack.append([])
            if len(stack) > MAX_NESTING:
                raise yaml.MarkedYAMLError(problem=f"it nests over {MAX_NESTING} deep", problem_mark=event.start_mark)
        elif kind is yaml.SequenceEndEvent:
            stack[-2].append(stack.pop())
        elif kind is yaml.MappingEndEvent:
            flat = stack.pop()
            stack[-1].append(dict(zip(map(flattened, flat[::2]), flat[1::2], strict=True)))
        elif kind is yaml.AliasEvent:
            raise yaml.MarkedYAMLError(problem="it uses an alias", problem_mark=event.start_mark)
    return stack[0][0] if stack[0] else None


def _key_spans(lines: Sequence[str], indent: int = 0) -> Iterator[tuple[re.Match[str], int, int]]:
    keys = [
        (at, match)
        for at, line in enumerate(lines)
        if not line[:indent].strip() and (match := _KEY.match(line, indent))
    ]
    for (start, match), (end, _) in zip(keys, [*keys[1:], (len(lines), None)], strict=False):
        while end > start + 1 and (not lines[end - 1].strip() or lines[end - 1].startswith("#")):
            end -= 1
        yield match, start, end


def _salvaged(lines: Sequence[str], depth: int = 0) -> dict[str, Any]:
    return {
        match[1]: _salvaged_value(lines[start][match.end() :].strip(), lines[start + 1 : end], depth)
        for match, start, end in _key_spans(lines)
    }


def _salvaged_value(first: str, rest: Sequence[str], depth: int) -> Any:
    try:
        loaded = load_yaml("\n".join([f"key: {first}", *rest]))
        if isinstance(loaded, dict) and "key" in loaded:
            return loaded["key"]
    except yaml.YAMLError:
        pass
    rest = [line.expandtabs(2) for line in rest if line.strip() and not line.lstrip().startswith("#")]
    if first.startswith("["):
        listed = " ".join([first, *rest]).strip().removeprefix("[").removesuffix("]")
        return [_unquoted(entry) for entry in listed.split(",") if entry.strip()]
    if first or not rest or depth > 3:
        return _unquoted(first)
    indent = len(rest[0]) - len(rest[0].lstrip())
    rest = [line.removeprefix(" " * indent) for line in rest]
    if not rest[0].startswith("-"):
        return _salvaged(rest, depth + 1)
    starts = [at for at, line in enumerate(rest) if line.startswith("-")]
    entries = ([line[2:] for line in rest[a:b]] for a, b in zip(starts, [*starts[1:], len(rest)], strict=True))
    return [_salvaged(entry, depth + 1) if _KEY.match(entry[0]) else _unquoted(" ".join(entry)) for entry in entries]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def quoted(text: str) -> str:
    """One double-quoted line that YAML and JSON read back as `text`, and that opens no HTML comment."""
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def scalar(text: str) -> str:
    return text if _PLAIN_SCALAR.fullmatch(text) else quoted(text)


def flow_list(texts: Sequence[str]) -> str:
    return "[" + ", ".join(map(scalar, texts)) + "]"


def with_key(document: Document, key: str, value: str | None) -> Document:
    """Sets `key` or `parent.key` to YAML text (see `scalar`), or removes it for None.

    The key keeps its spelling, its quotes and its comment. A file without frontmatter, or without the parent,
    is returned as it is.
    """
    if document.frontmatter_span is None or document.frontmatter_span[1] is None:
        return document
    first, last, indent = document.frontmatter_span[0] + 1, document.frontmatter_span[1], 0
    parent, _, name = key.rpartition(".")
    if parent:
        found = _find_key(document, parent, first, last, 0)
        if found is None or found[2] == found[1] + 1:
            return document
        first, last = found[1] + 1, found[2]
        indent = len(document.lines[first]) - len(document.lines[first].lstrip())
    found = _find_key(document, name, first, last, indent)
    if found is None:
        return document if value is None else document.inserted(last, [f"{' ' * indent}{name}: {value}"])
    match, start, end = found
    if value is None:
        return document.replaced(start, end, [])
    old = document.lines[start][match.end() :]
    if old[:1] in ("'", '"') and (_PLAIN_SCALAR.fullmatch(value.replace(":", "."))):
        value = old[0] + value + old[0]
    comment = re.search(r"""(?<![ \t])[ \t]+#[^"']*$""", old[:2000])
    label = match.string[: match.end()] if old else match.string[: match.end()].rstrip() + " "
    return document.replaced(start, end, [label + value + (comment[0] if comment else "")])


def _find_key(
    document: Document, name: str, first: int, last: int, indent: int
) -> tuple[re.Match[str], int, int] | None:
    """The last duplicate is the one that readers see."""
    wanted = name.lower().replace("-", "_")
    spans = _key_spans(document.lines[first:last], indent)
    hits = [(match, first + a, first + b) for match, a, b in spans if match[1].lower().replace("-", "_") == wanted]
    return hits[-1] if hits else None
