"""What the exit status of a plan's command proves, shown by running it."""

import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gsd_tui.runners.evidence import (
    cleaned,
    is_placeholder,
    masks_status,
    reported_failure,
    rerooted,
    strict_rules,
    strict_script,
)
from tests.support import SHARED, needs_corpus, write_files

# More output than a pipe holds, then a mark that it got to its end.
SUITE = '#!/bin/sh\necho "3 passed"; seq 1 50000 || exit 9; touch finished; exit "$(cat status)"\n'


def passes(folder, command, status=0):
    write_files(folder, {"run-tests.sh": SUITE, "status": str(status), "f": "alpha\nbeta\n"})
    (folder / "run-tests.sh").chmod(0o755)
    script = strict_script(command.replace("SUITE", "./run-tests.sh"))
    result = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, timeout=60)
    assert b"syntax error" not in result.stderr, script
    return result.returncode == 0


@pytest.mark.parametrize(
    "command",
    [
        "SUITE",
        "SUITE 2>&1 | tail -5",
        "SUITE | head -1",
        "SUITE |& tee log | head -n 2 # the start is enough",
        "SUITE | sed 1q | sort",
        "cd . && SUITE | head -3 && echo OK",
        "SUITE | \\\n  tail -1",
        "SUITE | grep passed",
        "SUITE | grep -q '3 passed'",
        "SUITE | grep -v 1 | tail -1",
        "SUITE 2>&1 | grep -E 'FAIL|Cannot find' | head -5",
        "SUITE | wc -l",
        'SUITE; echo "exit $?"',
        "SUITE; test -f f",
        "SUITE\n\n# next\ntest -f f",
        "SUITE | tee log; grep passed log",
        "SUITE && echo OK\ntest -f f && exit 0",
        'SUITE >log; echo "exit=$?"; test -f f',
        "SUITE >log; rc=$?; tail -1 log",
        "SUITE >log; rc=$?; tail -1 log; [ $rc -eq 0 ]",
        "SUITE | head -1; exit ${PIPESTATUS[0]}",
        "set -euo pipefail; SUITE | head -1; echo done",
        "(SUITE; test -f f)",
        "(cd . && SUITE | tail -1) && test -f f",
        "{ SUITE; test -f f; } 2>&1 | head -1",
        "for i in 1 2; do SUITE; test -f f; done | tail -1",
        "for c in SUITE true; do $c; done",
        "n=0; for i in 1 2; do SUITE || n=$((n+1)); done; exit $n",
        "if SUITE | tail -1; then echo ok; else exit 1; fi",
        "case a in (a|b) SUITE | tail -1 ;; esac",
        "check() { SUITE | tail -1; }; check",
        "SUITE | tail -1 || { echo broken; exit 1; }",
        "SUITE || exit 1; echo fine",
        "bash -c 'SUITE | head -1'",
        'sh -c "SUITE; test -f f"',
        "sh <<'END' | tail -1\nSUITE # it's text | wc\nEND\ntest -f f",
        "rm missing; pwd >/dev/null; SUITE",
        "rm missing || true; SUITE",
        "[ -f missing ] && . ./missing; SUITE",
        "sleep 0 & SUITE",
    ],
)
def test_the_suite_runs_to_its_end_and_decides(tmp_path, command):
    assert masks_status(command) is None
    assert passes(tmp_path, command)
    assert (tmp_path / "finished").exists()
    assert not passes(tmp_path, command, status=1)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("seq 1 200000 | grep -q 1", True),
        ("seq 1 200000 | grep -q x", False),
        ("(echo usage; exit 2) | grep -q usage", True),
        ("! grep -q gamma f; ! grep -q delta f", True),
        ("! grep -q alpha f\n! grep -q delta f", False),
        ("! seq 1 200000 | grep -q 1", False),
        ("test $(grep -c gamma f) -eq 0", True),
        ('[ "$(grep gamma f | wc -l)" -eq 0 ] && [[ a < b && ( -f f ) ]]', True),
        ("grep gamma f | wc -l | grep -q 0", True),
        ("grep -c gamma f | grep -x 0", True),
        ("grep gamma f | wc -l | awk '{exit $1}'", True),
        ("grep gamma f | head -1", False),
        ("grep gamma f | wc -l", True),
        ("sh -c 'echo HIVES; exit 1' | grep HIVES | head -1", False),
        ("grep -q gamma f && exit 1; test -f f", True),
        ("grep -q gamma f && { echo found; exit 1; } || echo clean", True),
        ("grep -q gamma f; test $? -eq 1", True),
        ("for i in 1 2; do [ $i = 2 ] && break; done; test $i = 2", True),
        ("i=0; ((i++)); test $i = 1", True),
        ("yes | head -1 | grep -q y", True),
        ("sh -c 'kill -9 $$' | tail -1", False),
        ("sh -c 'kill -PIPE $$' | head -1", False),
        ("test 'a | tail; b || true' = \"a | tail; b || true\"", True),
    ],
)
def test_checks_keep_their_meaning(tmp_path, command, expected):
    assert masks_status(command) is None
    assert passes(tmp_path, command) is expected


