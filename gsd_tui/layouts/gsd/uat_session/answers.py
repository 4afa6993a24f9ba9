"""Recording an answer: the test's own lines, and all that follows from them."""

from gsd_tui.layouts.gsd.uat import Block, UatFile
from gsd_tui.layouts.gsd.uat_lines import words
from gsd_tui.layouts.gsd.uat_session.cards import NOTE_KEYS, TAG_KEYS, answer_keys, answer_of
from gsd_tui.layouts.gsd.uat_session.gaps import with_fixes_spelled_out, with_follow_up_of, with_gap_of
from gsd_tui.layouts.gsd.uat_session.spelling import edited
from gsd_tui.layouts.gsd.uat_session.standing import with_standing
from gsd_tui.markdown.document import Splice
from gsd_tui.markdown.frontmatter import quoted, scalar
from gsd_tui.model.uat import Answer, Card, Outcome


def answered(text: str, at: int, answer: Answer, phase: str) -> str:
    """The file with this answer to the test at index `at`. `phase` is spelled as in file names."""
    file = UatFile(text)
    earlier = answer_of(file, file.blocks[at])
    if _already_says(file, file.blocks[at], answer):
        return text
    file = with_fixes_spelled_out(file, phase)
    file = edited(file, _result_splices(file, file.blocks[at], answer))
    file = with_follow_up_of(with_gap_of(file, at, phase), at, earlier.note)
    return with_standing(file).document.text


def asked_again(text: str, at: int, why: str, phase: str) -> str:
    """The file with a passed test set back to pending. The pass and its note stay in the test, as `outdated`."""
    file = UatFile(text)
    note = answer_of(file, file.blocks[at]).note
    file = UatFile(answered(text, at, Answer(Outcome.PENDING), phase))
    end = file.blocks[at].entries["result"].end
    return file.document.inserted(end, [f"outdated: {quoted(f'{why}: {note}' if note else why)}"]).text


def restored(text: str, at: int, earlier: Card, phase: str) -> str:
    """The file with a test's earlier answer back as it was written, and whatever others changed left alone."""
    file = UatFile(text)
    block = file.blocks[at]
    note = answer_of(file, block).note
    lines = earlier.source.split("\n")
    if (kept := block.entries.get("instructions")) and "\ninstructions:" not in earlier.source:
        lines += file.document.lines[kept.line : kept.end]
    file = edited(file, [Splice(block.line, block.end, lines)])
    if not earlier.test.wants_retest:
        file = with_gap_of(file, at, phase)
    return with_standing(with_follow_up_of(file, at, note)).document.text


def _already_says(file: UatFile, block: Block, answer: Answer) -> bool:
    result = block.entries.get("result")
    has_its_gap = any(not gap.is_resolved for gap in block.gaps) == (answer.outcome is Outcome.ISSUE)
    readable = result is not None and result.is_plain and result.value.removeprefix("[")[:1].isalpha()
    return readable and has_its_gap and not block.test.wants_retest and answer_of(file, block) == answer


def _result_splices(file: UatFile, block: Block, answer: Answer) -> list[Splice]:
    outcome = answer.outcome
    lines = ["result: [pending]" if outcome is Outcome.PENDING else f"result: {outcome}"]
    companions = {NOTE_KEYS.get(outcome): quoted(answer.note) if answer.note else ""}
    companions[TAG_KEYS.get(outcome)] = scalar(answer.tag) if answer.tag else ""
    keys = ("reported", "severity", "blocked_by", "reason")
    lines += [f"{key}: {companions[key]}" for key in keys if companions.get(key)]
    replaced = {*answer_keys(block.test.outcome), *answer_keys(outcome)} & block.entries.keys()
    splices = [Splice(block.entries[key].line, block.entries[key].end, []) for key in replaced]
    result = block.entries.get("result")
    if result is None:
        at = block.entries["expected"].end if "expected" in block.entries else block.end
        return [*splices, Splice(at, at, lines)]
    # Words in a result are somebody's note, and a result that we do not know is all note.
    written = file.document.value(result)
    if block.test.outcome is Outcome.UNKNOWN or " " in words(written):
        lines.append(f"was: {quoted(written)}")
    return [*splices, Splice(result.line, result.end, lines)]
