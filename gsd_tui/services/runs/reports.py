"""`runs list` and `runs show`."""

import time
from collections.abc import Iterator

from gsd_tui.model.actions import ASK, Remedy
from gsd_tui.model.actions.loop import AcceptRun, RejectRun, ShowRun, TakeRun, TryRun
from gsd_tui.model.receipt import Attempt, Receipt
from gsd_tui.model.run import OWNER, Concern, QuestionKind, RunState, RunSummary
from gsd_tui.model.text import counted, duration, one_line, shortened
from gsd_tui.services.dialog import Data, Dialog, Line, Report
from gsd_tui.services.runs.events import events_since
from gsd_tui.services.runs.finding import latest_runs
from gsd_tui.services.runs.transcript import transcript
from gsd_tui.services.workspace import Workspace

_TONES = {RunState.LANDED: "good", RunState.HELD: "warn", RunState.FAILED: "bad"}
_TRANSCRIPT_LINES = 20
_DIFF_TONES = {"+": "good", "-": "bad", "@": "active"}


def list_runs(workspace: Workspace, dialog: Dialog, *, as_json: bool) -> None:
    runs, now = latest_runs(workspace), time.time()
    if as_json:
        dialog.emit(Data({"schema": 1, "runs": [_as_json(run, now) for run in runs]}))
        return
    width = max([len("Task"), *(len(run.task) for run in runs)])
    head = Line(_row(width, "Task", "State", "Proof", "Time", "Title"), tone="title")
    lines = [line for run in runs for line in _listed(run, width, now)]
    dialog.emit(Report("Runs", [head, *lines] if lines else [Line("No task has been run here.")]))


def _row(width: int, task: str, state: str, proof: str, time_taken: str, title: str) -> str:
    return f"{task:<{width}}  {state:<7}  {proof:<7}  {time_taken:>6}  {title}"


def _as_json(run: RunSummary, now: float) -> dict[str, object]:
    return {
        "task": run.task,
        "state": str(run.state),
        "proof": run.proof,
        "reasons": list(run.reasons),
        "attempts": run.attempts,
        "seconds": round(run.elapsed(now)),
        "tokens": run.tokens,
        "cost": run.cost,
    }


def _listed(run: RunSummary, width: int, now: float) -> Iterator[Line]:
    row = _row(width, run.task, run.state, run.proof or "-", duration(run.elapsed(now)), shortened(run.title, 60))
    yield Line(row, tone=_TONES.get(run.state, ""))
    for text in [*run.reasons[:1], *filter(None, [run.doing])]:
        more = f" (and {len(run.reasons) - 1} more)" * (len(run.reasons) > 1)
        yield Line(f"{'':<{width}}  {shortened(one_line(text), 100)}{more}")


def spending(tokens: int | None, cost: float | None) -> str:
    """What an agent did not report is missing, and not nothing."""
    return ", ".join(
        [
            "tokens not reported" if tokens is None else f"{tokens:,} tokens",
            "cost not reported" if cost is None else f"${cost:.2f}",
        ]
    )


def show_run(workspace: Workspace, dialog: Dialog, receipt: Receipt, asked: ShowRun) -> None:
    run, with_diff = receipt.summary, asked.diff
    said = transcript(events_since(workspace.root, run.key)[0])
    is_cut = len(said) > _TRANSCRIPT_LINES and not asked.transcript
    report = receipt.report.strip()
    lines = [Line(f"{run.task} {run.title}", tone="title"), *_head(receipt)]
    sections = {
        _reasons_title(run): [
            *(line for concern in receipt.concerns for line in _concern(concern)),
            *_quoted(receipt.question.body if receipt.question else ""),
        ],
        "Experiments": list(_experiments(receipt)),
        "The end of the log": _quoted(receipt.log),
        "Files": [
            Line(f"  {file.kind:<8}  {file.path}{' (test)' * file.is_test}{' (not listed)' * file.unlisted}", file.path)
            for file in receipt.files
        ],
        "Attempts": [_attempt(number, attempt) for number, attempt in enumerate(receipt.attempts, 1)],
        "The end of the transcript" if is_cut else "Transcript": _quoted(
            "\n".join(said[-_TRANSCRIPT_LINES:] if is_cut else said)
        ),
        "The implementer's report": _quoted("" if said and report.endswith(said[-1].strip()) else report),
        "Notes": [line for note in receipt.notes for line in _quoted(note)],
        "Commits": _quoted("\n".join(receipt.commits)),
    }
    for title, section in sections.items():
        lines += [Line(""), Line(title, tone="title"), *section] if section else []
    if with_diff:
        lines += [Line(""), *(Line(text, tone=_DIFF_TONES.get(text[:1], "")) for text in receipt.diff.splitlines())]
    whole = [Remedy("read the whole transcript", ShowRun(run.task, transcript=True), "m")] * is_cut
    if remedies := [*whole, *_remedies(receipt, with_diff=with_diff)]:
        lines.append(Line("", remedies=remedies))
    dialog.emit(Report(f"The run of {run.task}", lines))


