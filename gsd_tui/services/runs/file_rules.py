"""Which changes are the task's, and which of them need the owner's leave."""

import posixpath
from collections.abc import Iterable
from dataclasses import replace

from gsd_tui.model.paths import is_denied, is_under, matches, normalised
from gsd_tui.model.run_events import TEST_LOG
from gsd_tui.model.work import TaskContext
from gsd_tui.runners.isolation.agent_config import is_agent_config
from gsd_tui.runners.specs import is_runner_config, is_spec
from gsd_tui.runners.trees.start import version_in
from gsd_tui.runners.trees.work import FileChange, Version, Work
from gsd_tui.services.own_files import AUDIT_LOG, LOG_FOLDER, is_cache, is_log
from gsd_tui.services.runs.folder import other_records
from gsd_tui.services.runs.record import RunRecord
from gsd_tui.services.runs.run import Run

_LOCKFILES = {
    "package.json": (
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "yarn.lock",
        "bun.lock",
        "bun.lockb",
    ),
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "Pipfile": ("Pipfile.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "go.mod": ("go.sum",),
    "Gemfile": ("Gemfile.lock",),
    "mix.exs": ("mix.lock",),
    "composer.json": ("composer.lock",),
    "pubspec.yaml": ("pubspec.lock",),
    "deno.json": ("deno.lock",),
}
# Each is a file, or a folder with all below it, at any depth.
_CONFIGURATION = {
    "CI": (
        *(".github/workflows", ".github/actions", ".gitlab-ci.yml", ".gitlab/ci", ".circleci", ".buildkite", ".ci"),
        *(".travis.yml", ".drone.yml", ".woodpecker", ".woodpecker.yml", ".forgejo/workflows", ".gitea/workflows"),
        *("jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml", "appveyor.yml", "cloudbuild.yaml"),
    ),
    "hook": (".husky", ".githooks", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".gitattributes"),
    "agent": (".claude", ".cursor", ".codex", ".gemini", ".opencode", "claude.md", "agents.md", "gemini.md"),
}
_OUR_LOGS = (TEST_LOG, AUDIT_LOG, f"{LOG_FOLDER}/.gitignore")


def task_work(run: Run) -> Work:
    """In the project, what others write there is left out. In a copy, what may never land is marked as refused."""
    changes = run.trees.changes()
    if run.trees.copy:
        return replace(changes, changes=tuple(_judged(run, c) for c in changes if c.path not in _OUR_LOGS))
    own = [path for path in changes.paths if is_listed(run.context, path) or path in run.scope.accepted]
    rest = [path for path in changes.without(own).paths if not _is_anyones(run, path)]
    return changes.only([*own, *not_of_other_runs(run, rest)]).without(filter(is_cache, own))


def _judged(run: Run, change: FileChange) -> FileChange:
    if is_cache(change.path):
        return replace(change, refusal="is the task cache")
    if run.workspace.layout.tasks.is_record(change.path):
        return replace(change, refusal="is a planning record")
    return change


def _is_anyones(run: Run, path: str) -> bool:
    return is_cache(path) or is_log_output(run, path) or is_under(path, run.workspace.layout.folder)


def is_log_output(run: Run, path: str) -> bool:
    """An implementer may write logs. Where tasks name their files loosely, `logs/` may also be a folder of code."""
    return is_log(path) or (is_under(path, LOG_FOLDER) and not run.settings.lists_loosely)


def not_of_other_runs(run: Run, paths: Iterable[str]) -> list[str]:
    """Without the files of another task that is being done by hand, and what another run left in the project."""
    paths = list(paths)
    began = run.record.beginning.at.timestamp() if run.record.beginning else 0
    others = other_records(run.workspace.root, run.folder, began) if paths else []
    return [path for path in paths if not any(_accounts_for(run, other, path) for other in others)]


def _accounts_for(run: Run, other: RunRecord, path: str) -> bool:
    if other.scope is None:
        return False
    if path in other.scope.wrote and other.scope.wrote[path] == digest(version_in(run.workspace.root, path)):
        return True
    by_hand = other.beginning and not other.is_over and not other.policy.has_implementer
    is_theirs = is_listed(other.scope.context, path) or path in other.scope.accepted
    return bool(by_hand) and is_theirs and not is_listed(run.context, path)


def digest(version: Version | None) -> str:
    return version.digest if version else ""


def by_hand(run: Run, work: Work) -> list[str]:
    """The files that the owner changed, before an implementer's turn or after it."""
    turns = run.record.turns
    is_with_owner = run.trees.copy is None and turns.handed_to_owner
    since = [c.path for c in work if is_with_owner and turns.taken.get(c.path) != digest(c.after)]
    return sorted({*since, *work.only(turns.by_hand).paths})


def counted_paths(run: Run, work: Work) -> list[str]:
    """The paths that show that something was done. An ignored file or a log does not, unless the task names it."""
    paths = [change.path for change in work if is_listed(run.context, change.path) or not _is_beside(run, change)]
    return sorted({*paths, *run.scope.prior_work})


def _is_beside(run: Run, change: FileChange) -> bool:
    is_ignored = change.ignored and not configures(change.path)
    return not change.refusal and (is_ignored or is_log_output(run, change.path))


def is_listed(context: TaskContext, path: str) -> bool:
    return path in context.files or (not is_denied(path) and any(matches(path, glob) for glob in context.admits))


def unlisted(run: Run, work: Work) -> list[FileChange]:
    """A quick task has no list, so nothing is missing from it."""
    listed = {change.path for change in work if is_listed(run.context, change.path)}
    # A listed file that is renamed to another letter case is listed under both names.
    renamed = {c.path.lower() for c in work if not c.after} & {c.path.lower() for c in work if not c.before}
    renamed &= {path.lower() for path in listed}
    outside = (c for c in work if not (c.refusal or c.path in listed or c.path.lower() in renamed))
    return [change for change in outside if not _is_beside(run, change)] if run.phase else []


def without_leave(run: Run, work: Work) -> list[FileChange]:
    return [c for c in unlisted(run, work) if c.path not in run.scope.accepted and not companion(run.context, c)]


def companion(context: TaskContext, change: FileChange) -> str:
    """Why a path that the task does not list needs no leave, or nothing."""
    if not context.admits_companions or is_denied(change.path):
        return ""
    if change.before is None and is_spec(change.path) and not configures(change.path):
        return "a new test file"
    folder, name = posixpath.split(change.path)
    # A workspace keeps one lockfile above all of its packages.
    listed = (posixpath.basename(file) for file in context.files if not folder or is_under(file, folder))
    return "the lockfile of a listed package file" if any(name in _LOCKFILES.get(file, ()) for file in listed) else ""


def configures(path: str) -> str:
    """What the file configures, if that decides how work is judged or what runs by itself."""
    padded = f"/{path.lower()}/"
    named = (kind for kind, names in _CONFIGURATION.items() if any(f"/{name}/" in padded for name in names))
    return next(named, "agent" if is_agent_config(path) else "test-runner" if is_runner_config(path) else "")


def sensitive_kind(run: Run, change: FileChange) -> str:
    """What the file is, if an implementer should not change it unasked. A note beside the plan is harmless."""
    if kind := configures(change.path):
        return f"{kind} configuration"
    is_beside_plan = run.phase and run.phase.path and is_under(change.path, run.phase.path)
    is_new_note = change.before is None and change.path.endswith(".md")
    is_planning = is_under(change.path, run.workspace.layout.folder)
    return "a planning file" if is_planning and not (is_beside_plan or is_new_note) else ""


def why_it_waits(run: Run, change: FileChange) -> str:
    """Why an unlisted change may not land while the owner is away, or nothing."""
    if change.after is None:
        return f"{change.path} is deleted, and the task does not list it"
    if kind := sensitive_kind(run, change):
        return f"{change.path} is {kind} that the task does not list"
    if hidden := _hidden_by(run, change):
        return f"{change.path} is not listed by the task, and now keeps {', '.join(hidden)} out of git"
    return "" if run.settings.lists_loosely else f"{change.path} is not listed by the task"


def _hidden_by(run: Run, change: FileChange) -> list[str]:
    """Those of the task's own files and its plan that a changed `.gitignore` covers. No commit would hold them."""
    before = run.trees.start.survey.rules
    after = before.after([change])
    own = (*run.context.files, run.task.path) if after != before else ()
    return [path for path in own if after.cover(path, is_folder=False) and not before.cover(path, is_folder=False)]


def named_among(paths: Iterable[str], given: Iterable[str]) -> list[str]:
    """The paths that the owner's words name: themselves, a folder above them, or a glob."""
    wanted = [normalised(name) or name for name in given]
    return [path for path in paths if any(is_under(path, name) or matches(path, name) for name in wanted)]
