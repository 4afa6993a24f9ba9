"""Reading a test runner's output."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MAX_LINE = 300


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_NONE_RAN = _any_of(
    r"[= ]*(?:no tests ran|\d+ (?:skipped|deselected|warnings?)\b.*) in \d|collected 0 items",  # pytest
    r"Ran 0 tests? in|NO TESTS RAN",  # unittest
    r"(?:error: )?No (?:tests|test files|test suites?) found|Tests:? +(?:no tests|\d+ (?:skipped|todo)|0 total)",
    r"0 pass(?:ing)?\b|error: 0 test files matching|The following filters did not match any test",  # bun, Mocha
    r"(?:\?|ok)\s+\S+\s.*\[no test(?: files|s to run)\]|testing: warning: no tests to run|no packages to test",  # go
    r"go: warning: .* matched no packages",
    r"test result: ok\. 0 passed",  # cargo
    r"There are no tests to run|The --only option was given .* no test was executed|0 examples, 0 failures",
)
_SOME_RAN = _any_of(
    r"[= ]*(?:\d+ \w+, )*[1-9]\d* (?:passed|failed|xfailed|xpassed|errors?)\b",  # pytest, Playwright
    r"Tests:? .*\b[1-9]\d* (?:passed|failed)|[1-9]\d* (?:pass|fail)(?:ing)?\b",  # Vitest, Jest, bun, Mocha
    r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])|--- (?:PASS|FAIL)",  # go
    r"test result: (?:ok\. [1-9]|FAILED)",  # cargo
    r"[1-9]\d* examples?, ",  # RSpec
)
_UNITTEST = re.compile(r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(?:.*skipped=(\d+))?", re.MULTILINE)
_MIX = re.compile(r"^((?:\d+ (?:doctests?|propert(?:y|ies)|tests?), )+)\d+ failures?(.*)", re.MULTILINE)
_NODE = re.compile(r"^[#ℹ] (?:pass|fail) (\d+)$", re.MULTILINE)
# Node counts a file that holds no test as one passing test, named after the file.
_NODE_EMPTY_FILE = re.compile(r"^(?:✔|ok \d+ -) .*\.[cm]?[jt]s(?: \([\d.]+ms\))?$", re.MULTILINE)
_GO_SKIP = re.compile(r"^--- SKIP", re.MULTILINE)


def found_no_tests(output: str) -> bool:
    """Whether a runner says that it ran no test, and none says that it ran some."""
    lines = [_COLOUR.sub("", line).strip()[:_MAX_LINE] for line in output.splitlines()]
    text = "\n".join(lines)
    if _GO_SKIP.search(text) and not re.search(r"--- (?:PASS|FAIL)", text):
        return True
    counts = _counts(text)
    if any(count > 0 for count in counts) or any(map(_SOME_RAN.match, lines)):
        return False
    return bool(counts) or any(map(_NONE_RAN.match, lines))


def _counts(text: str) -> list[int]:
    """How many tests ran, for the runners whose totals include those that did not."""
    counts = [int(total) - int(skipped or 0) for total, skipped in _UNITTEST.findall(text)]
    for totals, rest in _MIX.findall(text):
        # Newer releases leave excluded tests out of the total, and name them in parentheses.
        counts.append(_sum(totals) - _sum(rest.partition("(")[0]))
    if node := _NODE.findall(text):
        counts.append(sum(map(int, node)) - len(_NODE_EMPTY_FILE.findall(text)))
    return counts


def _sum(text: str) -> int:
    return sum(map(int, re.findall(r"\d+", text)))
