"""Which tests passed and which failed, by the names that their runner prints."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gsd_tui.model.text import without_escapes

_MAX_LINE = 500
_SCRIPT = r"\S.*?\.[cm]?[jt]sx?"
_TIME = r"(?: [(\[]?[\d.]+ ?m?s[)\]]?)?"
# Each line that names a test. With no `name` it is about a whole file, and with no `file` about the one last announced.
_FAILED = (
    r"(?:FAILED|ERROR|SUBFAIL\w*\S*) (?P<file>\S.*?\.py)(?:::(?P<name>.+?))?(?: - .*)?",  # pytest
    r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?P<name>\w+) \((?P<module>[^()]+)\).*",  # unittest
    rf"FAIL  (?:\|[^|]+\| | \S+  )?(?P<file>{_SCRIPT})(?: > (?P<name>.+)| \[ .* \])",  # Vitest
    r"● (?:Test suite failed to run|(?!Console$|Validation |Deprecation )(?P<name>.+))",  # Jest
    rf"(?:✖|not ok \d+ -) (?!failing tests:|\d+ problems?\b|.* # TODO)(?:(?P<file>{_SCRIPT})|(?P<name>.+?)){_TIME}",
    rf"\(fail\) (?P<name>.+?){_TIME}",  # bun
    r"--- FAIL: (?P<name>\S+) .*|FAIL\s+(?P<file>\S+) \[(?:build|setup) failed\]",  # go
    r"---- (?P<name>\S.*) stdout ----",  # cargo
    r"\d+\) (?:doc)?test (?P<name>.+ \([\w.]+\))",  # mix
    r"rspec \./(?P<file>\S+?):\d+ # (?P<name>.+)",
)
_PASSED = (
    r"PASSED (?P<file>\S.*?\.py)::(?P<name>.+)",  # pytest
    r"(?P<file>\S.*?\.py)::(?P<name>.+) PASSED\b.*",
    r"(?P<name>\w+) \((?P<module>[^()]+)\) \.\.\. ok",  # unittest
    rf"✓ (?:\|[^|]+\| | \S+  )?(?P<file>{_SCRIPT}) > (?P<name>.+?){_TIME}",  # Vitest
    rf"(?:[✓✔√]|ok \d+ -|\(pass\)) (?!.* # (?:SKIP|TODO)|{_SCRIPT}(?: \(|$))(?P<name>.+?){_TIME}",  # Jest, Node, bun
    r"--- PASS: (?P<name>\S+) .*",  # go
    r"test (?P<name>\S+) \.\.\. ok",  # cargo
)
_LINES = [(re.compile(pattern), pattern in _PASSED) for pattern in (*_FAILED, *_PASSED)]
_ANNOUNCED = re.compile(rf"(?:PASS|FAIL) (?:\S+ )??({_SCRIPT})(?: \(.*\))?|(\S+[._](?:test|spec)\.[cm]?[jt]sx?):")
# With a docstring, unittest gives the result on a second line.
_DESCRIBED = re.compile(r"^(\w+ \([\w.]+\))\n.*( \.\.\. ok)$", re.MULTILINE)
_STOPPED_EARLY = re.compile(r"^!+ (?:stopping after|Interrupted:)|^error: test failed, to rerun|^panic: ", re.MULTILINE)


class Case(NamedTuple):
    """`file` is as the runner prints it, from its own folder, and may be empty. With no `name`, it did not load."""

    file: str
    name: str

    def __str__(self) -> str:
        return ": ".join(filter(None, self))

    def is_in(self, path: str) -> bool:
        return bool(self.file) and (f"/{path}".endswith(f"/{self.file}") or self.file.endswith(f"/{path}"))


class Cases(NamedTuple):
    """`stopped_early` says that there may be failures that the runner never reached."""

    passed: frozenset[Case]
    failed: frozenset[Case]
    stopped_early: bool

    def new_failures(self, earlier: "Cases") -> set[Case]:
        """A test whose file did not even load before is no new failure."""
        unloaded = [case.file for case in earlier.failed if not case.name]
        return {case for case in self.failed - earlier.failed if not any(map(case.is_in, unloaded))}


def cases_in(output: str) -> Cases:
    text = _DESCRIBED.sub(r"\1\2", without_escapes(output))
    found = list(_named(text))
    failed = frozenset(case for case, passed in found if not passed)
    passed = frozenset(case for case, passed in found if passed) - failed
    return Cases(passed, failed, bool(_STOPPED_EARLY.search(text)))


def _named(text: str) -> Iterator[tuple[Case, bool]]:
    announced = ""
    for line in (line.strip()[:_MAX_LINE] for line in text.split("\n")):
        for pattern, passed in _LINES:
            if match := pattern.fullmatch(line):
                yield _case(match.groupdict(""), announced), passed
                break
        else:
            if match := _ANNOUNCED.fullmatch(line):
                announced = match[1] or match[2]


def _case(parts: dict[str, str], announced: str) -> Case:
    name = parts["name"]
    if module := parts.get("module"):
        if module.startswith("unittest.loader."):
            return Case(f"{name}.py", "")
        *folders, owner = module.removesuffix(f".{name}").split(".")
        return Case("/".join(folders) + ".py", f"{owner}.{name}")
    return Case((parts.get("file") or announced).replace("\\", "/").removeprefix("./"), name)
