"""What a run does once its last task has landed."""

import pytest

from tests.runners.repositories import git
from tests.services.batches.phases import FOLDER, step
from tests.services.record.finished_tasks import changed_in, hook, uncommitted
from tests.support import write_files

REPORT = f"{FOLDER}/01-VERIFICATION.md"


def test_the_verification_is_committed_without_the_owners_notes(phase):
    write_files(phase.plan(step(1)).root, {".planning/NOTES.md": "Mine\n"})
    phase.run()
    assert phase.commits == ["feat(01-01)", "docs(01-01)", "docs(01)"]
    assert (REPORT in changed_in(phase.root, "HEAD"), uncommitted(phase.root)) == (True, ["?? .planning/NOTES.md"])


@pytest.mark.parametrize(("config", "options"), [({"commit_docs": False}, ()), ({}, ("--no-commit",))])
def test_the_verification_stays_out_of_git_where_the_summaries_do(phase, config, options):
    phase.plan(step(1), config=config).run(*options)
    assert ((phase.root / REPORT).exists(), git(phase.root, "ls-files", REPORT)) == (True, "")


def test_a_hook_that_refuses_the_verification_is_reported(phase):
    hook(phase.plan(step(1)).root, "pre-commit", "! git diff --cached --name-only | grep -q VERIFICATION")
    told = phase.run()
    assert "Its report is not committed" in told.stdout + told.stderr
    assert phase.commits == ["feat(01-01)", "docs(01-01)"]
