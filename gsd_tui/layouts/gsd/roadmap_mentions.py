"""The three ways in which a roadmap names a phase: a heading, a checkbox and a row of a progress table."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.lists import Item
from gsd_tui.markdown.tables import Row, Table, tables
from gsd_tui.model.ids import PHASE_ID, phase_id

_ID = rf"(?:[A-Z][A-Z0-9_]{{0,20}}-)?(?:\d{{1,4}}-(?=\d+(?:\.\d+)*:))?{PHASE_ID}"
_WORD = r"(?i:phase|fase|faza|фаза|этап|阶段|階段|フェーズ)"
_NAMED = re.compile(rf"[^\w(]{{0,8}}{_WORD} ?({_ID})( ?\([^()]*\))?(?: ?[:：]|\.? [—–-]|[—–]|\. |$) *(.*)")
_CELL = re.compile(rf"\W{{0,4}}(?:{_WORD} )?({_ID})(?![\w]| ?[-–] ?\d|\.\d)[.:)]? *(?:[—–-] )?(.*)")
_DROPPED_WORDS = "cancell?ed|superseded|deferred|abandoned|aborted|shelved|dropped|skipped|removed"
_DROPPED_TAG = re.compile(
    rf"(?:^|[(\[—–❌⏸⏭🚫]\ufe0f?| -) ?(?:{_DROPPED_WORDS})"
    r"(?= ?(?:$|[)\],;:.—–(-]|\d|(?:to|by|until|in|on|indefinitely)\b))",
    re.IGNORECASE,
)
_DROPPED_STATUS = re.compile(rf"\W*(?:{_DROPPED_WORDS})\b", re.IGNORECASE)
_DONE_STATUS = re.compile(
    r"\W*(?:(?:completed?|done|shipped|abgeschlossen|fertig|terminée?)\b|已?完成)|[✅✓✔]\ufe0f?$", re.I
)
_DONE_TAG = re.compile(r"[✅✓]|(?:[(\[]|[—–-] )(?:completed?|done|shipped)(?: ?[)\],—–:-]| \d|$)", re.IGNORECASE)
_TRAILING_TAG = re.compile(
    rf" ?(?:[(\[](?:inserted|backlog|completed?|done|shipped|in progress|\d+(?:/\d+)? pl|{_DROPPED_WORDS}"
    rf"|(?-i:DELIVERED|PROMOTED|HOTFIX|RESOLVED|CLOSED|FIXED))|[✅🚧]|[—–-] (?:completed?|done|{_DROPPED_WORDS})$).*",
    re.IGNORECASE,
)
STATUS_COLUMN = r"status|state|状态|estado|statut"


class Mention(NamedTuple):
    """Exactly one of `heading`, `item` and `row` is set. `version` is what a Milestone column says."""

    id: str
    title: str
    line: int
    done: bool
    dropped: bool
    heading: Heading | None = None
    item: Item | None = None
    row: tuple[Table, Row] | None = None
    version: str = ""


def says_done(status: str) -> bool:
    return bool(_DONE_STATUS.match(plain(status)))


def says_dropped(status: str) -> bool:
    return bool(_DROPPED_STATUS.match(plain(status)))


def heading_mentions(document: Document) -> Iterator[Mention]:
    for heading in document.headings:
        if heading.level > 1 and (match := _NAMED.match(plain(heading.title[:600]))):
            tags = f"{match[2] or ''} {match[3]}"
            dropped = _is_struck(heading.title) or bool(_DROPPED_TAG.search(tags))
            done = bool(_DONE_TAG.search(match[0]))
            yield Mention(phase_id(match[1]), _title(match[3]), heading.line, done, dropped, heading=heading)


def item_mentions(bullets: list[Item]) -> Iterator[Mention]:
    for item in bullets:
        text = item.text[:2000]
        is_marked = item.mark is not None or text.startswith(("✅", "🚧", "📋", "~~", "⬜", "❌"))
        if is_marked and (match := _NAMED.match(plain(text))):
            bold = re.match(r"\W{0,6}?\*\*(.+?)\*\*", text)
            in_bold = _NAMED.match(plain(bold[1])) if bold else None
            title = in_bold[3] if in_bold and in_bold[3] else re.split(r" [—–-] ", match[3], maxsplit=1)[0]
            done = item.ticked or text.startswith("✅")
            # A ticked phase's description may well mention a part that was deferred.
            tags = " - ".join(re.split(r" [—–-] ", match[3])[: 2 if done else None])
            dropped = _is_struck(text) or bool(_DROPPED_TAG.search(f"{match[2] or ''} {tags}"))
            yield Mention(phase_id(match[1]), _title(title), item.line, done, dropped, item=item)


def row_mentions(document: Document) -> Iterator[Mention]:
    for table in tables(document):
        status = table.column(STATUS_COLUMN)
        if status is None or not _lists_phases(table):
            continue
        names = table.column(r"name|title|phase name" if table.column("#") is None else r"name|title|phase")
        versions = table.column("milestone")
        for row in table.rows:
            if match := _CELL.match(plain(row.cell(0))):
                cell = row.cell(status)
                dropped = row.cell(0).startswith("~~") or says_dropped(cell)
                title = _title(match[2] or plain(row.cell(names)))
                version = plain(row.cell(versions))
                yield Mention(
                    phase_id(match[1]), title, row.line, says_done(cell), dropped, row=(table, row), version=version
                )


def _lists_phases(table: Table) -> bool:
    first = table.column(rf"{_WORD}s?(?: #)?")
    return first == 0 or (first == 1 and table.column("#") == 0)


def _is_struck(text: str) -> bool:
    return bool(
        re.match(rf"[\W_]{{0,6}}?(?:~~|<del>|<s>)[\W_]{{0,6}}{_WORD}", text)
        or re.search(r"\d: \W{0,2}~~[^~]*~~\W*$", text)
    )


def _title(text: str) -> str:
    return _TRAILING_TAG.sub("", text).strip()
