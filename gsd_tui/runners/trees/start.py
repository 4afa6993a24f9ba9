"""The project as it was before the work: a run's one baseline, with the contents of its files.

A start never changes. When the project moves on, a newer one takes its place, and shares the contents that both have.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gsd_tui.model.paths import is_denied, is_planning
from gsd_tui.runners import three_way
from gsd_tui.runners.isolation.agent_config import is_agent_config
from gsd_tui.runners.isolation.copying import is_below_link
from gsd_tui.runners.isolation.history import Repository, repository_of
from gsd_tui.runners.isolation.places import remove_trees, start_folder
from gsd_tui.runners.trees import past
from gsd_tui.runners.trees.pack import Kept, Pack, version_at
from gsd_tui.runners.trees.survey import Survey, listed_files, named_paths, secrets_among
from gsd_tui.runners.trees.work import FileChange, Version, Work, same
from gsd_tui.store import ledger, records
from gsd_tui.store.journal import Step
from gsd_tui.store.spelling import Spelling
from gsd_tui.store.stamps import has_stamp, is_executable
from gsd_tui.store.state import make_private_folder, writing

__all__ = ["Start", "remove_trees"]


class _Record(BaseModel):
    """Each of `files` is a `Kept`. They are many, and checking them would take as long as reading them."""

    root: str
    kept_ns: int
    named: list[str]
    survey: Survey
    files: dict[str, Any]


class Start:
    """`folder` is the run's. `number` tells this start from the run's others."""

    def __init__(self, root: Path, folder: Path, number: int, record: _Record) -> None:
        self.root = root
        self.folder = folder
        self.number = number
        self.named = record.named
        self.survey = record.survey
        self.files: Mapping[str, Kept] = record.files
        self.pack = _pack(folder)
        self._kept_ns = record.kept_ns

    @classmethod
    def keep(cls, root: Path, folder: Path, also: Iterable[str] = ()) -> "Start":
        """The project as it is now. `also` holds the files and folders that the task names, ignored or not."""
        root, now = root.resolve(), ledger.now_between_writes(root)
        named = named_paths(root, also)
        paths = sorted(listed_files(root, named))
        with writing(folder):
            make_private_folder(start_folder(folder))
            files = _pack(folder).keep(root, paths, secrets_among(paths))
        return cls._saved(root, folder, now, named, files)

    @classmethod
    def of_commit(cls, root: Path, folder: Path, commit: str, also: Iterable[str] = ()) -> "Start":
        """The project as of a commit. What that cannot tell, such as an ignored file, is as it is now."""
        now = cls.keep(root, folder, also)
        return now._with(past.differences(now.root, commit, now.files))

    @classmethod
    def rebuilt(
        cls,
        root: Path,
        folder: Path,
        digests: Mapping[str, Sequence[Any]],
        also: Iterable[str] = (),
        beside: Path | None = None,
    ) -> "Start":
        """From a baseline of format 1, which has each file's digest and whether it is executable, but no contents.

        They are looked for in the project, in a copy that lies `beside` the baseline, and in git.
        """
        now = cls.keep(root, folder, also)
        wanted = {path: Version(digest, executable) for path, (digest, executable, *_) in digests.items()}
        differing = {path: version for path, version in wanted.items() if not same(now.version(path), version)}
        copied = {path: version_in(beside, path) for path in differing} if beside else {}
        found = {path: version for path, version in copied.items() if same(version, wanted[path])}
        lost = {path: version for path, version in differing.items() if path not in found}
        # Such a baseline lacks the ignored planning files, and a copy's lacks what was withheld from it.
        listed = listed_files(now.root, [name for name in now.named if not is_planning(name)])
        new = (path for path in listed - wanted.keys() if not (beside and (is_denied(path) or is_agent_config(path))))
        return now._with({**dict.fromkeys(new), **found, **past.recovered(now.root, lost)})

    @classmethod
    def open(cls, root: Path, folder: Path, number: int | None = None) -> "Start | None":
        """The newest, unless `number` says which. None if the folder holds no start of this project."""
        root, number = root.resolve(), number or _newest(folder)
        record = records.load(_record_file(folder, number), _Record)
        if record is None or record.root != str(root) or not _pack(folder).file.exists():
            return None
        record.files = {path: Kept(*fields) for path, fields in record.files.items()}
        return cls(root, folder, number, record)

    @classmethod
    def _saved(cls, root: Path, folder: Path, kept_ns: int, named: list[str], files: dict[str, Kept]) -> "Start":
        repository = repository_of(root)
        survey = Survey.of(root, files, named, repository)
        record = _Record.model_construct(root=str(root), kept_ns=kept_ns, named=named, survey=survey, files=files)
        start = cls(root, folder, _newest(folder) + 1, record)
        start.repository = repository
        records.save(_record_file(folder, start.number), record)
        return start

    def _with(self, versions: Mapping[str, Version | None]) -> "Start":
        files = {path: kept for path, kept in self.files.items() if path not in versions}
        with writing(self.folder):
            files |= {path: self.pack.add(version) for path, version in versions.items() if version}
        # The project's ignore rules and bare folders hold, since the ignored files that go with them are today's.
        fields = {"root": str(self.root), "kept_ns": self._kept_ns, "named": self.named, "survey": self.survey}
        record = _Record.model_construct(None, **fields, files=files)
        start = Start(self.root, self.folder, _newest(self.folder) + 1, record)
        records.save(_record_file(self.folder, start.number), record)
        return start

    @cached_property
    def repository(self) -> Repository | None:
        return repository_of(self.root)

    @cached_property
    def secrets(self) -> set[str]:
        return secrets_among(path for path, kept in self.files.items() if kept.digest)

    @property
    def paths(self) -> list[str]:
        return sorted(self.files)

    def version(self, path: str) -> Version | None:
        return self.pack.version(self.files[path]) if path in self.files else None

    def read(self, path: str) -> bytes | None:
        """None also for a link, a secret or a huge file."""
        version = self.version(path)
        return version.data if version else None

    def touched(self) -> list[str]:
        """The files that may have been written in the project since. It reads none of them."""
        prefix = os.path.join(self.root, "")
        return [path for path, kept in self.files.items() if not has_stamp(prefix + path, kept.stamp)]

    def moved(self) -> list[str]:
        """What differs in the project now, whoever changed it."""
        return [change.path for change in self._changes_in_project()]

    def work_in_project(self, group: str = "") -> Work:
        """The work that was done by hand. What we wrote meanwhile is no part of it, unless it was for this `group`."""
        changes = self._changes_in_project()
        steps = ledger.steps_since(self.root, self._kept_ns, except_group=group) if changes else {}
        rest = (FileChange(c.path, _after_steps(c.before, steps.get(c.path, [])), c.after) for c in changes)
        return Work(tuple(change for change in rest if not same(change.before, change.after)))

    def caught_up(self, keeping: Iterable[str] = ()) -> "Start":
        """The project as it is now, but for the paths in `keeping`. It becomes the run's newest start."""
        now, moved, keeping = ledger.now_between_writes(self.root), set(self.moved()), set(keeping)
        taken = sorted(moved - keeping)
        files = {path: kept for path, kept in self.files.items() if path not in moved or path in keeping}
        steps = ledger.steps_since(self.root, self._kept_ns) if keeping else {}
        with writing(self.folder):
            files |= self.pack.keep(self.root, taken, secrets_among(taken))
            # A file that both we and the user have changed keeps our part, which is not the work.
            for path in keeping & moved & steps.keys() & self.files.keys():
                ours = _after_steps(self.version(path), steps[path])
                if ours and not same(ours, self._in_project(path)):
                    files[path] = self.pack.add(ours)
        return self._saved(self.root, self.folder, now, self.named, files)

    def _changes_in_project(self) -> list[FileChange]:
        listed, spelling = listed_files(self.root, self.named), Spelling(self.root)
        doubtful = (listed ^ self.files.keys()).union(self.touched())
        changes = []
        for path in sorted(doubtful):
            # A file that is ignored by now still counts. One that was renamed to another letter case is gone.
            after = self._in_project(path) if path in listed or spelling.of(path) == path else None
            if not same(before := self.version(path), after):
                changes.append(FileChange(path, before, after))
        return changes

    def _in_project(self, path: str) -> Version | None:
        return version_in(self.root, path)


def version_in(root: Path, path: str) -> Version | None:
    """What a tree holds at the path. No link is followed, and the contents of a secret are not given."""
    if is_below_link(root, path):
        return None
    return version_at(os.path.join(root, path), secret=is_denied(path, named=True))


def _after_steps(version: Version | None, steps: Iterable[Step]) -> Version | None:
    """The version with our own edits made to it, as far as they merge."""
    for step in steps:
        data = version.data if version else None
        if data == (step.before.data if step.before else None):
            version = Version.of(step.after.data, is_executable(step.after.mode or 0)) if step.after else None
        elif version and data is not None and step.before and step.after:
            merged = three_way.merge(step.before.data, data, step.after.data)
            version = Version.of(merged.data, version.executable) if merged.is_clean else version
    return version


def _pack(folder: Path) -> Pack:
    return Pack(start_folder(folder) / "contents")


def _record_file(folder: Path, number: int) -> Path:
    return start_folder(folder) / f"start-{number}.json"


def _newest(folder: Path) -> int:
    return max((int(path.stem.partition("-")[2]) for path in start_folder(folder).glob("start-*.json")), default=0)
