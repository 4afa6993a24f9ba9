"""The one way to edit a planning file, which loses no word that a person wrote.

People and agents write into any line: a Status becomes a warning, a table's cell gets a note. An edit cannot foresee
them all, so it just makes its change, and `rewrite` then looks at the lines that are gone. Such a line may go if it
held only bookkeeping (see `own_words`), or if its words are still there: in the line that took its place, elsewhere in
the file, or in a file that the same change adds to, such as an archive. Any other is quoted at the end of the file,
under Earlier Notes, where neither GSD nor we read it as a field, a phase or a test.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime

from gsd_tui.layouts.gsd.edits.dates import day
from gsd_tui.layouts.gsd.edits.own_words import is_stock, own_words
from gsd_tui.layouts.gsd.roadmap import Roadmap
from gsd_tui.markdown.blocks import with_block, with_section
from gsd_tui.markdown.damage import damage
from gsd_tui.markdown.document import Document
from gsd_tui.model.errors import SpecGap
from gsd_tui.store.change import Change
from gsd_tui.store.files import decode

HISTORY = "Earlier Notes"
# Fewer words than this may stand anywhere in a file by chance.
_TELLING_WORDS = 4
_STRUCTURE = re.compile(r"<(?=!--|/|details|summary)|(?:^|(?<=^\s))<(?=\w)")
_STARTS_ANEW = re.compile(r"\s*(?:$|[-*+] |\d+[.)] |[#|<>]|\W{0,2}\w[\w ]{0,30}\W{0,2}:)")


def rewrite(
    change: Change, path: str, edit: Callable[[str], str], *, start: str | None = None, ours: Iterable[str] = ()
) -> None:
    """Edits the file if it is there. One that is not begins as `start`, if that is given.

    `ours` are further texts that the edit may remove: ones that we wrote, or that the user has asked to replace.
    """
    text = start if (found := change.read(path)) is None else found
    if text is None:
        return
    edited = edit(_editable(text, path))
    lost = _lost_lines(change, path, Document(text), Document(edited), ours) if edited != text else []
    change.write(path, with_history(edited, lost))


def with_history(text: str, lines: Sequence[str]) -> str:
    """The text with these lines quoted under Earlier Notes."""
    if not lines:
        return text
    document = Document(text)
    quotation = [f"> {_STRUCTURE.sub('&lt;', line)}".rstrip() for line in lines]
    block = [f"Until {day(datetime.now(UTC))}:", "", *quotation]
    if section := document.section(f"{HISTORY}$"):
        return with_block(document, document.content_end(section), block).text
    return with_section(document, HISTORY, block).text


def _editable(text: str, path: str) -> str:
    if found := damage(text):
        raise SpecGap(f"{path} {found.located}", f"{found.hint} Nothing was written.")
    return text


def _lost_lines(change: Change, path: str, before: Document, after: Document, ours: Iterable[str]) -> list[str]:
    elsewhere = [line for text in _added_to(change, path) for line in Document(text).lines]
    gone = Counter(before.lines) - Counter(after.lines) - Counter(elsewhere)
    written = {line: own for line in gone if (own := own_words(line))}
    if not written:
        return []
    added = _own_words_of(Counter(after.lines) - Counter(before.lines))
    written = {line: own for line, own in written.items() if own not in added}
    if not written:
        return []
    on_disk = _own_words_of(Document(decode(change.original(path) or b"")).lines)
    whole, names = _own_words_of([*after.lines, *elsewhere]), [*ours, *_titles(change, path, after)]

    def is_lost(line: str) -> bool:
        own = written.get(line)
        # What an earlier edit of this change put in is ours.
        if own is None or own not in on_disk or (len(own.split()) >= _TELLING_WORDS and own in whole):
            return False
        return not is_stock(line, names)

    kept: list[str] = []
    # The frontmatter repeats the body, so the body goes first.
    for statement in _statements([*before.lines[before.body_start :], "", *before.lines[: before.body_start]], gone):
        is_repeated = ":" in statement[0] and _own_words_of(statement) in _own_words_of(kept[-20:])
        if any(map(is_lost, statement)) and not is_repeated:
            kept += statement
    return kept


def _statements(lines: Sequence[str], gone: Counter[str]) -> Iterator[list[str]]:
    """The lines that are gone, each with those that it wraps onto, so that no sentence is kept by half."""
    statement: list[str] = []
    for line in [*lines, ""]:
        if statement and (line not in gone or _STARTS_ANEW.match(line)):
            yield statement
            statement = []
        if line.strip() and line in gone:
            statement.append(line)


def _own_words_of(lines: Iterable[str]) -> str:
    return "".join(map(own_words, lines))


def _added_to(change: Change, path: str) -> Iterator[str]:
    """The other files that the change creates or lengthens."""
    moved = set(change.moves.values())
    for edit in change.edits:
        if edit.after and edit.path != path and edit.path not in moved and (edit.before or b"").strip() in edit.after:
            yield decode(edit.after)


def _titles(change: Change, path: str, edited: Document) -> list[str]:
    """Of the phases and milestones, which the roadmap keeps."""
    root = path.partition("/phases/")[0] if "/phases/" in path else path.rpartition("/")[0]
    roadmap = Roadmap(edited.text if path == f"{root}/ROADMAP.md" else change.read(f"{root}/ROADMAP.md") or "")
    folders = [entry.name for entry in change.files.entries(f"{root}/phases")]
    milestones = [known.name for known in roadmap.scopes.milestones.values()]
    return [*(phase.title for phase in roadmap.phases), *folders, *milestones]
