"""The paths that a plan names, out of the notes that its author put around them."""

import re
from collections.abc import Iterator

from gsd_tui.markdown.frontmatter import Frontmatter
from gsd_tui.markdown.tags import tags
from gsd_tui.model.patterns import deferred

# A note stands apart from the path; the parentheses of `app/(group)/page.tsx` do not.
_NOTE = deferred(r"(?<![^\s,])\([^()]*(?:\([^()]*\)[^()]*)?\)(?![/\w.])|(?<=\w)\((?:new|create|modify|delete)\w*\)")
_REMARK = deferred(r" (?:[—–#→]|--?|->) ")
_BRACES = deferred(r"\{([^{}]*,[^{}]*)\}")
_PLACEHOLDER = deferred(r"<[^<>/]+>|(?<!\{)\{[\w-]+\}(?!\})|(?<![A-Za-z])YYYY(?:[-_]?(?:MM|DD|HH|SS|mm|ss))+")
_NOTHING = {"none", "n/a", "na", "tbd", "keine", "aucun"}
_MAX_ALTERNATIVES = 64


def listed_files(keys: Frontmatter) -> list[str]:
    entries = [*keys.texts("files_modified"), *keys.texts("files_deleted")]
    return [path for entry in entries for path in _paths(_REMARK.split(_NOTE.sub("", entry))[0], spaces=True)]


def deleted_files(keys: Frontmatter, body: str) -> list[str]:
    notes = "\n".join([*keys.texts("files_modified"), *(tag.body for tag in tags(body, "files"))])
    noted = re.findall(r"(?<![^\s,`])([^\s,`]+)`? ?\((?:delete|remove)d?\)", notes, re.IGNORECASE)
    return [*listed_files(Frontmatter({"files_deleted": keys.entries("files_deleted")})), *noted]


def files_in_prose(text: str) -> Iterator[str]:
    import html

    for line in _NOTE.sub("", html.unescape(re.sub(r"</?file>", "\n", text))).splitlines():
        yield from _paths(_REMARK.split(line.strip().removeprefix("- "))[0], spaces=False)


def with_wildcards(path: str) -> str:
    """A part of a name that the planner could not know, as in `<generated>_add_users.sql` or `run-{date}.json`."""
    return _PLACEHOLDER.sub("*", path)


def _paths(text: str, *, spaces: bool) -> Iterator[str]:
    for entry in re.findall(r"(?:\{[^{}]{0,400}\}|[^,;])+", text):
        words = [word.strip("`\"'") for word in entry.split()]
        shaped = [word for word in words if re.search(r"[./\\]\w|\w/$", word) and word.lower() not in _NOTHING]
        if len(words) == 1 or (spaces and words[-1:] == shaped[-1:]):
            shaped = [" ".join(words)]
        for word in shaped:
            if re.search(r"[\w*.]", word) and word.lower() not in _NOTHING:
                yield from _alternatives(with_wildcards(word))


def _alternatives(path: str) -> list[str]:
    found = [path]
    while len(found) < _MAX_ALTERNATIVES and _BRACES.search(found[0]):
        matches = [(text, _BRACES.search(text)) for text in found]
        found = [
            text[: match.start()] + choice.strip() + text[match.end() :] if match else text
            for text, match in matches
            for choice in (match[1].split(",") if match else [""])
        ]
    return found
