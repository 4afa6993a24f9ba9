"""The project that most stories start from, and an editor for them."""

import json
import os
import subprocess
import sys
import time

from gsd_tui.store.settings import settings_file
from tests.projects import gsd_project, plan, summary
from tests.scripted import acp_agent
from tests.support import write_files

PHASE = "phases/01-catalog"


def three_tasks(root, planning=None, **first):
    """01-01 is done, 01-02 is next and 01-03 waits for it. `first` changes 01-02."""
    plans = {
        f"{PHASE}/01-01-PLAN.md": plan("Lay the floor"),
        f"{PHASE}/01-01-SUMMARY.md": summary(),
        f"{PHASE}/01-02-PLAN.md": plan(**{"title": "List the tools", "depends_on": ["01-01"]} | first),
        f"{PHASE}/01-03-PLAN.md": plan("Lend a tool", depends_on=["01-02"]),
    }
    return gsd_project(root, plans | (planning or {}), {"app.py": "todo\n"})


def commit(root, subject, hours_ago=0):
    """Everything, in a repository that is made if there is none."""
    date = f"{int(time.time() - hours_ago * 3600)} +0000"
    dated = os.environ | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    identity = (["config", "user.name", "Test"], ["config", "user.email", "test@example.invalid"])
    for words in (["init", "-qb", "main"], *identity, ["add", "-A"], ["commit", "-qm", subject]):
        subprocess.run(["git", *words], cwd=root, env=dated, check=True, capture_output=True)
    return root


def use_agent(*steps):
    """The only agent in the settings, called peer, which takes these steps in each turn."""
    write_files(settings_file().parent, {"config.toml": f"[agents]\npeer = {json.dumps(acp_agent.command(*steps))}\n"})


def use_editor(monkeypatch, folder, writes=None):
    """An editor called vi, so that it is told the line. Returns the file that holds its last arguments."""
    editor, told = folder / "vi", folder / "told"
    script = f"import sys\nopen({str(told)!r}, 'w').write(' '.join(sys.argv[1:]))\n"
    editor.write_text(
        f"#!{sys.executable}\n{script}" + (f"open(sys.argv[-1], 'w').write({writes!r})" if writes else "")
    )
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    return told
