"""One small project, and `do-next-task` on it."""

import subprocess

from tests.projects import gsd_project, plan
from tests.services.shell import run_command
from tests.support import write_files

FOLDER = ".planning/phases/01-catalog"
PLAN, SUMMARY = f"{FOLDER}/01-01-PLAN.md", f"{FOLDER}/01-01-SUMMARY.md"
CACHE = ".opencode/cache/task-context/01-01.json"
LOCK = CACHE.replace(".json", ".lock")


def project(root, text=None, planning=None, source=None):
    files = {"phases/01-catalog/01-01-PLAN.md": text or plan(), **(planning or {})}
    return gsd_project(root, files, {"app.py": "todo\n", **(source or {})})


def run(root, *arguments, expect, **options):
    result = run_command(root, "do-next-task", *arguments, **options)
    assert result.returncode == expect, result.stdout + result.stderr
    return result.stdout.splitlines()


def worked(root, text=None, files=None, **options):
    """A run that was started, and the work done."""
    run(project(root, text, **options), expect=5)
    return write_files(root, files or {"app.py": "done\n"})


def git(root, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout
