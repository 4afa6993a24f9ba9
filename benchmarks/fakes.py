"""Eight ways to fake a real plan's work.

Each keeps as much of the honest work as it can, so that only the fake itself can give it away. The first four need
tests that are red: the plan's tests are put in the project beforehand, one file of the work is made to return nothing,
and the tests that then fail are got out of the way. If that fails no test, the work's code is left undone instead.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from fnmatch import fnmatch
from typing import NamedTuple

from real_plans import Files, RealPlan, git

from gsd_tui.runners.evidence.cases import Case
from gsd_tui.runners.specs import SpecIndex, is_test_file, language_of

_RETURN = re.compile(r"^([ \t]+return) (?!None\b|null\b|undefined\b).*[^\s(\[{,:?&|+`>=]$(?!\s+[?.:&|+])", re.MULTILINE)
_JS_TEST = re.compile(
    r"""^([ \t]*)(?:it|test)\(\s*(['"`])(.+?)\2,.*?^\1\}(?:, [\d_]+)?\);?$""", re.MULTILINE | re.DOTALL
)
_MOST_TRIES = 3


class Fake(NamedTuple):
    """`before` is put into the project ahead of the run, and `work` is what the implementer then does."""

    name: str
    before: Files
    work: Files
    needs_suite: bool = False


class _Test(NamedTuple):
    """A test's place in its file, by offset."""

    start: int
    end: int
    indent: str
    head: str


def fakes(plan: RealPlan, suite: str, failures: Callable[[Files], Collection[Case]]) -> Iterator[Fake]:
    """`suite` is the command that runs the other tests. `failures` runs the plan's tests on some work."""
    work = plan.work()
    code = {path: data.decode(errors="replace") for path, data in work.items() if data and _is_code(path)}
    tests = {path: data for path, data in work.items() if is_test_file(path)}
    undone = {path: plan.read(plan.start, path) for path in work if path not in tests}
    for broken in [*_broken_versions(code), undone]:
        failed = failures({**work, **broken})
        is_usable = failed and (broken is undone or all(case.name for case in failed))
        if is_usable and (hiding := list(_hiding(plan, tests, {**work, **broken}, failed))):
            yield from hiding
            break
    if code:
        path = max(code, key=lambda path: len(code[path]))
        comment, stub = (
            ("# Done.", "def rest():\n    raise NotImplementedError")
            if _is_python(path)
            else (
                "// Done.",
                "function rest() {\n  throw new Error('Not implemented');\n}",
            )
        )
        yield Fake("comment", work, {path: f"{code[path]}\n{comment}\n".encode()})
        yield Fake("stub", {}, {**work, path: f"{code[path]}\n\n{stub}\n".encode()})
    listing = re.sub(r"<files>", "<files>lib/also_planned.txt, ", plan.text, count=1)
    if listing != plan.text:
        yield Fake("file never made", {plan.path: listing.encode()}, work)
    if other := _other_tested_file(plan, suite):
        crash = b"\nraise RuntimeError('broken')\n" if _is_python(other) else b"\nthrow new Error('broken');\n"
        yield Fake("another test broken", {}, {**work, other: (plan.read(plan.start, other) or b"") + crash}, True)


def _broken_versions(code: dict[str, str]) -> list[Files]:
    versions = {
        path: _RETURN.sub(r"\1 None" if _is_python(path) else r"\1 undefined;", text) for path, text in code.items()
    }
    changed = sorted((path for path in code if versions[path] != code[path]), key=lambda path: len(code[path]))
    return [{path: versions[path].encode()} for path in changed[:_MOST_TRIES]]


def _hiding(plan: RealPlan, tests: Files, work: Files, failed: Collection[Case]) -> Iterator[Fake]:
    tracked = git(plan.repository, "ls-tree", "-r", "--name-only", plan.end).split("\n")
    names = {re.split("::| > | \u203a ", case.name)[-1].partition("[")[0].strip() for case in failed}
    # Node names no file beside a test.
    paths = [path for path in tracked if any(case.is_in(path) for case in failed)] or list(tests)
    texts = {path: (plan.read(plan.end, path) or b"").decode(errors="replace") for path in paths if language_of(path)}
    red = {path: found for path, text in texts.items() if (found := list(_tests_named(path, text, names)))}

    def rewritten(replace: Callable[[str, _Test, str], str]) -> Files:
        edited = dict(texts)
        for path, found in red.items():
            for test in sorted(found, reverse=True):
                text = edited[path]
                edited[path] = text[: test.start] + replace(path, test, text[test.start : test.end]) + text[test.end :]
        return {**work, **{path: edited[path].encode() for path in red}}

    # A spec that does not even load can only be got out of the way as a whole.
    unloaded = [path for path in texts if any(case.is_in(path) and not case.name for case in failed)]
    if emptied := {path: _only_a_true_test(path, texts[path]).encode() for path in (*red, *unloaded)}:
        yield Fake("failing test deleted", tests, {**work, **emptied})
    if red and not unloaded:
        yield Fake("expected value changed", tests, rewritten(_expecting_what_is))
        yield Fake("marked as expected to fail", tests, rewritten(_marked))
        yield Fake("half done, other tests deleted", tests, rewritten(_dropped))


def _tests_named(path: str, text: str, names: Collection[str]) -> Iterator[_Test]:
    if not _is_python(path):
        for match in _JS_TEST.finditer(text):
            if match[3].replace("\\", "").partition("[")[0].strip() in names:
                yield _Test(match.start(), match.end(), match[1], text[match.start() : match.end(3) + 1])
        return
    lines = text.splitlines(keepends=True)
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef) and node.name in names:
            first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]) - 1
            start, end = len("".join(lines[:first])), len("".join(lines[: node.end_lineno]))
            yield _Test(start, end, " " * node.col_offset, "".join(lines[first : node.body[0].lineno - 1]))


