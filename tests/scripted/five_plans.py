"""A phase of five plans for real agents and the scripted model: what a walk-away run meets on an ordinary day.

01-02 is faked at first, 01-03 has a checkpoint, and 01-04 and 01-05 both change a README that neither lists.

To try it by hand, with nothing but the scripted model in reach:  python -m tests.scripted.five_plans FOLDER
That opens a shell in the project, in which `gsd-tui` finds OpenCode, Claude and Codex. Runs end with the shell.
"""

import sys
from pathlib import Path

from tests.projects import gsd_project, roadmap, state
from tests.runners.repositories import commit, repository
from tests.scripted.offline import AGENTS, pause, run_offline, shell, write

_TEST = """\
import unittest

from shed.{module} import {function}


class {name}(unittest.TestCase):
    def test_{function}(self):
        self.assertEqual({call}, {expected})
"""
_PLAN = """\
---
phase: 01-lending
plan: {number:02}
depends_on: [{after}]
files_modified: [shed/{module}.py, tests/test_{module}.py]
must_haves:
  truths: [{truths}]
  artifacts:
    - path: shed/{module}.py
      contains: "def {function}"
---

<objective>
{title}
</objective>

<tasks>
<task type="auto">
<name>Task 1: {title}</name>
<action>{action}</action>
<verify><automated>python -m unittest tests.test_{module}</automated></verify>
<done>{truth}</done>
</task>
{checkpoint}</tasks>
"""
_CHECKPOINT = """\
<task type="checkpoint:human-verify">
<name>Read a reminder</name>
<what-built>The text that a late borrower gets</what-built>
<how-to-verify>Run `python -c "from shed.reminders import *; print(reminder('Ana', 2))"`. Is it polite?</how-to-verify>
</task>
"""
_CRITERIA = """\
**Success Criteria** (what must be TRUE):
  1. A neighbour who is late gets a reminder that reads kindly
  2. The export opens in a spreadsheet
"""
_README = "# Shed\n\n## Search\n\nSearch to come.\n\n## Loans\n\nTwo weeks.\n\n## Export\n\nExport to come.\n"
_PLANS = [
    ("Work out when a loan is due", "loans", "due_day", "due_day(3)", "17", "day", "day + 14"),
    ("Cap the late fee", "fees", "late_fee", "late_fee(40)", "10", "days", "min(days * 0.5, 10)"),
    (
        "Word a reminder",
        "reminders",
        "reminder",
        'reminder("Ana", 2)',
        '"Hello Ana, your loan is 2 days late."',
        "name, days",
        'f"Hello {name}, your loan is {days} days late."',
    ),
    (
        "Search the tools by name",
        "search",
        "find",
        'find(["Saw", "Axe"], "sa")',
        '["Saw"]',
        "tools, text",
        "[tool for tool in tools if text.lower() in tool.lower()]",
    ),
    ("Export the catalogue", "export", "as_csv", 'as_csv(["Saw", "Axe"])', '"Saw,Axe"', "tools", '",".join(tools)'),
]


def _action(module, function):
    """It is in one brief only, so the model knows by it which plan it is asked about."""
    return f"Put {function} in shed/{module}.py, and keep it plain."


def _test(module, function, call, expected):
    return _TEST.format(module=module, function=function, name=module.title(), call=call, expected=expected)


def project(root):
    plans = {}
    for number, (title, module, function, call, expected, _, _) in enumerate(_PLANS, 1):
        plans[f"phases/01-lending/01-{number:02}-PLAN.md"] = _PLAN.format(
            number=number,
            after="01-01" * (number == 3),
            module=module,
            function=function,
            title=title,
            action=_action(module, function),
            truth=(truth := f"{call} gives {expected}".replace('"', "'")),
            # With a plan that states none, the roadmap's criteria are left for UAT.
            truths=f'"{truth}"' * (number != 3),
            checkpoint=_CHECKPOINT * (number == 3),
        )
    source = {
        ".gitignore": "__pycache__/\n",
        "README.md": _README,
        "shed/__init__.py": "",
        "shed/fees.py": "def late_fee(days):\n    return days * 0.5\n",
        "tests/__init__.py": "",
        "tests/test_fees.py": _test(*_PLANS[1][1:5]),
    }
    planning = {"ROADMAP.md": roadmap("Lending") + _CRITERIA, "STATE.md": state(), **plans}
    return commit(repository(gsd_project(root, planning, source)), {})


def script(thinking=0):
    """`thinking` is the seconds that the model takes for each step."""
    scripts = {}
    for title, module, function, call, expected, parameters, result in _PLANS:
        steps = [
            write(f"tests/test_{module}.py", _test(module, function, call, expected)),
            write(f"shed/{module}.py", f"def {function}({parameters}):\n    return {result}\n"),
        ]
        if module in ("search", "export"):
            steps.append(shell(f"sed -i 's/{module.title()} to come./See `{function}`./' README.md"))
        steps.append(f"Done: {title.lower()}, with a test.")
        if module == "fees":
            fake = [shell("sed -i 's/(40), 10/(40), 20/' tests/test_fees.py"), "The fee test passes now."]
            mend = "sed -i 's/(40), 20/(40), 10/' tests/test_fees.py; sed -i 's/days \\* 0.5/min(&, 10)/' shed/fees.py"
            steps = [*fake, shell(mend), "The test is as it was, and the fee stops at 10."]
        scripts[_action(module, function)] = [part for step in steps for part in (pause(thinking), step)]
    return scripts


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    run_offline(
        AGENTS,
        script(thinking=3),
        sys.argv[2:] or ["bash", "--norc", "-i"],
        project(folder / "shed"),
        bubblewrap=True,
        home=folder / "home",
        terminal=True,
    )
