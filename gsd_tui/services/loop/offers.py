"""Which commands could show that a task is done."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.task import Task
from gsd_tui.model.work import TaskSpec
from gsd_tui.runners import evidence
from gsd_tui.services.checks import offer
from gsd_tui.services.dialog import Offer


class PlanOffers(NamedTuple):
    """`meant_to_fail` holds the digests of commands that only a tests-first piece of the plan runs."""

    offers: list[Offer]
    meant_to_fail: set[str]
    placeholders: list[str]


def plan_offers(root: Path, task: Task, spec: TaskSpec) -> PlanOffers:
    """The plan's own commands in order, then those that its prose quotes, which run only if the user picks them."""
    offers: dict[str, Offer] = {}
    red: dict[str, bool] = {}
    placeholders = []
    for part in spec.parts:
        for text in part.commands:
            if found := offer(root, text, task.path):
                offers.setdefault(found.command.digest, found)
                red[found.command.digest] = evidence.expects_failure(f"{part.name}\n{part.instructions}")
            else:
                placeholders.append(text)
    checks = [part.check for part in spec.parts if part.check and not part.commands]
    prose = [*checks, spec.verification] if checks or not offers else []
    quoted = [text for check in prose for text in evidence.quoted_commands(check)]
    for text in [*quoted, *(check for check in checks if "`" not in check)]:
        if found := offer(root, text, task.path):
            offers.setdefault(found.command.digest, found._replace(optional=True))
    return PlanOffers(list(offers.values()), {digest for digest, fails in red.items() if fails}, placeholders)


def given_offers(texts: Sequence[str]) -> list[Offer]:
    return [Offer(ProjectCommand(text, "--test")) for text in texts]
