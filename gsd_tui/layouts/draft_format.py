"""What drafting asks of a layout. A draft is one Markdown file that is written, checked and then applied."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, Protocol

from gsd_tui.layouts.discussion import Discussion, EarlierDecision, Recorded
from gsd_tui.layouts.outline import Entry, same_words
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.inline import plain
from gsd_tui.model.diagnosis import Advice
from gsd_tui.model.errors import SpecGap
from gsd_tui.model.phase import Phase
from gsd_tui.model.project import Project
from gsd_tui.store.change import Change, FileEdit
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.guard import Guard
from gsd_tui.store.outputs import write_output

MAX_TASKS = 15
MAX_ENTRIES = 100
_BLANK = re.compile(r"\[FILL IN\b:? ?([^\]]{0,200})")
_SAYS_NOTHING = re.compile(r"\W*(?:tb[adc]|to ?do|fixme|xxx|n/a|none|placeholder)?\W*|<[^<>]*>|\[[^\[\]]*\]", re.I)


class Fault(NamedTuple):
    """Why a draft cannot be applied yet. `line` counts from 1."""

    line: int
    message: str


class Subject(ABC):
    """One thing that can be drafted. Its methods reach files only through what they are handed, which holds `guard`."""

    # As in "undo: apply the plan for phase 3".
    name: str
    draft_path: str
    # What the APPLIED marker names.
    target: str
    guard: Guard

    @abstractmethod
    def compose(self, files: ProjectFiles, guidance: str) -> str:
        """The draft that follows from the guidance and the project alone, with a `blank` for all that they lack."""

    @abstractmethod
    def faults(self, files: ProjectFiles, draft: str) -> list[Fault]:
        """Blanks are looked for by the caller."""

    @abstractmethod
    def instructions(self, files: ProjectFiles) -> str:
        """Tells an agent what the draft must hold, and what to read first."""

    def apply(self, change: Change, draft: str) -> None:
        """For a draft that has no faults."""
        change.write(self.target, draft)

    def replaces(self, path: str) -> bool:
        """Whether applying writes over this file from the draft, as opposed to editing what it holds by then."""
        return path == self.target

    def replaceable(self, files: ProjectFiles) -> list[str]:
        """Every file that exists now and that `replaces` holds for."""
        return [self.target] if files.exists(self.target) else []

    def check_prerequisites(self, files: ProjectFiles) -> None:
        """Raises SpecGap for what must be there before the draft is applied, and that no edit of it can supply."""
        return

    def advice(self, files: ProjectFiles) -> list[Advice]:
        return []

    def back_up(self, files: ProjectFiles, edits: Sequence[FileEdit]) -> list[str]:
        """Keeps, beside the draft, each file that these edits write over with a loss of lines. Gives the copies."""
        copies = []
        for edit in edits:
            if edit.before and edit.after and self.replaces(edit.path) and _loses_lines(edit.before, edit.after):
                name = posixpath.join(posixpath.dirname(self.draft_path), posixpath.basename(edit.path))
                copies.append(earlier_path(files, name))
                write_output(files, copies[-1], edit.before)
        return copies


class DraftFormat(Protocol):
    def roadmap(self, project: Project) -> Subject: ...

    def phase(self, project: Project, spelling: str) -> Phase:
        """The phase to plan. Raises SpecGap for one that this layout wants in the roadmap first."""

    def plan(self, files: ProjectFiles, project: Project, phase: Phase, *, gaps: bool) -> Subject:
        """With `gaps`, the new tasks close what verification and UAT found."""

    def document_kinds(self, files: ProjectFiles, name: str, *, force: bool) -> list[str]:
        """The other documents that a name stands for. Raises SpecGap for one that is turned off, unless `force`."""
        raise SpecGap("this layout has no other documents")

    def document(self, files: ProjectFiles, project: Project, kind: str, phase: str | None) -> Subject:
        raise SpecGap("this layout has no other documents")

    def earlier_decisions(self, files: ProjectFiles, project: Project, phase: Phase) -> list[EarlierDecision]:
        """Those that a discussion of the phase must keep to, the latest last."""
        return []

    def record_discussion(self, change: Change, project: Project, phase: Phase, said: Discussion) -> Recorded:
        raise SpecGap("this layout keeps no discussions")


def earlier_path(files: ProjectFiles, path: str) -> str:
    """A free name beside the file, for what it held before."""
    names = (f"{path.removesuffix('.md')}.earlier-{number}.md" for number in count(1))
    return next(name for name in names if not files.exists(name))


def _loses_lines(before: bytes, after: bytes) -> bool:
    return not {line.strip() for line in before.splitlines()} <= {b"", *(line.strip() for line in after.splitlines())}


def require_live(phase: Phase) -> None:
    if phase.archived:
        raise SpecGap(f"phase {phase.id} is closed and archived", "Put further work into a new phase.")


def blank(what: str) -> str:
    return f"[FILL IN: {what}]"


def blanks(draft: str) -> Iterator[Fault]:
    for at, line in enumerate(Document(draft).prose):
        for match in _BLANK.finditer(line):
            yield Fault(at + 1, f"still to be filled in: {match[1] or 'a blank'}")


def has_blank(text: str) -> bool:
    return bool(_BLANK.search(text))


def is_placeholder(text: str) -> bool:
    return has_blank(text) or (len(text) < 200 and bool(_SAYS_NOTHING.fullmatch(plain(text))))


def task_faults(task: str, title: str, line: int, acceptance: Sequence[str], acceptance_line: int) -> Iterator[Fault]:
    """What every task needs, in any layout."""
    if all(map(is_placeholder, acceptance)) or any(map(has_blank, acceptance)):
        yield Fault(acceptance_line, f"acceptance missing for {task}")
    if is_placeholder(title):
        yield Fault(line, f"title missing for {task}")


def count_faults(phase: str, lines: Sequence[int]) -> Iterator[Fault]:
    """`lines` are those of the open tasks."""
    if not lines:
        yield Fault(1, f"no open tasks in the draft of phase {phase}")
    if len(lines) > MAX_TASKS:
        yield Fault(lines[MAX_TASKS], f"phase {phase} has {len(lines)} open tasks, and the limit is {MAX_TASKS}")


def require_short_list(entries: Sequence[Entry]) -> None:
    """A few tasks too many still make a draft to cut down. A list far longer is some other document."""
    if len(entries) > MAX_ENTRIES:
        raise SpecGap(f"the guidance lists {len(entries)} items", f"A draft is built from at most {MAX_ENTRIES}.")


def new_phases(project: Project, entries: Sequence[Entry]) -> list[Entry]:
    """Those whose title no unshipped phase has, each once."""
    require_short_list(entries)
    titles = [phase.title for phase in project.phases if not phase.shipped]
    found = []
    for entry in entries:
        if not any(
            same_words(title, wording) for title in titles for wording in (entry.title, entry.title_and_goal[0])
        ):
            titles.append(entry.title)
            found.append(entry)
    return found


def untitled_phase(general: Entry) -> Entry:
    """What stands in for a list that the guidance does not have."""
    return Entry(blank("a title, in such a heading for each phase"), notes=general.notes)


def roadmap_faults(before: Sequence[Phase], after: Sequence[Phase]) -> Iterator[Fault]:
    """What every roadmap needs, in any layout. The phases are those that the roadmap and its draft name."""
    kept = {(phase.id, phase.shipped): phase for phase in after}
    known = {(phase.id, phase.shipped): phase for phase in before}
    for key, old in known.items():
        new = kept.get(key)
        if new is None and (old.claimed or old.tasks):
            yield Fault(1, f"the draft drops phase {old.id}, which {'is complete' if old.claimed else 'has tasks'}")
        elif new and new.claimed != old.claimed:
            yield Fault(new.roadmap_line or 1, f"the draft changes whether phase {old.id} is complete")
    for key, new in kept.items():
        is_untitled = new.title == f"Phase {new.id}" or (is_placeholder(new.title) and not has_blank(new.title))
        if is_untitled and (key not in known or known[key].title != new.title):
            yield Fault(new.roadmap_line or 1, f"title missing for phase {new.id}")
    if not after:
        yield Fault(1, "no phases in the draft")
