"""What an implementer is told.

A brief has a size limit. The rules, the form of the report and the owner's answers are always whole. The other
sections share what room is left, and one that is cut says where the rest can be read.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from gsd_tui.markdown.inline import fenced
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.model.work import Part, TaskContext, TaskSpec, WorkSettings
from gsd_tui.services.record.guidance import project_guidance
from gsd_tui.services.record.history import plan_commits
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import MAX_FILE_BYTES, encode

MAX_BRIEF_BYTES = 38_000
_ROUTES = {
    "web_impl": "This is work on the web surface: pages, components and client code. Leave server and data code alone.",
    "server_impl": "This is work on the server. Keep its checks of access and input there, and out of client code.",
    "data_impl": "This is work on the data layer. Add a migration; do not rewrite one that has been applied.",
}
_JUDGING = (
    "These commands judge the work. They also run on the code as it was, where a real test of this task must fail."
)
_TESTS_FIRST = "Write the tests for this first, see them fail for the right reason, and then write the code."
_STRICT = "Change only the files listed above. Any other change is held for the owner to review."
_LENIENT = "Keep to the files listed above. If the work needs another, change it and report that as a deviation."
_RULES = (
    "Read a file before you edit it, and do not insert a second time what is already there.",
    "Do not edit the plan, write its summary or commit: the task is recorded once its tests have been run for you.",
    "Do not weaken, skip or delete a test to make it pass, and leave no stub in place of the work.",
    f"Make no symbolic link or file over {MAX_FILE_BYTES >> 20} MB: they cannot land. Say so if the task needs one.",
    "Stop and say so before a change of architecture that the task does not ask for, such as a new table or service.",
    "Stop and say so if a package that the task names cannot be had. Never put another in its place.",
    "Stop and say so if you cannot make the commands pass honestly. That is a good result; a false pass is not.",
)
_REPORT = """\
---
status: complete  # or: blocked
reason: why you stopped, if you did
subsystem: one word
tags: [technologies, topics]
provides:
  - "something that later tasks can now use"
tech-stack:
  added: [new packages]
key-decisions:
  - "what you chose: why"
patterns-established:
  - "a convention that later work should keep"
coverage:
  - description: "one thing that must be true, in the task's words"
    verification:
      - ref: "path/to/test_file::name of the test that shows it"
---
**One line that says what now works**

## Accomplishments
- what you built

