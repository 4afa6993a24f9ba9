"""A plan's `must_haves`, out of the many shapes that their authors give them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gsd_tui.layouts.gsd.plan import Plan
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import Frontmatter, flattened
from gsd_tui.markdown.tags import tag_text, tags
from gsd_tui.model.task import Task
from gsd_tui.model.work import Part, TaskSpec

_LEADING_PATH = re.compile(r"`?((?:[A-Za-z]:)?[^\s`:#,;]{1,400})")
_SENTENCE_END = re.compile(r"; |(?<=\w{3})\. (?=[A-Z])")
_CASE_NUMBER = re.compile(r"^test \d+: ", re.IGNORECASE)
_FILLED_LIST = re.compile(r"\b(truths|artifacts|key_links)[\"']?:\s{0,80}(?:-\s|\[\s{0,80}[^\]\s])")
_FILE_NAME = re.compile(r".*(?:\.[a-z][a-z0-9]{0,7}|\.R|/)|(?:.*/)?[A-Z][a-z]+file")
_ABOUT_REMOVAL = re.compile(
    r"\W*(?:(?:is|was|must be) (?:deleted|removed|absent)|(?:deleted|removed)(?![ -]\w)|no longer exists"
    r"|(?:does|must) not exist)",
    re.IGNORECASE,
)


class Artifact(NamedTuple):
    """`path` is empty where `wording` is prose that starts with none."""

    wording: str
    path: str
    min_lines: int = 0
    contains: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()
    may_be_gone: bool = False


class Link(NamedTuple):
    """`source` and `target` are as written: a path, a path with a remark, or the name of something."""

    wording: str
    source: str = ""
    target: str = ""
    pattern: str = ""


class Promises(NamedTuple):
    """`criteria` pairs each task with what it says will hold. `fault` says why the must-haves are unknown."""

    task: Task
    spec: TaskSpec
    criteria: list[tuple[Part, str]]
    truths: list[str]
    artifacts: list[Artifact]
    links: list[Link]
    fault: str


def promises(task: Task, plan: Plan) -> Promises:
    found = Promises(
        task=task,
        spec=plan.spec,
        criteria=list(_criteria(plan)),
        truths=[truth for truth in plan.truths if truth],
        artifacts=[_artifact(entry) for entry in plan.artifacts if flattened(entry)],
        links=[_link(entry) for entry in plan.key_links if flattened(entry)],
        fault="",
    )
    # Some plans list their truths straight under `must_haves`.
    if isinstance(plan.frontmatter.data.get("must_haves"), list):
        return found._replace(truths=plan.frontmatter.texts("must_haves"))
    read = {"truths": found.truths, "artifacts": found.artifacts, "key_links": found.links}
    head = "\n".join(plan.document.lines[: plan.document.body_start])
    lost = [key for key in dict.fromkeys(_FILLED_LIST.findall(head)) if not read[key]]
    return found._replace(fault=f"its {' and '.join(lost)} cannot be read from the frontmatter" if lost else "")


def leading_path(text: str) -> str:
    """The path in `src/app.py (the handler)`, `src/app.py:main` or `src/app.py exports main`, or nothing."""
    match = _LEADING_PATH.match(text.strip())
    path = match[1].rstrip(".") if match else ""
    return path if _FILE_NAME.fullmatch(path) else ""


def _criteria(plan: Plan) -> Iterator[tuple[Part, str]]:
    for block in tags(plan.document.text, "task"):
        alone = Plan(plan.document.text[block.start : block.end]).spec
        for said in (*alone.acceptance, tag_text(block.body, "done"), *_behaviours(block.body)):
            # A number or a negation in one sentence says nothing of the next.
            yield from ((alone.parts[0], text) for text in dict.fromkeys((said, *_SENTENCE_END.split(said))))


def _behaviours(task: str) -> list[str]:
    """The cases for which a test-first task writes its tests."""
    document = Document(tag_text(task, "behavior"))
    return [_CASE_NUMBER.sub("", lists.whole_text(document, item)) for item in lists.items(document)]


def _artifact(entry: Any) -> Artifact:
    keys = Frontmatter(entry if isinstance(entry, dict) else {})
    path = keys.text("path").strip("`")
    if not path:
        wording = flattened(entry)
        named = leading_path(wording) or (wording if "/" in wording and " " not in wording else "")
        return Artifact(wording, named, may_be_gone=bool(_ABOUT_REMOVAL.match(wording.replace(named, "", 1))))
    least = re.match(r"\d{1,9}", keys.text("min_lines"))
    return Artifact(
        wording=path,
        path=path,
        min_lines=int(least[0]) if least else 0,
        contains=(*keys.texts("contains"), *keys.texts("pattern")),
        lacks=(*keys.texts("must_not_contain"), *keys.texts("not_contains")),
        exports=tuple(
            name.strip() for text in keys.texts("exports") for name in re.split(r",(?![^()]{0,200}\))", text)
        ),
        may_be_gone=bool(_ABOUT_REMOVAL.match(keys.text("provides"))),
    )


def _link(entry: Any) -> Link:
    keys = Frontmatter(entry if isinstance(entry, dict) else {})
    source, target = keys.text("from"), keys.text("to")
    if not source:
        return Link(flattened(entry))
    pattern = keys.text("pattern")
    return Link(f"{source} is linked to {target}" + (f" by `{pattern}`" if pattern else ""), source, target, pattern)
