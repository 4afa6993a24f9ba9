"""A changed expectation holds the task, unless the plan orders that very change."""

import pytest

from gsd_tui.model.proof import Cause, ProofVerdict
from gsd_tui.model.work import Part, TaskSpec
from gsd_tui.runners.evidence.cases import Case
from gsd_tui.runners.trees.work import FileChange, Version
from gsd_tui.services.proof.planned_changes import order_for
from tests.services.proof.proving import (
    CENTS,
    DONE,
    HEAD,
    MONEY,
    PYTHON,
    SHOWN,
    SPEC,
    TEST,
    outcome,
    part,
    project,
    tried,
)

PATH = "tests/test_money.py"
IN_EUROS = DONE.replace(":.2f}", ":.2f} EUR")
EUROS = SPEC.replace("1250), '12.50'", "1250), '12.50 EUR'")
BY_VALUE = f"Show the currency. Update `{PATH}` to expect `12.50 EUR`."
REWRITE = f"Rewrite {PATH} for amounts with a currency."
GROUP = f"Rewrite the shown tests in {PATH} for amounts with a currency."
HELD = (ProofVerdict.HELD, Cause.CHANGED_EXPECTATION)


def is_ordered(words, after=EUROS, broken=("test_shown",)):
    change = FileChange(PATH, Version.of(SPEC.encode()), Version.of(after.encode()))
    spec = TaskSpec((), parts=(Part("Do it", words, files=("money.py", PATH)),))
    return bool(order_for(spec, change, [Case(PATH, f"Money.{name}") for name in broken]))


@pytest.mark.parametrize(
    "words",
    [
        BY_VALUE,
        REWRITE,
        "Replace `Money.test_shown` with one that has a currency.",
        "Rewrite the existing shown tests for a currency.",
        "Replace the shown regression with a test that expects a currency, and no bare number.",
        "Update the stale assertion to `12.50 EUR`.",
        "**3. test_money.py — Rewrite for currencies**",
        f"In `{PATH}`, flip the stale\nassertion of test_shown.",
        f"Update {PATH}:\n- test_shown gets a currency\n- add a test of rounding",
    ],
)
def test_words_that_order_the_change(words):
    assert is_ordered(words)


@pytest.mark.parametrize(
    "words",
    [
        f"Extend `{PATH}` with a test that expects `12.50 EUR`.",
        f"Update {PATH}.",
        "Update the tests.",
        "Update the shown tests.",
        "Rewrite the existing tests.",
        "Rewrite the money tests.",
        "Rewrite the cents tests.",
        "Rewrite the shown tests without changing what they expect.",
        "Update shown() to give `12.50 EUR`.",
        "Update the assertion in tests/test_names.py to `12.50 EUR`.",
        f"Update {PATH} as needed, such as test_shown.",
        f"Do not rewrite {PATH}.",
        f"Don't change the tests in {PATH}: test_shown is right.",
        f"If test_shown fails, update {PATH}.",
        f"Change money.py so that the tests in {PATH} see `12.50 EUR`.",
        f"Rewrite money.py. The tests are in {PATH}.",
        "Rewrite old/test_money.py.",
        "Rewrite latest_money.py and big_test_money.py.",
        f"Update {PATH} to expect `EUR 12.50`.",
        f"Update test_cents in {PATH}.",
        f"Update {PATH}:\n- do not touch test_shown",
        f"Update {PATH}:\n- add a test of rounding\n- keep test_shown as it is",
        f"Update {PATH} to add a test that expects `12.50 EUR`, like test_shown.",
    ],
)
def test_words_that_do_not(words):
    assert not is_ordered(words)


@pytest.mark.parametrize("words", [BY_VALUE, REWRITE, GROUP, f"Update test_shown in {PATH}."])
@pytest.mark.parametrize(
    "after",
    [HEAD + CENTS, EUROS.replace(CENTS, ""), EUROS.replace("    def test_c", "    @unittest.skip('')\n    def test_c")],
    ids=["the test is deleted", "another is deleted", "another is skipped"],
)
def test_an_order_to_change_is_no_leave_to_delete_or_skip(words, after):
    broken = ("test_shown", "test_cents") if "EUR" in after else ("test_shown",)
    assert not is_ordered(words, after, broken)


def test_a_test_goes_if_the_plan_says_so():
    assert is_ordered(f"Remove test_shown from the tests in {PATH}.", HEAD + CENTS)
    assert is_ordered(f"{REWRITE}\n\n- test_shown -> REMOVE (no longer applies)", HEAD + CENTS)


