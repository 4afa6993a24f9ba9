"""The tests that a report names for its truths, such as `tests/test_money.py::test_rounds` or `a.test.ts#rounds`."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gsd_tui.model.paths import normalised
from gsd_tui.runners.evidence import cleaned, roles
from gsd_tui.runners.evidence.behaviour import exercises_code, scripts_run
from gsd_tui.runners.evidence.cases import Case, cases_in
from gsd_tui.runners.specs import is_spec, language_of
from gsd_tui.services.checks import Checked
from gsd_tui.store.files import ProjectFiles

_WORD = re.compile(r"[^\W_]+")
_PATH = re.compile(r"[^\s`'\"#:,;]+\.\w{1,5}(?![\w/.])")
_NAME = re.compile(r"""(?:::| ?#|:? [>›] |: | -[tk] | ["'])(.+)""")
_PYTHON_MODULE = re.compile(r"(?<![\w./])((?:[a-z_]\w*\.)+test_\w+|test_\w+(?=\.[A-Z]))(?:\.([A-Z][\w.]*))?(?![\w.])")
_REMARK = re.compile(r" \([^()]*\)$| (?:->|→|—|--) .*")
_LIST_OF_NAMES = re.compile(r"\w*_\w*(?:, (?:::)?\w*_\w*)+")


class NamedTest(NamedTuple):
    """With no `name` it stands for every test of the file, and with no `path` for a test of that name anywhere."""

    path: str
    name: str

    def is_among(self, cases: Iterable[Case]) -> bool:
        return any(map(self._is, cases))

    def _is(self, case: Case) -> bool:
        if self.path and case.file and not case.is_in(self.path):
            return False
        if not self.name:
            return True
        # A runner puts the names of a test's groups before it, and its parameters after it.
        spellings = [case.name, *_spans(re.sub(r"\[.*\]$", "", case.name))]
        wanted = [_words(self.name), _words(_REMARK.sub("", self.name))]
        # Jest and Node list a passing test without its groups.
        wanted += [] if re.search(r"::|[>›]", case.name) else [_words(re.split(r" [>›] ", self.name)[-1])]
        return any(words and words in wanted for words in map(_words, spellings))


def tests_named(reference: str) -> list[NamedTest]:
    text = reference.strip().strip("`")
    # A search of a spec is no run of it.
    if text.partition(" ")[0] in {*roles.SEARCHERS, "git", "wc", "ls", "cat"}:
        return [NamedTest("", text)]
    specs = [match for match in _PATH.finditer(text) if _is_test_path(match[0])]
    found = []
    for match, end in zip(specs, [*(later.start() for later in specs[1:]), len(text)], strict=False):
        named = _NAME.match(text[:end].removesuffix(" and "), match.end())
        names = _names(named[1]) if named else [""]
        found += [NamedTest(normalised(match[0]) or "", name.strip(" ,;`'\"")) for name in names]
    if not found and (module := _PYTHON_MODULE.search(text)):
        return [NamedTest(module[1].replace(".", "/") + ".py", module[2] or "")]
    return found or [NamedTest("", text or "?")]


def _names(text: str) -> list[str]:
    """A title in words may hold a comma, so only identifiers are split at one."""
    bare = _REMARK.sub("", text)
    return re.findall(r"\w+", bare) if _LIST_OF_NAMES.fullmatch(bare) else text.split(", ::")


def named_files(references: Iterable[str], files: ProjectFiles) -> list[str]:
    paths = (test.path for reference in references for test in tests_named(reference))
    return [path for path in dict.fromkeys(paths) if path and files.exists(path)]


class Results:
    """What some runs say of the tests that people name."""

    def __init__(self, runs: Collection[Checked]) -> None:
        self._runs = [(run, cases_in(run.output)) for run in runs]

    def passed(self, reference: str) -> bool:
        """Each test that it names was seen to pass, and none to fail."""
        return all(map(self._passed, tests_named(reference))) and not self.failed(reference)

    def passed_as_command(self, reference: str) -> bool:
        """A whole command or a script may be named in place of a test, often with a remark on its result."""
        text = cleaned(reference)
        # After `--` may also come a command's arguments, but not a count.
        spellings = {text, re.sub(r" \([^()]*\)$| (?:->|→|—) .*| -- \d+ \w.*", "", text)}
        passed = (run.command.text for run, _ in self._runs if run.passed and exercises_code(run.command.text))
        return any(
            not spellings.isdisjoint([command, *(script.removeprefix("./") for script in scripts_run(command))])
            for command in passed
        )

    def failed(self, reference: str) -> bool:
        return any(
            test.is_among(_about(test, run, cases.failed))
            for test in tests_named(reference)
            for run, cases in self._runs
        )

    def _passed(self, test: NamedTest) -> bool:
        return any(test.is_among(_about(test, run, cases.passed)) for run, cases in self._runs)


def _about(test: NamedTest, run: Checked, cases: Iterable[Case]) -> list[Case]:
    """Where a runner prints no file names, a whole file is known only from a command that names it."""
    is_named = bool(test.name) or test.path.rpartition("/")[2] in run.command.text
    return [case for case in cases if case.file or is_named]


def _is_test_path(text: str) -> bool:
    path = normalised(text)
    return path is not None and (is_spec(path) or language_of(path) == "rust")


def _spans(name: str) -> list[str]:
    """Each run of neighbours among a test's groups and its own name."""
    pieces = re.split(r"::| [>›] |(?<=\w)\.(?=test)", name)
    return [" ".join(pieces[start:end]) for start in range(len(pieces)) for end in range(start + 1, len(pieces) + 1)]


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
