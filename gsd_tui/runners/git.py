"""The only code that starts git. A repository's configuration can name commands, and none may run unless approved."""

import hashlib
import os
import re
import stat
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.programs import find_program

LONG_AGO = "HEAD~500"
PLAIN_MODE, EXECUTABLE_MODE, LINK_MODE, SUBMODULE_MODE = "100644", "100755", "120000", "160000"
_TIME_LIMIT_SECONDS = 60
# An older git does not answer the steps of a transaction until it has ended.
_FIRST_TO_HOLD_A_REF = (2, 34)
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.untrackedCache=false",
    "log.showSignature=false",
    "log.showRoot=true",
    "log.follow=false",
    "submodule.recurse=false",
)
# A partial clone fetches missing objects on demand, through a command that it configures.
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
# Set when we are started from a git hook or alias, and meant for another repository or call.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_LITERAL_PATHSPECS"}
_SWITCHES = {"filter": ("clean=", "smudge=", "process=", "required=false"), "hook": ("enabled=false",)}


class GitFailed(GsdError):
    """Git is missing, there is no repository, or git refused."""


class Listing(NamedTuple):
    """A submodule or a nested repository is one entry."""

    tracked: list[str]
    untracked: list[str]


class Entry(NamedTuple):
    mode: str
    blob: str


