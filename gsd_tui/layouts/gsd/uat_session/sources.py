"""What there is to test in a phase, by its verification report, its success criteria and its summaries."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from gsd_tui.layouts.gsd.gap_status import open_entries
from gsd_tui.layouts.gsd.uat import NAME_LENGTH, UatFile
from gsd_tui.layouts.gsd.uat_lines import UatDocument
from gsd_tui.layouts.gsd.verification import REPORT_DIGEST
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import flattened, frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import tables
from gsd_tui.model.phase import Phase, Verdict
from gsd_tui.model.text import one_line, shortened, words
from gsd_tui.store.change import Change

_BY_A_TEST = re.compile(r"^`.*` passed|ran and passed here")


class Proposal(NamedTuple):
    """An `automated` one is covered by tests that passed, and is recorded as passed."""

    title: str
    expected: str
    source: str
    steps: str = ""
    why_human: str = ""
    coverage_id: str = ""
    automated: bool = False

    @property
    def name(self) -> str:
        return shortened(one_line(plain(self.title)), NAME_LENGTH)


def proposals(change: Change, phase: Phase) -> list[Proposal]:
    """What needs a person comes first."""
    found: list[Proposal] = []
    tested: set[str] = set()
    if path := phase.verification.path:
        report = UatDocument(change.read(path) or "")
        found += _from_report(report, path)
        tested = _tested_truths(report) - {words(check.title) for check in found}
    found += [Proposal(criterion, criterion, "ROADMAP.md") for criterion in phase.criteria]
    summaries = [*(task.summary_path for task in phase.completed_tasks), phase.summary_path]
    for summary in filter(None, dict.fromkeys(summaries)):
        titles = [Proposal(task.title, task.title, summary) for task in phase.tasks if task.summary_path == summary]
        found += _from_summary(Document(change.read(summary) or ""), summary) or titles
    found = [test._replace(automated=True) if words(test.title) in tested else test for test in found]
    kept = _distinct(sorted(found, key=lambda proposal: proposal.automated))
    if kept and all(proposal.automated for proposal in kept):
        expected = "Automated tests cover all that this phase delivers. Try it once as a user would: it works."
        kept.insert(0, Proposal("The phase works as a whole", expected, kept[0].source))
    elif not kept and path and phase.verification.written is Verdict.HUMAN_NEEDED:
        expected = "Its verification asks for a person, and names no check. Try it once as a user would: it works."
        kept.append(Proposal("The phase works as a whole", expected, path))
    return kept


def _tested_truths(report: Document) -> set[str]:
    """Those for which `verify-phase` saw a test pass. In any other report, "verified" may be an agent's reading."""
    found = set()
    for table in tables(report) if frontmatter(report).text(REPORT_DIGEST) else ():
        truth, status, evidence = map(table.column, ("truth", "status", "evidence"))
        verified = (row for row in table.rows if words(row.cell(status)) == "verified")
        found |= {words(row.cell(truth)) for row in verified if _BY_A_TEST.search(row.cell(evidence))}
    return found - {""}


def untested_checks(change: Change, report: str | None, sessions: Collection[UatFile]) -> list[Proposal]:
    """What the report asks of a person and no test speaks of. A later verification can bring new checks."""
    if report is None:
        return []
    document = UatDocument(change.read(report) or "")
    checks = _distinct(_from_report(document, report))
    if any(_was_made_from(file, report, document) and len(file.blocks) >= len(checks) for file in sessions):
        return []
    tests = [_terms("\n".join(file.document.lines[b.line : b.end])) for file in sessions for b in file.blocks]
    uses = Counter(text for check in checks for text in {check.title, check.steps, check.expected})

    def is_tested(check: Proposal) -> bool:
        own = [_terms(text) for text in (check.steps, check.expected) if uses[text] == 1]
        return any(terms <= test for terms in filter(None, (_terms(check.title), *own)) for test in tests)

    return [check for check in checks if not is_tested(check)]


