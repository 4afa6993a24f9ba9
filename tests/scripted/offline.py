"""Running a command beside a real coding agent that can reach nothing but a scripted model.

The command runs in new network, mount and process namespaces, with loopback only, a bare /etc, an empty environment, a
throwaway home and a dummy key. The agents are the ones that .ci/run installs. Linux only.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support import NODE, REPOSITORY, TOOLS, write_files

AGENTS = ("opencode", "claude", "codex")
BWRAP = TOOLS / "conda" / "bin" / "bwrap"
_PACKAGES = TOOLS / "npm-agents" / "node_modules"
_PROGRAMS = {
    "opencode": {"opencode": _PACKAGES / "opencode-linux-x64" / "bin" / "opencode"},
    "claude": {"claude-agent-acp": _PACKAGES / ".bin" / "claude-agent-acp", "node": NODE},
    "codex": {"codex-acp": TOOLS / "npm-codex" / "node_modules" / ".bin" / "codex-acp", "node": NODE},
}
_UTILITIES = (
    "bash sh env git rg cat chmod cp echo false grep head ln ls mkdir mv rm sed setsid sleep tail test touch true"
)


def write(path, content):
    """Claude overwrites only a file that it has `read`."""
    return {"do": "write", "path": str(path), "content": content}


def read(path):
    return {"do": "read", "path": str(path)}


def shell(command):
    return {"do": "bash", "command": command, "description": "Run it"}


def http_error(status):
    return {"http_status": status}


def pause(seconds):
    """The model thinks before its next step."""
    return {"pause": seconds}


@dataclass
class OfflineRun:
    """`requests` are the bodies that the model got. `survivors` are the command lines that outlived the command."""

    returncode: int
    stdout: str
    stderr: str
    requests: list
    survivors: list


def run_offline(agents, script, argv, cwd, *, bubblewrap, home, settings=None, terminal=False):
    """The model takes one step of `script` for each request: `write`, `read`, `shell`, or a text, which ends the turn.

    Pass the same `home` again to continue a run. `settings` is the text of gsd-tui's config.toml. PATH holds `agents`
    (one name or several), `python`, `gsd-tui`, a few utilities and, if asked for, bubblewrap. With `terminal`, the
    command has ours, and as long as it likes.
    """
    _prepare_home(home, settings)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _link_programs(folder / "bin", [agents] if isinstance(agents, str) else agents, bubblewrap)
        job = {"script": script, "argv": list(map(str, argv)), "cwd": str(cwd), "home": str(home)}
        job["environment"] = {"TERM": "xterm-256color", "COLORTERM": "truecolor"} if terminal else {}
        (folder / "job.json").write_text(json.dumps(job))
        unshare = [shutil.which("unshare"), "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        inside = [sys.executable, "-m", "tests.scripted.namespace", name]
        result = subprocess.run(
            [*unshare, *(["--map-root-user"] if os.getuid() else []), *inside],
            cwd=REPOSITORY,
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            encoding="utf-8",
            **({} if terminal else {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 600}),
        )
        assert result.returncode == 0, result.stderr
        return OfflineRun(stdout=result.stdout, stderr=result.stderr, **json.loads((folder / "seen.json").read_text()))


def _prepare_home(home, settings):
    # OpenCode downloads its plugin package unless it seems to be there.
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    write_files(home, {".config/opencode/package-lock.json": json.dumps(lock)})
    (home / ".config/opencode/node_modules").mkdir(exist_ok=True)
    if settings is not None:
        write_files(home, {".config/gsd-tui/config.toml": settings})


def _link_programs(folder, agents, bubblewrap):
    programs = {name: shutil.which(name, path=f"{NODE.parent}:{os.defpath}") for name in _UTILITIES.split()}
    programs |= {name: target for agent in agents for name, target in _PROGRAMS[agent].items()}
    programs |= {"bwrap": BWRAP} if bubblewrap else {}
    folder.mkdir()
    for name, target in programs.items():
        assert target and os.path.exists(target), f"{name} is not installed; see .ci/run"
        (folder / name).symlink_to(target)
    # Through a link, Python would not find its virtualenv.
    for name, arguments in (("python", ""), ("gsd-tui", "-m gsd_tui")):
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (folder / name).chmod(0o755)
