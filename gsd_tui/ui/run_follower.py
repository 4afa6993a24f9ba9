"""Keeping the screen in step with runs, which another process may own.

A run's owner writes one signal file when a state changes. That starts a look, and looks follow each other only while
something is at work, so an idle app does not wake. Each look also reads what is new in the transcript that is shown.
"""

from asyncio import TimerHandle
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gsd_tui.model.run_summary import OWNER, RunState
from gsd_tui.model.words import RUN_LOOKS, run_look
from gsd_tui.services.following import Runs, news, read_runs
from gsd_tui.ui.base_app import app_of
from gsd_tui.ui.draw.blocks import Block
from gsd_tui.ui.selection import Selection
from gsd_tui.ui.worker import SerialWorker, call_after

if TYPE_CHECKING:
    from gsd_tui.ui.pages.transcript import RunTranscript

_SECONDS_BETWEEN_LOOKS = 0.3
_TRANSCRIPTS_KEPT = 8


class _Look(NamedTuple):
    """`transcript` is that of the run `key`."""

    runs: Runs
    key: str
    transcript: list[Block]


class RunFollower:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._state, self._grid = selection.state, selection.grid
        self._worker = SerialWorker(self._grid, self._state.fail)
        self._timer: TimerHandle | None = None
        # The run whose transcript is in the agent pane.
        self._key = ""
        # Going back to a run reads only what is new.
        self._transcript_of = lru_cache(_TRANSCRIPTS_KEPT)(partial(_new_transcript, self._state.workspace.root))
        self._has_looked = False

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def look(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._worker.submit(partial(self._read, self._wanted_key()), self._show)

    def follow_selection(self) -> None:
        if self._wanted_key() != self._key or (self._state.under_way and not self._timer and not self.busy):
            self.look()

    def close(self) -> None:
        self._worker.close(wait=False)

    def _wanted_key(self) -> str:
        """The run that a command of this app is at, or else the selected row's."""
        board, node = self._state.view.board, self._selection.node
        own = board.run_of(node.run_key) if node else None
        tasks = [command.task for command in self._state.under_way]
        ours = [run for run in board.runs.by_key.values() if run.task in tasks and run.state is not RunState.LANDED]
        return next((run.key for run in (*ours[-1:], own) if run and run.implementer != OWNER and run.attempts), "")

    def _read(self, key: str) -> _Look:
        return _Look(read_runs(self._state.workspace.root), key, self._transcript_of(key).read() if key else [])

    def _show(self, look: _Look) -> None:
        board = self._state.view.board
        before, board.runs = board.runs, look.runs
        if look.runs.states != before.states:
            self._announce(before, look.runs)
            self._state.runs_changed(reload=self._has_looked)
        self._has_looked = True
        self._show_transcript(look)
        for pane in (self._grid.roadmap, self._grid.detail, self._grid.activity):
            pane.redraw()
        if self._wanted_key() != self._key:
            self.look()
        elif (look.runs.is_moving or self._state.under_way) and not self._timer:
            self._timer = call_after(_SECONDS_BETWEEN_LOOKS, self._grid, self.look)

    def _announce(self, before: Runs, after: Runs) -> None:
        found = news(before, after) if self._has_looked else []
        for item in found:
            look = RUN_LOOKS[item.state] if item.state else None
            self._grid.log_pane.note(item.text, (look.glyph, look.tone) if look else ("■", "active"))
        if calls := [item.text for item in found if item.calls]:
            status = self._state.view.status
            app_of(self._grid).call_owner(f"{status.project.name}: {calls[-1]}" if status else calls[-1])
            self._state.news = calls[-1]

    def _show_transcript(self, look: _Look) -> None:
        """With no run before or now, the pane is left to a draft's agent."""
        pane, was_shown = self._grid.agent, self._grid.shows_agent
        was_listed = bool(pane.blocks)
        if look.key != self._key:
            self._key = look.key
            pane.clear()
        if run := look.runs.by_key.get(look.key):
            if look.transcript is not pane.blocks:
                pane.grow_to(look.transcript)
            pane.name_pane(f"5 Agent · {run.task}", run_look(run).word)
            pane.is_past = run.state is RunState.LANDED and not self._state.under_way
        if (was_shown, was_listed) != (self._grid.shows_agent, bool(pane.blocks)):
            self._grid.lay_out()


def _new_transcript(root: Path, key: str) -> "RunTranscript":
    from gsd_tui.ui.pages.transcript import RunTranscript

    return RunTranscript(root, key)
