"""What the review screen says: its header, its two lists, a run's page and the help."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gsd_tui.model.receipt import FileChange, Receipt
from gsd_tui.model.run import Concern, QuestionKind, RunState, RunSummary
from gsd_tui.model.text import counted, printable, revealed
from gsd_tui.model.words import run_look
from gsd_tui.ui.draw.ansi import ansi_spans
from gsd_tui.ui.draw.blocks import Block, Place, gap, paragraph, plain_lines, row, ruled, section, verbatim
from gsd_tui.ui.draw.code import SHELL, code_blocks
from gsd_tui.ui.draw.diff import DiffLine, diff_blocks
from gsd_tui.ui.draw.document import document_blocks, text_blocks
from gsd_tui.ui.draw.lines import Span, Spans, chop, spread
from gsd_tui.ui.pages.output import GUTTER
from gsd_tui.ui.pages.parts import badge
from gsd_tui.ui.pages.runs import spending
from gsd_tui.ui.panes.bar import Chip, Rows
from gsd_tui.ui.runs.review_keys import DECIDING, READING
from gsd_tui.ui.screen_keys import key_help

_KIND_MARKS = {"created": ("A ", "good"), "modified": ("M ", "warn"), "deleted": ("D ", "bad")}
_NOTE_INDENT = ("     ", "")
_HELD_FOR_ITS_CONCERNS = (QuestionKind.PROOF, QuestionKind.UNLISTED, QuestionKind.DELETION)
# A longer report goes below the diff, which is what the reviewer came for.
_SHORT_REPORT_LINES = 8


class RunPage(NamedTuple):
    """`starts` holds the index of each file's first block."""

    blocks: list[Block]
    starts: list[int]


def header_rows(runs: Sequence[RunSummary], task: str | None, width: int) -> Rows:
    tasks = [run.task for run in runs]
    place = f"run {tasks.index(task) + 1} of {len(tasks)}" if task in tasks and len(tasks) > 1 else ""
    waiting, at_work = sum(run.needs_owner for run in runs), sum(run.has_agent_at_work for run in runs)
    right: list[Span] = [(f"{at_work} at work  ", "active")] * bool(at_work)
    right += [(f"{waiting} for you ", "bold warn")] * bool(waiting)
    right = right or [("nothing waits for you ", "muted")]
    return [
        [Chip(spread([(" Review  ", "title"), (f"{task}  " if task else "", "bold"), (place, "muted")], right, width))]
    ]


def run_rows(runs: Sequence[RunSummary], deciding: Mapping[str, str]) -> list[Block]:
    blocks = []
    for run in runs:
        look = run_look(run)
        state = (deciding[run.task], "active") if run.task in deciding else (look.word, look.tone or "muted")
        blocks.append(row([(f"{look.glyph} ", look.tone), (f"{run.task} ", "bold"), (run.title, "")], [state]))
    return blocks


def file_rows(receipt: Receipt) -> list[Block]:
    flagged = {concern.path for concern in _concerns(receipt)}
    return [_file_row(file, file.path in flagged) for file in receipt.files]


def _file_row(file: FileChange, is_flagged: bool) -> Block:
    folder, slash, name = file.path.rpartition("/")
    left = [_KIND_MARKS[file.kind], (name, "bold warn" if is_flagged else ""), (f"  {folder}{slash}", "muted")]
    return row(left, _counts(file))


def _counts(file: FileChange) -> Spans:
    signs = [line[:1] for line in file.diff.partition("\n@@")[2].split("\n")]
    counts = (("+", "good"), ("-", "bad"))
    return [(f" {sign}{signs.count(sign)}", tone) for sign, tone in counts if sign in signs]


def run_page(receipt: Receipt, comments: Sequence[Concern]) -> RunPage:
    report = document_blocks("report.md", printable(receipt.report)) if receipt.report else []
    is_short = receipt.report.count("\n") < _SHORT_REPORT_LINES
    claim = section("The agent's report", report, [("its own claim", "muted")]) if report else []
    blocks = [
        *_title(receipt),
        *_reason(receipt),
        *(_verdict(receipt) if receipt.files or not receipt.question else ()),
        *(claim if is_short else ()),
    ]
    blocks += section("Also worth knowing", (block for note in receipt.notes for block in _bullet(note, "")))
    starts = []
    for file in receipt.files:
        blocks.append(gap())
        starts.append(len(blocks))
        blocks += _file_blocks(file, _concerns(receipt), comments)
    if receipt.summary.state is RunState.QUEUED:
        blocks += [gap(), paragraph((f"It waits for {', '.join(receipt.awaits) or 'its turn'}.", "muted"))]
    elif not (receipt.files or receipt.summary.state.is_active or (receipt.question and not receipt.attempts)):
        blocks += [gap(), paragraph(("No file has changed.", "muted"))]
    return RunPage([*blocks, *(() if is_short else claim)], starts)


def _concerns(receipt: Receipt) -> list[Concern]:
    return list(dict.fromkeys([*receipt.concerns, *(receipt.question.concerns if receipt.question else ())]))


def _title(receipt: Receipt) -> Iterator[Block]:
    run = receipt.summary
    yield paragraph((f"{run.task}  {run.title}", "title"))
    model = receipt.attempts[-1].model if receipt.attempts else ""
    facts = [run.implementer, model, counted(run.attempts, "turn") * bool(run.attempts)]
    facts += [spending([run])] if run.attempts else []
    yield paragraph(badge(run_look(run)), ("  " + " · ".join(filter(None, facts)), "muted"))
    yield from (row([(commit, "muted")]) for commit in receipt.commits)


