"""All job manifests of a planning root, matched to their plans."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from gsd_tui.layouts.gsd.job_manifest import job
from gsd_tui.layouts.job_artifacts import artifact_path
from gsd_tui.layouts.reading import Reading
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.model.ids import order
from gsd_tui.model.jobs import Job
from gsd_tui.model.phase import Phase
from gsd_tui.model.text import shortened
from gsd_tui.store.files import ProjectFiles

_WORDS_IN_A_PATH = 3


def read_jobs(reading: Reading, folders: Sequence[str], phases: Collection[Phase]) -> tuple[Job, ...]:
    tasks = [task for phase in phases if not phase.archived for task in phase.tasks]
    # GSD's own id for `01-02-slug-PLAN.md` keeps the slug.
    by_stem = {task.path.rpartition("/")[2].removesuffix("-PLAN.md"): task.id for task in tasks}
    jobs = [found for folder in folders for found in _manifests(reading.files, folder)]
    jobs = [found._replace(plan_id=by_stem.get(found.plan_id or "", found.plan_id)) for found in jobs]
    uses: Counter[str | None] = Counter(found.plan_id for found in jobs if found.plan_id)
    jobs = [
        found._replace(fault=f"{uses[found.plan_id]} manifests name this plan") if uses[found.plan_id] > 1 else found
        for found in jobs
    ]
    for found in jobs:
        if message := found.fault or _near_miss(found, by_stem.values()) or _stray_artifact(reading.files, found):
            reading.report(found.path, 1, message)
    return tuple(jobs)


def _near_miss(found: Job, plans: Collection[str]) -> str:
    """Ids match exactly or not at all, so `4-2` holds nothing up, though its author surely meant `04-02`."""
    if found.plan_id is None or found.plan_id in plans:
        return ""
    meant = next((plan for plan in plans if order(plan) == order(found.plan_id)), None)
    return f'plan_id "{found.plan_id}" names no plan, so it does not hold {meant}' if meant else ""


def _stray_artifact(files: ProjectFiles, found: Job) -> str:
    for artifact in found.expected_artifacts:
        path = artifact_path(files, artifact)
        if path is None:
            return f'the expected artifact "{shortened(artifact, 60)}" leads outside the project'
        if len(artifact.split()) > _WORDS_IN_A_PATH and not files.exists(path):
            return f'the expected artifact "{shortened(artifact, 60)}" is prose, not a path'
    return ""


def _manifests(files: ProjectFiles, folder: str) -> Iterator[Job]:
    try:
        paths = [entry.path for entry in files.entries(folder) if entry.name.lower().endswith(".json")]
    except UnreadableFile as error:
        yield Job(folder, None, fault=error.reason)
        return
    for path in paths:
        try:
            yield (files.parsed(path, job) or Job("", None, fault="it is a link to nothing"))._replace(path=path)
        except UnreadableFile as error:
            yield Job(path, None, fault=f"it {error.reason}")