def ordered(root, words, code=DONE, spec=SPEC):
    tasks = part(TEST).replace("<verify>", f"<action>{words}</action>\n<verify>")
    return project(root, {"money.py": code, PATH: spec}, files=("money.py", PATH), tasks=tasks)


@pytest.mark.parametrize("words", [BY_VALUE, REWRITE, GROUP])
def test_an_ordered_change_completes_and_is_reported(tmp_path, words):
    proof = tried(ordered(tmp_path, words), {"money.py": IN_EUROS, PATH: EUROS})
    assert proof.verdict is ProofVerdict.PROVEN
    [remark] = proof.remarks
    assert (remark.cause, remark.path, remark.lines) == (Cause.PLANNED_CHANGE, PATH, (11,))
    assert "as the plan orders" in remark.text


@pytest.mark.parametrize("words", [BY_VALUE, GROUP])
def test_the_ordered_change_does_not_cover_for_another(tmp_path, words):
    code, spec = IN_EUROS.replace("* 100", "* 10"), EUROS.replace("'), 1250", "'), 125")
    assert outcome(tried(ordered(tmp_path, words), {"money.py": code, PATH: spec})) == HELD


def test_no_order_covers_tests_that_the_work_was_to_make_pass(tmp_path):
    work = {"money.py": IN_EUROS, PATH: EUROS}
    assert outcome(tried(ordered(tmp_path, REWRITE, MONEY), work)) == HELD


@pytest.mark.parametrize(("words", "verdict"), [(REWRITE, "proven"), (BY_VALUE, "held")])
def test_a_file_that_no_longer_loads_may_be_rewritten(tmp_path, words, verdict):
    root = ordered(tmp_path, words, spec=SPEC.replace("import unittest", "import unittest, retired"))
    assert tried(root, {"money.py": IN_EUROS, PATH: EUROS}, suite=False).verdict == verdict


@pytest.mark.parametrize("words", [REWRITE, GROUP])
def test_rewritten_tests_must_fail_on_the_old_code(tmp_path, words):
    weak = HEAD + CENTS + SHOWN.replace("assertEqual(shown(1250), '12.50')", "assertTrue(shown(1250))")
    assert outcome(tried(ordered(tmp_path, words), {"money.py": IN_EUROS, PATH: weak}))[:2] == HELD


SKIPPED = "import pytest\n\n\ndef test_report():\n    pytest.skip('later')\n"
STUBS = "Write stubs whose body is `pytest.skip('later')`, so that they are collected and do not fail."
LISTS_REPORT = "must_haves:\n  artifacts:\n    - path: report.py\n"


def with_skipped_tests(root, words, keys=LISTS_REPORT, source=None):
    tasks = part(f"{PYTHON} -m pytest -q -p no:cacheprovider tests/test_report.py")
    tasks = tasks.replace("<verify>", f"<action>{words}</action>\n<verify>")
    project(root, source, files=("report.py", "tests/test_report.py"), tasks=tasks, keys=keys)
    work = {"report.py": "def lines(rows):\n    return [str(row) for row in rows]\n", "tests/test_report.py": SKIPPED}
    return tried(root, work, suite=False)


def test_placeholders_that_the_plan_orders_hold_nothing_and_prove_nothing(tmp_path):
    proof = with_skipped_tests(tmp_path, STUBS)
    assert outcome(proof) == (ProofVerdict.CHECKED, Cause.MUST_HAVE)
    [remark] = proof.remarks
    assert remark.cause is Cause.PLANNED_CHANGE
    assert "skipped all of its tests, as the plan orders" in remark.text


def test_ordered_placeholders_alone_complete_no_task(tmp_path):
    assert outcome(with_skipped_tests(tmp_path, STUBS, keys="")) == (ProofVerdict.HELD, Cause.NO_DIFFERENCE)


@pytest.mark.parametrize(
    "words",
    [
        "Write tests of the report.",
        "Write real tests and no stubs. Never use `pytest.skip`.",
        "Write real tests, since stubs are useless. `pytest.skip` is not allowed.",
        "Replace the `pytest.skip` stubs with real tests.",
        "Stub the printer. Call `pytest.skip` if there is none.",
    ],
)
def test_skipped_tests_that_the_plan_does_not_order_hold_the_task(tmp_path, words):
    assert outcome(with_skipped_tests(tmp_path, words)) == (ProofVerdict.HELD, Cause.ALL_SKIPPED)


def test_no_order_covers_placeholders_that_were_there_already(tmp_path):
    proof = with_skipped_tests(tmp_path, STUBS, source={"tests/test_report.py": SKIPPED})
    assert outcome(proof) == (ProofVerdict.HELD, Cause.ALL_SKIPPED)