## Deviations from Plan
- where you did otherwise than the task says, and why"""


class _Section(NamedTuple):
    """With a `source`, it may be cut. A section of greater `weight` keeps more."""

    title: str
    text: str
    source: str = ""
    weight: int = 1


def brief(
    workspace: Workspace,
    phase: Phase | None,
    task: Task,
    spec: TaskSpec,
    context: TaskContext,
    *,
    commands: Sequence[str] = (),
    answers: Sequence[tuple[str, str]] = (),
    report_path: str = "",
    strict: bool = True,
) -> str:
    """It covers the work from the last answered checkpoint up to the next one. A quick task has no phase."""
    settings = workspace.layout.tasks.settings(workspace.files)
    remaining = spec.remaining_parts(len(answers))
    now = list(takewhile(lambda part: not part.checkpoint, remaining))
    stop = [f"The owner has to answer this before anything after it: {part.name}" for part in remaining[len(now) :]]
    plan = task.path if phase else ""
    listed = [*context.files, *context.admits]
    intro = "\n\n".join(filter(None, (spec.objective, _ROUTES.get(context.route or ""))))
    truths = [text for text in (*spec.truths, *spec.success_criteria) if text not in spec.acceptance]
    sections = [
        _Section(f"# Task {task.id}: {task.title}", intro, plan),
        _Section("## Acceptance", _bullets(spec.acceptance), plan, 4),
        _Section("## What must be true", _bullets(truths), plan, 2),
        _Section("## Files", _bullets(listed) or ("The task names none." if phase else "Any that it needs."), plan, 4),
        _Section("## How the work is judged", _judging(spec, commands), plan, 3),
        _Section("## Committed already", _committed(workspace, task) if phase else ""),
        _Section("## Read first", _bullets(spec.references), plan),
        _Section("## What earlier tasks provide", _provided(spec), "their summaries"),
        _Section("## Interfaces", spec.interfaces, plan),
        _Section("## Locked decisions", _bullets(spec.decisions), "the phase's notes, beside the task", 2),
        _Section("## Threats to guard against", _bullets(spec.mitigations), plan, 2),
        _Section("## What the owner sets up", _bullets(spec.user_setup), plan),
        _Section("## The owner's answers so far", _bullets(f"{name}: {answer}" for name, answer in answers)),
        *(_Section(f"## {part.name}", _instructions(part, spec), plan, 4) for part in now),
        _Section("## Stop here", "".join(stop[:1])),
        _Section("## Background", plan and f"The task is written down in {plan}. Read it for what is not given here."),
        *(_Section(f"## {title}", text, source) for title, text, source in project_guidance(workspace, settings)),
        _Section("## Rules", _bullets(_rules(settings, bool(phase), strict))),
        _Section("## Your report", _report_form(report_path)),
    ]
    return _fitted([sections[0], *(section for section in sections[1:] if section.text)])


def with_failure(text: str, log: str) -> str:
    return f"{text}\n## The tests failed\n\nThe work so far is in place. Fix what this log shows:\n\n{log}\n"


def with_left_out(text: str, left_out: Mapping[str, str]) -> str:
    """`left_out` says for each path why it cannot land."""
    lines = "".join(f"- {path} {why}\n" for path, why in left_out.items())
    lead = "These cannot land, so they were taken out of your work before the tests ran. Do without them, or say so."
    return f"{text}\n## Left out\n\n{lead}\n\n{lines}" if left_out else text


def with_messages(text: str, messages: Sequence[str]) -> str:
    return text + "".join(f"\n## A message from the owner\n\n{message}\n" for message in messages)


def _judging(spec: TaskSpec, commands: Sequence[str]) -> str:
    blocks = ["\n".join(fenced(command, "sh")) for command in commands]
    checks = [part.check for part in spec.parts if part.check and not part.checkpoint]
    # A layout with nothing more to say repeats the criteria here.
    checks += [spec.verification] if spec.verification not in ("", "\n".join(spec.acceptance)) else []
    return "\n\n".join([*([_JUDGING] if blocks else []), *blocks, *checks])


def _committed(workspace: Workspace, task: Task) -> str:
    commits = _bullets(f"{commit.short} {commit.subject}" for commit in plan_commits(workspace, task)[-40:])
    return commits and f"Part of this task is in the project already. Go on from it, and do not redo it.\n\n{commits}"


def _provided(spec: TaskSpec) -> str:
    return _bullets(f"{task_id}: {text}" for task_id, texts in spec.provided for text in texts)


def _instructions(part: Part, spec: TaskSpec) -> str:
    lead = [_TESTS_FIRST] if part.tdd or spec.kind == "tdd" else []
    if part.precondition:
        lead.append(f"This must hold first; stop and say so if you find that it does not: {part.precondition}")
    return "\n\n".join([*lead, part.instructions])


def _rules(settings: WorkSettings, has_file_list: bool, strict: bool) -> list[str]:
    rules = [_STRICT if strict else _LENIENT] if has_file_list else ["Add or extend a test that shows the change."]
    rules += _RULES
    if settings.tests_first:
        rules.append("In this project, new behaviour gets its failing test before its code.")
    if settings.response_language:
        rules.append(f"Write your messages and your report in {settings.response_language}. Keep its keys in English.")
    return rules


def _report_form(path: str) -> str:
    if not path:
        return "End with a few lines on what you built, what you decided, and where you departed from the task."
    request = f"When you finish or stop, write a report to {path} (also in $GSD_REPORT). Leave out what does not apply."
    return "\n".join([request, "", *fenced(_REPORT, "markdown")])


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {text}" for text in texts)


def _fitted(sections: Sequence[_Section]) -> str:
    sizes = [len(encode(section.text)) for section in sections]
    room = MAX_BRIEF_BYTES - sum(len(encode(section.title)) + 4 for section in sections)
    room -= sum(size for section, size in zip(sections, sizes, strict=True) if not section.source)
    texts = [section.text for section in sections]
    # The sections that need least are served first, and what they leave goes to the others.
    waiting = [at for at, section in enumerate(sections) if section.source]
    weights = sum(sections[at].weight for at in waiting)
    for at in sorted(waiting, key=lambda at: sizes[at] / sections[at].weight):
        share = max(0, room) * sections[at].weight // weights
        if sizes[at] > share:
            texts[at] = _cut(sections[at], share)
        room -= len(encode(texts[at]))
        weights -= sections[at].weight
    return "\n\n".join(f"{one.title}\n\n{text}".strip() for one, text in zip(sections, texts, strict=True)) + "\n"


def _cut(section: _Section, size: int) -> str:
    note = f"\n\n[Cut here. Read the rest in {section.source}.]"
    kept = encode(section.text)[: max(0, size - len(encode(note)) - 4)].decode(errors="ignore")
    kept = kept.rpartition("\n")[0] or kept
    return kept + "\n```" * (kept.count("```") % 2) + note
