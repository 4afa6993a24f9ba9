"""A unified diff as blocks: each file under its name, its code in colour, and the changed part of a line marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from gsd_tui.model.text import printable
from gsd_tui.ui.draw.blocks import Block, Place, gap, ruled, verbatim
from gsd_tui.ui.draw.code import Source
from gsd_tui.ui.draw.lines import Spans, chop, fit, marked, padded

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_SAID_BY_THE_TITLE = ("diff ", "index ", "new file mode 100644", "deleted file mode ")
_TINTS = {"+": "added", "-": "removed"}
_SIGN_TONES = {"+": "good", "-": "bad"}
_NARROWEST_FOR_NUMBERS = 50


class DiffLine(Block):
    """A line of a hunk, whose `sign` is "+", "-" or " ".

    `number` is in the old file for a removed line, and else in the new. `place` is always in the new.
    """

    __slots__ = ("_at", "_partner", "_source", "number", "path", "sign")

    def __init__(self, line: str, place: Place, number: int, source: Source, at: int) -> None:
        super().__init__(self._drawn, line, place=place, key=f"{place.path} {number} {line}")
        self.sign = line[:1] or " "
        self.path, self.number = place.path, number
        self._source, self._at = source, at
        # The line that this one replaces, or is replaced by.
        self._partner = ""

    def pair_with(self, other: "DiffLine") -> None:
        self._partner, other._partner = other.text[1:], self.text[1:]

    def _drawn(self, width: int) -> list[Spans]:
        tint = _TINTS.get(self.sign, "")
        spans = marked(self._source.spans(self._at), *_changed_part(self.text[1:], self._partner), f"{tint}_part")
        number = f"{self.number:>4} " if width >= _NARROWEST_FOR_NUMBERS else ""
        rows = chop(spans, width, [(number, "muted"), (self.sign, _SIGN_TONES.get(self.sign, ""))])
        return [[(text, f"{tint} {roles}") for text, roles in padded(row, width)] for row in rows]


def diff_blocks(diff: str, *, titles: bool = True) -> list[Block]:
    """Without `titles`, no row names the files. Whatever is not a diff is shown as it is."""
    lines = printable(diff).removesuffix("\n").split("\n") if diff else []
    blocks: list[Block] = []
    old_path = path = ""
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if hunk := _HUNK.match(line):
            body = _body(lines, at, int(hunk[2] or 1), int(hunk[4] or 1))
            at += len(body)
            blocks += [_hunk_title(hunk[5], Place(path, int(hunk[3])))] if max(int(hunk[1]), int(hunk[3])) > 1 else []
            blocks += _hunk_lines(body, path, int(hunk[1]), int(hunk[3]))
        elif line.startswith("--- ") and lines[at : at + 1] and lines[at].startswith("+++ "):
            old_path, new_path, at = _path_in(line), _path_in(lines[at]), at + 1
            path = new_path or old_path
            blocks += [*([gap()] if blocks else []), _file_title(old_path, new_path)] if titles else []
        elif not line.startswith(_SAID_BY_THE_TITLE):
            blocks.append(verbatim(line, _SIGN_TONES.get(line[:1], "muted")))
    return blocks


def _body(lines: Sequence[str], start: int, old: int, new: int) -> Sequence[str]:
    """By the hunk's counts, since a removed line may look like a file's header."""
    end = start
    while end < len(lines) and (old > 0 or new > 0) and (sign := lines[end][:1] or " ") in "+- \\":
        old, new, end = old - (sign in "- "), new - (sign in "+ "), end + 1
    return lines[start:end]


def _hunk_lines(body: Sequence[str], path: str, old_start: int, new_start: int) -> list[Block]:
    old: list[str] = []
    new: list[str] = []
    old_source, new_source = Source(old, path), Source(new, path)
    blocks: list[Block] = []
    for line in body:
        place = Place(path, max(new_start + len(new), 1))
        if line.startswith("\\"):
            blocks.append(verbatim(line, "muted"))
        elif line.startswith("-"):
            blocks.append(DiffLine(line, place, old_start + len(old), old_source, len(old)))
            old.append(line[1:])
        else:
            blocks.append(DiffLine(line, place, place.line, new_source, len(new)))
            new.append(line[1:])
            old += [] if line.startswith("+") else [line[1:]]
    for removed, added in _replacements([block for block in blocks if isinstance(block, DiffLine)]):
        removed.pair_with(added)
    return blocks


def _replacements(lines: Sequence[DiffLine]) -> Iterator[tuple[DiffLine, DiffLine]]:
    """Where as many lines are added as were removed just above, each is taken for the new form of one."""
    before: list[DiffLine] = []
    for sign, group in groupby(lines, key=lambda line: line.sign):
        run = list(group)
        if sign == "+" and len(run) == len(before):
            yield from zip(before, run, strict=True)
        before = run if sign == "-" else []


def _changed_part(line: str, partner: str) -> tuple[int, int]:
    """Empty where the two have too little in common for that to help."""
    start = _common_start(line, partner)
    tail = _common_start(line[start:][::-1], partner[start:][::-1])
    shared = len(line[:start].lstrip()) + tail
    return (start, len(line) - tail) if shared * 3 >= len(line.strip()) else (0, 0)


def _common_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _path_in(header: str) -> str:
    path = header[4:].partition("\t")[0].strip('"')
    return "" if path == "/dev/null" else path[2:] if path.startswith(("a/", "b/")) else path


def _file_title(old_path: str, new_path: str) -> Block:
    note = "new" if not old_path else "deleted" if not new_path else f"was {old_path}" * (old_path != new_path)
    return ruled([(new_path or old_path, "title"), (note and f"  {note}", "muted")]).at(Place(new_path or old_path))


def _hunk_title(context: str, place: Place) -> Block:
    return Block(lambda width: [fit([("   ⋯ ", "faint"), (context, "muted")], width)], context, place=place)
