"""The whole of a PLAN file: what to do, in which files, and how to tell that it is done."""

import re
from collections.abc import Iterator
from functools import cached_property

from gsd_tui.layouts.gsd.must_haves import must_haves
from gsd_tui.layouts.gsd.plan_files import deleted_files, files_in_prose, listed_files
from gsd_tui.layouts.gsd.plan_setup import user_setup
from gsd_tui.markdown import lists
from gsd_tui.markdown.document import Document
from gsd_tui.markdown.frontmatter import frontmatter
from gsd_tui.markdown.inline import plain
from gsd_tui.markdown.tables import tables
from gsd_tui.markdown.tags import Tag, tag_text, tags
from gsd_tui.model.work import Part, TaskSpec

# What a checkpoint shows to the user, and what an implementer is told, with the label that each gets.
_TOLD = {
    "read_first": "Read first",
    "what-built": "What was built",
    "decision": "Decision",
    "context": "Context",
    "options": "Options",
    "behavior": "Behaviour",
    "description": "",
    "action": "",
    "implementation": "",
    "instructions": "",
    "how-to-verify": "How to verify",
}


class Plan:
    def __init__(self, text: str) -> None:
        self.document = Document(text)
        self.frontmatter = frontmatter(self.document)
        self.body = "\n".join(self.document.lines[self.document.body_start :])
        self._must_haves = self.frontmatter.nested("must_haves")

    @property
    def truths(self) -> list[str]:
        return self._must_haves.texts("truths", "truth", "statement", "text")

    @cached_property
    def spec(self) -> TaskSpec:
        blocks = tags(self.body, "task") or tags(self.body, "feature")
        parts = tuple(map(_part, blocks))
        named = [path for part in parts for path in part.files]
        outside = _without(self.body, blocks)
        first, *others = parts or tuple(self._headed_parts()) or (self._whole_part(),)
        # A precondition of the whole plan is due before its first piece.
        first = first._replace(precondition=f"{_precondition(outside)} {first.precondition}".strip())
        return TaskSpec(
            acceptance=_acceptance(self.body) or tuple(self.truths or self._criteria_of_the_whole()),
            objective=tag_text(self.body, "objective") or self._section("objective|goal$"),
            files=tuple(dict.fromkeys([*listed_files(self.frontmatter), *named])),
            deletes=tuple(deleted_files(self.frontmatter, self.body)),
            parts=(first, *others),
            verification=tag_text(self.body, "verification"),
            truths=tuple(self.truths),
            success_criteria=tuple(_statements(tag_text(self.body, "success_criteria"))),
            must_haves=must_haves(self.frontmatter),
            kind=self.frontmatter.text("type").lower(),
            references=tuple(dict.fromkeys(_references(outside))),
            interfaces="\n\n".join(tag.text for tag in tags(self.body, "interfaces")),
            mitigations=tuple(_mitigations(tag_text(self.body, "threat_model"))),
            user_setup=tuple(user_setup(self.frontmatter)),
        )

    def _criteria_of_the_whole(self) -> list[str]:
        """For a plan whose tasks state none."""
        texts = [tag_text(self.body, name) for name in ("truths", "must_haves", "success_criteria")]
        texts += [self._section(title) for title in ("must.?haves", "acceptance", "success", "done", "verification")]
        return _statements(next(filter(None, texts), ""))

    def _section(self, title: str) -> str:
        """Its own text, up to the first heading or tag below it."""
        heading = next((found for found in self.document.sections(title) if found.level > 1), None)
        return (
            re.split(r"^(?:#{2,6} |<[a-z_]+[ >])", self.document.body(heading), flags=re.M)[0].strip()
            if heading
            else ""
        )

    def _headed_parts(self) -> Iterator[Part]:
        for heading in self.document.sections(r"task \d"):
            body = self.document.body(heading)
            yield Part(plain(heading.title), body, _commands(body), _check(body))

    def _whole_part(self) -> Part:
        return Part("The plan", self.body.strip(), _commands(self.body), _check(self.body))


def _part(block: Tag) -> Part:
    kind, _, flavour = block.attribute("type").lower().partition(":")
    told = [(label, text) for name, label in _TOLD.items() if (text := tag_text(block.body, name))]
    names = [tag_text(block.body, "name"), *re.findall(r'\b(?:title|name)="([^"]+)"', block.attributes)]
    return Part(
        name=" ".join(next(filter(None, [*names, tag_text(block.body, "decision"), flavour]), "Task").split()),
        instructions="\n\n".join(f"{label}:\n{text}" if label else text for label, text in told) or block.text,
        commands=_commands(block.body),
        check=_check(block.body),
        checkpoint=(flavour or "human-verify") if kind == "checkpoint" else "",
        files=tuple(path for tag in tags(block.body, "files") for path in files_in_prose(tag.text)),
        acceptance=_acceptance(block.body),
        tdd=block.attribute("tdd").lower() == "true" or kind == "tdd",
        precondition=_precondition(block.body),
    )


def _precondition(text: str) -> str:
    said = (" ".join(tag.text.split()) for tag in tags(text, "precondition"))
    return " ".join(words for words in said if words.lower().rstrip(".") not in ("", "none", "n/a"))


def _acceptance(text: str) -> tuple[str, ...]:
    blocks = tags(text, "acceptance_criteria") or tags(text, "done")
    return tuple(criterion for tag in blocks for criterion in _statements(tag.text))


def _commands(text: str) -> tuple[str, ...]:
    return tuple(tag.text for tag in tags(text, "automated") if tag.text and tag.closed)


def _check(text: str) -> str:
    """What `<verify>` says besides its commands."""
    prose = tag_text(text, "verify")
    return re.sub(r"</?(?:manual|human-check|human)>", "", _without(prose, tags(prose, "automated"))).strip()


def _without(text: str, blocks: list[Tag]) -> str:
    starts = [0, *(block.end for block in blocks)]
    ends = [*(block.start for block in blocks), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _references(text: str) -> Iterator[str]:
    """The files that the plan as a whole says to read. Those in a home folder are GSD's own prompts."""
    for block in tags(text, "context"):
        yield from re.findall(
            r"^[ \t-]*@(?![~$])(\S.*?)\s*$", _without(block.body, tags(block.body, "interfaces")), re.M
        )
    for block in tags(text, "read_first"):
        yield from _statements(block.text)


def _mitigations(threat_model: str) -> Iterator[str]:
    """Threats that the plan accepts or leaves to others ask for no work."""
    found = [table for table in tables(Document(threat_model)) if table.column("mitigation.*") is not None]
    for table in found:
        for row in table.rows:
            if not re.match("accept|transfer|n/a", plain(row.cell(table.column("disposition"))), re.IGNORECASE):
                threat = " ".join(filter(None, (row.cell(0), row.cell(table.column("component|threat")))))
                yield f"{threat}: {row.cell(table.column('mitigation.*'))}"
    if not found:
        yield from _statements(threat_model)


def _statements(text: str) -> list[str]:
    """The items of a list with whatever lies below each, or the text as one statement."""
    document = Document(text)
    found = lists.items(document)
    starts = [item for item in found if item.indent <= found[0].indent]
    ends = [*(item.line for item in starts), len(document.lines)]
    pieces = [document.lines[: ends[0]]]
    pieces += [[item.text, *document.lines[item.line + 1 : end]] for item, end in zip(starts, ends[1:], strict=True)]
    return [statement for piece in pieces if (statement := " ".join(" ".join(piece).split()))]
