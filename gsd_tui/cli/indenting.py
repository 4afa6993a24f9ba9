"""Only a marker starts a line, so that no file name or quotation can pass for one."""

from gsd_tui.model.text import printable


def indented(text: str) -> str:
    return "  " + printable(text).replace("\n", "\n  ")
