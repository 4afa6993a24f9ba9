"""A small Python project with one plan, and the experiments on some work for it."""

import shlex
import sys

from gsd_tui.runners.trees.copy import WorkingCopy
from gsd_tui.runners.trees.start import Start
from gsd_tui.runners.trees.tested import Testbed
from gsd_tui.services.proof.commands import task_commands
from gsd_tui.services.proof.experiments import Trial, prove
from gsd_tui.services.workspace import Workspace
from gsd_tui.store.files import ProjectFiles
from gsd_tui.store.state import state_folder
from tests.projects import gsd_project, plan
from tests.services.dialogs import ScriptedDialog
from tests.support import write_files

PYTHON = shlex.quote(sys.executable)
TEST = f"{PYTHON} -m unittest tests.test_money"
MONEY = "def cents(text):\n    return 0\n\n\ndef shown(cents):\n    return ''\n"
HALF = MONEY.replace("return 0", "return round(float(text) * 100)")
DONE = HALF.replace("return ''", "return f'{cents / 100:.2f}'")
HEAD = "import unittest\n\nfrom money import cents, shown\n\n\nclass Money(unittest.TestCase):\n"
CENTS = "    def test_cents(self):\n        self.assertEqual(cents('12.50'), 1250)\n"
SHOWN = "\n    def test_shown(self):\n        self.assertEqual(shown(1250), '12.50')\n"
SPEC = HEAD + CENTS + SHOWN
STUBBED = HALF.replace("return ''", "raise NotImplementedError")
EXPECTS_STUB = "\n    def test_shown(self):\n        self.assertRaises(NotImplementedError, shown, 1250)\n"
OTHER = (
    "import unittest\n\nfrom names import title\n\n\nclass Names(unittest.TestCase):\n"
    "    def test_title(self):\n        self.assertEqual(title('ann'), 'Ann')\n"
)
SOURCE = {
    "money.py": MONEY,
    "names.py": "def title(name):\n    return name.title()\n",
    "tests/__init__.py": "",
    "tests/test_money.py": SPEC,
    "tests/test_names.py": OTHER,
}


def part(test, name="Do it"):
    return f'<task type="auto">\n<name>{name}</name>\n<verify><automated>{test}</automated></verify>\n</task>\n'


def project(root, source=None, planning=None, *, files=("money.py",), test=TEST, **more):
    """Its two tests of `money.py` are red. None in `source` leaves a file out."""
    written = {path: text for path, text in (SOURCE | (source or {})).items() if text is not None}
    planned = {"phases/01-catalog/01-01-PLAN.md": plan(files=files, test=test, **more)}
    return gsd_project(root, planned | (planning or {}), written)


def commands_for(root, changed=(), **options):
    workspace = Workspace(root)
    phase = workspace.project().phases[0]
    task = phase.tasks[0]
    spec = workspace.layout.tasks.spec(workspace.files, phase, task)
    return workspace, task, spec, task_commands(workspace, task, spec, changed=changed, **options)


def tried(root, changes, *, by_hand=False, approve=lambda command: command, named_tests=(), **options):
    """`changes` has None for a file to delete."""
    folder = state_folder(root) / "run"
    start = Start.keep(root, folder)
    copy = None if by_hand else WorkingCopy.create(start)
    place = copy.path if copy else root
    write_files(place, {path: text for path, text in changes.items() if text is not None})
    for path in (path for path, text in changes.items() if text is None):
        (place / path).unlink()
    work = copy.work() if copy else start.work_in_project()
    workspace, task, spec, commands = commands_for(
        root, work.paths, files=ProjectFiles(place), named_tests=named_tests, **options
    )
    approved = {offer.command.digest: approve(offer.command) for offer in commands.offers if not offer.optional}
    with Testbed(root, folder, copy) as testbed:
        trial = Trial(task, spec, commands, approved, start, work, testbed, by_hand, spec.files, named_tests)
        return prove(workspace, ScriptedDialog(), trial)


def outcome(proof):
    return proof.verdict, *dict.fromkeys(reason.cause for reason in proof.reasons)
