"""What the UAT screen says: its header, its list, one test, the wrap-up and the help."""

from collections.abc import Iterator, Mapping, Sequence

from gsd_tui.markdown.inline import plain
from gsd_tui.model.actions import Remedy
from gsd_tui.model.text import counted, one_line, printable
from gsd_tui.model.uat import Card, Outcome, uat_counts
from gsd_tui.model.uat_words import look_of
from gsd_tui.services.uat.progress import UatProgress
from gsd_tui.services.uat.queue import UatQueue
from gsd_tui.services.uat.sheets import Sheet
from gsd_tui.ui.draw.blocks import Block, gap, keycap, paragraph, prose, row, ruled, section
from gsd_tui.ui.draw.document import document_blocks
from gsd_tui.ui.draw.lines import Span, spread
from gsd_tui.ui.pages.output import GUTTER
from gsd_tui.ui.pages.parts import badge, progress_bar
from gsd_tui.ui.panes.bar import Chip, Rows
from gsd_tui.ui.screen_keys import key_help
from gsd_tui.ui.uat.keys import ANSWERING, MOVING, WRITING

OFFER_KEYS = "123456789"
_ROOMY = 90
_NOTE_TITLES = {Outcome.ISSUE: "Reported", Outcome.PASS: "Note"}


def header_rows(title: str, cards: Sequence[Card], width: int) -> Rows:
    tests = [card.test for card in cards]
    waiting, issues = sum(test.is_open for test in tests), sum(test.is_unresolved_issue for test in tests)
    right: list[Span] = []
    if tests:
        done = len(tests) - waiting
        right += [*progress_bar(done, len(tests), 16 if width > _ROOMY else 8), (f" {done}/{len(tests)}", "bold")]
        right += [(f"  ✓ {uat_counts(tests).passed} passed", "good")] * (width > _ROOMY)
        right += [(f"  ✗ {counted(issues, 'issue')}", "bad")] * bool(issues)
        right += [(f"  {waiting} open " if waiting else "  none open ", "warn" if waiting else "muted")]
    return [[Chip(spread([(" UAT  ", "title"), (title, "bold")], right, width))]]


def listing(sheets: Sequence[Sheet], *, with_titles: bool) -> tuple[list[Block], list[int]]:
    """The rows, and for each entry of the queue the index of its row. The last entry is the wrap-up."""
    blocks: list[Block] = []
    places: list[int] = []
    for sheet in sheets:
        if with_titles:
            blocks += [gap()] * bool(blocks)
            blocks.append(_sheet_row(sheet, sum(other.phase.key == sheet.phase.key for other in sheets) > 1))
        width = max((len(card.label) for card in sheet.cards), default=0)
        places += range(len(blocks), len(blocks) + len(sheet.cards))
        blocks += (_test_row(card, width) for card in sheet.cards)
    blocks += [gap()] * (with_titles and bool(blocks))
    return [*blocks, row([("→ ", "active"), ("Wrap-up", "")])], [*places, len(blocks)]


def _sheet_row(sheet: Sheet, one_of_several: bool) -> Block:
    phase = sheet.phase
    title = [(f"Phase {phase.id}", "heading"), (f"  {sheet.name if one_of_several else phase.title}", "muted")]
    return row(title, [(phase.milestone or "archived", "muted italic")] if phase.archived else [])


def _test_row(card: Card, width: int) -> Block:
    look = look_of(card.test)
    name = (card.test.name or card.expected, "muted" if card.test.outcome is Outcome.PASS else "")
    return row(
        [(f"{look.glyph} ", look.tone), (f"{card.label:>{width}}  ", "muted"), name],
        [(look.word, look.tone or "muted")],
    )


