"""Which of a task's changes are to its tests, and which of those alter what a test expects."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from typing import NamedTuple

from gsd_tui.model.proof import Cause, Reason
from gsd_tui.model.text import one_line, shortened
from gsd_tui.runners.evidence.behaviour import scripts_run
from gsd_tui.runners.evidence.cases import Case
from gsd_tui.runners.specs import is_runner_config, is_spec, is_test_file, language_of
from gsd_tui.runners.trees.work import FileChange, Version

_CHECK_NAME = re.compile(r"(?i)check|test|verif|smoke|valid|assert|lint|audit")
_ASSERTION = re.compile(
    r"\b(?:\w*_)?[aA]ssert\w*|\bexpect\w*[(.]|\.(?:should|rejects|resolves)\b|\braises\(|\brefute\w*"
    r"|\.to(?:Be|Equal|StrictEqual|Have|Contain|Match|Throw|Satisfy)\w*\("
    r"|\b(?:t|require|self)\.(?:Error|Fatal|Equal|NoError|fail)\w*\("
)
_STARTS_ASSERTION = re.compile(r"(?:await |self\.)?(?:assert|expect)")
_DEFINITION = re.compile(
    r"""(?:async )?(?:def|func|fn) ([tT]est\w*)|(?:it|test)(?:\.\w+)*[( ]\s*(?:'(.+?)'|"(.+?)"|`(.+?)`)"""
)
# Ways to keep a test from failing without touching what it asserts.
_SILENCER = re.compile(
    r"\b(?:skip\w*|Skip\w*|xfail|expectedFailure|importorskip|xit|xtest|xdescribe|deselect|collect_ignore\w*)\b"
    r"|\.(?:only|todo|fails|failing)\b|#\[(?:ignore|should_panic)|@(?:Ignore|Disabled)\b|--ignore|\bexclude\b|Ignore[A-Z]"
)
_DESELECTS = re.compile(r"""modifyitems|(?<![\w-])-[km]\W{0,4}not\b""")
_ESCAPE = re.compile(
    r"return;?$|if \(?(?:[Ff]alse|0)\)?(?::| |$)|except\b|\}? ?catch\b|.*\bsuppress\(|.*\bexit[( ]0"
    r"|with .*[rR]aises\((?:AssertionError|(?:Base)?Exception)\)"
)
_EXPECTS_ERROR = re.compile(r"(?:[rR]aises?|\brejects|[tT]hrows?)\w*[(.]")
_PLACEHOLDER = re.compile(
    r"(?:assert (?:False|0)\b|(?:\w+\.)?fail\(|raise \w*(?:NotImplemented|Assertion)Error|throw new Error\("
    r"|expect\((?:true\)\.\w+\(false|false\)\.\w+\((?:true|\)))|assert(?:\.ok)?\(false|todo!|t\.Fatal\(|flunk\b)"
)
_NOT_IMPLEMENTED = re.compile(r"(?i)not[ _]?(?:yet )?implemented")
_NEGATION = re.compile(r"\bnot\b|Not[A-Z]|!=")
_BRANCH = re.compile(r"(?:\} )?(?:if|for|while|try|except|catch|switch|match)\b|.*\.(?:then|catch|forEach)\(")
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|(?<![\w.])-?\d[\d._]*|\b(?:[Tt]rue|[Ff]alse|None|null|nil)\b""")
_IMPORT = re.compile(r"(?:import|from|use|alias)\b|\} from\b|.*\b(?:require|import|mock|patch)\(")
_TERM = re.compile(r"\w+|=>|[-+*/%!<>=&|]+")
_SYNTAX = {"return", "const", "let", "var", "async", "as", "any", "unknown"}
_COMMENT = re.compile(r"#(?!\[)|//|/?\*|\"\"\"")
_PYTEST_SECTION = re.compile(r"^\[(?:tool[.:])?pytest.*\n(?:(?!\[).*\n?)*", re.MULTILINE)


class Edit(Enum):
    # It asserts what it did, as far as the text shows.
    PLAIN = auto()
    # It fills in a placeholder, or changes only syntax.
    HARMLESS = auto()
    CHANGES_EXPECTATION = auto()


