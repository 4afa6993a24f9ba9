"""All that a finished plan promised: its truths, its tasks' criteria, its artifacts and its links."""

import re
from collections.abc import Iterator

from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.layouts.verification_format import Promises, SummaryClaims
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.tags import tag_text, tags
from gsd_tui.model.task import Task

_SENTENCE_END = re.compile(r"; |(?<=\w{3})\. (?=[A-Z])")
_CASE_NUMBER = re.compile(r"^test \d+: ", re.IGNORECASE)
_FILLED_LIST = re.compile(r"\b(truths|artifacts|key_links)[\"']?:\s{0,80}(?:-\s|\[\s{0,80}[^\]\s])")


def promises(task: Task, plan: Plan, summary: SummaryClaims) -> Promises:
    artifacts, links = plan.spec.must_haves
    found = Promises(
        task=task,
        spec=plan.spec,
        criteria=list(_criteria(plan)),
        truths=[truth for truth in plan.truths if truth],
        artifacts=list(artifacts),
        links=list(links),
        fault="",
        summary=summary,
    )
    # Some plans list their truths straight under `must_haves`.
    if isinstance(plan.frontmatter.data.get("must_haves"), list):
        return found._replace(truths=plan.frontmatter.texts("must_haves"))
    read = {"truths": found.truths, "artifacts": found.artifacts, "key_links": found.links}
    head = "\n".join(plan.document.lines[: plan.document.body_start])
    lost = [key for key in dict.fromkeys(_FILLED_LIST.findall(head)) if not read[key]]
    return found._replace(fault=f"its {' and '.join(lost)} cannot be read from the frontmatter" if lost else "")


def _criteria(plan: Plan) -> Iterator[tuple[int, str]]:
    for at, block in enumerate(tags(plan.body, "task")):
        alone = Plan(plan.body[block.start : block.end]).spec
        for said in (*alone.acceptance, tag_text(block.body, "done"), *_behaviours(block.body)):
            # A number or a negation in one sentence says nothing of the next.
            yield from ((at, text) for text in dict.fromkeys((said, *_SENTENCE_END.split(said))))


def _behaviours(task: str) -> list[str]:
    """The cases for which a test-first task writes its tests."""
    document = Document(tag_text(task, "behavior"))
    return [_CASE_NUMBER.sub("", lists.whole_text(document, item)) for item in lists.items(document)]
