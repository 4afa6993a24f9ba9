"""What a listing needs from a PLAN and a SUMMARY, without reading their tasks."""

import re
from datetime import datetime
from typing import NamedTuple

from gsd_tui.layouts.gsd.plan_setup import user_setup
from gsd_tui.layouts.gsd.requirement_ids import requirement_ids
from gsd_tui.markdown.damage import damage, is_utf16
from gsd_tui.markdown.document import BOM, Document
from gsd_tui.markdown.frontmatter import Frontmatter, frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.model.moments import moment_in
from gsd_tui.model.patterns import deferred

_UNDECODED = deferred("[\udc80-\udcff]")
_OBJECTIVE = deferred(r"<objective>\s*(.{1,2000}?)(?:\n\s*\n|</objective>|\nPurpose:|$)", re.DOTALL)
_PLAN_KEYS = {"plan", "wave", "depends_on", "files_modified", "must_haves", "gap_closure", "autonomous"}
_PAUSED = deferred(
    r"\W*(?:partial\W+)?(?:paused|awaiting|waiting|pending|needs?[-_ ]|human[-_ ]|in[-_ ]progress|incomplete|failed"
    r"|(?:at[-_ ]|stopped[-_ ]at[-_ ])?checkpoint(?![-_ ](?:approved|passed|resolved|cleared|complete)))",
    re.IGNORECASE,
)
_OF_PLANNING = deferred(
    r"^# .{0,200}\bplanning summary\b|^\W{0,4}status\W{1,6}(?:planned|planning|ready (?:for|to) execut)",
    re.IGNORECASE | re.MULTILINE,
)
_ACCEPTANCE = deferred(r"(?m)^\s{0,12}<(?:done|acceptance_criteria)>\s{0,80}[^\s<]")
_GAP_CLOSURE = deferred(r"gap[-_ ]closure", re.IGNORECASE)
_FRONTMATTER_END = deferred(r"\n---[ \t]*\r?\n")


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
    has_checkpoint: bool
    file_keys: Frontmatter
    user_setup: tuple[str, ...]
    # Whether it has what only a plan has. A document may be named like one.
    is_executable: bool
    fault: Fault | None


class SummaryHead(NamedTuple):
    status: str
    completed_at: datetime | None
    fault: Fault | None


def text_fault(text: str) -> Fault | None:
    """What is wrong with a file of any kind."""
    # Text that is merely Latin-1 still has its keys and tags; UTF-16 has nothing that we can read.
    if is_utf16(text):
        return Fault(1, "is not UTF-8 text; save it as UTF-8", fatal=True)
    if found := damage(text):
        return Fault(found.line, found.message, fatal=True)
    bad = None if text.isascii() else _UNDECODED.search(text)
    return Fault(text.count("\n", 0, bad.start()) + 1, "is not UTF-8 text; save it as UTF-8") if bad else None


def whole_file_fault(text: str) -> Fault | None:
    """For a file that must say something. A failed export or a write under way leaves it empty."""
    return Fault(1, "is empty", fatal=True) if not text or text.isspace() else text_fault(text)


def head_of(text: str) -> tuple[Frontmatter, Fault | None]:
    end = _FRONTMATTER_END.search(text, 3) if text.startswith("---") else None
    keys = frontmatter(Document(text[: end.end()] if end else text))
    fault = whole_file_fault(text)
    if keys.error and not fault:
        fault = Fault(keys.error_line, keys.error, fatal=not keys.closed)
    return keys, fault


def listed(keys: Frontmatter, key: str) -> tuple[str, ...]:
    """Ids from a list, or from one string with commas."""
    return tuple(part.strip() for text in keys.texts(key) for part in text.split(",") if part.strip())


def plan_head(text: str) -> PlanHead:
    keys, fault = head_of(text)
    if "\n<tasks>" in text and "</tasks>" not in text and text.rfind("<task ") > text.rfind("</task>"):
        fault = Fault(text.count("\n") + 1, "ends in the middle of a task, so it may be half written", fatal=True)
    elif "</tasks>" in text:
        fault = _only_unclosed(text, fault)
    title, objective = keys.text("title"), _objective(text)
    is_called_a_fix = any(map(_GAP_CLOSURE.match, (keys.text("type"), title, objective)))
    return PlanHead(
        title=title,
        objective=objective,
        status=_status(keys),
        wave=keys.text("wave"),
        depends_on=listed(keys, "depends_on"),
        requirements=_requirements(keys),
        gap_closure=keys.text("gap_closure").lower() == "true" or is_called_a_fix,
        has_checkpoint='<task type="checkpoint' in text,
        file_keys=Frontmatter({key: value for key, value in keys.data.items() if key.startswith("files_")}),
        user_setup=tuple(user_setup(keys)),
        is_executable=bool(keys.data.keys() & _PLAN_KEYS or re.search(r"<objective>|<task\b|## Task \d", text)),
        fault=fault,
    )


def lacks_acceptance(text: str) -> bool:
    """Nearly every plan has one of two tags, which spares it the full parser."""
    if _ACCEPTANCE.search(text):
        return False
    from gsd_tui.layouts.gsd.plan import Plan

    return not Plan(text).spec.acceptance


def _only_unclosed(text: str, fault: Fault | None) -> Fault | None:
    """For a file whose body is there: the line that closes its frontmatter was only forgotten."""
    return fault._replace(fatal=False) if fault and not text_fault(text) else fault


def _requirements(keys: Frontmatter) -> tuple[str, ...]:
    """An entry is an id of any form, or a range of them."""
    entries = listed(keys, "requirements")
    return tuple(dict.fromkeys(name for entry in entries for name in requirement_ids(entry) or (entry,)))


def summary_head(text: str) -> SummaryHead:
    keys, fault = head_of(text)
    fault = _only_unclosed(text, fault) if "\n## " in text else fault
    dates = (found.text(key) for found in (keys, keys.nested("metrics")) for key in ("completed", "completed_date"))
    status = "paused" if _PAUSED.match(keys.text("status")) else _status(keys)
    return SummaryHead(status, moment_in(" ".join(dates)), fault)


def sums_up_planning(text: str) -> bool:
    """Whether a summary says, in its title or its status, that it tells of the plans and not of their results."""
    return bool(_OF_PLANNING.search(text.removeprefix(BOM)[:2000].partition("\n## ")[0]))


def _status(keys: Frontmatter) -> str:
    """The first word: the rest is a note, as in `blocked_on_hardware`."""
    return next(iter(re.findall("[a-z]+", keys.text("status").lower())), "")


def _objective(text: str) -> str:
    start = text.find("<objective>")
    if start >= 0 and (match := _OBJECTIVE.match(text[start : start + 2000])):
        words = plain(" ".join(match[1].split())).lstrip("# ")
        return re.split(r"(?<=[a-z)]{2})\. |。", words, maxsplit=1)[0].rstrip(".:")
    heading = next(iter(Document(text).headings), None)
    title = plain(heading.title) if heading else ""
    return re.sub(r"^(?:(?:phase|plan) ?[\d.a-z-]{0,12}\W+)+", "", title, flags=re.IGNORECASE) or title
