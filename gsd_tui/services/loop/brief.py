"""What an implementer is told."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from gsd_tui.model.task import Task
from gsd_tui.model.work import TaskContext, TaskSpec
from gsd_tui.services.loop.run import remaining_parts

_ROUTES = {
    "web_impl": "This is work on the web surface: pages, components and client code. Leave server and data code alone.",
    "server_impl": "This is work on the server. Keep its checks of access and input there, and out of client code.",
    "data_impl": "This is work on the data layer. Add a migration; do not rewrite one that has been applied.",
}
_RULES = (
    "Change only the files listed above. Any other change is held for the owner to review.",
    "Read a file before you edit it, and do not insert a second time what is already there.",
    "Do not write summaries, tick the plan or commit: the task is recorded once its tests have been run for you.",
)


def brief(task: Task, spec: TaskSpec, context: TaskContext, answers: Sequence[tuple[str, str]] = ()) -> str:
    """It covers the work from the last answered checkpoint up to the next one."""
    remaining = remaining_parts(spec, len(answers))
    now = list(takewhile(lambda part: not part.checkpoint, remaining))
    stop = remaining[len(now) : len(now) + 1]
    sections = [
        (
            f"# Task {task.id}: {task.title}",
            "\n\n".join(filter(None, (spec.objective, _ROUTES.get(context.route or "")))),
        ),
        ("## Acceptance", _bullets(spec.acceptance)),
        ("## Files", _bullets([*context.files, *context.admits]) or "The task names none."),
        ("## Locked decisions", _bullets(spec.decisions)),
        ("## The owner's answers so far", _bullets(f"{name}: {answer}" for name, answer in answers)),
        *((f"## {part.name}", part.instructions) for part in now),
        (
            "## Stop here",
            "".join(f"The owner has to answer this before anything after it: {part.name}" for part in stop),
        ),
        ("## Background", f"The task is written down in {task.path}. Read it for the context that is not given here."),
        ("## Rules", _bullets(_RULES)),
    ]
    return (
        "\n\n".join(f"{title}\n\n{text}".strip() for at, (title, text) in enumerate(sections) if text or at == 0) + "\n"
    )


def repair_brief(original: str, log: str) -> str:
    return f"{original}\n## The tests failed\n\nThe work so far is in place. Fix what this log shows:\n\n{log}\n"


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {text}" for text in texts)
