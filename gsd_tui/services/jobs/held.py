"""The job that holds a plan. Whatever is doubtful about it stops the command."""

from typing import NamedTuple

from gsd_tui.model.errors import SpecGap, Waiting
from gsd_tui.model.ids import known_id
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.task import Task
from gsd_tui.services.workspace import Workspace


class Held(NamedTuple):
    phase: Phase
    task: Task
    job: Job


class JobUnderWay(Waiting):
    def __init__(self, job: Job) -> None:
        super().__init__(
            f"the job for {job.plan_id} is still {job.status}",
            f"{job.path} says that the job is still {job.status}. Try again once it has ended.",
        )
        self._plan = job.plan_id

    @property
    def markers(self) -> list[str]:
        return [f"WAITING {self._plan}"]


def held_by_job(workspace: Workspace, plan: str) -> Held:
    project = workspace.project()
    plan = known_id(plan, (job.plan_id or "" for job in project.jobs))
    own = [job for job in project.jobs if job.plan_id == plan]
    found = project.find_task(plan)
    if own and found and not found[1].is_open:
        raise SpecGap(f"task {plan} already {found[1].state}", "Its job needs nothing more.")
    # A manifest that names no plan might be a second one for this plan.
    if faulty := [job for job in own if job.fault] or [job for job in project.jobs if job.plan_id is None]:
        paths = ", ".join(job.path for job in faulty)
        raise SpecGap(f"{paths}: {faulty[0].fault}", "Nothing was run. Repair or remove the manifest.")
    if not own:
        named = ", ".join(dict.fromkeys(job.plan_id or "" for job in project.jobs)) or "none"
        raise SpecGap(f"no job manifest names {plan}", f"The plans with a manifest are: {named}.")
    if found is None:
        raise SpecGap(
            f"{own[0].path}: plan_id {plan} names no plan", "An id must be spelled as in the plan's file name."
        )
    return Held(*found, own[0])


def held_by_ended_job(workspace: Workspace, plan: str) -> Held:
    held = held_by_job(workspace, plan)
    if held.job.is_under_way:
        raise JobUnderWay(held.job)
    return held
