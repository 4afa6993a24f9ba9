import shutil
import subprocess
import tempfile

import pytest

from gsd_tui.model.errors import GsdError, Waiting
from gsd_tui.runners import git_hooks
from gsd_tui.services.consent import Consent
from gsd_tui.services.dialog import Output
from gsd_tui.services.record.commits import CommitFailed, commit_completed, commit_offers, signing_warning
from gsd_tui.services.workspace import Workspace
from tests.runners.repositories import commit, git, repository
from tests.services.dialogs import ScriptedDialog
from tests.services.record.finished_tasks import (
    APP,
    changed_in,
    commit_done,
    finish,
    hook,
    project,
    subjects,
    unattended,
    uncommitted,
)
from tests.support import status, write_files

LISTED = APP + "listed\n"
SCANNER = 'if git diff --cached | grep -q "^+.*SECRET"; then echo found a secret; exit 1; fi'


@pytest.fixture
def root(tmp_path):
    return project(tmp_path / "shed", source={".gitignore": "node_modules/\n"})


def test_a_hook_is_shown_once_and_runs_only_when_approved(root):
    hook(root, "pre-commit", f"echo ran >> {root.parent}/ran")
    finish(root, "01-01", {"app.py": LISTED})
    finish(root, "01-02", {"search.py": "found\n"})
    with pytest.raises(Waiting, match="approval"):
        commit_done(root)
    assert subjects(root) == [] and not (root.parent / "ran").exists()
    (offer,) = commit_done(root, dialog=ScriptedDialog("y", True, "y")).asked[1].offers
    assert offer.command.source == ".git/hooks/pre-commit" and "echo ran" in offer.command.note
    assert (root.parent / "ran").read_text() == "ran\n" * 4


def test_an_approval_ends_when_the_script_changes(root):
    git(root, "config", "core.hooksPath", ".husky/_")
    hook(root, "pre-commit", 'sh "$(dirname "$0")/../pre-commit"', ".husky/_")
    offers = []
    for script in ("npm test", "npm publish"):
        offers += commit_offers(Workspace(write_files(root, {".husky/pre-commit": script})))
    assert [offer.command.note for offer in offers] == ["npm test", "npm publish"]
    assert offers[0].command.digest != offers[1].command.digest


def test_a_refused_task_stays_done_and_its_mended_files_are_committed_later(root):
    hook(root, "pre-commit", SCANNER)
    first = finish(root, "01-01", {"app.py": APP + "SECRET\n"})
    second = finish(root, "01-02", {"search.py": "found\n"})
    dialog = unattended()
    with pytest.raises(CommitFailed, match="01-01 is done but not committed: the pre-commit hook") as caught:
        commit_completed(Workspace(root), dialog, first, Consent(yes=True))
    assert caught.value.exit_status == 1 and Output("found a secret\n") in dialog.events
    with pytest.raises(CommitFailed, match="builds on 01-01"):
        commit_completed(Workspace(root), dialog, second, Consent(yes=True))
    assert subjects(root) == [] and git(root, "diff", "--cached") == ""
    assert status(root)["phases"][0]["tasks"][0]["state"] == "completed"
    commit_done(write_files(root, {"app.py": LISTED}), yes=True)
    assert len(subjects(root)) == 4 and "SECRET" not in git(root, "log", "-p")


def test_a_hook_sees_the_commit_and_the_installed_packages_and_none_of_the_owners_edits(root):
    write_files(root, {"node_modules/lint": "", "mine.txt": "SECRET", "app.py": "SECRET\n" + APP})
    checks = ["test -f node_modules/lint", "test ! -e mine.txt", "! grep -q SECRET app.py", "grep -q listed app.py"]
    hook(root, "pre-commit", " && ".join([*checks, 'test "$(git branch --show-current)" = main', "git add -A"]))
    finish(root, "01-01", {"app.py": "SECRET\n" + LISTED})
    commit_done(root, yes=True)
    assert uncommitted(root) == [" M app.py", "?? mine.txt"] and "node_modules" not in git(root, "ls-files")
    assert len(git(root, "worktree", "list").splitlines()) == 1


@pytest.mark.parametrize("then", ["git add app.py", "git diff --quiet"])
def test_what_a_formatter_does_reaches_the_commit_and_the_project(root, then):
    hook(root, "pre-commit", f"sed s/listed/LISTED/ app.py > new && mv new app.py && {then}")
    finish(root, "01-01", {"app.py": LISTED})
    if "diff" in then:
        with pytest.raises(CommitFailed):
            commit_done(root, yes=True)
    commit_done(root, yes=True)
    assert (git(root, "show", "HEAD:app.py"), uncommitted(root)) == (APP + "LISTED\n", [])


def test_the_message_hooks_and_the_last_one_run(root):
    hook(root, "commit-msg", 'printf "\\nChange-Id: 7\\n" >> "$1"')
    hook(root, "post-commit", f"git log -1 --format=%s >> {root.parent}/seen; exit 1")
    finish(root, "01-01", {"app.py": LISTED})
    commit_done(root, yes=True)
    assert git(root, "log", "-1", "--format=%b").strip() == "Change-Id: 7"
    assert (root.parent / "seen").read_text().splitlines() == subjects(root)


