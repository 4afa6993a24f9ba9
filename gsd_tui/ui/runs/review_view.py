"""The panes of the review screen, kept in step with its state."""

from bisect import bisect_right
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from gsd_tui.model.receipt import FileChange, Receipt
from gsd_tui.model.run import Concern
from gsd_tui.model.text import counted
from gsd_tui.ui.draw.diff import DiffLine
from gsd_tui.ui.modals.prompt import text_field
from gsd_tui.ui.panes.bar import Bar
from gsd_tui.ui.panes.canvas import Canvas
from gsd_tui.ui.panes.chooser import Chooser
from gsd_tui.ui.panes.chrome import footer_rows
from gsd_tui.ui.panes.transcript import Transcript
from gsd_tui.ui.runs import review_pages as pages
from gsd_tui.ui.runs.review_keys import REVIEW_KEYS, decisions
from gsd_tui.ui.runs.review_state import ReviewState


class MessageBox(Canvas):
    def __init__(self) -> None:
        super().__init__(id="message")
        self.field = text_field()

    def compose(self) -> ComposeResult:
        yield self.field


class ReviewView(Widget):
    def __init__(self) -> None:
        super().__init__()
        self.runs, self.files, self.work = Chooser(id="runs"), Chooser(id="files"), Chooser(id="work")
        self.runs.has_keys = self.files.has_keys = False
        self.transcript, self.message = Transcript(), MessageBox()
        self._header, self._footer = Bar(id="header", under="shaded"), Bar(id="footer", under="shaded")
        self._receipt: Receipt | None = None
        self._comments: list[Concern] = []
        self._starts: list[int] = []

    @property
    def shows_transcript(self) -> bool:
        return self.has_class("-transcript")

    @property
    def file(self) -> FileChange | None:
        """The one that the cursor is in."""
        at = bisect_right(self._starts, self.work.cursor) - 1
        return self._receipt.files[at] if self._receipt and at >= 0 else None

    @property
    def line(self) -> DiffLine | None:
        block = self.work.blocks[self.work.cursor] if self.work.blocks else None
        return block if isinstance(block, DiffLine) else None

    def compose(self) -> ComposeResult:
        yield self._header
        lists = Widget(self.runs, self.files, id="lists")
        yield Widget(lists, Widget(self.work, self.transcript, self.message, id="main"), id="panes")
        yield self._footer

    def go_to_file(self, at: int) -> None:
        if self._starts:
            self.remove_class("-transcript")
            start = self._starts[at % len(self._starts)]
            self.work.choose(start)
            self.work.go_to((start, 0))

    def step_to_file(self, step: int) -> None:
        at = bisect_right(self._starts, self.work.cursor) - 1
        self.go_to_file(max(at, 0) + step if step < 0 else at + step)

    def show(self, state: ReviewState, notice: str) -> None:
        runs = list(state.runs.values())
        self._header.show(partial(pages.header_rows, runs, state.task))
        self.runs.revise(pages.run_rows(runs, state.deciding))
        self.runs.choose(list(state.runs).index(state.task) if state.task in state.runs else 0)
        self.runs.styles.height = min(max(len(runs), 1), 12) + 2
        self.runs.name_pane("Runs")
        self._show_work(state)
        self.files.choose(bisect_right(self._starts, self.work.cursor) - 1)
        doing = state.runs[state.task].doing if state.task in state.runs else ""
        self.work.name_pane(self.file.path if self.file else "The work", notice or doing)
        self.transcript.name_pane(f"Transcript of {state.task}", notice or doing)
        self._footer.show(partial(footer_rows, *self._keys(state)))

    def _show_work(self, state: ReviewState) -> None:
        receipt, comments = state.receipt, list(state.comments.get(state.task or "", ()))
        if receipt is None:
            self._receipt, self._starts = None, []
            self.work.show(pages.empty_page() if state.is_read and state.task is None else [])
            self.files.show([])
        elif (receipt, comments) != (self._receipt, self._comments):
            blocks, self._starts = pages.run_page(receipt, comments)
            # What a run waits for is said at the top, so a new question is not left out of sight.
            is_same = self._receipt and receipt.question in (None, self._receipt.question)
            (self.work.revise if is_same else self.work.show)(blocks)
            self.files.revise(pages.file_rows(receipt))
            self._receipt, self._comments = receipt, comments
        self.files.name_pane(counted(len(receipt.files), "file") if receipt and receipt.files else "Files")

    def _keys(self, state: ReviewState) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        if self.has_class("-writing"):
            return [("enter", "done"), ("ctrl+j", "new line")], [("escape", "cancel")]
        labels = decisions(state.receipt) if state.receipt and state.task not in state.deciding else {}
        if comments := state.comments.get(state.task or ""):
            labels = {"say": f"send {counted(len(comments), 'comment')}"} | {
                key: label for key, label in labels.items() if key != "say"
            }
        moves = {"transcript": "the work" if self.shows_transcript else "transcript"} if state.receipt else {}
        moves |= {"next_file": "next file"} if self._starts else {}
        moves |= {"next_run": "next run"} if len(state.runs) > 1 else {}
        if not (state.receipt and state.receipt.summary.needs_owner) and (waiting := state.next_waiting()):
            labels = {"next_waiting": f"{waiting} waits"} | labels
        labelled = [(action, label) for action, label in labels.items() if label]
        first, rest = labelled[:4], labelled[4:]
        shown = [(REVIEW_KEYS[action].keys[0], label) for action, label in (*first, *moves.items(), *rest)]
        return shown, [("?", "help"), ("q", "close")]
