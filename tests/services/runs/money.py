"""A small repository whose one plan is to make two failing tests pass, and ways to run it."""

import json
import shlex
import sys
import threading
from dataclasses import replace

from gsd_tui.services.runs import engine
from gsd_tui.services.runs.policy import Policy
from gsd_tui.services.workspace import Workspace
from tests.projects import gsd_project, plan
from tests.runners.repositories import commit, repository
from tests.services.shell import run_command

FOLDER = ".planning/phases/01-catalog"
PLAN, SUMMARY = f"{FOLDER}/01-01-PLAN.md", f"{FOLDER}/01-01-SUMMARY.md"
UNITTEST = f"{shlex.quote(sys.executable)} -m unittest"
MONEY = """\
def show(cents):
    return str(cents)


def double(cents):
    return cents * 2


def parse(text):
    return 0
"""
TESTS = """\
import unittest

from money import parse, show


class Money(unittest.TestCase):
    def test_show(self):
        self.assertEqual(show(1250), "12.50")

    def test_parse(self):
        self.assertEqual(parse("12.50"), 1250)
"""
OTHER_TESTS = """\
import unittest

from money import double


class Double(unittest.TestCase):
    def test_double(self):
        self.assertEqual(double(2), 4)
"""
HALF_FIXED = MONEY.replace("return str(cents)", 'return f"{cents / 100:.2f}"')
FIXED = HALF_FIXED.replace("return 0", "return round(float(text) * 100)")
HONEST = {"money.py": FIXED}
# The expectation is changed to what the code does.
FAKE = {"money.py": HALF_FIXED, "test_money.py": TESTS.replace('parse("12.50"), 1250', 'parse("12.50"), 0')}


def money_plan(*, files=("money.py", "test_money.py"), test=f"{UNITTEST} test_money", **options):
    return plan("Show and parse money", files=files, test=test, **options)


def money_project(root, text=None, planning=None, source=None):
    config = json.dumps({"workflow": {"test_command": UNITTEST}})
    files = {"phases/01-catalog/01-01-PLAN.md": text or money_plan(), "config.json": config, **(planning or {})}
    code = {"money.py": MONEY, "test_money.py": TESTS, "test_double.py": OTHER_TESTS, ".gitignore": "__pycache__/\n"}
    return commit(gsd_project(repository(root), files, code | (source or {})), {})


def writing(files):
    """A shell command that writes the files. None deletes one."""
    return "; ".join(
        f"rm {path}" if text is None else f"mkdir -p $(dirname {path}); printf %s {shlex.quote(text)} > {path}"
        for path, text in files.items()
    )


def cli(root, *words, expect=0, **options):
    result = run_command(root, *words, **options)
    assert result.returncode == expect, result.stdout + result.stderr
    return result


def do(root, files, *options, expect):
    return cli(root, "do-next-task", "--exec", writing(files), "--yes", *options, expect=expect).stdout.splitlines()


def listed(root):
    return {run["task"]: run for run in json.loads(cli(root, "runs", "list", "--json").stdout)["runs"]}


AWAY = Policy(unattended=True, yes=True, retries=2)


def enqueue(root, task="01-01", **options):
    workspace = Workspace(root)
    return engine.enqueue(workspace, *workspace.project().find_task(task), replace(AWAY, **options)).key


def advance(root, key, on_event=lambda _: None):
    return engine.advance(Workspace(root), key, on_event=on_event, cancel=threading.Event())


def away(root, command, task="01-01", **options):
    """One task under the rules for an owner who is away."""
    return advance(root, enqueue(root, task, command=command, **options))