def test_a_commit_that_was_cut_short_is_finished_without_doing_it_twice(root, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    finish(root, "01-01", {"app.py": LISTED})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("gsd_tui.services.record.commits._name_commits", killed)
        commit_done(root)
    commit_done(root)
    assert (len(subjects(root)), uncommitted(root)) == (2, []) and "` feat(01-01): " in git(root, "show", "HEAD")


def test_a_hook_has_a_time_limit(root, monkeypatch):
    monkeypatch.setattr(git_hooks, "HOOK_SECONDS", 0.2)
    hook(root, "pre-commit", "sleep 600")
    finish(root, "01-01", {"app.py": LISTED})
    with pytest.raises(CommitFailed, match="timed out"):
        commit_done(root, yes=True)


def test_a_commit_that_the_owner_makes_meanwhile_is_kept(root):
    owner = f"cd {root} && echo 1 > mine && git add mine && git commit -qn -m mine"
    hook(root, "pre-commit", f"test -e {root}/mine || ({owner})")
    finish(root, "01-01", {"app.py": LISTED})
    commit_done(root, yes=True)
    assert (subjects(root)[:2], uncommitted(root)) == (["mine", "feat(01-01): list the tools"], [])


def test_nothing_is_committed_on_a_branch_that_was_checked_out_meanwhile(root):
    hook(root, "pre-commit", f"cd {root} && git switch -qc other")
    finish(root, "01-01", {"app.py": LISTED})
    with pytest.raises(CommitFailed, match="another branch"):
        commit_done(root, yes=True)
    assert git(root, "rev-list", "--count", "--all") == "1\n"


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_filter_runs_and_only_the_repositorys_own_needs_approval(root, scope):
    git(root, "config", scope, "filter.upper.clean", "tr a-z A-Z")
    finish(commit(root, {".gitattributes": "*.dat filter=upper\n"}), "01-01", {"big.dat": "raw\n"})
    if scope == "--local":
        with pytest.raises(Waiting):
            commit_done(root)
    commit_done(root, yes=scope == "--local")
    assert (git(root, "show", "HEAD:big.dat"), uncommitted(root)) == ("RAW\n", [])


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
def test_commits_are_signed_or_not_made(root):
    key = root.parent / "key"
    for name, value in {"commit.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": str(key)}.items():
        git(root, "config", name, value)
    finish(root, "01-01", {"app.py": LISTED})
    with pytest.raises(CommitFailed):
        commit_done(root)
    assert subjects(root) == [] and "passphrase" in signing_warning(Workspace(root))
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    commit_done(root)
    assert all("SSH SIGNATURE" in git(root, "cat-file", "commit", revision) for revision in ("HEAD", "HEAD~"))


@pytest.mark.parametrize(("files", "words"), [({".git/index.lock": ""}, "index.lock"), ({}, "who you are")])
def test_a_commit_that_git_refuses_leaves_the_history(root, files, words, monkeypatch):
    monkeypatch.setattr("gsd_tui.runners.git_commit._LOCK_SECONDS", 0)
    finish(root, "01-01", {"app.py": LISTED})
    write_files(root, files or {".git/config": "[user]\nuseConfigOnly=true"})
    with pytest.raises(GsdError, match=words):
        commit_done(root)
    assert subjects(root) == []


def test_hooks_that_are_named_in_gits_settings_run_in_its_order(root):
    log = root.parent / "ran"
    hook(root, "pre-commit", f"echo script >> {log}")
    events = {"late": "pre-commit", "scan": "pre-commit", "off": "pre-commit", "words": "commit-msg"}
    for name, event in {**events, "index": "post-index-change", "refs": "reference-transaction"}.items():
        git(root, "config", f"hook.{name}.command", f"echo {name} >> {log}; true")
        git(root, "config", f"hook.{name}.event", event)
    with (root / ".git/config").open("a") as config:
        config.write('[hook "late"]\nevent = pre-commit\n[hook "off"]\nenabled = no\n')
    git(root, "config", "hook.words.command", "echo Checked >>")
    finish(root, "01-01", {"app.py": LISTED})
    with pytest.raises(Waiting, match="approval"):
        commit_done(root)
    assert not log.exists()
    commit_done(root, yes=True)
    assert log.read_text().split() == ["scan", "late", "script"] * 2
    assert "Checked" in git(root, "log", "-1", "--format=%B")
    git(root, "config", "hook.scan.command", SCANNER + "; true")
    finish(root, "01-02", {"search.py": "SECRET\n"})
    with pytest.raises(CommitFailed, match="pre-commit"):
        commit_done(root, yes=True)


@pytest.mark.skipif(not shutil.which("gpg"), reason="needs gpg")
def test_commits_are_signed_with_gpg(root, monkeypatch, request):
    # Its agent's socket needs a short path.
    home = tempfile.TemporaryDirectory(prefix="gpg", ignore_cleanup_errors=True)
    request.addfinalizer(home.cleanup)
    request.addfinalizer(lambda: subprocess.run(["gpgconf", "--homedir", home.name, "--kill", "all"], check=True))
    monkeypatch.setenv("GNUPGHOME", home.name)
    git(root, "config", "commit.gpgSign", "true")
    git(root, "config", "user.signingKey", "key@example.com")
    finish(root, "01-01", {"app.py": LISTED})
    with pytest.raises(CommitFailed, match=r"sign|secret key"):
        commit_done(root)
    making = ["gpg", "--batch", "--passphrase", "", "--quick-generate-key", "key@example.com", "ed25519", "sign"]
    subprocess.run(making, check=True, capture_output=True)
    commit_done(root)
    assert git(root, "log", "-2", "--format=%G?").split() == ["G", "G"]


def test_a_hook_sees_the_files_of_a_submodule(root):
    library = repository(root.parent / "library", {"rules.txt": "strict\n"})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "vendor/library")
    commit(root, {})
    hook(root, "pre-commit", "grep -q strict vendor/library/rules.txt && git add -A")
    finish(root, "01-01", {"app.py": LISTED})
    commit_done(root, yes=True)
    assert changed_in(root, "HEAD~") == ["app.py"] and uncommitted(root) == []