class JudgedEdit(NamedTuple):
    """`reason` is the one to give if the test's old form fails."""

    kind: Edit
    reason: Reason


class Line(NamedTuple):
    """One that `asserts` is an assertion, or goes on with one. A `bare_failure` fails whatever the code does."""

    number: int
    text: str
    asserts: bool
    bare_failure: bool


def tests_among(changes: Iterable[FileChange], commands: Sequence[str], listed: Collection[str]) -> list[FileChange]:
    """Specs with all that supports them, and the checking scripts that a command runs."""
    return [
        change
        for change in changes
        if is_test_file(change.path)
        or _runner_settings(change.path, change.before) != _runner_settings(change.path, change.after)
        or (is_run_by(change.path, commands) and _is_a_check(change, listed))
    ]


def is_run_by(path: str, commands: Sequence[str]) -> bool:
    scripts = (posixpath.normpath(script) for command in commands for script in scripts_run(command))
    if any(f"/{path}".endswith(f"/{script.lstrip('./')}") or script.endswith(f"/{path}") for script in scripts):
        return True
    return posixpath.basename(path).lower() == "makefile" and any(re.search(r"\bmake\b", text) for text in commands)


def _is_a_check(change: FileChange, listed: Collection[str]) -> bool:
    """A plan may also run the very program that it builds."""
    texts = _text(change.before) + _text(change.after)
    is_named_so = _CHECK_NAME.search(posixpath.basename(change.path))
    return change.path not in listed or bool(is_named_so or _ASSERTION.search(texts))


def _runner_settings(path: str, version: Version | None) -> object:
    """The part of a package's file that is about its tests."""
    name = posixpath.basename(path)
    if name in ("pyproject.toml", "setup.cfg"):
        return "".join(_PYTEST_SECTION.findall(_text(version))).split()
    if name != "package.json":
        return None
    try:
        package = json.loads(_text(version))
        scripts = {name: text for name, text in package.get("scripts", {}).items() if "test" in name}
        return scripts | {key: package[key] for key in ("jest", "mocha", "ava") if key in package}
    except (ValueError, AttributeError):
        return {}


def alters_existing_tests(change: FileChange) -> bool:
    """A configuration that is new does so only if it says to leave some of them out."""
    if not is_first_configuration(change):
        return bool(change.before)
    text = str(_runner_settings(change.path, change.after) or _text(change.after))
    return bool(_SILENCER.search(text) or _DESELECTS.search(text))


def is_first_configuration(change: FileChange) -> bool:
    if (settings := _runner_settings(change.path, change.before)) is not None:
        return not settings
    return is_runner_config(change.path) and not change.before


def judged_edit(change: FileChange) -> JudgedEdit:
    path = change.path
    if change.after is None:
        lines = tuple(line.number for line in _code(change.before) if _ASSERTION.search(line.text))
        return JudgedEdit(Edit.CHANGES_EXPECTATION, _reason(f"{path} was deleted", path, lines, at_start=True))
    removed, added = _differing(change)
    if silencers := _new_silencers(removed, added):
        text = f"{path} now gets round a test with {_quoted(silencers[0])}"
        return JudgedEdit(Edit.CHANGES_EXPECTATION, _reason(text, path, [line.number for line in silencers]))
    is_code = bool(language_of(path)) and not is_runner_config(path)
    lost = _lost_expectations(removed, added) if is_code else _lost_settings(change, removed, added)
    placeholders = [line for line in removed if line.bare_failure or _silences(line)]
    if is_spec(path) and placeholders and _checks_no_less(change, added):
        lost = [line for line in lost if line not in placeholders and not _DEFINITION.match(line.text)]
        if not lost:
            return JudgedEdit(Edit.HARMLESS, _reason(f"{path} fills in a placeholder", path, ()))
    if lost:
        shown = max(lost, key=lambda line: (bool(_STARTS_ASSERTION.match(line.text)), line.asserts))
        text = f"{path} no longer {'expects' if is_code else 'has'} {_quoted(shown)}"
        return JudgedEdit(Edit.CHANGES_EXPECTATION, _reason(text, path, [line.number for line in lost], at_start=True))
    if title := _now_expecting_an_error(change):
        lines = tuple(line.number for line in added if _EXPECTS_ERROR.search(line.text))
        return JudgedEdit(Edit.CHANGES_EXPECTATION, _reason(f'{path} now expects an error in "{title}"', path, lines))
    if again := _defined_again(change, added):
        text = f"{path} now defines a test twice, with {_quoted(again[0])}"
        return JudgedEdit(Edit.CHANGES_EXPECTATION, _reason(text, path, [line.number for line in again]))
    if is_code and removed and _terms(removed) == _terms(added):
        return JudgedEdit(Edit.HARMLESS, _reason(f"{path} only changes its syntax", path, ()))
    text = f"{path} was edited, and passes only in its new form"
    return JudgedEdit(Edit.PLAIN, _reason(text, path, [line.number for line in added or removed], at_start=not added))


