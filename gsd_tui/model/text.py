"""Making text from a project safe to show, and putting counts and times into words."""

import re

from gsd_tui.model.patterns import deferred

_UNSAFE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_ESCAPE = deferred(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_UNPRINTABLE = deferred(f"[{_UNSAFE}]")


def printable(text: str) -> str:
    """The text with LF line ends, and U+FFFD for whatever could steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text.removeprefix("\ufeff").replace("\r\n", "\n"))


def without_escapes(output: str) -> str:
    """A program's output as plain text: colour codes go, and a redrawn progress line becomes a new line."""
    return printable(_ESCAPE.sub("", output).replace("\r\n", "\n").replace("\r", "\n"))


def single_line(text: str) -> str:
    """Unlike `one_line`, it keeps the spacing."""
    return printable(text).replace("\n", " ")


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def revealed(text: str) -> str:
    """The text with every invisible character spelled out, for a command that is about to be approved."""

    def spell(character: str) -> str:
        if character == "\n":
            return "⏎\n"
        return character if character.isprintable() else f"⟨U+{ord(character):04X}⟩"

    return "".join(map(spell, text))


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes}:{seconds:02}" if minutes else f"{seconds} s"


def ago(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return f"{int(seconds // 60)} min ago" if seconds >= 60 else "just now"


def words(text: str) -> str:
    """For comparing two texts that may be wrapped, quoted or escaped differently."""
    return " ".join(re.findall(r"\w+", text.lower()))
