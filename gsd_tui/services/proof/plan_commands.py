"""The commands that a plan gives for its own checks, as they would run here."""

import re
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.task import Task
from gsd_tui.model.work import Part, TaskSpec
from gsd_tui.runners import evidence
from gsd_tui.runners.evidence.strict import looks_for_red_tests
from gsd_tui.runners.git_worktrees import other_checkouts
from gsd_tui.services.dialog import Offer

_ABSOLUTE_PATH = re.compile(r"""(?:^|[\s="'])(?:/(?!dev/)\w|[A-Za-z]:[\\/])""")


class PlanCommand(NamedTuple):
    """`parts` are the places in `TaskSpec.parts` that it checks. It is `meant_to_fail` if the last of them is."""

    offer: Offer
    parts: tuple[int, ...] = ()
    meant_to_fail: bool = False


def plan_commands(root: Path, task: Task, spec: TaskSpec) -> list[PlanCommand]:
    """The plan's own in order, then those that its prose quotes, which run only if the user picks them."""
    found: dict[str, PlanCommand] = {}

    def add(text: str, at: int | None, *, optional: bool) -> None:
        if offered := offer(root, text, task.path):
            digest = offered.command.digest
            known = found.setdefault(digest, PlanCommand(offered._replace(optional=optional)))
            if at is not None:
                is_red = is_meant_to_fail(spec.parts[at]) or looks_for_red_tests(offered.command.text)
                found[digest] = PlanCommand(known.offer, (*known.parts, at), is_red)

    for at, part in enumerate(spec.parts):
        for text in part.commands:
            add(text, at, optional=False)
    has_none = not found
    in_prose = [(at, part) for at, part in enumerate(spec.parts) if part.check and not part.commands]
    for at, part in in_prose:
        for text in evidence.quoted_commands(part.check) if "`" in part.check else [part.check]:
            add(text, at, optional=True)
    for text in evidence.quoted_commands(spec.verification) if in_prose or has_none else ():
        add(text, None, optional=True)
    return list(found.values())


def is_meant_to_fail(part: Part) -> bool:
    return evidence.expects_failure(f"{part.name}\n{part.instructions}")


def offer(root: Path, text: str, source: str) -> Offer | None:
    """None for a placeholder."""
    written = evidence.cleaned(text)
    if not written or evidence.is_placeholder(written):
        return None
    here = evidence.rerooted(written, root, other_checkouts(root) if _ABSOLUTE_PATH.search(written) else ())
    command = ProjectCommand(here, source, note=how_it_is_judged(here))
    return Offer(command, written if written != here else "")


def how_it_is_judged(text: str) -> str:
    """For the approval. Empty where the exit status decides, as it would in a shell."""
    mask = evidence.masks_status(text)
    return f"It is no evidence: {mask}." if mask else " ".join(evidence.strict_rules(text))
