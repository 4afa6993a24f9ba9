"""All job manifests of a planning root, matched to their plans."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from gsd_tui.layouts.gsd.job_manifest import job
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.store.files import ProjectFiles


def read_jobs(reading: Reading, folders: Sequence[str], phases: Collection[Phase]) -> tuple[Job, ...]:
    tasks = [task for phase in phases if not phase.archived for task in phase.tasks]
    # GSD's own id for `01-02-slug-PLAN.md` keeps the slug.
    by_stem = {task.path.rpartition("/")[2].removesuffix("-PLAN.md"): task.id for task in tasks}
    jobs = [found for folder in folders for found in _manifests(reading.files, folder)]
    jobs = [replace(found, plan_id=by_stem.get(found.plan_id or "", found.plan_id)) for found in jobs]
    uses: Counter[str | None] = Counter(found.plan_id for found in jobs if found.plan_id)
    jobs = [
        replace(found, fault=f"{uses[found.plan_id]} manifests name this plan") if uses[found.plan_id] > 1 else found
        for found in jobs
    ]
    for found in jobs:
        if found.fault:
            reading.report(found.path, 1, found.fault)
    return tuple(jobs)


def _manifests(files: ProjectFiles, folder: str) -> Iterator[Job]:
    try:
        paths = [entry.path for entry in files.entries(folder) if entry.name.lower().endswith(".json")]
    except UnreadableFile as error:
        yield Job(folder, None, fault=error.reason)
        return
    for path in paths:
        try:
            yield replace(files.parsed(path, job) or Job("", None, fault="it is a link to nothing"), path=path)
        except UnreadableFile as error:
            yield Job(path, None, fault=f"it {error.reason}")