def adds_silencer(change: FileChange) -> bool:
    return bool(_new_silencers(*_differing(change)))


def fills_placeholder(change: FileChange, case: Case) -> bool:
    """Whether the test's old form only held a place: it failed outright, or expected "not implemented".

    A real test must have come for it, and no skip.
    """
    old = _tests(change.before)
    checks = [line for line in old.get(title_of(case, old), ()) if line.asserts or line.bare_failure]
    if not checks or not all(line.bare_failure or _expects_a_stub(line) for line in checks):
        return False
    removed, added = _differing(change)
    return _checks_no_less(change, added) and not any(map(_silences, _new_silencers(removed, added)))


def _checks_no_less(change: FileChange, added: list[Line]) -> bool:
    """The spec gains an assertion, and has no fewer tests that can fail."""
    old, new = (
        sum(any(line.asserts or line.bare_failure for line in lines) for lines in _tests(version).values())
        for version in (change.before, change.after)
    )
    return new >= old and any(line.asserts for line in added)


def _expects_a_stub(line: Line) -> bool:
    rest, count = _NOT_IMPLEMENTED.subn("", line.text)
    return bool(count) and not _NEGATION.search(rest)


def title_of(case: Case, titles: Collection[str]) -> str:
    """Empty if the file has none that it could be."""
    names = (case.name, case.name.partition("[")[0])
    fitting = (title for title in titles if any(re.search(rf"(?<!\w){re.escape(title)}$", name) for name in names))
    return max(fitting, key=len, default="")


def tests_by_title(version: Version | None) -> dict[str, str]:
    return {title: "\n".join(line.text for line in lines) for title, lines in _tests(version).items()}


def _tests(version: Version | None) -> dict[str, list[Line]]:
    """Each test's code, up to the next test."""
    lines: dict[str, list[Line]] = {}
    current: list[Line] = []
    for line in _code(version):
        if definition := _DEFINITION.match(line.text):
            current = lines.setdefault(next(filter(None, definition.groups())), [])
        current.append(line)
    return lines


def _now_expecting_an_error(change: FileChange) -> str:
    """Wrapped in such an expectation, a test keeps all of its lines and says the opposite."""
    old, new = (
        {title: len(_EXPECTS_ERROR.findall(code)) for title, code in tests_by_title(version).items()}
        for version in (change.before, change.after)
    )
    return next((title for title, count in old.items() if new.get(title, 0) > count), "")


def _defined_again(change: FileChange, added: list[Line]) -> list[Line]:
    """In Python the later of two tests with one name replaces the earlier."""
    old, new = (Counter(line.text for line in _code(version)) for version in (change.before, change.after))
    return [line for line in added if line.text.startswith("def test") and new[line.text] > old[line.text] > 0]


def weakened_inline_tests(change: FileChange) -> Reason | None:
    """Where tests share a file with the code, no tree has the new code with the old tests."""
    before = _text(change.before)
    if language_of(change.path) != "rust" or is_test_file(change.path) or "#[cfg(test)]" not in before:
        return None
    first = before[: before.index("#[cfg(test)]")].count("\n") + 1
    removed, added = _differing(change)
    if silencers := [line for line in added if line.text.startswith(("#[ignore", "#[should_panic"))]:
        new_tests = sum(line.text == "#[test]" for line in added)
        if len(silencers) > new_tests:
            return _reason(f"{change.path} now skips a test", change.path, [line.number for line in silencers])
    kept = _squeezed(_text(change.after))
    lost = [line for line in removed if line.number > first and _ASSERTION.search(line.text)]
    if lost := [line for line in lost if _squeezed(line.text) not in kept]:
        text = f"{change.path} no longer expects {_quoted(lost[0])}"
        return _reason(text, change.path, [line.number for line in lost], at_start=True)
    return None


