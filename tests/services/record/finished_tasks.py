"""A repository in which tasks are completed through the record's own services, with no run."""

from gsd_tui.model.actions.record import CommitTask
from gsd_tui.model.work import Evidence
from gsd_tui.runners.trees.work import FileChange, Version, Work
from gsd_tui.services.record.commit_commands import commit_task
from gsd_tui.services.record.completing import note_completion, write_record
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan
from tests.runners.repositories import commit, git, repository
from tests.services.dialogs import ScriptedDialog

CATALOG = ".planning/phases/01-catalog"
APP = "one\ntwo\nthree\n"


def project(root, planning=None, source=None):
    """01-01 changes app.py, and 01-02, which depends on it, adds search.py."""
    plans = {
        "phases/01-catalog/01-01-PLAN.md": plan("List the tools"),
        "phases/01-catalog/01-02-PLAN.md": plan("Search the tools", files=["search.py"], depends_on=["01-01"]),
    }
    gsd_project(repository(root), plans | (planning or {}), {"app.py": APP} | (source or {}))
    return commit(root, {})


def finish(root, task_id, files, evidence=None, quick=""):
    """`files` gives each file's new text, or None to delete it. Returns the task."""
    workspace = Workspace(root)
    tasks = workspace.layout.tasks
    phase, task = (None, tasks.quick(workspace.files, quick)[0]) if quick else workspace.project().find_task(task_id)
    after = {path: None if text is None else Version.of(text.encode()) for path, text in files.items()}
    before = {path: Version.of((root / path).read_bytes()) for path in files if (root / path).exists()}
    work = Work(tuple(FileChange(path, before.get(path), after[path]) for path in files))

    def build(change):
        for one in work:
            change.write_bytes(one.path, one.edit.after)
        record = write_record(workspace, change, phase, task, evidence or Evidence("an agent"))
        note_completion(workspace, phase, task, work, record)

    workspace.commit(f"complete {task.id}", build)
    return task


def unattended():
    dialog = ScriptedDialog()
    dialog.attended = False
    return dialog


def commit_done(root, task=None, dialog=None, **options):
    dialog = dialog or unattended()
    commit_task(Workspace(root), dialog, CommitTask(task, **options))
    return dialog


def subjects(root):
    """Oldest first, without the first commit."""
    return git(root, "log", "--reverse", "--format=%s").splitlines()[1:]


def changed_in(root, revision):
    return git(root, "show", "--format=", "--name-only", revision).split()


def uncommitted(root):
    return git(root, "status", "--porcelain").splitlines()


def hook(root, name, script, folder=".git/hooks"):
    path = root / folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
