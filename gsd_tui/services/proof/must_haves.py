"""Whether a file's text meets a plan's must-haves, and which of them the work made hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial

from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.util import ClassNotFound

from gsd_tui.markdown.document import BOM, split_lines
from gsd_tui.model.code_smells import is_stub
from gsd_tui.model.must_haves import Artifact, Link, MustHaves, leading_path
from gsd_tui.model.paths import is_under, matches
from gsd_tui.model.proof import Cause, Reason
from gsd_tui.model.text import counted
from gsd_tui.runners.patterns import UnusablePattern, first_match
from gsd_tui.runners.specs import language_of
from gsd_tui.runners.trees.work import FileChange, Version

_LOOKS_LIKE_PATTERN = re.compile(r"\.[*+]|\\[\w.()\[\]{}]|[^|\s]\|[^|\s]|^\^")
_EXPORTED_NAME = re.compile(r"[\w$.:?!-]+(?=(?:/\d+|\(.*)?$)")
# What only code would be called: snake_case, camelCase, a call, or a word in backticks.
_CODE_NAME = re.compile(r"\b(?=\w*(?:_|[a-z][A-Z])|\w+\(|(?<=`)\w+`)[A-Za-z_]\w{2,}", re.ASCII)
_COMMENT = re.compile(r"Token\.(?:Comment(?!\.Preproc)|Literal\.String\.Doc)")
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt")


def first_made_to_hold(must_haves: MustHaves, changes: Sequence[FileChange]) -> Reason | None:
    """One is enough to tell the work from the start."""
    for artifact in must_haves.artifacts:
        for change in _named(artifact.path, changes):
            if artifact.may_be_gone and change.after is None:
                return Reason(Cause.MUST_HAVE, f"{change.path} is gone, as the plan says it must be", change.path)
            if _came_to_hold(change, partial(_meets, artifact, change.path)):
                text = f"{change.path} is now what the plan says it must be, and was not before this change"
                return Reason(Cause.MUST_HAVE, text, change.path)
    in_artifacts = [change for artifact in must_haves.artifacts for change in _named(artifact.path, changes)]
    for link in must_haves.links:
        # A source such as "the start() function" lies in one of the plan's artifacts.
        for change in in_artifacts if link.pattern and not leading_path(link.source) else _named(link.source, changes):
            if _came_to_hold(change, partial(_links, link)):
                return Reason(Cause.MUST_HAVE, f"{link.wording}, and was not before this change", change.path)
    in_prose = [f"{artifact.wording} {artifact.provides}" for artifact in must_haves.artifacts]
    in_prose += [link.wording for link in must_haves.links if not link.source]
    return next(filter(None, (_gained_name(words, changes, in_artifacts) for words in in_prose)), None)


def _gained_name(words: str, changes: Sequence[FileChange], in_artifacts: Sequence[FileChange]) -> Reason | None:
    """For a must-have such as "app.py: render_page(rows) builds it". With no file, it is about the artifacts."""
    paths = list(filter(None, map(leading_path, re.findall(r"[\w./@-]+(?![\w./@(-])", words))))
    names = [name for name in _CODE_NAME.findall(words) if not any(name in path for path in paths)]
    named = [change for path in paths for change in _named(path, changes)]
    for change in (named if paths else in_artifacts) if names else ():
        before, after = _code(change.path, change.before), _code(change.path, change.after)
        if name := next((name for name in names if has_word(after, name) and not has_word(before, name)), None):
            text = f"{change.path} now has `{name}`, as the plan says it must, and did not before this change"
            return Reason(Cause.MUST_HAVE, text, change.path)
    return None


def shortfalls(artifact: Artifact, text: str) -> Iterator[str]:
    if (lines := len(split_lines(text))) < artifact.min_lines:
        yield f"it has {counted(lines, 'line')}, not {artifact.min_lines}"
    for wanted in artifact.contains:
        if wanted not in text and not (_LOOKS_LIKE_PATTERN.search(wanted) and first_match(wanted, text) is not None):
            yield f"it does not contain `{wanted}`"
    yield from (f"it still contains `{unwanted}`" for unwanted in artifact.lacks if unwanted in text)
    for export in filter(None, artifact.exports):
        name = _EXPORTED_NAME.match(export[:200]) or re.match(r"[\w$]+(?= \()", export)
        if not has_word(text, re.split(r"\.|::", name[0])[-1] if name else export):
            yield f"it does not export `{export}`"


def has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def searchable(text: str) -> str:
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\u00a0", " ")


# Several must-haves are often about one large file.
@lru_cache(maxsize=8)
def without_comments(path: str, text: str) -> str:
    """Each line keeps its number."""
    text = searchable(text)
    try:
        is_script = language_of(path) == "javascript"
        lexer = get_lexer_by_name("typescript") if is_script else get_lexer_for_filename(path)
    except ClassNotFound:
        return text
    if path.lower().endswith(_PROSE):
        return text
    pieces = []
    for _, kind, piece in lexer.get_tokens_unprocessed(text + "\n"):
        is_comment = bool(_COMMENT.match(str(kind)))
        pieces.append("\n" * piece.count("\n") if is_comment else piece)
    return "".join(pieces)[:-1]


def _named(wording: str, changes: Sequence[FileChange]) -> list[FileChange]:
    """A plan may give the whole path from its author's disk, or only the end of it."""
    names = {
        name.replace("\\", "/").removeprefix("./").rstrip("/") for name in (wording, leading_path(wording)) if name
    }

    def is_meant(path: str, name: str) -> bool:
        is_rooted = name.startswith(("/", "~")) or name[1:2] == ":"
        ends_alike = name.endswith(f"/{path}") if is_rooted else path.endswith(f"/{name}")
        return is_under(path, name) or matches(path, name) or ends_alike

    return [change for change in changes if any(is_meant(change.path, name) for name in names)]


def _code(path: str, version: Version | None) -> str:
    is_binary = version and (version.data is None or b"\0" in version.data)
    return "" if version is None else version.digest if is_binary else without_comments(path, version.text)


def _came_to_hold(change: FileChange, holds: Callable[[str], bool]) -> bool:
    before, after = _code(change.path, change.before), _code(change.path, change.after)
    if before.split() != after.split():
        with suppress(UnusablePattern):
            return holds(after) and not holds(before)
    return False


def _meets(artifact: Artifact, path: str, text: str) -> bool:
    return bool(text.strip()) and not is_stub(path, text) and not any(shortfalls(artifact, text))


def _links(link: Link, text: str) -> bool:
    if link.pattern:
        return link.pattern in text or first_match(link.pattern, text) is not None
    name = leading_path(link.target).rpartition("/")[2].partition(".")[0]
    return bool(name) and has_word(text, name)