def test_tidying_up_still_happens_after_a_failure(tmp_path):
    assert not passes(tmp_path, "mv f aside; SUITE; mv aside f", status=1)
    assert (tmp_path / "f").exists()


@pytest.mark.parametrize(
    ("compiler", "finds_errors"),
    [("exit 0", False), ("echo 'error in Other'; exit 2", False), ("echo 'error in Name'; exit 2", True)],
)
def test_a_grep_for_a_compilers_errors_decides_nothing(tmp_path, compiler, finds_errors):
    write_files(tmp_path, {"tsc": f"#!/bin/sh\n{compiler}\n"})
    (tmp_path / "tsc").chmod(0o755)
    script = strict_script("./tsc --noEmit 2>&1 | grep Name | head")
    result = subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.returncode, bool(reported_failure(result.stdout))) == (0, finds_errors)


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("pytest | tail -5", "only trims"),
        ("pytest; ruff check", "Any of its checks"),
        ("pytest | grep -q passed", "both succeed"),
        ("tsc | grep Name", "decides nothing"),
    ],
)
def test_the_rules_that_apply_are_worded(command, rule):
    assert [rule in sentence for sentence in strict_rules(command)] == [True]


def test_a_plain_command_runs_as_written():
    assert strict_script("cd web && npm test") == "cd web && npm test"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("pytest || true", "|| true"),
        ("pytest||:", "|| :"),
        ("pytest && echo PASS || echo FAIL", "|| echo"),
        ("echo all good", "checks nothing"),
        ("grep -c TODO f\n# must be 0", "comment"),
    ],
)
def test_a_masked_status_is_named(command, reason):
    assert reason in masks_status(command)


PIECES = [
    *"(){}'\"`\\;&|!#<>\n ",
    "$(",
    "<<",
    "a",
    " if ",
    " then ",
    " fi ",
    "| head",
    " bash -c ",
    "cd /home/a/",
    "~/",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gets_an_answer(tmp_path_factory, text):
    assert isinstance(is_placeholder(text), bool) and masks_status(text) != ""
    assert isinstance(strict_script(rerooted(cleaned(text), tmp_path_factory.getbasetemp())), str)


@pytest.mark.parametrize("piece", ["(", "$(", "{ ", "a;" * 20])
def test_text_past_the_limits_runs_as_written(piece):
    assert strict_script(piece * 5000) == piece * 5000


@pytest.mark.external
@needs_corpus
def test_corpus_commands_stay_valid_bash():
    plans = (path.read_text() for path in SHARED.glob("corpus/*/.planning/**/*PLAN*.md"))
    commands = {cleaned(text) for plan in plans for text in re.findall(r"(?s)(?<!`)<automated>(.*?)</automated>", plan)}
    rewritten = {strict_script(command) for command in commands if not is_placeholder(command)} - commands
    assert len(rewritten) > 300
    for script in rewritten:
        # -n only parses.
        assert subprocess.run(["bash", "-n"], input=script.encode()).returncode == 0, script