def _was_made_from(session: UatFile, path: str, report: Document) -> bool:
    """Such a session stands for the report's checks, however its author reworded them."""
    keys = frontmatter(session.document)
    # An agent that does not know the time writes midnight, which then means some time on that day.
    started, verified = keys.text("started").replace("T00:00:00", "T24:00:00"), frontmatter(report).text("verified")
    names_it = any(source.endswith(path.rpartition("/")[2]) for source in keys.texts("source"))
    return names_it and bool(verified) and started[:19] > verified[:19]


def _terms(text: str) -> set[str]:
    return set(words(text).split())


def _distinct(found: Iterable[Proposal]) -> list[Proposal]:
    """Of two that say the same, the first is kept."""
    kept = []
    said: set[tuple[str, str]] = set()
    for proposal in found:
        title = words(proposal.title)
        doing, seeing = words(proposal.steps) or title, words(proposal.expected)
        if title and (title, seeing) not in said:
            kept.append(proposal)
        said |= {(doing, seeing), (title, seeing), (title, title)}
    return kept


def _from_report(document: UatDocument, path: str) -> list[Proposal]:
    keys = frontmatter(document)
    entries = (*open_entries(keys, "behavior_unverified_items"), *open_entries(keys, "human_verification"))
    listed = [_check(entry, path) for entry in entries]
    return listed if keys.entries("human_verification") else [*listed, *_from_report_body(document, path)]


def _text(entry: dict[str, Any], key: str) -> str:
    return flattened(entry.get(key, ""))


def _check(entry: Any, path: str) -> Proposal:
    fields = entry if isinstance(entry, dict) else {}
    test = _text(fields, "test")
    title = _text(fields, "truth") or test or flattened(entry)
    return Proposal(title, _text(fields, "expected") or title, path, test, _text(fields, "why_human"))


def _from_report_body(document: UatDocument, path: str) -> Iterator[Proposal]:
    section = document.section("human verification")
    if section is None:
        return
    headings = [heading for heading in document.headings if section.line < heading.line < section.end]
    for heading in headings:
        entries = document.entries(heading.line + 1, heading.end)
        title = re.sub(r"^\d+[.)] *", "", plain(heading.title))
        test, expected, why = (document.value(entries.get(key)) for key in ("test", "expected", "why_human"))
        yield Proposal(title, expected or ("" if test else document.body(heading)) or title, path, test, why)
    if not headings and not document.body(section).lower().lstrip("*_").startswith(("none", "no ")):
        yield from (Proposal(text, text, path) for text in _top_items(document, section.line, section.end))


def _from_summary(document: Document, path: str) -> list[Proposal]:
    if coverage := frontmatter(document).entries("coverage"):
        return [_deliverable(entry, path) for entry in coverage]
    section = document.section("(?:key )?accomplishments|what was (?:built|done)")
    texts = _top_items(document, section.line, section.end) if section else []
    return [Proposal(text, text, path) for text in texts or _one_liner(document)]


def _deliverable(entry: Any, path: str) -> Proposal:
    fields = entry if isinstance(entry, dict) else {}
    description = _text(fields, "description") or flattened(entry)
    runs = fields.get("verification")
    passed = isinstance(runs, list) and {isinstance(run, dict) and _text(run, "status") for run in runs} == {"pass"}
    automated = passed and _text(fields, "human_judgment").lower() == "false"
    return Proposal(description, description, path, "", _text(fields, "rationale"), _text(fields, "id"), automated)


def _top_items(document: Document, start: int, end: int) -> list[str]:
    return [lists.whole_text(document, item) for item in lists.items(document, start, end) if item.indent == 0]


def _one_liner(document: Document) -> list[str]:
    below = document.prose[document.headings[0].line + 1 :] if document.headings else []
    first = next(filter(None, map(str.strip, below)), "")
    return [plain(first)] if first.startswith("**") and first.endswith("**") else []