def _reason(receipt: Receipt) -> list[Block]:
    question, run = receipt.question, receipt.summary
    tone = "bad" if run.state is RunState.FAILED else "warn"
    body: list[Block] = []
    if question and question.kind is QuestionKind.PERMISSION:
        body += (verbatim(line, "", GUTTER, GUTTER) for line in revealed(question.body).split("\n"))
    elif question:
        body += text_blocks(question.body, is_markdown=question.is_markdown)
        for command in question.commands:
            body += code_blocks(revealed(command.text), SHELL, first=[("$ ", "muted")])
    # The commands stand for the concerns that only quote them.
    concerns = [] if question and question.commands else _concerns(receipt)
    for concern in (concern for concern in concerns if not (question and concern.text == question.title)):
        body += _bullet(concern.text, tone, "" if concern.path in concern.text else concern.path)
    body += (_log_line(line) for line in receipt.log.rstrip().split("\n") if receipt.log)
    if not (body or question):
        return []
    titles = {RunState.FAILED: "Why it failed", RunState.STOPPED: "Why it stopped"}
    title = question.title if question else titles.get(run.state, "Look at this")
    title = "What became of it" if run.discarded else title
    if question and question.kind in _HELD_FOR_ITS_CONCERNS:
        title = "Why it is held"
    elif question and question.commands:
        title = f"{title}: this needs your approval"
    elif question and question.kind is QuestionKind.CHECKPOINT:
        title = f"Checkpoint: {title}"
    return [gap(), ruled([(title, f"bold {tone}")]), *body]


def _bullet(text: str, tone: str, aside: str = "") -> list[Block]:
    first, *rest = printable(text).split("\n")
    lead = paragraph(
        *_with_code(first, tone), (f"  {aside}" if aside else "", "muted"), first=[("• ", tone or "muted")]
    )
    return [lead, *(paragraph((line, tone), first=[("  ", "")]) for line in rest)]


def _log_line(line: str) -> Block:
    return Block(lambda width: chop(ansi_spans(line), width, GUTTER, GUTTER), line)


def _verdict(receipt: Receipt) -> list[Block]:
    is_said = any(concern.text in receipt.verdict for concern in _concerns(receipt))
    tone = "good" if receipt.summary.proof in ("proven", "checked") else ""
    body = [paragraph(*_with_code(receipt.verdict, tone))] if receipt.verdict and not is_said else []
    results: dict[str, list[str]] = {}
    for experiment in receipt.experiments:
        results.setdefault(experiment.command, []).append(experiment.result)
    for command, found in results.items():
        body += code_blocks(revealed(command), SHELL, first=[("$ ", "muted")])
        body.append(paragraph((" · ".join(found), "muted"), first=[("  ", "")]))
    return section("What the tests show", body)


def _with_code(text: str, tone: str) -> Spans:
    """A reason quotes code between backticks, and is otherwise no Markdown."""
    pieces = text.split("`") if text.count("`") % 2 == 0 else [text]
    return [(piece, "code" if at % 2 else tone) for at, piece in enumerate(pieces)]


def _file_blocks(file: FileChange, concerns: Sequence[Concern], comments: Sequence[Concern]) -> list[Block]:
    tags = [("  test", "active")] * file.is_test + [("  not in the plan", "warn")] * file.unlisted
    tags += [(f"  {'new' if file.kind == 'created' else file.kind}", "muted")] * (file.kind != "modified")
    lines = diff_blocks(file.diff, titles=False)
    # By the index of a line, the notes below it. -1 is the file's title.
    notes: dict[int, list[Block]] = {}
    for concern in (concern for concern in concerns if concern.path == file.path):
        at = _line_of(concern, lines)
        # Below the line that replaced it, so that the two stay together.
        at += at >= 0 and concern.at_start and [line.text[:1] for line in lines[at + 1 : at + 2]] == ["+"]
        text = concern.text.removeprefix(file.path).lstrip(": ")
        notes.setdefault(at, []).append(paragraph(*_with_code(text, "bold warn"), first=[_NOTE_INDENT, ("▲ ", "warn")]))
    for comment in (comment for comment in comments if comment.path == file.path):
        note = plain_lines(f"You: {comment.text}", "heading", [_NOTE_INDENT, ("▎ ", "heading")])
        notes.setdefault(_line_of(comment, lines), []).extend(note)
    blocks = [ruled([(file.path, "title"), *tags]).at(Place(file.path)), *notes.get(-1, ())]
    for at, line in enumerate(lines):
        blocks += [line, *notes.get(at, ())]
    return blocks


def _line_of(remark: Concern, lines: Sequence[Block]) -> int:
    shown = ((at, line) for at, line in enumerate(lines) if isinstance(line, DiffLine))
    return next((at for at, line in shown if line.number in remark.lines and (line.sign == "-") == remark.at_start), -1)


def empty_page() -> list[Block]:
    return [
        paragraph(("✓ No run waits for you.", "bold good")),
        gap(),
        paragraph(("Work that is held, has failed or is marked for review shows here.", "muted")),
    ]


def help_page() -> list[Block]:
    return key_help({"Decide": DECIDING, "Read": READING})
