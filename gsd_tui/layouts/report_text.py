"""Reading what an implementer claims, from a report in the form of GSD's SUMMARY or from a plain message."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from gsd_tui.markdown.document import Document
from gsd_tui.markdown.fields import field
from gsd_tui.markdown.frontmatter import Frontmatter, flattened, frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Coverage, ImplementerReport

MAX_CLAIMS = 50
MAX_CLAIM_CHARACTERS = 1500
_STOPPED = re.compile(r"\W*(?:blocked|halted|failed|incomplete|partial)", re.IGNORECASE)
_NOTHING = re.compile(r"(?:none|n/a|nothing|no (?:deviations?|issues|decisions))(?:$|\s*[-—–.。,:;(]|\s+from\b)", re.I)
_EXCEPTION = re.compile(r"\b(?:but|except|however|apart from|other than)\b", re.IGNORECASE)
_NUMBERED_TITLE = re.compile(r"(?:\*\*|#{3,} +)\d+\. ")
_BOLD_LINE = re.compile(r"\*\*([^*]+)\*\*(.*)")


def parsed_report(text: str) -> ImplementerReport:
    document = Document(text)
    keys = frontmatter(document)
    graph = keys.nested("dependency_graph")
    stack = keys.nested("tech_stack")
    issues = _claims(_listed(keys, "issues", "blockers") or _section(document, "issues|blockers?|problems"))
    return ImplementerReport(
        blocked=_blocked(document, keys, issues),
        one_liner=_claim(keys.text("one_liner") or one_liner(document)),
        accomplishments=_claims(
            _listed(keys, "accomplishments", "built")
            or _section(document, "accomplish|built|what (?:was |i )?(?:built|done|changed)")
        ),
        provides=_claims(_listed(keys, "provides") or _listed(graph, "provides") or _section(document, "provides")),
        affects=_claims(_listed(keys, "affects") or _listed(graph, "affects")),
        decisions=_claims(_listed(keys, "key_decisions", "decisions") or _section(document, "(?:key.)?decisions?")),
        patterns=_claims(_listed(keys, "patterns_established", "patterns") or _section(document, "patterns")),
        technologies=_claims(stack.texts("added", "name")),
        tags=_claims(keys.texts("tags")),
        subsystem=_claim(keys.text("subsystem")),
        deviations=_claims([*_listed(keys, "deviations"), *_section(document, "deviations?")]),
        issues=(*issues, *_flagged(document)),
        readiness=_claims(_section(document, "next phase")),
        coverage=tuple(filter(None, map(_coverage, keys.entries("coverage")[:MAX_CLAIMS]))),
        text=text,
    )


def one_liner(document: Document) -> str:
    """The bold line that comes before the first section."""
    for line in document.prose[: document.first_section_line]:
        if bold := _BOLD_LINE.match(line.strip()):
            is_label = bold[1].rstrip().endswith(":") or bold[2].startswith(":")
            if not is_label:
                return bold[1].strip()
            if re.match("one.?liner|summary", bold[1], re.IGNORECASE):
                return bold[2].lstrip(": ")
    return ""


def _blocked(document: Document, keys: Frontmatter, issues: tuple[str, ...]) -> str:
    said = field(document, "status")
    status = keys.text("status") or (plain(said.value) if said else "")
    if not _STOPPED.match(status):
        failed = document.section(r"self.?check\W+failed")
        return _claim(" ".join(["Its self-check failed.", *document.body(failed).split()])) if failed else ""
    reasons = _listed(keys, "reason", "blocked_by", "blocked_reason", "blocker") or [*issues, one_liner(document)]
    words = [
        line for line in document.prose if not line.startswith("#") and not re.match(r"(?i)\W*status\W+\w+$", line)
    ]
    return _claim("; ".join(filter(None, reasons)) or " ".join(words)) or "it gave no reason"


def _flagged(document: Document) -> list[str]:
    """The shortcomings that GSD's executor lists under headings of their own."""
    titles = {"Known stub": "known stubs", "Threat": "threat flags", "Deferred": "deferred"}
    return [f"{label}: {text}" for label, title in titles.items() for text in _claims(_section(document, title))]


def _coverage(entry: Any) -> Coverage | None:
    keys = Frontmatter(entry if isinstance(entry, dict) else {})
    checks = keys.entries("verification")
    tests = [*keys.texts("verification", "ref"), *_listed(keys, "tests", "test", "ref")]
    description = next(iter(_listed(keys, "description", "truth", "deliverable")), "")
    if not keys.data or (len(keys.data) == 1 and not description and not tests):
        # `- A truth: tests/test_it.py` is the shortest way to say it.
        description, named = next(iter(keys.data.items()), (flattened(entry), ""))
        tests = [flattened(named)]
    if not description:
        return None
    wants_person = keys.text("human_judgment").lower() == "true"
    return Coverage(
        description=_claim(description),
        tests=_claims(tests),
        requirement=_claim(keys.text("requirement")),
        kind=next((flattened(check.get("kind", "")) for check in checks if isinstance(check, dict)), ""),
        needs_judgment=_claim(keys.text("rationale") or "The implementer asks for it.") if wants_person else "",
    )


def _listed(keys: Frontmatter, *names: str) -> list[str]:
    return [text for name in names for text in keys.texts(name)]


def _section(document: Document, title: str) -> list[str]:
    """The points below such a heading. In a message that has none, those after such a label."""
    if heading := next((found for found in document.sections(title) if found.level > 1), None):
        return list(_points(document.prose[heading.line + 1 : heading.end]))
    label = re.compile(rf"[\s*-]*(?:{title})(?:[\w ]{{0,20}})[*\s]*:[*\s]*(.*)", re.IGNORECASE)
    found: list[str] = []
    for at, line in enumerate(document.prose):
        if match := label.match(line):
            below = document.prose[at + 1 : at + MAX_CLAIMS]
            end = next((count for count, other in enumerate(below) if not other.strip()), len(below))
            found += [match[1]] if match[1].strip() else _points(below[:end])
    return found


def _points(lines: list[str]) -> Iterator[str]:
    """Numbered titles, each with the details below it; or else bullets and paragraphs."""
    has_titles = any(_NUMBERED_TITLE.match(line) for line in lines)
    point: list[str] = []
    for line in lines:
        item = re.match(r"(?:[-*+]|\d{1,3}[.)]) +", line)
        is_rule = bool(re.match(r"#|---|\*(?:Phase|Completed): ", line))
        if is_rule or (_NUMBERED_TITLE.match(line) if has_titles else item or not line.strip()):
            yield " ".join(point)
            point = []
        if title := _NUMBERED_TITLE.match(line):
            point.append(plain(line[title.end() :]).rstrip(".") + ".")
        elif not is_rule:
            point.append(line[item.end() if item else 0 :].replace("**", ""))
    yield " ".join(point)


def _claims(texts: Iterable[str]) -> tuple[str, ...]:
    claims = (claim for text in texts if (claim := _claim(text)))
    said = (claim for claim in claims if not _NOTHING.match(claim) or _EXCEPTION.search(claim))
    return tuple(dict.fromkeys(said))[:MAX_CLAIMS]


def _claim(text: str) -> str:
    return shortened(one_line(text), MAX_CLAIM_CHARACTERS)
