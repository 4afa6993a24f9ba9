"""Each test of a UAT file with all that a tester needs to see."""

import re
from collections import Counter

from gsd_tui.layouts.gsd.uat import Block, UatFile, number_key, report_in
from gsd_tui.layouts.gsd.uat_lines import Entry, says
from gsd_tui.layouts.gsd.uat_session import stamps
from gsd_tui.model.text import words
from gsd_tui.model.uat import Answer, Card, Outcome

NOTE_KEYS = {Outcome.PASS: "reported", Outcome.ISSUE: "reported", Outcome.SKIPPED: "reason", Outcome.BLOCKED: "reason"}
TAG_KEYS = {Outcome.ISSUE: "severity", Outcome.BLOCKED: "blocked_by"}
REPORTED = "User reported: "
_DIAGNOSIS_KEYS = ("status", "root_cause", "missing", "resolution", "resolved_by", "earlier_fix")


def cards(text: str) -> tuple[Card, ...]:
    file = UatFile(text)
    uses = Counter(number_key(block.test.number) for block in file.blocks)
    met: Counter[str] = Counter()
    current = current_block(file)
    found = []
    for block in file.all_blocks:
        key = number_key(block.test.number)
        met[key] += 1
        label = f"{block.test.number}#{met[key]}" if uses[key] > 1 else block.test.number
        found.append(_card(file, block, label, fuller_instructions(file, block) if block is current else ""))
    return tuple(found)


def answer_keys(outcome: Outcome) -> list[str]:
    """The keys that go with a result, and so go away with it."""
    return [keys[outcome] for keys in (NOTE_KEYS, TAG_KEYS) if outcome in keys]


def answer_of(file: UatFile, block: Block) -> Answer:
    outcome = block.test.outcome
    note, tag = (file.document.value(block.entries.get(keys.get(outcome, ""))) for keys in (NOTE_KEYS, TAG_KEYS))
    if not note and not any("reason" in gap.fields for gap in block.gaps):
        note = report_in(file.document.value(block.entries.get("result")))
    return Answer(outcome, note.removeprefix(REPORTED) if "result" not in block.entries else note, tag)


def expected_of(file: UatFile, block: Block) -> str:
    return file.document.value(block.entries.get("expected"))


def current_entries(file: UatFile) -> dict[str, Entry]:
    section = file.document.part("current test")
    return file.document.entries(section.line + 1, section.end) if section else {}


def current_block(file: UatFile) -> Block | None:
    """The test that Current Test speaks of."""
    entries = current_entries(file)
    name = words(file.document.value(entries.get("name")))
    number = number_key(file.document.value(entries.get("number")) or "-")
    fits = [(bool(name) and words(b.test.name) == name, number_key(b.test.number) == number) for b in file.blocks]
    best = max(fits, default=(False, False))
    return file.blocks[fits.index(best)] if any(best) else None


def fuller_instructions(file: UatFile, block: Block) -> str:
    """What Current Test expects of this test, if the test itself does not say it all."""
    text = file.document.value(current_entries(file).get("expected"))
    own = (block.test.name, expected_of(file, block), file.document.value(block.entries.get("instructions")))
    return "" if any(says(said, text) for said in own) else text


def _card(file: UatFile, block: Block, label: str, fuller: str) -> Card:
    document = file.document
    shown = (
        "result",
        "expected",
        "instructions",
        "why_human",
        *[stamps.KEY] * bool(stamps.stamp_of(block)),
        *answer_keys(block.test.outcome),
    )
    taken = {at for key in shown if (entry := block.entries.get(key)) for at in range(entry.line, entry.end)}
    remarks = "\n".join(document.lines[at] for at in range(block.line + 1, block.end) if at not in taken)
    diagnosis = [(key, document.value(gap.fields.get(key))) for gap in block.gaps for key in _DIAGNOSIS_KEYS]
    return Card(
        test=block.test,
        label=label,
        expected=expected_of(file, block),
        instructions="\n\n".join(filter(None, (document.value(block.entries.get("instructions")), fuller))),
        remarks="" if block in file.loose_gaps else re.sub(r"\n{3,}", "\n\n", remarks).strip("\n"),
        answer=answer_of(file, block),
        diagnosis=tuple((key, value) for key, value in diagnosis if value not in ("", "[]")),
        source="\n".join(document.lines[block.line : block.end]),
        why_human=document.value(block.entries.get("why_human")),
    )
