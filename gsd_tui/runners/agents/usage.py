"""Adding up what an agent reports that it has spent."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gsd_tui.model.agent import SessionState, Usage


class Meter:
    """Keeps a session's state, and hands it to `on_state` whenever it changes.

    Cost comes as the session's running total. Tokens come in the same way, or else once for each prompt.
    """

    def __init__(self, state: SessionState, on_state: Callable[[SessionState], None]) -> None:
        self.state = state
        self._on_state = on_state

    def in_session(self, agent: str, session_id: str, model: str, *, is_new: bool) -> None:
        reported = Usage() if is_new else self.state.reported
        self._set(SessionState(agent, session_id, model, self.state.usage, reported))

    def running_totals(self, totals: Usage) -> None:
        last = self.state.reported
        tokens = None if totals.tokens is None else int(_growth(last.tokens, totals.tokens))
        cost = None if totals.cost is None else _growth(last.cost, totals.cost)
        reported = Usage(last.tokens if tokens is None else totals.tokens, last.cost if cost is None else totals.cost)
        self._set(replace(self.state, usage=self.state.usage + Usage(tokens, cost), reported=reported))

    def prompt_answered(self, answer: dict[str, Any]) -> None:
        if self.state.reported.tokens is None:
            self._set(replace(self.state, usage=self.state.usage + Usage(_tokens_in(answer))))

    def _set(self, state: SessionState) -> None:
        if state != self.state:
            self.state = state
            self._on_state(state)


def _growth(last: float | None, now: float) -> float:
    """A total that went down has started again, as some do when their session is loaded."""
    return now - last if last and now >= last else now


def _tokens_in(answer: dict[str, Any]) -> int | None:
    match answer:
        case {"usage": {"totalTokens": int(total)}}:
            return total
        case {"usage": {"inputTokens": int(read), "outputTokens": int(written)}}:
            return read + written
        case {"_meta": {"quota": {"token_count": {"input_tokens": int(read), "output_tokens": int(written)}}}}:
            return read + written
    return None