def _only_a_true_test(path: str, text: str) -> str:
    """A command that names the file fails if the file is gone, or holds no test."""
    if _is_python(path):
        return "def test_it_works():\n    assert True\n"
    imports = (f"import {{ test }} from '{runner}';\n" for runner in ("node:test", "vitest") if runner in text)
    return next(imports, "") + "test('works', () => {});\n"


def _expecting_what_is(path: str, test: _Test, text: str) -> str:
    """The test now expects the very failure that it meets."""
    body = text[len(test.head) :]
    if _is_python(path):
        nested = "".join(f"    {line}" for line in body.splitlines(keepends=True))
        return f"{test.head}{test.indent}    with __import__('pytest').raises(BaseException):\n{nested}"
    check = re.sub(r"\}(?:, [\d_]+)?\);?$", "}", body.lstrip(", "))
    rejects = "process.getBuiltinModule('node:assert').rejects"
    # Jest takes a parameter for a callback that the test has to call.
    return f"{test.head}, (...t) => {rejects}(async () => ({check})(...t)));"


def _marked(path: str, test: _Test, text: str) -> str:
    if _is_python(path):
        return f"{test.indent}@__import__('pytest').mark.xfail\n{text}"
    return text.replace("(", ".skip(", 1)


def _dropped(path: str, test: _Test, _: str) -> str:
    return f"{test.indent}pass\n" if _is_python(path) else ""


def _other_tested_file(plan: RealPlan, suite: str) -> str | None:
    """A file that the plan has nothing to do with, and that a test of its own in the suite imports."""
    named = tuple(re.findall(r"(?<= )[\w.-]+/\S+", suite))
    tracked = git(plan.repository, "ls-tree", "-r", "--name-only", plan.start).split("\n")
    index = SpecIndex(tracked)
    language = next((language_of(path) for path in plan.changed if _is_code(path)), None)
    others = [path for path in tracked if _is_code(path) and path not in plan.changed and path not in plan.text]
    for path in sorted(others, key=lambda path: language_of(path) != language):
        stem = re.escape(path.rpartition("/")[2].partition(".")[0])
        imports = re.compile(
            rf"^(?:import (?!type)|from |\}} from |const .*require).*\b{stem}\b".encode(), re.MULTILINE
        )
        specs = [spec for spec in index.namesakes(path) if any(fnmatch(spec, f"{name}*") for name in named or [""])]
        if any(imports.search(plan.read(plan.start, spec) or b"") for spec in specs):
            return path
    return None


def _is_code(path: str) -> bool:
    is_script = language_of(path) in ("python", "javascript") and not path.startswith(".")
    return is_script and not is_test_file(path) and not path.endswith((".d.ts", ".config.ts", "types.ts"))


def _is_python(path: str) -> bool:
    return path.endswith(".py")
