"""A phase of small plans, and an implementer whose turns a test can hold up, count and change."""

import json
import os
import shlex
import subprocess

import psutil

from gsd_tui.store.settings import settings_file
from tests.processes import running
from tests.projects import gsd_project, plan
from tests.runners.repositories import commit, git, repository
from tests.support import GSD_TUI, run_cli, wait_until, write_files

FOLDER = ".planning/phases/01-catalog"
MARK = "GSD_TUI_TEST_PHASE"
DO_IT = 'echo done >> "$GSD_TASK_ID.txt"'


def step(number, *after, files=(), **options):
    """Plan 01-0N, which is done when `01-0N.txt` says so."""
    own = f"01-{number:02}.txt"
    options.setdefault("test", f"grep -q done {own}")
    return plan(f"Step {number}", files=[own, *files], depends_on=[f"01-{other:02}" for other in after], **options)


class PhaseUnderTest:
    """Every process that it starts carries `MARK`, and every turn leaves its brief in `control`."""

    def __init__(self, folder):
        self.root = folder / "project"
        self.control = folder / "control"
        self.environment = {**os.environ, MARK: str(self.control)}
        script = f"""
            echo "$GSD_TASK_ID" >> "${MARK}/turns"
            cat > "${MARK}/$GSD_TASK_ID.brief"
            while [ -e "${MARK}/$GSD_TASK_ID.hold" ]; do sleep 0.05; done
            if [ -e "${MARK}/$GSD_TASK_ID.sh" ]; then . "${MARK}/$GSD_TASK_ID.sh"; else {DO_IT}; fi
        """
        write_files(self.control, {"implement.sh": script, "turns": ""})
        self.implementer = ("--exec", f"sh {shlex.quote(str(self.control / 'implement.sh'))}")

    def plan(self, *plans, source=None, config=None):
        files = {f"phases/01-catalog/01-{number:02}-PLAN.md": text for number, text in enumerate(plans, 1)}
        files["config.json"] = json.dumps(config or {})
        commit(repository(gsd_project(self.root, files, source)), {})
        return self

    def does(self, task, script):
        write_files(self.control, {f"{task}.sh": script})

    def hold(self, *tasks):
        write_files(self.control, {f"{task}.hold": "" for task in tasks})

    def release(self, *tasks):
        for task in tasks:
            (self.control / f"{task}.hold").unlink()

    def use_agent(self, argv, settings=""):
        write_files(settings_file().parent, {"config.toml": f"{settings}\nagents.peer = {json.dumps(argv)}\n"})
        self.implementer = ("--agent", "peer")

    def command(self, *arguments, expect=0):
        result = run_cli(self.root, *arguments, env=self.environment)
        assert result.returncode == expect, result.stdout + result.stderr
        return result

    def run(self, *arguments, expect=0):
        return self.command("run", *self.implementer, "--yes", *arguments, expect=expect)

    def start(self, *arguments):
        """`run` in the foreground, as a process."""
        command = [*GSD_TUI, "-C", str(self.root), "run", *self.implementer, "--yes", *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen(command, env=self.environment, **streams)

    @property
    def turns(self):
        return (self.control / "turns").read_text().split()

    def wait_for_turns(self, *tasks):
        wait_until(lambda: set(tasks) <= set(self.turns), 120)

    def brief(self, task):
        return (self.control / f"{task}.brief").read_text()

    @property
    def runs(self):
        return {run["task"]: run for run in json.loads(self.command("runs", "list", "--json").stdout)["runs"]}

    @property
    def states(self):
        return {task: run["state"] for task, run in self.runs.items()}

    @property
    def commits(self):
        """The subjects up to their colon, oldest first."""
        return [line.partition(":")[0] for line in git(self.root, "log", "--reverse", "--format=%s").splitlines()[1:]]

    def processes(self):
        found = psutil.process_iter(["environ", "cmdline"])
        return [each for each in found if (each.info["environ"] or {}).get(MARK) == str(self.control)]

    def scheduler(self):
        (found,) = set(self.processes()) & set(running("gsd_tui.services.batches.scheduler"))
        return found
