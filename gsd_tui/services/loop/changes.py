"""What the implementer changed, counted from file contents, and whether the task allows it."""

import hashlib
import json
import posixpath
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gsd_tui.model.errors import SpecGap
from gsd_tui.model.paths import is_denied, is_under, matches, normalised
from gsd_tui.runners import contents
from gsd_tui.runners.contents import FileState
from gsd_tui.runners.specs import is_spec
from gsd_tui.services.loop.record import Baseline
from gsd_tui.services.loop.run import Run
from gsd_tui.services.own_files import is_cache, is_log
from gsd_tui.store import records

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
_BASELINE = "baseline.json"


class Changes(NamedTuple):
    """`paths` are the implementer's. `before` and `after` hold the whole project."""

    paths: list[str]
    before: Mapping[str, FileState]
    after: Mapping[str, FileState]

    def digest(self, path: str) -> str:
        return digest_in(self.after, path)


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def fingerprint(run: Run, changes: Changes) -> str:
    """Names what a test result is about: the task's changes, what others have changed beside them, and the commands."""
    states = [(path, changes.digest(path)) for path in sorted({*changes.paths, *run.record.left_by_others})]
    return digest_of(states, run.request.test, [part.commands for part in run.spec.parts])


def digest_in(states: Mapping[str, FileState], path: str) -> str:
    state = states.get(path)
    return f"{state.digest}{'+x' * state.executable}" if state else ""


def snapshot(run: Run, previous: Mapping[str, FileState] | None) -> Mapping[str, FileState]:
    also = [*run.context.files, *run.record.accepted]
    run.latest = contents.snapshot(run.workspace.root, also=also, previous=previous)
    return run.latest


def save_baseline(run: Run, states: Mapping[str, FileState]) -> None:
    run.before = states
    records.save(run.folder / _BASELINE, Baseline.model_construct(files=states))


def baseline(run: Run) -> Mapping[str, FileState]:
    if run.before is None:
        stored = records.load(run.folder / _BASELINE, Baseline)
        if stored is None:
            hint = f"Start again with `gsd-tui abandon-run {run.task.id}`."
            raise SpecGap(f"the baseline of {run.task.id} is lost", hint)
        run.before = {path: FileState(*state) for path, state in stored.files.items()}
    return run.before


def measure(run: Run) -> Changes:
    """Only what was touched since the last snapshot is read again."""
    before = baseline(run)
    return counted_changes(run, before, snapshot(run, {**before, **(run.latest or {})}))


def counted_changes(run: Run, before: Mapping[str, FileState], after: Mapping[str, FileState]) -> Changes:
    paths = [path for path in contents.changed(before, after) if _is_implementers(run, path, digest_in(after, path))]
    return Changes(sorted({*paths, *run.record.prior_work}), before, after)


def unallowed(run: Run, changes: Changes) -> list[str]:
    return [path for path in changes.paths if not is_allowed(run, path, is_new=path not in changes.before)]


def excuse_the_rest(run: Run, changes: Changes) -> Changes:
    """An agent's work comes back only once it is allowed, so any other change in the project is someone else's."""
    run.record.running = ""
    if not run.record.by_hand:
        run.record.left_by_others |= {path: changes.digest(path) for path in unallowed(run, changes)}
    run.save()
    return counted_changes(run, changes.before, changes.after)


def _is_implementers(run: Run, path: str, digest: str) -> bool:
    record = run.record
    if is_cache(path) or record.left_by_tests.get(path) == digest:
        return False
    if is_listed(run, path) or path in record.accepted:
        return True
    others = is_log(path) or is_under(path, run.workspace.layout.folder)
    return not others and record.left_by_others.get(path) != digest


def is_listed(run: Run, path: str) -> bool:
    context = run.context
    return path in context.files or (not is_denied(path) and any(matches(path, glob) for glob in context.admits))


def companion(run: Run, path: str, *, is_new: bool) -> str:
    """Why a path that the task does not list needs no leave, or nothing."""
    if not run.context.admits_companions or is_denied(path):
        return ""
    if is_new and is_spec(path):
        return "a new test file"
    folder, name = posixpath.split(path)
    # A workspace keeps one lockfile above all of its packages.
    listed = (posixpath.basename(file) for file in run.context.files if not folder or is_under(file, folder))
    return "the lockfile of a listed package file" if any(name in _LOCKFILES.get(file, ()) for file in listed) else ""


def is_allowed(run: Run, path: str, *, is_new: bool) -> bool:
    return is_listed(run, path) or path in run.record.accepted or bool(companion(run, path, is_new=is_new))


def named_among(paths: Iterable[str], given: Iterable[str]) -> list[str]:
    """The paths that `--allow` or `--drop` name: themselves, a folder above them, or a glob."""
    wanted = [normalised(name) or name for name in given]
    return [path for path in paths if any(is_under(path, name) or matches(path, name) for name in wanted)]
