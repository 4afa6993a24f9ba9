"""Telling from an agent's words how its turn ended. The protocol has codes only for a login and a quota."""

import re
from contextlib import suppress
from datetime import datetime

from gsd_tui.model.agent import TurnEnding, TurnOutcome
from gsd_tui.model.text import one_line, shortened

_LOGIN_REQUIRED = -32000
_TOO_MANY_REQUESTS = 429
_MAX_QUOTED = 500
_LOGIN = re.compile(
    r"\b401\b|unauthori[sz]ed|authenticat"
    r"|(invalid|incorrect|missing)\b.{0,12}\bkey\b|\bkey\b.{0,8}(wrong|invalid|not valid)",
    re.IGNORECASE,
)
_TRANSIENT = re.compile(
    r"\b(429|50[0234]|529)\b|rate.?limit|usage.?limit|too many requests|server.?error|overloaded|high demand"
    r"|service unavailable|stream disconnected|connection (error|reset|refused)",
    re.IGNORECASE,
)
_UNFINISHED = {
    "refusal": "refused the task",
    "max_tokens": "stopped at its limit of tokens",
    "max_turn_requests": "stopped at its limit of requests",
    "cancelled": "cancelled its turn",
}
_LIST_ITEM = re.compile(r"\s*([-*•]|\(?\w[.)])\s")


def after_stop(title: str, stop_reason: str, last_message: str) -> TurnOutcome:
    if stop_reason in _UNFINISHED:
        return TurnOutcome(TurnEnding.ERROR, last_message, f"{title} {_UNFINISHED[stop_reason]}")
    return TurnOutcome(TurnEnding.QUESTION if is_question(last_message) else TurnEnding.FINISHED, last_message)


def after_error(title: str, message: str, code: int = 0, data: object = None) -> TurnOutcome:
    said = shortened(one_line(f"{message} {data or ''}"), _MAX_QUOTED)
    lifts_at = _time_of(data.get("resetsAt")) if isinstance(data, dict) else None
    if code != _LOGIN_REQUIRED and (lifts_at or code == _TOO_MANY_REQUESTS or _TRANSIENT.search(said)):
        problem = f"{title}'s model is not available: {said}"
        return TurnOutcome(TurnEnding.UNAVAILABLE, "", problem, "Try again later.", lifts_at)
    if code == _LOGIN_REQUIRED or _LOGIN.search(said):
        advice = f"Log in with its own command. It said: {said}"
        return TurnOutcome(TurnEnding.LOGIN, "", f"{title} is not logged in", advice)
    return TurnOutcome(TurnEnding.ERROR, "", f"{title} failed: {said}", "Check its login, its model and its settings.")


def is_question(message: str) -> bool:
    """Whether its last paragraph asks something. A list of choices may follow the question."""
    lines = message.strip().splitlines()
    while lines and (not lines[-1].strip() or (_LIST_ITEM.match(lines[-1]) and "?" not in lines[-1])):
        lines.pop()
    paragraph = "\n".join(lines).rpartition("\n\n")[2]
    return bool(re.search(r"\?[*_)\"']*(\s|$)|[\uff1f\u061f]", re.sub(r"`[^`]*`", "", paragraph)))


def _time_of(value: object) -> float | None:
    with suppress(ValueError):
        return datetime.fromisoformat(str(value)).timestamp()
    return None
