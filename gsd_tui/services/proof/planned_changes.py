"""Changes to existing tests, and skipped new ones, that the plan itself orders.

A plan that changes behaviour must change the tests of the old behaviour, and no experiment tells that from a test bent
to fit a mistake: both fail in their old form. Only the plan can. So an *order* is a sentence of the plan that says,
with no "if" or "not", to change tests of a spec file, which the sentence names or its task lists. Listing the file is
no order, and nor is "extend" or "add".

"Rewrite the file" covers all of its tests, and "rewrite the currency tests" those with that word in their title. Any
other order covers those that it points at, by their title or by a value that they lose or gain. No order covers the
skip of an existing test, and a test may only go if the plan says that it goes.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gsd_tui.model.text import one_line, shortened
from gsd_tui.model.work import Part, TaskSpec
from gsd_tui.runners.evidence.cases import Case
from gsd_tui.runners.specs import is_spec
from gsd_tui.runners.trees.work import FileChange, Work
from gsd_tui.services.proof.expectations import adds_silencer, tests_by_title, title_of

# Stands for the file's name in a sentence.
_FILE = "\0"
_QUOTED = re.compile(r"`([^`]{1,200})`|\"([^\"]{1,200})\"")
_NUMBER = re.compile(r"(?<![\w.#-])\d[\d.]*\d(?!\w)")
_PATH = re.compile(r"[\w./@-]*\w")
_TEST_NAME = re.compile(r"`[\w.:]*?(?:test_|Test)[\w.:]+`")
_ITEM = re.compile(r"\s*(?:[-*]|\d+[.)])\s")
_HEDGE = re.compile(
    r"(?i)\b(?:not|no|never|without|avoid|instead of|rather than|unless|if|when|whe(?:re|ther)|may|might|any|"
    r"needed|necessary|required|accordingly)\b|n['\u2019]t\b"
)
_CHANGES_TESTS = re.compile(
    r"(?i)\b(?:update|rewrite|replace|migrate|convert|flip|invert|change|adjust|remove|delete|drop)\**\s+"
    r"(?:(?!(?:so|to|until|and|then|for|by|with|see)\b)[^\s,;:]+\s+){0,5}?"
    rf"(?:(?:tests?|test_\w+|regressions?|assertions?|expectations?)(?![\w/]|\.\w)|{_FILE})"
)
_REWRITES_FILE = re.compile(
    rf"(?i)\b(?:rewrite|replace|migrate) {_FILE}(?!['\u2019:])|{_FILE}\W+rewrite (?:for|to|it)\b"
)
_REWRITES_GROUP = re.compile(
    r"(?i)\b(?:rewrite|replace) the (?:(?:existing|old|stale|obsolete) )*((?:[\w-]+ ){1,3}?)(?:tests?|regressions?)\b"
)
# What follows describes the new test, so its "no" takes nothing back.
_NEW_TEST = re.compile(r"(?i)\bwith (?:an?|one) (?:\w+ ){0,3}that\b")
_SKIP = re.compile(r"\b(?:(?:it|test|describe)\.(?:skip|todo)|pytest\.(?:mark\.)?(?:importor)?skip|t\.Skip|skipTest)\b")
_PLACEHOLDERS = re.compile(r"(?i)\b(?:stub|placeholder|scaffold)")
_LIFTS = re.compile(r"(?i)\b(?:un-?skip|activate|enable|fill|convert|forbid|banned)")
_REASON = re.compile(r"(?i)\b(?:so|until|because)\b|:\s")
_ADDS_OR_KEEPS = re.compile(r"(?i)\b(?:add|append|extend|includ|cover|keep|leav|preserv|retain)(?:e|ing)?\b|\bexcept\b")
_REMOVES = re.compile(r"(?i)\b(?:remove|delete|drop|replace|rename)\b")


class Order(NamedTuple):
    """`text` is the sentence with the list that it introduces, and `values` are what that quotes or counts.

    `group` are the words by which it names the tests to rewrite.
    """

    text: str
    rewrites_file: bool = False
    values: tuple[str, ...] = ()
    group: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f'as the plan orders: "{shortened(one_line(self.text).strip("*- "), 120)}"'


def order_for(spec: TaskSpec, change: FileChange, broken: Collection[Case]) -> Order | None:
    """The order that covers this edit of a spec, whose tests `broken` fail in their old form."""
    if change.after is None or adds_silencer(change):
        return None
    passages = [(spec.objective, ()), *((part.instructions, part.files) for part in spec.parts)]
    sentences = {sentence: change.path in files for text, files in passages for sentence in _sentences(text)}
    old, new = tests_by_title(change.before), tests_by_title(change.after)
    orders = list(_orders(sentences, change.path))
    if rewrite := next((order for order in orders if order.rewrites_file), None):
        removals = [line for text in sentences for line in text.split("\n") if _is_removal(line)]
        may_go = [title for title in old.keys() - new.keys() if any(_count(title, line) for line in removals)]
        return rewrite if len(new) >= len(old) - len(may_go) else None
    orders = [order for order in orders if _has_the_new_value(order, change)]
    found = [next((it for it in orders if _points_at(it, title_of(case, old), old, new)), None) for case in broken]
    return found[0] if found and all(found) else None


def order_to_skip(parts: Iterable[Part], command: str, work: Work) -> Order | None:
    """The order for placeholders that later plans are to fill, if the command runs only specs that the work adds."""
    named = [path.removeprefix("./") for path in _PATH.findall(command) if is_spec(path)]
    added = [f"/{change.path}" for change in work if change.after and not change.before]
    if not named or not all(any(path.endswith(f"/{name}") for path in added) for name in named):
        return None
    passages = (part.instructions for part in parts if _PLACEHOLDERS.search(f"{part.name} {part.instructions}"))
    return next(
        (Order(sentence) for text in passages for sentence in _sentences(text) if _asks_to_skip(sentence)), None
    )


def _asks_to_skip(sentence: str) -> bool:
    if not (skip := _SKIP.search(sentence)):
        return False
    prose = _prose(sentence)
    reason = _REASON.search(prose, skip.end())
    return not any(words.search(prose[: reason and reason.start()]) for words in (_HEDGE, _REMOVES, _LIFTS))


def _sentences(text: str) -> Iterator[str]:
    """One that ends in a colon keeps the items of its list, each on a line."""
    for paragraph in re.split(r"\n\s*\n", text):
        found: list[str] = []
        in_list = False
        for line in re.split(rf"\n(?={_ITEM.pattern})", paragraph):
            words = " ".join(line.split())
            if in_list:
                found[-1] += f"\n{words}"
            else:
                found += re.split(r"(?<=[.!?])(?<!\b\d\.) ", words)
                in_list = words.endswith(":")
        yield from found


def _orders(sentences: Mapping[str, bool], path: str) -> Iterator[Order]:
    """With each sentence comes whether its task lists the file."""
    mention = re.compile(rf"[`*]*((?:[\w.@-]+/){{0,20}}{re.escape(posixpath.basename(path))})(?![\w-])[`*]*")

    def marked(match: re.Match[str]) -> str:
        return _FILE if f"/{path}".endswith("/" + match[1].removeprefix("./")) else match[0]

    for sentence, is_listed in sentences.items():
        first, *items = map(_about_changes, mention.sub(marked, sentence).split("\n"))
        prose = _NEW_TEST.split(_prose(first))[0]
        rewrites = bool(_REWRITES_FILE.search(prose))
        is_about_file = _FILE in prose or (is_listed and not any(map(is_spec, _PATH.findall(first))))
        if is_about_file and not _HEDGE.search(prose) and (rewrites or _CHANGES_TESTS.search(prose)):
            text = "\n".join([first, *(item for item in items if not _HEDGE.search(_prose(item)))])
            quoted = [(code or words).strip("'\"") for code, words in _QUOTED.findall(_TEST_NAME.sub("", text))]
            values = (value for value in (*quoted, *_NUMBER.findall(text)) if value and _FILE not in value)
            yield Order(text.replace(_FILE, path), rewrites, tuple(values), _group(prose, path))


def _group(prose: str, path: str) -> tuple[str, ...]:
    """A word of the file's own path, as in "the unit tests", picks out none of them."""
    match = _REWRITES_GROUP.search(prose)
    return tuple(word for word in re.findall(r"[^\W_]+", match[1].lower()) if word not in path.lower()) if match else ()


def _prose(text: str) -> str:
    """With what it quotes blotted out, a test's name as "test", and every word in its place."""
    return _QUOTED.sub(lambda it: "test".ljust(len(it[0])) if _TEST_NAME.fullmatch(it[0]) else "x" * len(it[0]), text)


def _about_changes(line: str) -> str:
    """Up to where it turns to the tests that are to be added or kept."""
    turn = _ADDS_OR_KEEPS.search(_prose(line))
    return line[: turn.start()] if turn else line


def _is_removal(line: str) -> bool:
    """What follows the verb may be its reason, as in "remove: no longer applies"."""
    verb = _REMOVES.search(prose := _prose(line))
    return bool(verb and not _HEDGE.search(prose[: verb.start()]))


def _has_the_new_value(order: Order, change: FileChange) -> bool:
    """An order to expect one value is no leave to expect another."""
    assert change.after
    fresh = [value for value in order.values if not (change.before and _count(value, change.before.text))]
    return not fresh or any(_count(value, change.after.text) for value in fresh)


def _points_at(order: Order, title: str, old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    if not title:
        return False
    if _in_group(order.group, [title]):
        return len(_in_group(order.group, new)) >= len(_in_group(order.group, old)) or _replaces_one(order, old, new)
    # A title of one plain word may be there by chance.
    is_named = title in order.values or (not title.isalpha() and bool(_count(title, order.text)))
    if title not in new:
        return _is_removal(order.text) and (is_named or any(_count(value, title) for value in order.values))
    return is_named or any(_count(value, old[title]) != _count(value, new[title]) for value in order.values)


def _in_group(words: Sequence[str], titles: Iterable[str]) -> list[str]:
    starts = [re.compile(rf"(?i)(?<![^\W_]){word}") for word in words]
    return [title for title in titles if starts and all(start.search(title) for start in starts)]


def _replaces_one(order: Order, old: Collection[str], new: Collection[str]) -> bool:
    """Its successor may have any title."""
    return len(_in_group(order.group, old)) == 1 and len(new) >= len(old)


def _count(value: str, text: str) -> int:
    return len(re.findall(rf"(?<!\w)(?<!\d\.){re.escape(value)}(?!\w|\.\d)", text))