def _reasons_title(run: RunSummary) -> str:
    if run.question in (QuestionKind.CHECKPOINT, QuestionKind.DECISION):
        return "Checkpoint"
    return "For review" if run.state is RunState.LANDED else "Why"


def _head(receipt: Receipt) -> Iterator[Line]:
    run = receipt.summary
    facts = [str(run.state), *filter(None, [run.doing]), f"by {run.implementer}", duration(run.elapsed(time.time()))]
    if run.attempts:
        facts += [counted(run.attempts, "attempt"), spending(run.tokens, run.cost)]
    yield Line("  " + " · ".join(facts), tone=_TONES.get(run.state, ""))
    if receipt.verdict and receipt.verdict.partition(": ")[2] not in (concern.text for concern in receipt.concerns):
        yield Line(f"  {receipt.verdict}")


def _concern(concern: Concern) -> Iterator[Line]:
    """The reason, and under it the lines that it is about."""
    first, *rest = concern.text.splitlines() or [""]
    yield Line(f"  {first}", concern.path or None, min(concern.lines, default=1), "warn")
    yield from (Line(f"  {text}") for text in rest)
    for number, text in zip(concern.lines, concern.quoted, strict=False):
        yield Line(f"    {text}", concern.path, number)


def _experiments(receipt: Receipt) -> Iterator[Line]:
    for command in dict.fromkeys(each.command for each in receipt.experiments):
        yield Line(f"  $ {one_line(command)}")
        yield from (Line(f"      {each.result}") for each in receipt.experiments if each.command == command)


def _attempt(number: int, attempt: Attempt) -> Line:
    who = " ".join(filter(None, [attempt.implementer, attempt.model]))
    facts = [who, duration(attempt.seconds), spending(attempt.tokens, attempt.cost), *filter(None, [attempt.error])]
    return Line(f"  {number}. {', '.join(facts)}")


def _quoted(text: str) -> list[Line]:
    """Indented, so that nobody's words can pass for a marker."""
    return [Line(f"  {line}") for line in text.strip().splitlines()]


def _remedies(receipt: Receipt, *, with_diff: bool) -> list[Remedy]:
    run, question = receipt.summary, receipt.question
    remedies = [Remedy("see the diff", ShowRun(run.task, diff=True), "v")] * (bool(receipt.files) and not with_diff)
    if run.wants_review or (question and run.state is not RunState.WORKING):
        note = ASK if question and question.needs_words else None
        label = "keep your version of these files" if run.question is QuestionKind.CONFLICT else "accept it"
        remedies.append(Remedy("answer it" if note is not None else label, AcceptRun(run.task, note), "a"))
    is_waiting = run.state in (RunState.HELD, RunState.FAILED) and run.question is not QuestionKind.PERMISSION
    if is_waiting and run.implementer != OWNER and receipt.files:
        remedies += [Remedy("try it", TryRun(run.task), "s"), Remedy("finish it by hand", TakeRun(run.task), "o")]
    return remedies + [Remedy("reject it", RejectRun(run.task), "d")] * (run.state in (RunState.HELD, RunState.FAILED))
