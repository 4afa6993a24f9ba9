"""What tests share: writing a project, running the real command, and the outside data and tools that CI adds."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED = REPOSITORY.parent / "shared"
# .ci/run installs Node and other programs into `conda/`, and npm packages into `npm/`.
TOOLS = Path(os.environ.get("GSD_TUI_TEST_TOOLS", REPOSITORY / ".ci" / "tools"))
NODE = TOOLS / "conda" / "bin" / "node"
GSD_TOOLS = TOOLS / "npm" / "node_modules" / "@opengsd" / "gsd-core" / "gsd-core" / "bin" / "gsd-tools.cjs"
HAS_CORPUS = any(SHARED.glob("corpus/*/.planning"))
NO_CORPUS = "the public corpus is not in ../shared/corpus; CONTRIBUTING.md says how to get it"
needs_corpus = pytest.mark.skipif(not HAS_CORPUS, reason=NO_CORPUS)
# Without the corpus it holds one name, so that each test is still collected and says why it is skipped.
CORPUS = sorted(path.parent.name for path in SHARED.glob("corpus/*/.planning")) or ["absent"]
GSD_TUI = [sys.executable, "-m", "gsd_tui"]


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read_files(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def run_cli(root, *arguments, **options):
    """The real command in its own process, with no terminal."""
    command = [*GSD_TUI, "-C", str(root), *arguments]
    options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240, **options)
    assert "\nTraceback (most recent call last)" not in "\n" + result.stderr, result.stderr
    return result


def status(root, *arguments):
    result = run_cli(root, "status", "--json", *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def copy_corpus(name, folder):
    """A writable copy of the corpus project whose folder name ends in `name`, with one mtime on every file."""
    if not HAS_CORPUS:
        pytest.skip(NO_CORPUS)
    (source,) = SHARED.glob(f"corpus/*{name}")
    root = folder / source.name
    shutil.copytree(source, root, copy_function=shutil.copyfile)
    for path in [root, *root.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
        os.utime(path, (1_700_000_000, 1_700_000_000))
    return root


def gsd(root, *arguments):
    """The JSON answer of GSD's own tool."""
    with tempfile.TemporaryDirectory() as home:
        command = [NODE, GSD_TOOLS, *arguments]
        environment = {"HOME": home, "PATH": os.defpath}
        result = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, timeout=240)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)
