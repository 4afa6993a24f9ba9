"""STATE.md: where the project says that it is."""

import re
from functools import cached_property

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.fields import Field, field
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.model.ids import PHASE_ID, VERSION, VERSIONED_ID, padded, phase_id
from gsd_tui.model.moments import moment_in, newest
from gsd_tui.model.patterns import deferred
from gsd_tui.model.project import Position

POSITION_HEADING = "current position|position"
_CODE_BLOCK = deferred(r"\s*```\w*\n([^`]*)")
_PHASE_VALUE = deferred(rf"\W*(?:phase )?(?:[A-Z][A-Z0-9_]*-)?({VERSIONED_ID}|{PHASE_ID})(?![\w])", re.IGNORECASE)
_WORK_NAMED = deferred(
    rf"(?<![\w.-])(?!\d{{4}}-)({PHASE_ID})-(\d\d[a-z]?)(?![\d.]*\d)"
    rf"|\bphase ({PHASE_ID})(?![\w-])|(?:^|completed )({PHASE_ID})-[A-Z]",
    re.I,
)
_PLAN_IN_WORDS = deferred(r"\bphase \S{1,12}?,? plan (\d{1,2})(?![\w.-]?\d)", re.I)
_AT_CHECKPOINT = deferred(r"checkpoint|awaiting (?:the )?(?:human|user|operator|owner)|human \w+ pending", re.I)
_PAST_CHECKPOINT = deferred(
    r"post-checkpoint|auto-checkpoint|checkpoint\S* (?:\w+ )?(?:approved|passed|resolved|cleared|complete|done)"
    r"|(?:approved|passed|resolved|cleared) (?:\S+ ){0,2}checkpoint",
    re.I,
)
_MILESTONE_DONE = deferred(
    r"milestone[ _](?:\S+ )?(?:completed?|shipped)|all phases complete|awaiting next milestone|^(?:shipped|archived)$",
    re.I,
)
# What people write where a version would stand, while they have none.
_NO_MILESTONE = deferred(
    r"\W*(?:(?:none|null|n/a|tbd|unknown|(?:in.)?between|no milestone|awaiting)(?![^\W_]).*"
    r"|(?:milestone|next|idle|pending|completed?|shipped|archived)\W*)?",
    re.I,
)
_AWAITS_CHECK = deferred(
    r"(?:ready for|awaiting|pending) (?:\w+ )?(?:verif|UAT)"
    r"|(?<!no )(?<!no human )(?:verification|UAT) (?:is )?(?:required|needed|pending)",
    re.I,
)
_AWAITS_EXECUTION = deferred(r"ready (?:to|for) execut|\bplanned\b|planning complete", re.I)
_GOES_ON = deferred(r"ready (?:to|for) (?:\w+ )?phase \d", re.I)
_PHASE_DONE = deferred(
    r"\W*(?:phase (?:\S+ )?)?(?:completed?|shipped|done)\b(?!\W*(?:ready for|awaiting|pending))", re.I
)
_PHASE_LINE_DONE = deferred(r"(?i:[—–(:-] ?(?:completed?|done)\W*$|^(\d+) ?(?:of|/) ?\1 complete)|\bCOMPLETED?\b")


class State:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.frontmatter = frontmatter(self.document)

    def located(self, label: str) -> Field | None:
        """From Current Position if it is there: the rest of the file quotes older positions."""
        section = self.document.section(POSITION_HEADING)
        return (section and field(self.document, label, section.line, section.end)) or field(self.document, label)

    def field(self, label: str) -> str:
        found = self.located(label)
        return plain(found.value) if found else ""

    @property
    def milestone(self) -> str | None:
        written = self.frontmatter.text("milestone")
        if version := VERSION.search(written or self.field("(?:current )?milestone")):
            return version[0].lower()
        if written[:1].isdigit():
            return f"v{written}"
        return None if _NO_MILESTONE.fullmatch(written) else written

    @cached_property
    def position(self) -> Position:
        phase_line = self.field("(?:current )?phase")
        if not (phase_line or self.frontmatter.text("current_phase")):
            phase_line = self._fenced("(?:current )?phase")
        status = self.field("status") or self._fenced("status") or self.frontmatter.text("status")
        named = _PHASE_VALUE.match(phase_line or self.frontmatter.text("current_phase") or self._focus())
        said = (phase_line, status, self.frontmatter.text("status"))
        stopped_at, resume_file = self._said("stopped at", "stopped_at"), self._resume_file()
        stopped_phase, stopped_task = _named_in(stopped_at) or _named_in(resume_file.rpartition("/")[2]) or (None, None)
        activity = self._said("last activity", "last_activity")
        dated = (self.frontmatter.text("last_updated"), self.field("last session"), self.field("last activity"))
        return Position(
            phase=phase_id(named[1]) if named else None,
            phase_complete=bool(_PHASE_DONE.match(status) or _PHASE_LINE_DONE.search(phase_line)),
            milestone_complete=any(_MILESTONE_DONE.search(text) and not _GOES_ON.search(text) for text in said),
            last_activity=activity,
            active_in=next(iter(_named_in(activity) or ()), None),
            stopped_at=stopped_at,
            stopped_phase=stopped_phase or (phase_id(named[1]) if named else None),
            stopped_task=stopped_task,
            at_checkpoint=bool(_AT_CHECKPOINT.search(stopped_at) and not _PAST_CHECKPOINT.search(stopped_at)),
            awaits_execution=bool(_AWAITS_EXECUTION.search(status)),
            awaits_verification=bool(_AWAITS_CHECK.search(status)),
            resume_file=resume_file,
            updated_at=newest(map(moment_in, dated)),
        )

    def _fenced(self, label: str) -> str:
        """Some set Current Position in a code block, to line it up. Anywhere else a code block is an example."""
        section = self.document.section(POSITION_HEADING)
        block = _CODE_BLOCK.match(self.document.body(section)) if section else None
        found = field(Document(block[1]), label) if block else None
        return plain(found.value) if found else ""

    def _resume_file(self) -> str:
        found = re.search(r"[\w./-]*\.md", self.field("resume file")[:400])
        return found[0] if found else ""

    def _said(self, label: str, key: str) -> str:
        found = self.located(label)
        return plain(found.whole) if found else self.frontmatter.text(key)

    def _focus(self) -> str:
        focus = self.field("current focus")
        return focus if focus.lower().startswith("phase") else ""


def _named_in(text: str) -> tuple[str, str | None] | None:
    """The first phase that the text names, with the plan if it names one: "Completed 03-02-PLAN.md"."""
    found = _WORK_NAMED.search(text[:400])
    if found is None:
        return None
    phase = phase_id(found[1] or found[3] or found[4])
    if in_words := _PLAN_IN_WORDS.match(text, found.start()):
        return phase, f"{padded(phase)}-{in_words[1]:0>2}"
    return phase, f"{found[1]}-{found[2]}" if found[1] else None
