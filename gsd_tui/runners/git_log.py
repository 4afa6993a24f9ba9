"""Reading a repository's history. Without git or a repository, there is none."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gsd_tui.model.commits import Commit
from gsd_tui.runners import git

# No relative path starts with a slash, so that marks a commit among file names.
_FORMAT = "--format=/%H %ct %s"
# As an argument of `log`, it dates commits by when they were first made. A rebase gives them all one commit time.
AS_AUTHORED = "--format=/%H %at %s"
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8")


def log(root: Path, *arguments: str, stdin: str = "") -> list[Commit]:
    """Newest first. `arguments` are those of `git log` that choose commits."""
    return list(_read(root, *arguments, stdin=stdin))


def recent(root: Path, limit: int) -> list[Commit]:
    return log(root, "--no-merges", f"--max-count={limit}")


def changed_paths(root: Path, commits: Iterable[Commit]) -> dict[Commit, list[str]]:
    """Relative to `root`. Changes outside it are left out."""
    by_hash = {commit.hash: commit for commit in commits}
    if not by_hash:
        return {}
    found = _read(root, "--no-walk", "--stdin", "--name-only", "--no-renames", "--relative", stdin=_lines(by_hash))
    return {commit: [] for commit in by_hash.values()} | {by_hash[one.hash]: paths for one, paths in found.items()}


def additions(root: Path, *arguments: str) -> dict[str, Commit]:
    """For each file that the chosen commits added, the last one that did."""
    return last_changes(root, "--diff-filter=A", *arguments)


def last_changes(root: Path, *arguments: str) -> dict[str, Commit]:
    """For each file that the chosen commits changed, the last one that did."""
    changed: dict[str, Commit] = {}
    for commit, paths in _read(root, "--name-only", "--no-renames", "--relative", *arguments).items():
        for path in paths:
            changed.setdefault(path, commit)
    return changed


def holds(root: Path, places: Sequence[tuple[str, str]]) -> list[bool]:
    """For each revision and path, whether the file is there."""
    if not places:
        return []
    asked = _lines(f"{revision}:./{path}".replace("\n", " ") for revision, path in places)
    answers = git.answer(root, "cat-file", "--batch-check=%(objecttype)", stdin=asked).splitlines()
    return [answer == "blob" for answer in answers] or [False] * len(places)


def text_at(root: Path, revision: str, path: str) -> str:
    """Empty if the file is not there."""
    return git.answer(root, "cat-file", "blob", f"{revision}:./{path}")


def patch(root: Path, commits: Sequence[Commit], *, leaving_out: str) -> str:
    """The diffs of the commits, in the order given, without those below one folder."""
    if not commits:
        return ""
    options = ("--no-walk=unsorted", "--stdin", "--format=", "--patch", "--relative", "--no-prefix", *_PLAIN)
    hashes = _lines(commit.hash for commit in commits)
    return git.answer(root, "log", *options, "--", ".", f":(exclude,literal){leaving_out}", stdin=hashes)


def branch(root: Path) -> str:
    """Empty on a detached HEAD."""
    return git.answer(root, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")


def _read(root: Path, *arguments: str, stdin: str = "") -> dict[Commit, list[str]]:
    found: dict[Commit, list[str]] = {}
    paths: list[str] = []
    output = git.answer(root, "--literal-pathspecs", "log", "-z", _FORMAT, *_PLAIN, *arguments, stdin=stdin)
    for record in output.split("\0"):
        if record.startswith("/"):
            name, seconds, subject = record[1:].split(" ", 2)
            paths = found.setdefault(Commit(name, float(seconds or 0), subject), [])
        elif path := record.removeprefix("\n"):
            paths.append(path)
    return found


def _lines(texts: Iterable[str]) -> str:
    return "".join(text + "\n" for text in texts)
