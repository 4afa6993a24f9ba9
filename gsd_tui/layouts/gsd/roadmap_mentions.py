"""The three ways in which a roadmap names a phase: a heading, a checkbox and a row of a progress table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gsd_tui.markdown.document import Document, Heading
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.lists import Item
from gsd_tui.markdown.tables import Row, Table, tables
from gsd_tui.model.ids import PHASE_ID, VERSIONED_ID, order, phase_id
from gsd_tui.model.patterns import deferred

_LETTERED = r"[A-Z](?:[A-Z]{0,3}\d{1,3}(?:\.\d{1,3})?)?"
_ID = rf"{VERSIONED_ID}|(?:[A-Z][A-Z0-9_]{{0,20}}-)?(?:\d{{1,4}}-(?=\d+(?:\.\d+)*:))?{PHASE_ID}|{_LETTERED}"
_WORD = r"(?i:phase|fase|faza|фаза|этап|阶段|階段|フェーズ|페이즈|단계)"
_NAMED = deferred(rf"[^\w(]{{0,8}}{_WORD} ?({_ID})( ?\([^()]*\))?(?: ?[:：]|\.? [—–-]|[—–]|\. |$) *(.*)")
_CELL = deferred(rf"\W{{0,4}}(?:{_WORD} ?)?({_ID})(?!\w| ?[-–] ?\d+\b|\.\d)[.:：)]? *(?:[—–-] ?)?(.*)")
_ANY_WORD = deferred(
    rf"\W{{0,8}}(?!(?i:milestone|version|v|step|option|risk|decision|week|wave)\b)([^\W\d]{{1,20}}) ?({PHASE_ID})"
    r"[^\W\d]{0,4}(?: ?[:：]|\.? [—–-]|[—–]|\. ) *(.*)"
)
DROPPED_WORDS = "cancell?ed|superseded|deferred|abandoned|aborted|shelved|dropped|skipped|removed"
# What shows that a word is a tag, and no part of "Abandoned-cart emails", "Removed 40 files" or "(done, archived)".
_TAG_END = r" ?(?:$|[)\];:.—–(])| -|,? \d{4}-|(?-i:(?<=[A-Z]),)"
_DROPPED_TAG = deferred(
    rf"(?:^|[(\[—–❌⏸⏭🚫]\ufe0f?| -) ?(?:(?:deferred|superseded),|(?:{DROPPED_WORDS})"
    rf"(?:{_TAG_END}| (?:to|by|until|in favou?r|on \d+|indefinitely)\b))",
    re.IGNORECASE,
)
_DROPPED_STATUS = deferred(rf"\W*(?:{DROPPED_WORDS})\b", re.IGNORECASE)
_DONE_STATUS = deferred(
    r"\W*(?:(?:complet(?:ed?|[oa]|a[dt][oa]|ée?)|done|shipped|finished|delivered|verified|conclu[ií]d[oa]"
    r"|termin(?:ée?|ad[oa])|abgeschlossen|fertig|завершен[ао]?|완료)\b|已?完成(?![度中])|完了)"
    r"|[✅✓✔]\ufe0f?(?:$| \d{4}-)",
    re.IGNORECASE,
)
_DONE_TAG = deferred(
    r"(?<!planned )[✅✓✔](?!\W*(?:planned|plans? |ready|partial|in progress))"
    rf"|(?:[(\[]|[—–-] )(?:completed?|done|shipped)(?:{_TAG_END})",
    re.IGNORECASE,
)
_TRAILING_TAG = deferred(
    r" ?(?:[(\[](?:inserted|backlog|in progress|\d+ pl|\d+/[\d?]+ \w"
    r"|(?-i:DELIVERED|PROMOTED|HOTFIX|RESOLVED|CLOSED|FIXED))"
    rf"|[(\[](?:completed?|done|shipped|{DROPPED_WORDS})(?!,? (?-i:(?!to |by |until |in |on |from )[a-z]))"
    rf"|[✅✓✔🚧]|[—–-] (?:completed?|done|{DROPPED_WORDS})(?:$| \(| \d{{4}}-)).*",
    re.IGNORECASE,
)
_REST_OF_TAG = deferred(r"(?:(?! - )[^()\[\]—–<*|]){0,200}")
_STRIKE = deferred(r"~~|</?(?:del|s)>")
STATUS_COLUMN = r"status|state|状态|狀態|状態|상태|статус|estado|statut|stato"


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


def reopened_phase(line: str) -> str:
    """A line that names a phase, without whatever is read here as saying that it is done or dropped."""
    return without_tags(without_tags(_STRIKE.sub("", line), _DONE_TAG), _DROPPED_TAG)


def without_tags(line: str, tag: re.Pattern[str], keeping: str = "") -> str:
    """Each match goes, with what leads into it and the rest of its clause, unless it is of the group `keeping`."""
    for found in reversed(list(tag.finditer(line[:2000]))):
        start, end = found.span()
        if keeping and found[keeping]:
            continue
        if word := re.search(r"\w+", found[0]):
            start = len(re.sub(r"(?:[(\[—–,]| -)? ?$", "", line[: start + word.start()]))
            rest = _REST_OF_TAG.match(line, found.start() + word.end())
            end = rest.end() if rest else end
            end += line[start] in "([" and line[end : end + 1] in (")", "]")
        after = line[end:].lstrip("\ufe0f")
        line = line[:start].rstrip() + (" " if after[:1] in ("—", "–", "(", "[") else "") + after
    return line


def names_phases(title: str) -> bool:
    return bool(re.search(_WORD, title))


def mentions(document: Document, bullets: list[Item]) -> list[Mention]:
    """Checkboxes go first, since they say most surely whether a number belongs to old work or to new."""
    found = [*_item_mentions(bullets), *_row_mentions(document), *_heading_mentions(document)]
    found = found or _unlabelled_headings(document) or _unlabelled_rows(document)
    # Below numbered phases, a `Phase A` is a step within one of them.
    if found and min(found, key=lambda mention: mention.line).id[0].isdigit():
        return [mention for mention in found if not mention.id[0].isupper()]
    return found


def _heading_mentions(document: Document) -> Iterator[Mention]:
    for heading in document.headings:
        if heading.level > 1 and (match := _NAMED.match(plain(heading.title[:600]))):
            tags = f"{match[2] or ''} {match[3]}"
            dropped = _is_struck(heading.title) or bool(_DROPPED_TAG.search(tags))
            done = bool(_DONE_TAG.search(match[0]))
            yield Mention(phase_id(match[1]), _title(match[3]), heading.line, done, dropped, heading=heading)


def _item_mentions(bullets: list[Item]) -> Iterator[Mention]:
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


def _row_mentions(document: Document) -> Iterator[Mention]:
    for table in tables(document):
        status = table.column(STATUS_COLUMN)
        if status is None or not _lists_phases(table) or _is_about_coverage(document, table):
            continue
        names = table.column(r"name|title|phase name|nom(?:bre|e)?|名称" + ("|phase" if table.column("#") == 0 else ""))
        yield from (mention for row in table.rows if (mention := _row_mention(table, row, status, names)))


def _row_mention(table: Table, row: Row, status: int | None, names: int | None) -> Mention | None:
    match = _CELL.match(plain(row.cell(0)))
    if match is None:
        return None
    cell = row.cell(status)
    dropped = row.cell(0).startswith("~~") or says_dropped(cell)
    title = _title(match[2] or plain(row.cell(names if names != status else None)))
    version = plain(row.cell(table.column("milestone|marco|hito|里程碑")))
    return Mention(phase_id(match[1]), title, row.line, says_done(cell), dropped, row=(table, row), version=version)


def _unlabelled_headings(document: Document) -> list[Mention]:
    """In a language whose word for a phase we lack: the longest run of headings with one word before their numbers."""
    by_word: dict[str, list[Mention]] = defaultdict(list)
    for heading in document.headings:
        if heading.level > 1 and (match := _ANY_WORD.match(plain(heading.title[:600]))):
            done = bool(_DONE_TAG.search(match[0]))
            mention = Mention(phase_id(match[2]), _title(match[3]), heading.line, done, False, heading=heading)
            by_word[match[1].lower()].append(mention)
    return max((found for found in by_word.values() if _counts_up(found)), key=len, default=[])


def _unlabelled_rows(document: Document) -> list[Mention]:
    """A roadmap that is only a table is known by its cells, since its headings may be in any language."""
    for table in tables(document):
        status = table.column(STATUS_COLUMN)
        if status is None:
            columns = range(1, len(table.header.spans))
            status = next((at for at in columns if any(says_done(row.cell(at)) for row in table.rows)), None)
        found = [mention for row in table.rows if (mention := _row_mention(table, row, status, 1))]
        if 2 * len(found) > len(table.rows) and _counts_up(found) and not _is_about_coverage(document, table):
            return found
    return []


def _counts_up(found: list[Mention]) -> bool:
    keys = [order(mention.id) for mention in found]
    return len(keys) > 1 and keys == sorted(set(keys)) and found[0].id[0].isdigit()


def _lists_phases(table: Table) -> bool:
    first = table.column(rf"{_WORD}s?(?: #)?")
    return first == 0 or (first == 1 and table.column("#") == 0)


def _is_about_coverage(document: Document, table: Table) -> bool:
    """There a tick says that requirements have a phase, not that it is done."""
    above = document.heading_above(table.header.line)
    return bool(above and re.match(r"\W*(?:\S+ )?(?:coverage|traceability)\b", above.title, re.IGNORECASE))


def _is_struck(text: str) -> bool:
    return bool(
        re.match(rf"[\W_]{{0,6}}?(?:~~|<del>|<s>)[\W_]{{0,6}}{_WORD}", text)
        or re.search(r"\d: \W{0,2}~~[^~]*~~\W*$", text)
    )


def _title(text: str) -> str:
    return _TRAILING_TAG.sub("", text.lstrip("✅✓✔🚧\ufe0f ")).strip()
