"""Fitting and wrapping spans to a width in cells."""

import re
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len, get_character_cell_size

from gsd_tui.model.text import single_line

# Text, and the roles of `SpanStyles` that style it, with spaces between them.
Span = tuple[str, str]
Spans = Sequence[Span]


def safe(spans: Spans) -> list[Span]:
    return [(text if text.isprintable() else single_line(text.expandtabs(4)), roles) for text, roles in spans if text]


def text_of(spans: Spans) -> str:
    return "".join(text for text, _ in spans)


def width_of(spans: Spans) -> int:
    return cell_len(text_of(spans))


def sliced(spans: Spans, start: int, end: int) -> list[Span]:
    """By characters, as a slice of the text would be."""
    kept = []
    for text, roles in spans:
        if start < len(text) and end > 0:
            kept.append((text[max(start, 0) : end], roles))
        start, end = start - len(text), end - len(text)
    return kept


def marked(spans: Spans, start: int, end: int, roles: str) -> Spans:
    """With `roles` added to the characters from `start` to `end`."""
    if start >= end:
        return spans
    middle = ((text, f"{own} {roles}") for text, own in sliced(spans, start, end))
    return [*sliced(spans, 0, start), *middle, *sliced(spans, end, len(text_of(spans)))]


def highlighted(spans: Spans, sought: Sequence[str]) -> list[Span]:
    text, done = text_of(spans), 0
    pieces: list[Span] = []
    for match in re.finditer("|".join(map(re.escape, sought)), text, re.IGNORECASE):
        pieces += [*sliced(spans, done, match.start()), (match[0], "match")]
        done = match.end()
    return [*pieces, *sliced(spans, done, len(text))]


def fit(spans: Spans, width: int) -> list[Span]:
    """One row, with an ellipsis where it was cut."""
    spans = safe(spans)
    text = text_of(spans)
    if _reach(text, 0, width) == len(text):
        return spans
    kept = sliced(spans, 0, _reach(text, 0, width - 1))
    return [*kept, ("…", kept[-1][1])] if kept else []


def padded(spans: Spans, width: int, roles: str = "") -> list[Span]:
    spans = fit(spans, width)
    return [*spans, (" " * (width - width_of(spans)), roles)]


def spread(left: Spans, right: Spans, width: int) -> list[Span]:
    """One row with `right` at its end. It is `left` that gives way."""
    right = fit(right, width * 2 // 3)
    return [*padded(left, width - width_of(right) - 1), (" ", ""), *right] if right else fit(left, width)


def wrap(spans: Spans, width: int, first: Spans = (), rest: Spans | None = None) -> list[Spans]:
    """Breaks between words. `first` leads the first row, and `rest`, or as many spaces, the others."""
    return _rows(spans, width, first, rest, _word_breaks)


def chop(spans: Spans, width: int, first: Spans = (), rest: Spans | None = None) -> list[Spans]:
    """Like `wrap`, but every character is kept, spaces included."""
    return _rows(spans, width, first, rest, _exact_breaks)


def _rows(
    spans: Spans, width: int, first: Spans, rest: Spans | None, breaks: Callable[[str, int], Iterator[tuple[int, int]]]
) -> list[Spans]:
    spans, lead = safe(spans), fit(first, width * 2 // 3)
    indent = width_of(lead)
    rest = [(" " * indent, "")] if rest is None else fit(rest, indent)
    rows: list[Spans] = []
    # The rows so far have used up the spans before `at`, which hold `offset` characters.
    at = offset = 0
    for start, end in breaks(text_of(spans), max(width - indent, 2)):
        while offset + len(spans[at][0]) <= start:
            offset += len(spans[at][0])
            at += 1
        rows.append([*(rest if rows else lead), *sliced(spans[at : at + end - start], start - offset, end - offset)])
    return rows or [lead]


def _exact_breaks(text: str, room: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = _reach(text, start, room)
        yield start, end
        start = end


def _word_breaks(text: str, room: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = _reach(text, start, room)
        # Chinese and Japanese have no spaces, and break between any two characters.
        if end < len(text) and get_character_cell_size(text[end]) < 2:
            space = text.rfind(" ", start + room // 4, end + 1)
            end = space if space > start else end
        yield start, end
        start = end + (text[end : end + 1] == " ")


def _reach(text: str, start: int, room: int) -> int:
    """The end of the longest piece from `start` that fits."""
    end = min(start + max(room, 0), len(text))
    while not text[start:end].isascii() and (excess := cell_len(text[start:end]) - room) > 0 and end > start:
        end -= (excess + 1) // 2
    return end
