"""Small invented projects, each with its right result. CONTRIBUTING.md has the form of a case."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from tests.support import run_cli, status, write_files

CASES = sorted(Path(__file__).with_name("cases").glob("*.json"))


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def text_of(path):
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def comparable_status(root):
    found = status(root)
    phases = found["phases"]
    return found | {
        "phase_ids": [phase["id"] for phase in phases],
        "phases": {phase["id"]: phase for phase in phases},
        "task_ids": {phase["id"]: [task["id"] for task in phase["tasks"]] for phase in phases},
        "tasks": {task["id"]: task for phase in phases for task in phase["tasks"]},
        "inbox": [item["kind"] for item in found["inbox"]],
        "has_problems": bool(found["problems"]),
    }


def only_the_keys_of(wanted, found):
    if isinstance(wanted, dict) and isinstance(found, dict):
        return {key: only_the_keys_of(value, found.get(key, "<absent>")) for key, value in wanted.items()}
    return found


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case(tmp_path, own_home, path):
    case = json.loads(path.read_text("utf-8"))
    root = tmp_path / "project"
    write_files(root, {name: text.replace("{ROOT}", root.as_posix()) for name, text in case["files"].items()})
    # Some readings compare the files' times, which must not depend on how quickly they were written.
    written_at = time.time()
    for name in case["files"]:
        os.utime(root / name, (written_at, written_at))
    (own_home / ".gitconfig").write_text("[user]\nname = T\nemail = t@example.invalid\n")
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "start"], *case.get("git", [])):
        git(root, *arguments)
    start = git(root, "rev-parse", "HEAD").strip()

    for arguments in case.get("run", []):
        result = run_cli(root, *arguments, cwd=root)
        # After a usage error the command never ran, which shows nothing.
        is_refusal = case.get("any_exit") and result.returncode != 2
        assert result.returncode == 0 or is_refusal, result.stdout + result.stderr
        assert "Traceback" not in result.stderr

    expected = case.get("expect", {})
    assert only_the_keys_of(expected, comparable_status(root)) == expected
    for name, texts in case.get("contains", {}).items():
        assert [text for text in texts if text not in text_of(root / name)] == [], text_of(root / name)
    for name, texts in case.get("lacks", {}).items():
        assert [text for text in texts if text in text_of(root / name)] == [], text_of(root / name)
    assert [name for name in case.get("exists", []) if not (root / name).exists()] == []
    assert [name for name in case.get("missing", []) if (root / name).exists()] == []
    if "committed" in case:
        assert sorted(git(root, "diff", "--name-only", start, "HEAD").split()) == case["committed"]
