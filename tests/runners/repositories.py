"""Real git repositories for tests."""

import os
import subprocess

from tests.support import write_files


def git(root, *arguments, when=1_700_000_000):
    environment = {**os.environ, "GIT_COMMITTER_DATE": f"{when} +0000"}
    command = ["git", "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True, text=True).stdout


def commit(root, files, when=1_700_000_000):
    write_files(root, files)
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", "work", when=when)
    return root


def repository(root, files=None):
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "-b", "main")
    git(root, "config", "user.name", "Tester")
    git(root, "config", "user.email", "tester@example.com")
    return commit(root, files) if files else root
