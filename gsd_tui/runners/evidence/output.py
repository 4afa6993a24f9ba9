"""What a command's output says that its exit status does not."""

import re

from gsd_tui.model.text import without_escapes

# What a strict script prints when a `grep` has picked errors out of a compiler that failed.
ERRORS_FOUND = "[the compiler failed, and the lines above are its errors]"
_MAX_LINE = 300


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_NONE_RAN = _any_of(
    r"[= ]*(?:no tests ran|\d+ (?:skipped|deselected|warnings?)\b.*) in \d|collected 0 items",  # pytest
    r"(?:\S+\.py )?[sx]+ +\[ *\d+%\]$",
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
    r"(?:\S+\.py )?[sx]*[.FEX][.sxFEX]* +\[ *\d+%\]$",
    r"Tests:? .*\b[1-9]\d* (?:passed|failed)|[1-9]\d* (?:pass|fail)(?:ing)?\b",  # Vitest, Jest, bun, Mocha
    r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])|--- (?:PASS|FAIL)",  # go
    r"test result: (?:ok\. [1-9]|FAILED)",  # cargo
    r"[1-9]\d* examples?, ",  # RSpec
)
_RED_SUMMARY = _any_of(
    r"[= ]*(?:\d+ \w+, )*[1-9]\d* (?:failed|errors?)\b.* in [\d.]+s|FAILED \((?:failures|errors)=",  # Python
    r"(?:Tests:?|Test Files|Test Suites:) +[1-9]\d* failed|[#ℹ] fail [1-9]|[1-9]\d* fail(?:ing)?$",  # JavaScript
    r"FAIL\s+\S+\s+[\d.]+s$|test result: FAILED|\d+ (?:tests?|examples?), [1-9]\d* failures?",
    re.escape(ERRORS_FOUND),
)
_SAYS_NO = re.compile(r"False|false|FAIL(?:ED|URE)?\b.*")
_NO_MODULE = _any_of(
    r"ModuleNotFoundError|ImportError|ERR_MODULE_NOT_FOUND|Cannot find (?:module|package)|Failed to resolve import",
    r"Failed to load url|does not provide an export named|: undefined: |unresolved import",
)
_ASSERTION = re.compile(r"AssertionError|^E +assert |^\s*expect\(received\)", re.MULTILINE)
_UNITTEST = re.compile(r"^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(?:.*skipped=(\d+))?", re.MULTILINE)
_MIX = re.compile(r"^((?:\d+ (?:doctests?|propert(?:y|ies)|tests?), )+)\d+ failures?(.*)", re.MULTILINE)
_NODE = re.compile(r"^[#ℹ] (?:pass|fail) (\d+)$", re.MULTILINE)
# Node counts a file that holds no test as one passing test, named after the file.
_NODE_EMPTY_FILE = re.compile(r"^(?:✔|ok \d+ -) .*\.[cm]?[jt]s(?: \([\d.]+ms\))?$", re.MULTILINE)
_EMPTY_SPEC = re.compile(r"No test suite found in file|must contain at least one test")
_SKIPPED = re.compile(r"[1-9]\d* (?:skip|todo|ignored)|skipped[= ][1-9]|^--- SKIP|s +\[ *\d+%\]$")
_GO_SKIP = re.compile(r"^--- SKIP", re.MULTILINE)


def found_no_tests(output: str) -> bool:
    """Whether a runner says that it ran no test, and none says that it ran some."""
    lines = _lines(output)
    text = "\n".join(lines)
    # A spec that does not load is a failure, though Vitest also sums it up as "no tests".
    if any(map(_RED_SUMMARY.match, lines)) and not _EMPTY_SPEC.search(text):
        return False
    if _GO_SKIP.search(text) and not re.search(r"--- (?:PASS|FAIL)", text):
        return True
    counts = _counts(text)
    if any(count > 0 for count in counts) or any(map(_SOME_RAN.match, lines)):
        return False
    return bool(counts) or any(map(_NONE_RAN.match, lines))


def skipped_tests(output: str) -> bool:
    return any(map(_SKIPPED.search, _lines(output)))


def reported_failure(output: str) -> str:
    """The line in which a runner sums up a red run, or in which a script ends by saying no. Empty if there is none."""
    lines = [line for line in _lines(output) if line]
    said_no = [line for line in lines[-1:] if _SAYS_NO.fullmatch(line)]
    return next(filter(_RED_SUMMARY.match, reversed(lines)), "".join(said_no)).strip("= ")


def misses_a_module(output: str) -> bool:
    """Whether something could not be imported, and no assertion got as far as failing."""
    return bool(_NO_MODULE.search(output)) and not _ASSERTION.search(output)


def _lines(output: str) -> list[str]:
    return [line.strip()[:_MAX_LINE] for line in without_escapes(output).split("\n")]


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
