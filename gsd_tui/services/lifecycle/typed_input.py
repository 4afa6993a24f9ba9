"""From what the user typed to titles, requirements and phases, or to an error that says what is wrong."""

import re
from collections.abc import Collection, Sequence
from itertools import count

from gsd_tui.layouts.lifecycle_format import NewPhase
from gsd_tui.model.errors import UsageError
from gsd_tui.model.text import one_line, shortened

MAX_ENTRIES = 200
MAX_TITLE = 200
MAX_TEXT = 20_000
_ID = r"[A-Z][A-Z0-9]{0,20}(?:-[A-Z][A-Z0-9]{0,20}){0,4}-\d{1,9}"
_OWN_ID = re.compile(rf"({_ID}) ?: *(.+)")
_TRAILING_IDS = re.compile(rf" ?\[({_ID}(?:[, ]+{_ID})*)\]$")


def free_text(typed: str | None, what: str) -> str:
    if len(typed or "") > MAX_TEXT:
        raise UsageError(f"{what} is over the limit of {MAX_TEXT:,} characters")
    return (typed or "").strip()


def short_text(typed: str | None, what: str) -> str:
    text = one_line(free_text(typed, what))
    if len(text) > MAX_TITLE:
        raise UsageError(f"{what} is over the limit of {MAX_TITLE} characters")
    return text


def title(typed: str) -> str:
    text = short_text(typed, "a phase's title")
    if not any(character.isalnum() for character in text):
        raise UsageError("a phase needs a title", "It takes at least one letter or digit.")
    return text


def entries(typed: Sequence[str], what: str) -> list[str]:
    if len(typed) > MAX_ENTRIES:
        raise UsageError(f"over {MAX_ENTRIES} {what} were given")
    return [text for entry in typed if (text := one_line(free_text(entry, f"one of the {what}")))]


def requirement_texts(typed: Sequence[str], used: Collection[str], kept: Collection[str]) -> dict[str, str]:
    """By id. One without an id gets a `REQ-` number that was never `used`; an id of its own must not be `kept`."""
    named = [(_OWN_ID.fullmatch(text), text) for text in entries(typed, "requirements")]
    own = {match[1] for match, _ in named if match}
    free = (f"REQ-{n:02}" for n in count(1) if f"REQ-{n:02}" not in used and f"REQ-{n:02}" not in own)
    texts: dict[str, str] = {}
    for match, text in named:
        identifier = match[1] if match else next(free)
        if identifier in texts or identifier in kept:
            raise UsageError(f"there is already a requirement {identifier}", "Give each its own id, or none.")
        texts[identifier] = match[2] if match else text
    return texts


def requirement_ids(typed: str, known: Collection[str]) -> tuple[str, ...]:
    spellings = {identifier.upper(): identifier for identifier in known}
    words = re.findall(r"[^\s,\[\]]+", typed)
    if unknown := [word for word in words if word.upper() not in spellings]:
        listed = shortened(", ".join(sorted(known)), 400)
        hint = f"The requirements are: {listed}." if known else "The project lists no requirements yet."
        raise UsageError(f"there is no requirement {shortened(unknown[0], 60)}", hint)
    return tuple(dict.fromkeys(spellings[word.upper()] for word in words))


def phases(typed: Sequence[str], new: Sequence[str], kept: Collection[str]) -> list[NewPhase]:
    """Each is `TITLE :: GOAL [IDS]`, where only the title is needed. An only phase covers every new requirement."""
    found = []
    for text in entries(typed, "phases"):
        ids = _TRAILING_IDS.search(text)
        name, _, goal = text[: ids.start() if ids else None].partition(" :: ")
        found.append(NewPhase(title(name), goal.strip(), requirement_ids(ids[1], [*new, *kept]) if ids else ()))
    if len(found) == 1 and not found[0].requirements:
        return [found[0]._replace(requirements=tuple(new))]
    return found
