"""What the tree and the pages say about runs. A row with a time in it is drawn anew as the run goes on."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gsd_tui.model.batch import totals
from gsd_tui.model.run_summary import OWNER, QuestionKind, RunState, RunSummary
from gsd_tui.model.task import Task
from gsd_tui.model.text import counted, duration, one_line
from gsd_tui.model.words import Look, run_look, task_look
from gsd_tui.services.following import RunBoard, is_at_work
from gsd_tui.ui.draw.blocks import Block, Place, key_row, live_row, paragraph, plain_lines, prose, section, with_code
from gsd_tui.ui.draw.lines import Span, Spans, fit, spread, text_of
from gsd_tui.ui.pages.output import output_line

if TYPE_CHECKING:
    from gsd_tui.model.receipt import Receipt

_VERDICT_MARKS = {"proven": ("✓ ", "good"), "checked": ("≈ ", "good"), "failed": ("✗ ", "bad")}
_MOST_CONCERNS, _MOST_LOG_LINES = 8, 8


def shown_run(board: RunBoard, task: Task) -> RunSummary | None:
    run = board.run_of(task.key)
    # Only the project knows that a queued run waits for nothing, and that nobody will take it.
    if run and run.state is RunState.QUEUED and not (task.run or board.runs.is_moving):
        return None
    return run if run and _says_more(task, run) else None


def look_of(task: Task) -> Look:
    """For where a task is shown without its time."""
    run = task.run
    return run_look(run) if run and _says_more(task, run) else task_look(task)


def _says_more(task: Task, run: RunSummary) -> bool:
    """Than the task's own state does. The files may have moved on without the run."""
    is_current = run.state is not RunState.LANDED if task.is_open else run.wants_review
    return is_current and (run.implementer != OWNER or run.needs_owner or is_at_work(run))


def run_aside(run: RunSummary) -> list[Span]:
    look, seconds = run_look(run), run.elapsed(time.time())
    return [(look.word, look.tone or "muted"), (f" {duration(seconds)}" if seconds >= 1 else "", "muted")]


def run_remark(run: RunSummary) -> Span:
    """What it is doing now, or why it waits."""
    if is_at_work(run):
        return one_line(run.doing) or "…", "muted italic"
    return text_of(with_code(one_line(run.reasons[0] if run.reasons else ""))), "muted"


def run_section(board: RunBoard, run: RunSummary, receipt: "Receipt | None") -> list[Block]:
    def latest() -> RunSummary:
        return board.run_of(run.key) or run

    blocks = [live_row(lambda width: fit([run_remark(latest())], width))] if is_at_work(run) else []
    blocks += _outcome(run, receipt) if receipt else []
    if run.implementer != OWNER and run.attempts:
        blocks.append(paragraph((f"{run.implementer} · {counted(run.attempts, 'turn')}", "muted")))
        blocks.append(live_row(lambda width: fit([(spending([latest()]), "muted")], width)))
    return section("Run", [*blocks, key_row(_keys(run))])


def runs_of_phase(board: RunBoard, keys: Sequence[str]) -> list[Block]:
    def worked() -> list[RunSummary]:
        return [run for key in keys if (run := board.run_of(key)) and run.implementer != OWNER]

    if not worked():
        return []
    rows = [run_row(board, run) for run in worked()]
    return section("Runs", [*rows, live_row(lambda width: fit([(f"In all: {spending(worked())}", "muted")], width))])


def run_row(board: RunBoard, run: RunSummary) -> Block:
    def draw(width: int) -> Spans:
        now = board.run_of(run.key) or run
        look, remark = run_look(now), run_remark(now)
        left = [(f"{look.glyph} ", look.tone), (now.task, "bold"), (" ", ""), remark if remark[0] else (now.title, "")]
        spent = [f"{now.tokens:,} tokens  " if now.tokens else "", f"${now.cost:.2f}  " if now.cost else ""]
        return spread(left, [("".join(spent), "muted"), *run_aside(now)], width)

    return live_row(draw)


def spending(runs: Sequence[RunSummary]) -> str:
    """What an agent did not report is said to be missing, and is never worked out."""
    spent = totals(runs, time.time())
    return spent.in_words() + ", no tokens or cost reported" * (spent.tokens is None and spent.cost is None)


def verdict_line(proof: str | None, words: str) -> Block:
    mark = _VERDICT_MARKS.get(proof or "", ("! ", "warn"))
    return prose(words, mark[1], [mark])


def _outcome(run: RunSummary, receipt: "Receipt") -> list[Block]:
    proof = "failed" if run.state is RunState.FAILED else run.proof
    # The result of a task that has landed gives its verdict already.
    says_verdict = receipt.verdict and not is_at_work(run) and run.state is not RunState.LANDED
    blocks = [verdict_line(proof, receipt.verdict)] if says_verdict else []
    if (question := receipt.question) and question.kind is not QuestionKind.PROOF:
        blocks += [paragraph((question.title, "bold warn"), first=[("? ", "warn")])]
        blocks += plain_lines(question.body, first=[("  ", "")])[:_MOST_CONCERNS]
    for concern in [concern for concern in receipt.concerns if concern.text not in receipt.verdict][:_MOST_CONCERNS]:
        line = prose(concern.text, first=[("• ", "warn")])
        blocks.append(line.at(Place(concern.path)) if concern.path and run.state is RunState.LANDED else line)
    if run.state is RunState.FAILED:
        blocks += map(output_line, [line for line in receipt.log.split("\n") if line.strip()][-_MOST_LOG_LINES:])
    return blocks


def _keys(run: RunSummary) -> list[tuple[str, str]]:
    keys = [("D", "review it" if run.needs_owner else "see its diff")]
    if run.implementer != OWNER:
        keys.append(("5", "read the transcript"))
        keys += [("m", "write to the agent")] if run.state is not RunState.LANDED else []
        keys += [("R", "go on with it")] if run.phase and run.state is RunState.STOPPED else []
        keys += [("S", "stop it")] if is_at_work(run) or run.state is RunState.QUEUED else []
    elif run.state in (RunState.FAILED, RunState.STOPPED) and run.phase:
        keys += [("o", "edit its files"), ("r", "test it again")]
    return keys
