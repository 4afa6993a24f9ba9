"""What a listing needs from a PLAN and a SUMMARY, without reading their tasks."""

import re
from typing import NamedTuple

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import Frontmatter, frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.model.text import shortened

_UNDECODED = re.compile("[\udc80-\udcff]")
_OBJECTIVE = re.compile(r"<objective>\s*(.{1,600}?)(?:\n\s*\n|</objective>|\nPurpose:|$)", re.DOTALL)
_FRONTMATTER_END = re.compile(r"\n---[ \t]*\r?\n")


class Fault(NamedTuple):
    """A `fatal` fault may hide a reason to stop."""

    line: int
    message: str
    fatal: bool = False


class PlanHead(NamedTuple):
    title: str
    objective: str
    status: str
    wave: str
    depends_on: tuple[str, ...]
    requirements: tuple[str, ...]
    gap_closure: bool
    file_keys: Frontmatter
    fault: Fault | None


class SummaryHead(NamedTuple):
    status: str
    fault: Fault | None


def encoding_fault(text: str) -> Fault | None:
    bad = None if text.isascii() else _UNDECODED.search(text)
    if bad is None:
        return None
    # Text that is merely Latin-1 still has its keys and tags; UTF-16 has nothing that we can read.
    return Fault(text.count("\n", 0, bad.start()) + 1, "is not UTF-8 text; save it as UTF-8", fatal="\0" in text)


def head_of(text: str) -> tuple[Frontmatter, Fault | None]:
    end = _FRONTMATTER_END.search(text, 3) if text.startswith("---") else None
    keys = frontmatter(Document(text[: end.end()] if end else text))
    fault = encoding_fault(text)
    if not text or text.isspace():
        fault = Fault(1, "is empty", fatal=True)
    elif keys.error and not fault:
        fault = Fault(keys.error_line, keys.error, fatal=not keys.closed)
    return keys, fault


def listed(keys: Frontmatter, key: str) -> tuple[str, ...]:
    """Ids from a list, or from one string with commas."""
    return tuple(part.strip() for text in keys.texts(key) for part in text.split(",") if part.strip())


def plan_head(text: str) -> PlanHead:
    keys, fault = head_of(text)
    if "\n<tasks>" in text and "</tasks>" not in text and text.rfind("<task ") > text.rfind("</task>"):
        fault = Fault(text.count("\n") + 1, "ends in the middle of a task, so it may be half written", fatal=True)
    return PlanHead(
        title=keys.text("title"),
        objective=_objective(text),
        status=_status(keys),
        wave=keys.text("wave"),
        depends_on=listed(keys, "depends_on"),
        requirements=listed(keys, "requirements"),
        gap_closure=keys.text("gap_closure").lower() == "true",
        file_keys=Frontmatter({key: value for key, value in keys.data.items() if key.startswith("files_")}),
        fault=fault,
    )


def summary_head(text: str) -> SummaryHead:
    keys, fault = head_of(text)
    return SummaryHead(_status(keys), fault)


def _status(keys: Frontmatter) -> str:
    """The first word: the rest is a note, as in `blocked_on_hardware`."""
    return next(iter(re.findall("[a-z]+", keys.text("status").lower())), "")


def _objective(text: str) -> str:
    start = text.find("<objective>")
    if start >= 0 and (match := _OBJECTIVE.match(text[start : start + 600])):
        words = plain(" ".join(match[1].split())).lstrip("# ")
        return shortened(re.split(r"(?<=[a-z)]{2})\. |。", words, maxsplit=1)[0].rstrip(".:"), 100)
    heading = next(iter(Document(text).headings), None)
    title = plain(heading.title) if heading else ""
    return shortened(re.sub(r"^(?:(?:phase|plan) ?[\d.a-z-]{0,12}\W+)+", "", title, flags=re.IGNORECASE) or title, 100)
