"""One small project, and `do-next-task` on it."""

from tests.projects import gsd_project, plan
from tests.support import run_cli

FOLDER = ".planning/phases/01-catalog"
PLAN, SUMMARY = f"{FOLDER}/01-01-PLAN.md", f"{FOLDER}/01-01-SUMMARY.md"
CACHE = ".opencode/cache/task-context/01-01.json"


def project(root, text=None, planning=None, source=None):
    files = {"phases/01-catalog/01-01-PLAN.md": text or plan(), **(planning or {})}
    return gsd_project(root, files, {"app.py": "todo\n", **(source or {})})


def run(root, *arguments, expect, **options):
    result = run_cli(root, "do-next-task", *arguments, **options)
    assert result.returncode == expect, result.stdout + result.stderr
    return result.stdout.splitlines()