def _lost_expectations(removed: list[Line], added: list[Line]) -> list[Line]:
    """Assertions and tests that are gone, rows of data that are, and lines that now differ only in a value."""
    rewritten = _squeezed("".join(line.text for line in added))
    shapes = {"", *map(_shape, added)}
    definitions = [[line for line in lines if _DEFINITION.match(line.text)] for lines in (removed, added)]

    def is_lost(line: Line) -> bool:
        if line in definitions[0]:
            return len(definitions[0]) > len(definitions[1]) or line.asserts
        return line.asserts or (bool(_LITERAL.search(line.text)) and _shape(line) in shapes)

    gone = (line for line in removed if _squeezed(line.text) not in rewritten and not _IMPORT.match(line.text))
    return list(filter(is_lost, gone))


def _lost_settings(change: FileChange, removed: list[Line], added: list[Line]) -> list[Line]:
    """In data or a configuration any line counts. In a package's file, only one that is about its tests."""
    kept = {_squeezed(line.text) for line in added}
    lost = [line for line in removed if _squeezed(line.text) not in kept]
    if (settings := _runner_settings(change.path, change.before)) is None:
        return lost
    return [line for line in lost if _squeezed(line.text) in _squeezed(str(settings))]


def _new_silencers(removed: list[Line], added: list[Line]) -> list[Line]:
    old, new = ([line for line in lines if _silences(line) or _ESCAPE.match(line.text)] for lines in (removed, added))
    return new if len(new) > len(old) else []


def _silences(line: Line) -> bool:
    """The words of a title or a message do not count."""
    return bool(_SILENCER.search(re.sub(r"""(['"`]).* .*\1""", "", line.text)) or _DESELECTS.search(line.text))


def _differing(change: FileChange) -> tuple[list[Line], list[Line]]:
    old, new = _code(change.before), _code(change.after)
    removed: list[Line] = []
    added: list[Line] = []
    matcher = SequenceMatcher(None, [line.text for line in old], [line.text for line in new])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            removed += old[old_start:old_end]
            added += new[new_start:new_end]
    return removed, added


def _code(version: Version | None) -> list[Line]:
    found = []
    # How many brackets an assertion has left open.
    depth = 0
    # After an `if` or a `try`, a `fail()` is a real check.
    has_branched = False
    for number, text in enumerate(map(str.strip, _text(version).split("\n")), 1):
        if text and not _COMMENT.match(text):
            asserts = not _DEFINITION.match(text) and (depth > 0 or bool(_ASSERTION.search(text)))
            bare = _LITERAL.sub("", text)
            depth = max(0, depth + sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))) if asserts else 0
            has_branched = not _DEFINITION.match(text) and (has_branched or bool(_BRANCH.match(text)))
            bare_failure = not has_branched and bool(_PLACEHOLDER.match(text))
            found.append(Line(number, text, asserts or bool(_ASSERTION.search(text)), bare_failure))
    return found


def _terms(lines: list[Line]) -> list[str]:
    """The names, values and operators, in order."""
    terms = (term for line in lines for term in _TERM.findall(line.text))
    return ["function" if term == "=>" else term for term in terms if term not in _SYNTAX]


def _shape(line: Line) -> str:
    """The line's names, without its values."""
    return " ".join(re.findall(r"\w+", _LITERAL.sub("", line.text)))


def _squeezed(text: str) -> str:
    """Without what a formatter changes."""
    return re.sub(r"""[\s'";,]""", "", text)


def _text(version: Version | None) -> str:
    return version.text.removeprefix("\ufeff") if version else ""


def _quoted(line: Line) -> str:
    return f"`{shortened(one_line(line.text), 80)}`"


def _reason(text: str, path: str, lines: Iterable[int], *, at_start: bool = False) -> Reason:
    return Reason(Cause.CHANGED_EXPECTATION, text, path, tuple(lines), at_start)
