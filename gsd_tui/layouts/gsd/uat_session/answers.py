"""Recording an answer: the test's own lines, and all that follows from them."""

from gsd_tui.layouts.gsd.uat import KEYS_AFTER_RESULT, Block, UatFile, is_failure, outcome_of
from gsd_tui.layouts.gsd.uat_lines import Entry, says
from gsd_tui.layouts.gsd.uat_session.cards import NOTE_KEYS, TAG_KEYS, answer_keys, answer_of
from gsd_tui.layouts.gsd.uat_session.gaps import (
    with_fixes_spelled_out,
    with_follow_up_of,
    with_gap_of,
    with_gaps_as_tests,
)
from gsd_tui.layouts.gsd.uat_session.spelling import edited
from gsd_tui.layouts.gsd.uat_session.stamps import EARLIER_WORK, stamp_of, with_passes_stamped, with_stamp
from gsd_tui.layouts.gsd.uat_session.totals import with_totals
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.frontmatter import quoted, scalar
from gsd_tui.model.text import words
from gsd_tui.model.uat import BLOCKERS, SEVERITIES, Answer, Card, Outcome


def answered(
    text: str, at: int, answer: Answer, phase: str, tested_on: str = EARLIER_WORK, undated_on: str = EARLIER_WORK
) -> str:
    """The file with this answer to the test at index `at`. `phase` is spelled as in file names.

    `tested_on` is the work that the answer speaks of, and `undated_on` that of the passes which do not say.
    """
    file = with_passes_stamped(UatFile(text), undated_on)
    if at >= len(file.blocks):
        file = with_gaps_as_tests(file)
    block = file.blocks[at]
    earlier = answer_of(file, block)
    is_renewed = answer.outcome is Outcome.PASS and stamp_of(block) != tested_on
    if _already_says(file, block, answer):
        return with_stamp(file, at, tested_on).document.text if is_renewed else text
    file = with_fixes_spelled_out(file, phase)
    file = edited(file, _result_splices(file, file.blocks[at], answer))
    file = with_follow_up_of(with_gap_of(file, at, phase, answer.outcome), at, earlier.note)
    return with_totals(with_stamp(file, at, tested_on)).document.text


def asked_again(text: str, at: int, why: str, phase: str) -> str:
    """The file with a passed test set back to pending. `why` stays in the test, as `outdated`."""
    file = UatFile(answered(text, at, Answer(Outcome.PENDING), phase))
    end = file.blocks[at].entries["result"].end
    return file.document.inserted(end, [f"outdated: {quoted(why)}"]).text


def restored(text: str, at: int, earlier: Card, phase: str) -> str:
    """The file with a test's earlier answer back as it was written, and whatever others changed left alone."""
    file = UatFile(text)
    if earlier.test.outcome is not Outcome.ISSUE:
        # While the test still holds the report, the gap only repeats it and can go.
        file = with_gap_of(file, at, phase, earlier.test.outcome)
    block = file.blocks[at]
    note = answer_of(file, block).note
    lines = earlier.source.split("\n")
    if (kept := block.entries.get("instructions")) and "\ninstructions:" not in earlier.source:
        lines += file.document.lines[kept.line : kept.end]
    file = edited(file, [Splice(block.line, block.end, lines)])
    if earlier.test.is_unresolved_issue:
        file = with_gap_of(file, at, phase)
    return with_totals(with_follow_up_of(file, at, note)).document.text


def _already_says(file: UatFile, block: Block, answer: Answer) -> bool:
    result = block.entries.get("result")
    has_its_gap = any(not gap.is_resolved for gap in block.gaps) == (answer.outcome is Outcome.ISSUE)
    is_written = result is not None and outcome_of(result.value) is answer.outcome and not is_failure(result.value)
    readable = result is not None and is_written and result.is_plain and result.value.removeprefix("[")[:1].isalpha()
    return readable and has_its_gap and not block.test.wants_retest and answer_of(file, block) == answer


def _result_splices(file: UatFile, block: Block, answer: Answer) -> list[Splice]:
    outcome = answer.outcome
    lines = ["result: [pending]" if outcome is Outcome.PENDING else f"result: {outcome}"]
    companions = {NOTE_KEYS.get(outcome): quoted(answer.note) if answer.note else ""}
    companions[TAG_KEYS.get(outcome)] = scalar(answer.tag) if answer.tag else ""
    lines += [f"{key}: {companions[key]}" for key in KEYS_AFTER_RESULT if companions.get(key)]
    result = block.entries.get("result")
    earlier = outcome_of(result.value if result else "")
    replaced = {*answer_keys(earlier), *answer_keys(outcome)} & block.entries.keys()
    splices = [_retired(file, key, block.entries[key], answer) for key in replaced]
    if result is None:
        at = block.entries["expected"].end if "expected" in block.entries else block.end
        return [*splices, Splice(at, at, lines)]
    # Words in a result are somebody's note, and a result that we do not know is all note.
    written = file.document.value(result)
    if earlier is Outcome.UNKNOWN or is_failure(written) or " " in words(written):
        lines.append(f"was: {quoted(written)}")
    return [*splices, Splice(result.line, result.end, lines)]


def _retired(file: UatFile, key: str, entry: Entry, answer: Answer) -> Splice:
    """A note or a tag in somebody's own words stays, line for line, under a key that says it is an earlier one."""
    text = file.document.value(entry)
    if says(answer.note, text) or (key in TAG_KEYS.values() and text.lower() in (*SEVERITIES, *BLOCKERS)):
        return Splice(entry.line, entry.end, [])
    return Splice(entry.line, entry.line + 1, [f"earlier_note: {entry.value}".rstrip()])