def card_page(card: Card, *, has_changed: bool) -> list[Block]:
    test, answer = card.test, card.answer
    blocks = [paragraph(("! This test has just changed in its file.", "bold warn"))] * has_changed
    repeats = _name_repeats_expected(card)
    blocks.append(prose(card.expected if repeats else test.name or f"Test {card.label}", "title"))
    if test.outcome is not Outcome.PENDING or " " in test.result.strip("[] "):
        blocks.append(paragraph(badge(look_of(test)), (f"  {_result_remark(card)}", "muted")))
    blocks += section("Expected", () if repeats else _markdown(card.expected))
    blocks += section("Fuller instructions", _markdown(card.instructions))
    blocks += section("Why it needs a person", _markdown(card.why_human))
    blocks += section(_NOTE_TITLES.get(test.outcome, "Reason"), _quotation(answer.note))
    facts = (prose(one_line(text), first=[(f"{key.replace('_', ' '):<13}", "muted")]) for key, text in card.diagnosis)
    blocks += section("Gap", facts if len(card.diagnosis) > 1 else ())
    return blocks + section("Also in the file", _markdown(card.remarks))


def _name_repeats_expected(card: Card) -> bool:
    """A test that was made from one sentence has that sentence, perhaps cut short, as its name too."""
    name, expected = card.test.name, plain(card.expected)
    is_cut = name.endswith("…") and expected.startswith(name[:-1]) and "\n" not in expected
    return bool(expected) and (name == expected or is_cut)


def _result_remark(card: Card) -> str:
    test = card.test
    if test.wants_retest:
        return "Its gap is resolved. Try it again."
    if test.outcome is Outcome.UNKNOWN:
        return f"The file says “{test.result}”, which counts as open."
    is_quoted_below = bool(card.answer.note) and card.answer.note in test.result
    return card.answer.tag or (test.result if " " in test.result and not is_quoted_below else "")


def _quotation(note: str) -> list[Block]:
    return [paragraph((line, ""), first=GUTTER, rest=GUTTER) for line in printable(note).split("\n") if note]


def _markdown(text: str) -> list[Block]:
    return document_blocks("test.md", printable(text)) if text else []


def offers(steps: Sequence[UatProgress]) -> dict[str, Remedy]:
    return dict(zip(OFFER_KEYS, (remedy for step in steps for remedy in step.remedies), strict=False))


def wrap_up_page(queue: UatQueue, steps: Sequence[UatProgress]) -> list[Block]:
    blocks = [block for step in steps for block in (*_step_blocks(queue, step, offers(steps)), gap())]
    waiting = sum(entry.card.test.is_open for entry in queue.entries)
    if not steps:
        blocks += [paragraph(("✓ No test is open in any phase.", "bold good")), gap()]
    if waiting:
        blocks.append(_offer("n", f"Go to {'the open test' if waiting == 1 else f'the {waiting} open tests'}"))
    if not queue.spans_phases:
        blocks.append(_offer("a", "Queue the open tests of all phases"))
    elif not queue.with_archived:
        blocks.append(_offer("A", "Add archived phases"))
    return [*blocks, _offer("q", "Back to the workbench")]


def _step_blocks(queue: UatQueue, step: UatProgress, keyed: Mapping[str, Remedy]) -> Iterator[Block]:
    yield ruled([(f"Phase {step.phase.id}", "heading"), (f"  {step.phase.title}", "muted")])
    yield paragraph((step.summary, f"bold {step.tone}"))
    yield from map(prose, filter(None, [step.obstacle]))
    for key, remedy in keyed.items():
        if remedy in step.remedies:
            yield _offer(key, remedy.label[:1].upper() + remedy.label[1:], "bold")
    cards = [entry.card for entry in queue.entries if entry.sheet.phase.key == step.phase.key]
    noted = [card for card in cards if card.test.outcome not in (Outcome.PASS, Outcome.PENDING)]
    yield from [gap()] * bool(noted)
    for card in noted:
        look = look_of(card.test)
        yield row([(f" {look.glyph}  ", look.tone), (card.test.name, "")], [(card.answer.tag or look.word, look.tone)])
        yield from [row([(f"    {one_line(card.answer.note)}", "muted")])] * bool(card.answer.note)


def _offer(key: str, label: str, roles: str = "") -> Block:
    lead, words = keycap(key, label, roles)
    return paragraph(words, first=[(" ", ""), lead, (" ", "")])


def help_page() -> list[Block]:
    return key_help({"Answer": ANSWERING, "Move": MOVING, "Write": WRITING})