def listing(root: Path, *, exclude: Iterable[str] = ()) -> Listing | None:
    """`exclude` holds more ignore patterns. None without git or a repository."""
    patterns = [f"--exclude={pattern}" for pattern in exclude]
    try:
        entries = records(root, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", *patterns)
    except GitFailed:
        return None
    tracked = {record[2:] for record in entries if record[0] != "?"}
    return Listing(sorted(tracked), sorted(record[2:].rstrip("/") for record in entries if record[0] == "?"))


def is_ignored(folder: Path) -> bool:
    """Whether a repository above the folder ignores it."""
    return not os.path.lexists(folder / ".git") and bool(answer(folder, "check-ignore", "--no-index", "."))


def recent_history() -> tuple[str, ...]:
    """For `git log`. In a shorter history it is all of it."""
    return "--ignore-missing", "HEAD", f"^{LONG_AGO}"


def committed_times(root: Path, paths: Iterable[str]) -> dict[str, float]:
    """When each file last changed on the first-parent line. Files that differ from HEAD are left out."""
    paths = list(paths)
    try:
        head = tree_entries(root, "HEAD") if paths else {}
        blobs = {path: head[path] for path in paths if path in head}
        differing = _differing(root, blobs)
        if differing:
            index = _index(root)
            differing -= {path for path in differing - _modified(root) if index.get(path) == blobs[path]}
        wanted = blobs.keys() - differing
        # They have mostly changed of late, and then the rest of the history need not be read.
        times = _last_commit_times(root, wanted, *recent_history())
        return times | _last_commit_times(root, wanted - times.keys())
    except GitFailed:
        return {}


def _last_commit_times(root: Path, paths: set[str], *reach: str) -> dict[str, float]:
    if not paths:
        return {}
    # Git matches every pathspec against every entry, so many paths are asked for by their top folders.
    wanted = paths if len(paths) <= 50 else {path.partition("/")[0] for path in paths}
    arguments = ["--first-parent", "-m", "--no-renames", "--no-ext-diff", "--no-textconv", "--relative", "--name-only"]
    arguments += reach
    times: dict[str, float] = {}
    when = 0.0
    # No relative path starts with a slash, so that marks a commit.
    for record in records(root, "--literal-pathspecs", "log", "-z", "--format=/%ct", *arguments, "--", *wanted):
        if record.startswith("/"):
            when = float(record[1:])
        elif (path := record.removeprefix("\n")) in paths:
            times.setdefault(path, when)
    return times


def uncommitted(root: Path) -> list[str]:
    """Lines as `git status --porcelain` gives them, unquoted and relative to root. Empty without a repository."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty", "--", ".")
    try:
        prefix = call(root, "rev-parse", "--show-prefix").rstrip("\n")
        lines = records(root, *disarming_options(root), "status", *options)
    except GitFailed:
        return []
    return [line[:3] + line[3:].removeprefix(prefix).rstrip("/") for line in lines]


def tracked_below(root: Path, folder: str) -> set[str]:
    return set(answer(root, "--literal-pathspecs", "ls-files", "-z", "--", folder).split("\0")) - {""}


def tree_entries(root: Path, revision: str) -> dict[str, Entry]:
    """The files below `root` in a commit or a tree."""
    entries = (record.split("\t", 1) for record in records(root, "ls-tree", "-r", "-z", "--end-of-options", revision))
    return {path: Entry(*fields.split()[::2]) for fields, path in entries}


def _index(root: Path) -> dict[str, Entry]:
    """Without the files that have a merge conflict."""
    entries = (record.split("\t", 1) for record in records(root, "ls-files", "-z", "--stage"))
    return {path: Entry(*fields.split()[:2]) for fields, path in entries if fields.endswith(" 0")}


def _differing(root: Path, blobs: Mapping[str, Entry]) -> set[str]:
    return {path for path, entry in blobs.items() if _as_blob(root / path, len(entry.blob)) != entry}


def _as_blob(path: Path, name_length: int) -> Entry | None:
    digest = hashlib.new("sha1" if name_length == 40 else "sha256")
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            target = os.readlink(os.fsencode(path))
            digest.update(b"blob %d\0%s" % (len(target), target))
            return Entry(LINK_MODE, digest.hexdigest())
        if not stat.S_ISREG(status.st_mode):
            return None
        digest.update(b"blob %d\0" % status.st_size)
        with path.open("rb", buffering=0) as file:
            while data := file.read(1 << 16):
                digest.update(data)
    except OSError:
        return None
    return Entry(EXECUTABLE_MODE if status.st_mode & stat.S_IXUSR else PLAIN_MODE, digest.hexdigest())


def _modified(root: Path) -> set[str]:
    """Tells an edit from a file that checkout made differ from its blob: CRLF, LFS, no mode bits, sparse."""
    return set(records(root, *disarming_options(root), "ls-files", "-z", "--modified"))


def disarming_options(root: Path, *, filters: bool = True) -> list[str]:
    """Options that switch off each configured filter and hook. Merely writing the index can fire a clean filter."""
    options = []
    for key in records(root, "config", "-z", "--list", "--name-only"):
        section, driver = key.partition(".")[0], key.rpartition(".")[0]
        if section == driver or (section == "filter" and not filters):
            continue
        if section in _SWITCHES and "=" in driver:
            raise GitFailed(f"the git setting {key} cannot be switched off", "Remove the = from its name.")
        options += [option for switch in _SWITCHES.get(section, ()) for option in ("-c", f"{driver}.{switch}")]
    return options


def nul_joined(paths: Iterable[str]) -> str:
    return "".join(path + "\0" for path in paths)


def records(root: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> Sequence[str]:
    """The output of a command that was given `-z`."""
    return call(root, *arguments, stdin=stdin, env=env).split("\0")[:-1]


def answer(root: Path, *arguments: str, stdin: str = "") -> str:
    """For questions that git answers with "no" by failing."""
    try:
        return call(root, *arguments, stdin=stdin).rstrip("\n")
    except GitFailed:
        return ""


def call(root: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """What git printed. A command that reads the work tree or writes the index needs `disarming_options` too."""
    return os.fsdecode(call_bytes(root, *arguments, stdin=os.fsencode(stdin), env=env))


def call_bytes(
    root: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    time_limit: float = _TIME_LIMIT_SECONDS,
) -> bytes:
    result = run(root, *arguments, stdin=stdin, env=env, time_limit=time_limit)
    if result.returncode:
        raise _failure(result.stderr)
    return result.stdout


def run(
    root: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    time_limit: float = _TIME_LIMIT_SECONDS,
) -> subprocess.CompletedProcess[bytes]:
    """For commands whose exit status is part of the answer. It raises only if git does not start or end."""
    try:
        return subprocess.run(
            _command_line(arguments),
            cwd=root,
            env={**own_environment(), **_ENVIRONMENT, **(env or {})},
            input=stdin,
            capture_output=True,
            timeout=time_limit,
        )
    except subprocess.TimeoutExpired as error:
        raise GitFailed(f"git did not answer within {time_limit:g} s") from error
    except (OSError, ValueError) as error:
        raise GitFailed(f"git could not be started: {error}") from error


@contextmanager
def moving_head(root: Path, old: str, new: str, reason: str, disarmed: Sequence[str]) -> Iterator[None]:
    """Holds HEAD and its branch at `old` while the block runs, and moves them if it ends well.

    A child holds git's locks, and gives them up when its stdin closes, so they do not outlive us.
    """
    update = (*disarmed, "update-ref", "-m", reason)
    if tuple(map(int, re.findall(r"\d+", call(root, "version"))[:2])) < _FIRST_TO_HOLD_A_REF:
        yield
        call(root, *update, "HEAD", new, old)
        return
    pipe, environment = subprocess.PIPE, {**own_environment(), **_ENVIRONMENT}
    command = _command_line([*update, "--stdin"])
    try:
        holder = subprocess.Popen(command, 0, cwd=root, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        raise GitFailed(f"git could not be started: {error}") from error

    def step(name: str, before: str = "") -> None:
        assert holder.stdin and holder.stdout and holder.stderr
        with suppress(OSError):
            holder.stdin.write(f"{before}{name}\n".encode())
        if holder.stdout.readline().strip() != f"{name}: ok".encode():
            raise _failure(holder.stderr.read())

    with holder:
        step("start")
        step("prepare", before=f"update HEAD {new} {old or '0' * len(new)}\n")
        yield
        step("commit")


def _command_line(arguments: Sequence[str]) -> list[str]:
    program = find_program("git")
    if program is None:
        raise GitFailed("git was not found")
    return [program, "--no-pager", *(option for setting in _SETTINGS for option in ("-c", setting)), *arguments]


def _failure(stderr: bytes) -> GitFailed:
    reason, _, advice = os.fsdecode(stderr).strip().partition("\n")
    return GitFailed(f"git failed: {reason}", advice.strip())


def own_environment() -> dict[str, str]:
    """Our environment, without what would send git to another repository."""
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}
