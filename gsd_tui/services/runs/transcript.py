"""What was said and done in a run's turns, as plain text."""

from collections.abc import Iterable

from gsd_tui.model.agent import AgentUpdate, UpdateKind
from gsd_tui.model.run_events import RunEvent, Said, TurnEnded, TurnStarted
from gsd_tui.model.text import without_escapes


def transcript(events: Iterable[RunEvent]) -> list[str]:
    """A tool call stands once, where it began, with the status at which it ended."""
    pieces: list[str] = []
    places: dict[str, int] = {}
    for event in events:
        match event.what:
            case TurnStarted(number, implementer, words):
                places = {}
                pieces.append(f"\nTurn {number}, {implementer}\n{_told(words)}\n")
            case Said(text):
                pieces.append(f"\n{_told(text)}\n")
            case TurnEnded(error=error) if error:
                pieces.append(f"\n[the turn ended badly: {error}]\n")
            case AgentUpdate(kind, text, key, status) if key:
                if places.setdefault(key, len(pieces)) == len(pieces):
                    pieces.append("")
                pieces[places[key]] = f"\n[{status or kind}] {text}\n"
            case AgentUpdate(kind, text) if kind is not UpdateKind.THOUGHT:
                pieces.append(text)
    return [line for line in without_escapes("".join(pieces)).splitlines() if line.strip()]


def _told(words: str) -> str:
    return "\n".join(f"> {line}" for line in words.splitlines() if line.strip())
