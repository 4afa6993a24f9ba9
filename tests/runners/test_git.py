import os

import pytest

from gsd_tui.model.errors import GsdError
from gsd_tui.runners.git import committed_times, listing, uncommitted
from gsd_tui.runners.git_commit import check_can_commit
from gsd_tui.runners.git_log import log, patch
from tests.runners.repositories import commit, git, repository
from tests.support import write_files


def test_listing_is_relative_to_a_subfolder(tmp_path):
    repository(tmp_path, {"top": "", "app/ä b": "", ".gitignore": "*.log"})
    write_files(tmp_path, {"app/new/x": "", "app/x.log": ""})
    assert listing(tmp_path / "app") == (["ä b"], ["new/x"])


def test_without_a_repository(tmp_path):
    write_files(tmp_path, {"a": ""})
    assert (listing(tmp_path), uncommitted(tmp_path), committed_times(tmp_path, ["a"])) == (None, [], {})
    with pytest.raises(GsdError, match="not in a git repository"):
        check_can_commit(tmp_path)


def test_without_git(tmp_path, monkeypatch):
    repository(tmp_path, {"a": ""})
    monkeypatch.setenv("PATH", str(tmp_path))
    assert listing(tmp_path) is None


@pytest.mark.parametrize("others", [0, 60])
def test_times_follow_the_first_parent_and_leave_out_edited_files(tmp_path, others):
    old = {f"{number}.md": 1_600_000_000 for number in range(others)} | {"[a].md": 1_600_000_000}
    commit(repository(tmp_path), {f"app/{name}": "1" for name in [*old, "b", "c"]}, when=1_600_000_000)
    git(tmp_path, "checkout", "-b", "side")
    commit(tmp_path, {"app/b": "2"}, when=1_600_000_100)
    git(tmp_path, "checkout", "main")
    git(tmp_path, "merge", "--no-ff", "side", "-m", "merge", when=1_600_000_200)
    write_files(tmp_path, {"app/c": "2", "app/new": ""})
    git(tmp_path, "add", "app/c")
    assert committed_times(tmp_path / "app", [*old, "b", "c", "new"]) == old | {"b": 1_600_000_200}


def test_a_crlf_checkout_is_unmodified(tmp_path):
    repository(tmp_path, {".gitattributes": "* text eol=crlf", "a": "x\r\n"})
    assert (uncommitted(tmp_path), list(committed_times(tmp_path, ["a"]))) == ([], ["a"])


def test_uncommitted_agrees_with_git(tmp_path):
    repository(tmp_path, dict.fromkeys(["same", "edited", "staged", "both", "gone", "removed", "mode"], "1"))
    write_files(tmp_path, dict.fromkeys(["staged", "both", "added"], "2"))
    git(tmp_path, "add", "-A")
    git(tmp_path, "rm", "removed")
    write_files(tmp_path, dict.fromkeys(["edited", "both", "dir/new"], "33"))
    (tmp_path / "gone").unlink()
    (tmp_path / "mode").chmod(0o755)
    assert uncommitted(tmp_path) == git(tmp_path, "status", "--porcelain", "-uall", "--no-renames").splitlines()


def test_no_commit_during_a_merge(tmp_path):
    repository(tmp_path, {"a": "1"})
    git(tmp_path, "checkout", "-b", "side")
    commit(tmp_path, {"a": "2"})
    git(tmp_path, "checkout", "main")
    git(tmp_path, "merge", "--no-ff", "--no-commit", "side")
    with pytest.raises(GsdError, match="during a merge"):
        check_can_commit(tmp_path)


def test_nothing_that_the_repository_configures_runs(tmp_path):
    root = repository(tmp_path / "project", {".gitattributes": "*.bin filter=own diff=own", "a": "1", "b.bin": "1"})
    # A file that is newer than the index makes git compare it, through its filter, whenever the index is written.
    os.utime(root / "b.bin", (4_000_000_000, 4_000_000_000))
    git(root, "add", "b.bin")
    hooks = [
        f".git/hooks/{name}" for name in ("pre-commit", "post-commit", "post-index-change", "reference-transaction")
    ]
    write_files(root, dict.fromkeys(hooks, f"#!/bin/sh\ntouch '{tmp_path}/ran'\n"))
    for hook in hooks:
        (root / hook).chmod(0o755)
    for key in (
        "core.fsmonitor",
        "core.pager",
        "filter.own.clean",
        "diff.own.textconv",
        "diff.external",
        "gpg.program",
    ):
        git(root, "config", key, str(root / hooks[0]))
    for key in ("commit.gpgSign", "log.showSignature", "filter.own.required"):
        git(root, "config", key, "true")

    write_files(root, {"b.bin": "2"})
    assert "a" in listing(root).tracked
    assert uncommitted(root) == [" M b.bin"]
    assert list(committed_times(root, ["a", "b.bin"])) == ["a"]
    assert "b.bin" in patch(root, log(root), leaving_out=".planning")
    assert not (tmp_path / "ran").exists()
