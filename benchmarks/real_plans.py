"""Finished plans of a real GSD repository, set up so that they can be run again.

A plan is replayed on the commit before its first one, and the files of its commits are the implementer's work. Only
plans whose commits follow each other are taken: with another plan's commits between them, the work is not theirs alone.
Nothing here runs a command of the repository.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

_WORK_COMMIT = re.compile(r"(?!docs)[a-z]+\((\d+(?:\.\d+)?-\d+)\)!?: ")
_AUTOMATED = re.compile(r"(?<!`)<automated>(.*?)</automated>", re.DOTALL)
_INSTALLED = ("node_modules", ".venv")
# Finding renames would read contents, and a mirror may lack its largest files.
_LOG = ("log", "--reverse", "--no-merges", "--no-renames", "--name-only")
_IDENTITY = ("-c", "user.name=Replay", "-c", "user.email=replay@example.invalid")
_IMPLEMENTER = """
import json, pathlib, shutil, sys
store = pathlib.Path(sys.argv[1])
for path, name in json.loads((store / "work.json").read_text()).items():
    target = pathlib.Path(path)
    if name is None:
        target.unlink(missing_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(store / name, target)
"""

# By path, a file's new bytes, or None where it is deleted.
Files = Mapping[str, bytes | None]


class RealPlan(NamedTuple):
    repository: Path
    id: str
    path: str
    text: str
    start: str
    end: str
    changed: tuple[str, ...]

    @property
    def has_checkpoint(self) -> bool:
        return bool(re.search(r"""<task[^>]*type=["']checkpoint""", self.text))

    def work(self) -> dict[str, bytes | None]:
        return {path: self.read(self.end, path) for path in self.changed}

    def read(self, commit: str, path: str) -> bytes | None:
        shown = subprocess.run(["git", "-C", self.repository, "show", f"{commit}:{path}"], capture_output=True)
        return None if shown.returncode else shown.stdout


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-C", str(folder), "-c", "core.hooksPath=/dev/null", *_IDENTITY, *arguments]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")


def real_plans(repository: Path) -> Iterator[RealPlan]:
    """Oldest first. `repository` may be bare."""
    for plan_id, start, end in _streaks(repository):
        planned = git(repository, "ls-tree", "-r", "-z", "--name-only", start, ".planning/phases").split("\0")
        paths = [path for path in planned if path.endswith(f"/{plan_id}-PLAN.md")]
        if len(paths) != 1 or paths[0].replace("-PLAN.md", "-SUMMARY.md") in planned:
            continue
        # The work is whole only if the summary came before any more of it.
        later = git(repository, *_LOG, "--format=%x00%s", f"{end}..HEAD")
        before_summary, summary, _ = later.partition(f"/{plan_id}-SUMMARY.md")
        touched = git(repository, "diff", "--name-only", "--no-renames", "-z", start, end).split("\0")[:-1]
        is_recorded = any(path.endswith(f"/{plan_id}-SUMMARY.md") for path in touched)
        goes_on = any(_plan_of(line[1:]) == plan_id for line in before_summary.split("\n") if line[:1] == "\0")
        if is_recorded or (summary and not goes_on):
            changed = tuple(path for path in touched if not path.startswith(".planning/"))
            yield RealPlan(
                repository, plan_id, paths[0], git(repository, "show", f"{start}:{paths[0]}"), start, end, changed
            )


def _streaks(repository: Path) -> Iterator[tuple[str, str, str]]:
    """Each plan's first run of commits, as its id, the commit before them and the last of them."""
    log = git(repository, *_LOG, "--topo-order", "--format=%x00%H %P%n%s")
    streaks: list[list[str]] = []
    tip = ""
    for entry in log.split("\0")[1:]:
        hashes, subject, *paths = entry.split("\n")
        commit, _, parent = hashes.partition(" ")
        follows = bool(streaks) and parent == tip
        if all(path.startswith(".planning/") for path in paths if path):
            tip = commit if follows else tip
        elif follows and subject.partition(":")[0].rstrip("!").endswith(f"({streaks[-1][0]})"):
            streaks[-1][2] = tip = commit
        elif (plan_id := _plan_of(subject)) and parent:
            streaks.append([plan_id, parent, commit])
            tip = commit
    for at, (plan_id, start, end) in enumerate(streaks):
        # Milestones reuse numbers, so only a near namesake means that the plan began earlier.
        if plan_id not in (earlier[0] for earlier in streaks[max(0, at - 10) : at]):
            yield plan_id, start, end


def _plan_of(subject: str) -> str | None:
    match = _WORK_COMMIT.match(subject)
    return match[1] if match else None


def with_commands(plan_text: str, replaced: Callable[[str], str | None]) -> str:
    """The plan with each `<automated>` command replaced, or left out where `replaced` gives None."""

    def swap(match: re.Match[str]) -> str:
        return f"<automated>{text}</automated>" if (text := replaced(match[1])) else ""

    return _AUTOMATED.sub(swap, plan_text)


def check_out(plan: RealPlan, folder: Path, *, edits: Files, suite: str = "") -> None:
    """Makes `folder` the project just before the plan's work, with `edits` committed on top.

    The folder may be used again for the next plan, and keeps its installed packages. `suite` becomes the project's
    `workflow.test_command`, so that none of its own is run.
    """
    if not (folder / ".git").exists():
        git(folder.parent, "clone", "--quiet", "--shared", "--no-checkout", str(plan.repository.resolve()), folder.name)
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/exclude").write_text("\n".join(_INSTALLED) + "\n")
    git(folder, "checkout", "--quiet", "--force", "-B", "replay", plan.start)
    git(folder, "clean", "--quiet", "-ffdx", *(f"--exclude={name}" for name in _INSTALLED))
    config = json.loads(plan.read(plan.start, ".planning/config.json") or b"{}")
    config["workflow"] = {**config.get("workflow", {}), "test_command": suite or "true"}
    write(folder, {".planning/config.json": json.dumps(config, indent=2).encode(), **edits})
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--message", "Set up the replay")


def write(folder: Path, files: Files) -> None:
    for path, data in files.items():
        if data is None:
            (folder / path).unlink(missing_ok=True)
        else:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)


def implementer(work: Files, store: Path) -> str:
    """A command for `--exec` that does the work. Its files are kept in `store`, which is emptied first."""
    shutil.rmtree(store, ignore_errors=True)
    names = {path: None if data is None else str(number) for number, (path, data) in enumerate(work.items())}
    contents = {name: work[path] for path, name in names.items() if name}
    write(store, {**contents, "work.json": json.dumps(names).encode(), "apply.py": _IMPLEMENTER.encode()})
    return shlex.join([sys.executable, "-I", "-S", str(store / "apply.py"), str(store)])
