"""Which commands could show that a task is done."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.command import ProjectCommand
from gsd_tui.model.task import Task
from gsd_tui.model.work import TaskSpec
from gsd_tui.runners import evidence
from gsd_tui.services.dialog import Offer
from gsd_tui.services.proof.plan_commands import plan_commands


class PlanOffers(NamedTuple):
    """`meant_to_fail` holds the digests of commands that only a tests-first piece of the plan runs."""

    offers: list[Offer]
    meant_to_fail: set[str]
    placeholders: list[str]


def plan_offers(root: Path, task: Task, spec: TaskSpec) -> PlanOffers:
    """The plan's own commands in order, then those that its prose quotes, which run only if the user picks them."""
    found = plan_commands(root, task, spec)
    placeholders = [text for part in spec.parts for text in part.commands if evidence.is_placeholder(text)]
    red = {command.offer.command.digest for command in found if command.meant_to_fail}
    return PlanOffers([command.offer for command in found], red, placeholders)


def given_offers(texts: Sequence[str]) -> list[Offer]:
    return [Offer(ProjectCommand(text, "--test")) for text in texts]
