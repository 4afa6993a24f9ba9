"""Reading UAT files as people and agents type them."""

import pytest

from gsd_tui.layouts.gsd.uat import outcome_of, uat_tests
from gsd_tui.layouts.gsd.uat_session.cards import cards
from tests.reviews import session

LAST = "### 2. Second\nexpected: Two\nresult: issue\n\n### 3. Third\nexpected: Three\nresult: [pending]\n"


def results(text):
    return [(test.number, test.outcome) for test in uat_tests(text)]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *((word, "pass") for word in ("pass", "PASSED 2026-07-27", "[passed — by eye]", "**Pass**", "✅ pass")),
        *((word, "pass") for word in ("[x] Pass", '"pass"', "pass - fine", "_pass_", "pass.")),
        *((word, "pending") for word in ("", "[]", "[ ]", "[pending]", "Pending (needs a phone)")),
        *((word, "unknown") for word in ("approved", "✅", "[ ] Pass", "~~pass~~", "pass-with-issues", "not passed")),
        ("[blocked]", "blocked"),
        ("FAIL: any password works", "issue"),
        ("issues found: none", "unknown"),
        *((word, "issue") for word in ("issue", "FAIL", "❌ Failed — no photo", "issues-found", "[issues found]")),
        *((word, "unknown") for word in ("Fail / Pass", "failed, then fixed", "[ ] Fail", "failover", "issues: none")),
    ],
)
def test_the_first_word_decides(written, meant):
    assert outcome_of(written) == meant


@pytest.mark.parametrize(
    "first",
    [
        "### 1. First\nexpected: One\nResult: PASS",
        "### 1. First\nexpected: One\nresult:pass",
        "### 1. First\nexpected: One\nresult : pass",
        "### 1. First\n- expected: One\n- result: pass",
        "### 1. First\n* **Expected:** One\n* **Result**: pass",
        "### 1. First\n  expected: One\n  result: pass",
        "### Test 1: First\n\n**Expected result:** One\n\n**Result:** pass",
        "### 1) First\nexpected: |\n  result: issue\n  - result: issue\n  ### 7. No test\nresult: pass",
        "### 1. First\nexpected: |\n  ```\n  never closed\nresult: pass",
        "### 1. First\nexpected: One\n```\nresult: issue\n### 7. No test\nresult: issue\n```\nresult: pass",
        "### 1. First\nexpected: One\n- result: a list of tools\nresult: pass",
        "### 1. First\n#### Steps\nOpen it\n#### Outcome\nresult: pass",
        "### 1. First\nresult: pass\n<!--\n### 7. Taken out\nresult: issue\n-->",
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_spellings_of_a_test(first, saved):
    text = saved(f"## Tests\n\n{first}\n\n{LAST}")
    assert results(text) == [("1", "pass"), ("2", "issue"), ("3", "pending")]
    assert uat_tests(text)[0].name == "First"


@pytest.mark.parametrize(("stray", "later"), [("```", "```sh\nls\n```"), ("<!-- oops", "<!-- fine -->"), ("~~~", "")])
def test_a_block_left_open_hides_no_test(stray, later):
    text = f"### 1. First\nresult: pass\n{stray}\n\n{LAST}{later}\n"
    assert results(text) == [("1", "pass"), ("2", "issue"), ("3", "pending")]


def test_a_test_with_no_result_is_pending_only_beside_others():
    assert results(f"## Tests\n### 1. First\nTry it.\n{LAST}## Notes\n### 1. A thought\n")[0] == ("1", "pending")
    assert len(results(f"## Tests\n### 1. First\nTry it.\n{LAST}## Notes\n### 1. A thought\n")) == 3
    assert results("## Tests\n### 1. First\nexpected: One\n") == []


def test_a_group_of_tests_is_no_test():
    text = (
        "## 1. Login\n### 1.1 Good\nresult: pass\n## 2. Search\n### By name\nresult: issue\n### By age\nresult: pass\n"
    )
    assert [test.name for test in uat_tests(text)] == ["Good", "By name", "By age"]


@pytest.mark.parametrize("names_it", ["test: 2", 'test: "02"', "gap_id: G-01-2"])
def test_a_resolved_gap_leaves_its_test_wanting_a_retest(names_it):
    text = session("issue", "issue", gaps=f'- truth: "x"\n  {names_it}\n  status: Fixed\n  missing:\n    - test: 1')
    assert [test.wants_retest for test in uat_tests(text)] == [False, True]


def test_tests_with_one_number_are_told_apart():
    gap = '- truth: "Thing 2 works"\n  status: resolved\n  test: 1'
    found = cards(session("issue", "issue", gaps=gap).replace("### 2.", "### 1."))
    assert [(card.label, card.test.wants_retest) for card in found] == [("1#1", False), ("1#2", True)]


def test_a_card_holds_all_that_the_file_says_of_its_test():
    text = session("issue", gaps='- test: 1\n  status: failed\n  root_cause: "A typo"\n  missing: []')
    text = text.replace("result: issue", 'and wraps\nresult: issue\nreported: "a\\nb"\nseverity: minor\n\nSteps:\n- Go')
    text = text.replace("[awaiting human testing]", "number: 1\nname: Check 1\nexpected: |\n  Start the server first")
    (card,) = cards(text)
    assert card.expected == "Thing 1 works\nand wraps"
    assert card.instructions == "Start the server first"
    assert card.answer == ("issue", "a\nb", "minor")
    assert card.remarks == "Steps:\n- Go"
    assert card.diagnosis == (("status", "failed"), ("root_cause", "A typo"))
