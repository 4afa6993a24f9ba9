"""Which edits of a test change what it expects."""

import pytest

from gsd_tui.runners.evidence.strict import looks_for_red_tests
from gsd_tui.runners.trees.work import FileChange, Version
from gsd_tui.services.proof.expectations import Edit, judged_edit

SPEC = """import { total } from './sum';
const ROWS = [
  [1, 2, 3],
  [2, 2, 4],
];
it('adds', () => {
  const wanted = 12.5;
  const id = key.toString();
  const order = makeOrder('tea', 2);
  expect(total(order)).toEqual(
    Money.of(wanted),
  );
});
"""


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("12.5", "13", Edit.CHANGES_EXPECTATION),
        ("  [2, 2, 4],\n", "", Edit.CHANGES_EXPECTATION),
        ("Money.of(wanted)", "total(order)", Edit.CHANGES_EXPECTATION),
        ("it('adds'", "it.skip('adds'", Edit.CHANGES_EXPECTATION),
        ("  expect(", "  with raises(AssertionError):\n  expect(", Edit.CHANGES_EXPECTATION),
        ("  expect(", "  with raises(KeyError):\n  expect(", Edit.CHANGES_EXPECTATION),
        ("'adds', () => {", "'adds', () => assert.rejects(async () => {", Edit.CHANGES_EXPECTATION),
        ("it('adds'", "it('refuses', () => assert.throws(total));\nit('adds'", Edit.PLAIN),
        ("'adds'", "'adds up an order'", Edit.PLAIN),
        ("key.toString()", "idOf(key)", Edit.PLAIN),
        ("'./sum'", "'./totals'", Edit.PLAIN),
        ("makeOrder('tea', 2)", "orderOf({ item: TEA })", Edit.PLAIN),
        ("  expect(", "  () => expect(", Edit.PLAIN),
        ("() => {", "function () {", Edit.HARMLESS),
    ],
)
def test_the_kind_of_an_edit(old, new, kind):
    before, after = (Version.of(text.encode()) for text in (SPEC, SPEC.replace(old, new)))
    assert judged_edit(FileChange("sum.test.ts", before, after)).kind is kind


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("! pytest", True),
        ("cd web && npx vitest run 2>&1 | grep -qE 'Cannot find module'", True),
        ("pytest | grep -q '0 failed'", False),
        ("! pytest | grep -q FAILED", False),
        ("pytest | grep FAILED | head", False),
        ("! grep -q TODO app.py", False),
    ],
)
def test_a_command_may_say_by_itself_that_it_wants_red_tests(command, expected):
    assert looks_for_red_tests(command) is expected
